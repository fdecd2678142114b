import fs from 'node:fs';
import path from 'node:path';
import { DotdeckError, messageOf, systemCode } from '../../../shared/errors.ts';
import { CurrentDisk } from './current-disk.ts';
import { changedMeanwhile, changeState, type FileState, hasArrived, isSameState, peekState } from './file-state.ts';
import type { Journal } from './journal.ts';
import { type Plan, reversed, type Step } from './plan.ts';
import { saveRemovedSecrets } from './removed-secrets.ts';

/** Someone else, or the journal in making Dotdeck's home, has made the folder since. That is no conflict. */
const isFolderMade = (step: Step, disk = new CurrentDisk()) =>
  step.after.type === 'folder' && disk.stateAt(step.path).type === 'folder';

/** The result is false if the step was not needed. */
function take(step: Step, flushesNew = true): boolean {
  const folder = path.dirname(step.path);
  function check(): void {
    if (fs.realpathSync.native(folder) !== folder || !isSameState(peekState(step.path), step.before))
      throw changedMeanwhile(step.path);
  }
  try {
    changeState(step.path, step.before, step.after, check, flushesNew);
    return true;
  } catch (error) {
    if (isFolderMade(step)) return false;
    throw error;
  }
}

/** A rollback puts back what a failed plan had reached. The result is false if some of it could not be put back. */
function rollBack(taken: readonly Step[]): boolean {
  const disk = new CurrentDisk();
  let isWhole = true;
  for (const step of taken.toReversed()) {
    try {
      const now = disk.stateAt(step.path);
      if (hasArrived(now, step.after, step.before)) continue;
      // The step that failed may have removed the old thing and not yet made the new.
      if (now.type === 'absent' || isSameState(now, step.after)) take({ ...reversed(step), before: now });
    } catch {
      isWhole = false;
    }
  }
  return isWhole;
}

/** A content that is not in memory is read from the journal, if it is there: a step may remove its first origin. */
function withJournalContents(steps: Step[], journal: Journal, id: string): Step[] {
  const isOnDisk = (state: FileState) => state.type === 'file' && !state.bytes;
  if (!steps.some(({ before }) => isOnDisk(before))) return steps;
  const origins = new Map(
    journal.read(id).steps.flatMap(({ before }) => (before.type === 'file' ? [[before.hash, before.origin]] : [])),
  );
  const kept = (state: FileState) =>
    state.type === 'file' ? { ...state, origin: origins.get(state.hash) ?? state.origin } : state;
  return steps.map((step) => ({ ...step, before: kept(step.before), after: kept(step.after) }));
}

/**
 * Bookkeeping may fail once the files are settled, since a record that still says "incomplete" can be undone all the
 * same.
 */
function tryToRecord(work: () => void): void {
  try {
    work();
  } catch {
    // The outcome for the user's files is what must be reported.
  }
}

/**
 * Dotdeck changes a user's files only here: it writes the journal first, and then takes every step or none. The result
 * is the ID of the journal's record, or null when there was nothing to change.
 */
export function applyPlan(plan: Plan, journal: Journal, { create = false } = {}): string | null {
  if (plan.steps.length === 0) {
    if (plan.isPartial)
      throw new DotdeckError('file_changed', 'Its files have changed since, so nothing was put back.');
    if (plan.undoes) journal.mark(plan.undoes, 'undone');
    return null;
  }
  if (plan.createsFolder && !create)
    throw new DotdeckError('needs_create', `This would create ${plan.createsFolder}. Confirm that, or pass --create.`);
  const disk = new CurrentDisk();
  const changed = plan.steps.find(
    (step) => !isFolderMade(step, disk) && !isSameState(disk.stateAt(step.path), step.before),
  );
  if (changed) throw changedMeanwhile(changed.path);

  if (plan.removedSecrets) saveRemovedSecrets(plan.removedSecrets);
  const id = journal.begin(plan);
  const taken: Step[] = [];
  for (const step of withJournalContents(plan.steps, journal, id)) {
    try {
      if (take(step, !step.isCopy)) taken.push(step);
    } catch (error) {
      const cause =
        error instanceof DotdeckError
          ? error
          : new DotdeckError(
              'io_error',
              `${step.path} could not be changed (${systemCode(error) ?? messageOf(error)}).`,
            );
      // A step whose check failed did nothing, and what stands there now is someone else's.
      const wasCalledOff = cause.message === changedMeanwhile(step.path).message;
      if (!rollBack(wasCalledOff ? taken : [...taken, step])) {
        tryToRecord(() => journal.giveUp(id, plan.title));
        throw new DotdeckError(
          cause.code,
          `${cause.message} Some earlier changes could not be put back; undo "${plan.title}" once the cause is fixed.`,
        );
      }
      journal.discard(id);
      const outcome = taken.length > 0 ? ' The changes before it were put back.' : '';
      throw new DotdeckError(cause.code, cause.message + outcome);
    }
  }
  tryToRecord(() => {
    journal.mark(id, 'applied');
    journal.prune();
  });
  return id;
}
