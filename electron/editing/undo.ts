import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { reverseTitle } from '../../shared/editing.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { isTemporaryName } from '../fs/atomic-write.ts';
import type { Baseline } from './context.ts';
import { CurrentDisk, isRealFolder } from './plan/current-disk.ts';
import { ABSENT, bytesOf, type FileState, hasArrived, isSameState, MemoryBudget } from './plan/file-state.ts';
import type { Journal } from './plan/journal.ts';
import { type Plan, reversed, type Step } from './plan/plan.ts';
import { scopeOf } from './plan/scope.ts';

/** The steps remove the half-written files that a killed process left in the folders of a change. */
function leftoversIn(steps: readonly Step[], disk: CurrentDisk): Step[] {
  return [...new Set(steps.map((step) => path.dirname(step.path)))]
    .flatMap((folder) => [...disk.namesIn(folder)].filter(isTemporaryName).map((name) => path.join(folder, name)))
    .map((file) => ({ path: file, before: disk.stateAt(file), after: ABSENT, isPrivate: true }));
}

/** A mode that the user has set since stays. */
function stateToRestore({ before, after }: Step, now: FileState): FileState {
  const isFile = before.type === 'file' && after.type === 'file' && now.type === 'file';
  return isFile && now.mode !== before.mode ? { ...after, mode: now.mode } : after;
}

/** The hashes name the contents that the wanted steps would have put back, and that no taken step does. */
function contentsNotRestored(wanted: readonly Step[], taken: readonly Step[], disk: CurrentDisk): Set<string> {
  const paths = new Set(taken.map((step) => step.path));
  return new Set(
    wanted.flatMap(({ path: file, before, after }) =>
      after.type === 'file' && before.type === 'absent' && !paths.has(file) && !isSameState(disk.stateAt(file), after)
        ? [after.hash]
        : [],
    ),
  );
}

/**
 * The plan puts back what a journal record changed. A file that was edited since stays as it is and is listed in
 * `edited`, unless it is among `discardEditsIn`.
 */
export function planUndo(journal: Journal, id: string, discardEditsIn: readonly string[] = []): Plan {
  const { record, steps: done } = journal.read(id);
  if (record.state === 'undone') throw new DotdeckError('refused', `"${record.title}" has already been undone.`);
  const wanted = done.toReversed().map(reversed);
  const discarded = new Set(discardEditsIn);
  const wasCutShort = record.state === 'incomplete';

  function chooseSteps(soleCopies: ReadonlySet<string>) {
    const memory = new MemoryBudget();
    const disk = new CurrentDisk(memory.takes);
    const steps = wasCutShort ? leftoversIn(wanted, disk) : [];
    const planned = new Map(steps.map((step) => [step.path, step.after.type]));
    const [notes, edited]: [string[], string[]] = [[], []];
    const staying = new Set<string>();
    let isPartial = false;
    const willBeFolder = (at: string) => (planned.has(at) ? planned.get(at) === 'folder' : isRealFolder(at));
    const willBeEmpty = (at: string) =>
      [...disk.namesIn(at)].every((name) => planned.get(path.join(at, name)) === 'absent');
    const inMemory = (state: FileState) =>
      state.type === 'file' && memory.takes(state.size) ? { ...state, bytes: bytesOf(state) } : state;

    /** The result says why a step cannot be taken, whatever the user decides. */
    function whyBlocked({ path: file, after }: Step, now: FileState): string | undefined {
      if (now.type === 'folder' && !willBeEmpty(file)) return 'stays, since it now holds other files';
      if (after.type !== 'absent' && !willBeFolder(path.dirname(file)))
        return 'is not put back, since its folder is gone';
      if (after.type === 'absent' && now.type === 'file' && soleCopies.has(now.hash))
        return 'stays, since it cannot go back to where it came from';
      return undefined;
    }

    for (const step of wanted) {
      const now = disk.stateAt(step.path);
      if (hasArrived(now, step.before, step.after)) continue;
      // The kill may have come between removing the old thing and making the new.
      const isBetween = wasCutShort && now.type === 'absent' && step.before.type !== step.after.type;
      const isEdited = !isSameState(now, step.before) && !isBetween;
      const blocked = whyBlocked(step, now);
      if (isEdited && !blocked && !step.isPrivate) edited.push(step.path);
      if (!blocked && (!isEdited || discarded.has(step.path))) {
        steps.push({ ...step, before: now, after: inMemory(stateToRestore(step, now)) });
        planned.set(step.path, step.after.type);
      } else if (!step.isPrivate) {
        // A folder that stays for the sake of something already named gets no note of its own.
        if (blocked && !staying.has(step.path)) notes.push(`${step.path} ${blocked}.`);
        staying.add(path.dirname(step.path));
        // A new folder that has been put to other use leaves nothing to undo.
        isPartial ||= step.before.type !== 'folder' || step.after.type !== 'absent';
      }
    }
    return { steps, notes, edited, isPartial };
  }

  let outcome = chooseSteps(new Set());
  // Undoing a move must not delete the moved file when its old place is taken.
  const soleCopies = outcome.isPartial ? contentsNotRestored(wanted, outcome.steps, new CurrentDisk()) : undefined;
  if (soleCopies?.size) outcome = chooseSteps(soleCopies);
  const unknownFile = discardEditsIn.find((file) => !outcome.edited.includes(file));
  if (unknownFile)
    throw new DotdeckError('not_found', `${unknownFile} is not a file of "${record.title}" that was edited since.`);
  // Dotdeck's own records go back only with the files that they describe.
  const steps = outcome.isPartial && outcome.steps.every((step) => step.isPrivate) ? [] : outcome.steps;
  const restored = steps.find((step) => step.after.type === 'folder' && path.basename(step.path) === '.agents');
  return {
    ...outcome,
    id: randomUUID(),
    title: reverseTitle(record.title),
    steps,
    workspace: record.workspace,
    undoes: id,
    effects: [],
    variables: [],
    needsApproval: [],
    createsFolder: restored?.path ?? null,
  };
}

/** With no ID, the latest change that still stands is undone. An undo makes no `.agents` folder that is switched off. */
export function planUndoIn(
  journal: Journal,
  { workspace, resolution }: Baseline,
  journalId = journal.nextToUndo(workspace, resolution?.config.protocol.globalRoot),
  discardEditsIn?: readonly string[],
): Plan {
  if (!journalId) throw new DotdeckError('not_found', 'There is nothing to undo here.');
  const plan = planUndo(journal, journalId, discardEditsIn);
  const folders = resolution ? scopeOf(resolution, []).agentsFolders : [];
  const refusal = folders.find((folder) => folder.path === plan.createsFolder)?.refusal;
  if (refusal) throw new DotdeckError('refused', refusal);
  return plan;
}
