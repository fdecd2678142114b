import { basename, dirname } from 'node:path';
import { count, listSome } from '../../../shared/count.ts';
import type { Hunk } from '../../../shared/diff.ts';
import type { PlannedFile, PlanView } from '../../../shared/editing.ts';
import { revealInvisible } from '../../../shared/invisible.ts';
import { LOCK_NAME } from '../../../shared/vocabulary.ts';
import { runInSlices, runToEnd } from '../../base/slices.ts';
import { diffTexts, maskHunks } from '../../formats/diff.ts';
import { maskLiteralSecrets } from '../../secrets/masking.ts';
import { MASK } from '../../secrets/spans.ts';
import { isEditedCredentialFile } from '../../tools/sensitive-files.ts';
import { textOf } from './file-state.ts';
import { bytesReplacedBy, KEPT_BYTES, type Plan, type Step } from './plan.ts';
import { isKeyFile } from './privacy.ts';

type Change = Step & { oldName?: string };

/** A removal and a creation that have the same key, and are alone in that, are one rename. */
function joinRenames(changes: Change[], keyOf: (change: Change) => unknown): Change[] {
  const groups = Map.groupBy(changes, keyOf);
  return changes.flatMap((change) => {
    const group = groups.get(keyOf(change)) ?? [];
    if (group.length !== 2) return change;
    const from = group.find(({ after }) => after.type === 'absent');
    const to = group.find(({ before }) => before.type === 'absent');
    if (!from || !to || basename(from.path) === basename(to.path)) return change;
    return change === to ? { ...to, before: from.before, oldName: basename(from.path) } : [];
  });
}

/** The files that come or go in one folder with one content have one key. Any other change is its own. */
function contentKeyOf(change: Change): unknown {
  const { path, before, after } = change;
  const only = before.type === 'absent' ? after : after.type === 'absent' ? before : undefined;
  return only?.type === 'file' ? `${dirname(path)}\n${only.hash}` : change;
}

/** Folders are not listed. A renamed file keeps its content, or its name but for the letter case. */
function changesIn({ steps }: Plan): Change[] {
  const shown = steps.filter(
    ({ isPrivate, before, after }) =>
      !isPrivate && [before, after].some(({ type }) => type === 'file' || type === 'link'),
  );
  return joinRenames(
    joinRenames(shown, ({ path }) => path.toLowerCase()),
    contentKeyOf,
  );
}

const isOnDiskOnly = ({ before, after }: Step) =>
  [before, after].some((state) => state.type === 'file' && !state.bytes);

/** A diff would give away a file such as `.env`. A tool's own settings, which an export edits, are masked instead. */
const showsKeyFile = ({ path, before, after }: Step) =>
  !isEditedCredentialFile(path) && (isKeyFile(path, before) || isKeyFile(path, after));

export interface ViewOptions {
  /** The diffs hold no literal secret. */
  masksSecrets?: boolean;
  /** A new file gets no diff, since it is a copy of one that the user has. */
  hidesNewTexts?: boolean;
}

function hunksOf(change: Change, { masksSecrets, hidesNewTexts }: ViewOptions): Hunk[] {
  if (hidesNewTexts && change.before.type !== 'file') return [];
  // The lock's hashes would fill the diff, and tell a reader nothing.
  if (basename(change.path) === LOCK_NAME) return [];
  if (isOnDiskOnly(change) || showsKeyFile(change)) return [];
  const [before = '', after = ''] = [change.before, change.after].map(textOf);
  const hunks = diffTexts(before, after);
  return masksSecrets ? maskHunks(hunks, [before, after], maskLiteralSecrets) : hunks;
}

function describe(change: Change, options: ViewOptions): PlannedFile {
  const { path, before, after, oldName } = change;
  if (oldName) return { path, action: 'rename', oldName, hunks: hunksOf(change, options) };
  if (after.type === 'link') return { path, action: 'link', target: after.target, hunks: [] };
  if (before.type === 'link' && after.type !== 'file') return { path, action: 'unlink', hunks: [] };
  const action = after.type !== 'file' ? 'delete' : before.type === 'file' ? 'change' : 'create';
  return { path, action, hunks: hunksOf(change, options) };
}

/** A stranger's skill could dress an instruction up as a secret, so its reader is told what they were not shown. */
function notesOnHidden(changes: Change[], files: PlannedFile[]): string[] {
  const hidden = changes.filter((change, index) => {
    if (!change.isCopy || change.after.type !== 'file') return false;
    const added = files[index]?.hunks.flatMap(({ lines }) => lines.filter((line) => line.startsWith('+'))) ?? [];
    const masked = added.filter((line) => line.includes(MASK));
    const written = new Set(masked.length > 0 ? textOf(change.after)?.split(/\r?\n/) : []);
    return showsKeyFile(change) || masked.some((line) => !written.has(line.slice(1).replace(/\r$/, '')));
  });
  const names = listSome(
    hidden.map(({ path }) => revealInvisible(`${basename(dirname(path))}/${basename(path)}`)),
    6,
  );
  return hidden.length > 0
    ? [`What looks like a secret is not shown, but is installed, in ${names}. Read it at the source.`]
    : [];
}

function* viewSteps(plan: Plan, options: ViewOptions): Generator<unknown, PlanView> {
  const { steps, workspace: _workspace, removedSecrets: _secrets, ...shown } = plan;
  const changes = changesIn(plan);
  const notes = [...plan.notes];
  const unshown = changes.filter(isOnDiskOnly).length;
  if (unshown > 0)
    notes.push(`There is too much to show, so the content of ${count(unshown, 'file')} is left out of the diff.`);
  if (bytesReplacedBy(steps) > KEPT_BYTES)
    notes.push('This replaces more than the journal keeps, so it can be undone only until the next change.');
  const files: PlannedFile[] = [];
  for (const change of changes) yield files.push(describe(change, options));
  if (plan.skills) notes.push(...notesOnHidden(changes, files));
  return { ...shown, notes, files };
}

/** The view is a plan as the user is shown it. */
export const viewOf = (plan: Plan, options: ViewOptions = {}) => runToEnd(viewSteps(plan, options));

/** Comparing and masking hundreds of files at once would stall the window. */
export const viewInSlices = (plan: Plan, options: ViewOptions) => runInSlices(viewSteps(plan, options));
