import { DotdeckError } from '../../../shared/errors.ts';
import type { Scheduler } from '../../scheduler/scheduler.ts';
import type { EntryApproval } from '../../trust/activation.ts';
import type { Workspace } from '../../workspaces/workspace.ts';
import type { TrayFacts } from './model.ts';

/** Every workspace judges the global tasks too. They are left to the global layer, so that each is told of once. */
export function approvalsIn({ state: { activation } }: Workspace): EntryApproval[] {
  const isGlobal = activation?.resolution.config.workspace === null;
  const isGlobalTask = ({ entry }: EntryApproval) => entry.kind === 'task' && entry.source.layer === 'global';
  return activation?.approvals.filter((approval) => isGlobal || !isGlobalTask(approval)) ?? [];
}

export function trayFacts(scheduler: Scheduler, problem: string | null): TrayFacts {
  const approvals = scheduler.places.served().flatMap(({ path, workspace }) =>
    approvalsIn(workspace)
      .filter(({ state }) => state === 'pending' || state === 'changed')
      .map(({ entry: { kind, id }, fingerprint }) => ({ workspace: path, item: { kind, id, fingerprint } })),
  );
  try {
    return { tasks: scheduler.list(), approvals, allPaused: scheduler.ledger.registry.allPaused, problem };
  } catch (error) {
    if (!(error instanceof DotdeckError)) throw error;
    return { tasks: [], approvals: [], allPaused: false, problem: error.message };
  }
}
