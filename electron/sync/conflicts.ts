// Where `.agents` and a tool each have a version that nobody has chosen, a plan shows the two side by side.
import { DotdeckError } from '../../shared/errors.ts';
import type { OtherToolId } from '../../shared/other-tools.ts';
import { isSameState } from '../editing/plan/file-state.ts';
import type { Plan } from '../editing/plan/plan.ts';
import { viewOf } from '../editing/plan/view.ts';
import { UntranslatableError } from '../tools/formats/errors.ts';
import { findCandidates } from './candidates.ts';
import { createContext, flushEdits, type SyncContext, type SyncInput } from './context.ts';
import type { EntryRef } from './entries.ts';
import { createSyncers } from './syncers.ts';

/** The tool's versions are imported into a plan that is thrown away, so each kind is compared in Dotdeck's own form. */
export async function showConflicts(
  context: SyncContext,
  input: SyncInput,
  id: OtherToolId,
  items: readonly EntryRef[],
): Promise<NonNullable<Plan['conflicts']>> {
  if (items.length === 0) return [];
  const { scope, resolution, entries, team } = context;
  const trial = { ...createContext(input, scope), resolution, entries, team };
  const start = new Map(context.builder.steps().map((step) => [step.path, step.after]));
  trial.builder.include(context.builder.steps());
  const tool = trial.tools[id];
  try {
    for (const { importable, existing } of await findCandidates(trial, tool, createSyncers(trial, tool), items))
      if (existing) importable?.write(existing.spelling, existing);
    flushEdits(trial);
    const plan = trial.builder.toPlan('', { savesSecrets: false });
    const steps = plan.steps
      .map((step) => ({ ...step, before: start.get(step.path) ?? step.before }))
      .filter(({ before, after }) => !isSameState(before, after));
    return viewOf({ ...plan, steps }, { masksSecrets: true }).files.map(({ path, hunks }) => ({
      tool: id,
      path,
      hunks,
    }));
  } catch (error) {
    if (!(error instanceof DotdeckError || error instanceof UntranslatableError)) throw error;
    context.builder.notes.push(
      `The versions in ${tool.name} cannot be compared with those in .agents. ${error.message}`,
    );
    return [];
  }
}
