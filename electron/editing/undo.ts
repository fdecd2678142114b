import { DotdeckError } from '../../shared/errors.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { Journal } from './plan/journal.ts';
import type { Plan } from './plan/plan.ts';
import { planUndo } from './plan/plan-undo.ts';
import { scopeOf } from './plan/scope.ts';

/** Like any other action, an undo makes no `.agents` folder that is switched off. */
export function planUndoIn(
  home: string,
  resolution: Resolution | undefined,
  journalId: string,
  discardEditsIn?: readonly string[],
): Plan {
  const plan = planUndo(new Journal(home), journalId, discardEditsIn);
  const folders = resolution ? scopeOf(resolution, []).agentsFolders : [];
  const refusal = folders.find((folder) => folder.path === plan.createsFolder)?.refusal;
  if (refusal) throw new DotdeckError('refused', refusal);
  return plan;
}
