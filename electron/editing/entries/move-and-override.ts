// An override and a move each carry an entry from one layer to the other.
import path from 'node:path';
import type { WritableLayer } from '../../../shared/editing.ts';
import { mayGoGlobal } from '../../../shared/entry-rules.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import { isJsonKind } from '../../../shared/kinds.ts';
import { setJsonSource, sourceAt } from '../../formats/json-edit.ts';
import { isInside } from '../../fs/confinement.ts';
import { realPathOf } from '../../fs/follow-links.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import { findApprovable } from '../../trust/kinds/index.ts';
import type { PlanBuilder } from '../plan/plan-builder.ts';
import { nameOf } from '../preview/effects.ts';
import { removeEntries } from './delete.ts';
import type { EntryEditor } from './entry-editor.ts';
import { assertIdFree, isNote, namesBelowRoot, newFileNames, ownPathOf } from './entry-files.ts';
import { assertMayOverride, checkMoveToGlobal } from './hook-moves.ts';
import { assertNotLocked, moveLockEntry, noteOverride } from './installed-skills.ts';
import { addJsonEntry, jsonPathOf, referToSecrets } from './json-entries.ts';
import { withListedLimits } from './server-lists.ts';

/** From its new place, a link out of the folder would lead to something else, or to nothing. */
function assertSelfContained(builder: PlanBuilder, top: string): void {
  for (const { name, state } of builder.contentsOf(top).taken) {
    const file = path.join(top, name);
    if (state.type !== 'link') continue;
    // The target must stay inside as it is written, and also once the links in it are followed.
    const real = realPathOf(file);
    const leadsOut = real !== null && !isInside(real, builder.realPath(top));
    if (leadsOut || path.isAbsolute(state.target) || !isInside(path.join(file, '..', state.target), top))
      throw new DotdeckError('refused', `${file} is a link out of its folder. Replace it with a copy first.`);
  }
}

function copyInto(editor: EntryEditor, entry: ResolvedEntry, layer: WritableLayer): void {
  const { kind, spelling, source } = entry;
  const text = editor.resolvedText(source.path);
  assertIdFree(editor, layer, kind, spelling);
  assertNotLocked(editor, entry, layer);
  if (isJsonKind(kind)) {
    const written = sourceAt(text, jsonPathOf(editor, entry));
    addJsonEntry(editor, layer, { kind, spelling }, (target, at) => {
      const copied = withListedLimits(setJsonSource(target, at, written), at, entry);
      // A workspace's files are shared, so a key of the user's own must not get there.
      return layer === 'workspace' ? referToSecrets(editor, spelling, copied, at) : copied;
    });
    if (layer === 'global')
      editor.builder.keepAsPrivateAs(editor.pathIn(layer, ...newFileNames(kind, spelling)), source.path);
    return;
  }
  const ownPath = ownPathOf(editor, entry);
  const [top = '', ...below] = newFileNames(kind, spelling);
  assertSelfContained(editor.builder, editor.builder.realPath(ownPath));
  // The subfolders of a rule or a command are part of its ID.
  const inside =
    kind === 'rule' || kind === 'command' ? namesBelowRoot(editor, entry).slice(1) : [path.basename(ownPath)];
  const names = isNote(editor, entry)
    ? namesBelowRoot(editor, entry, ownPath)
    : [top, ...(below.length > 0 ? inside : [])];
  editor.builder.copy(ownPath, editor.pathIn(layer, ...names));
}

function assertIn(layer: WritableLayer, entry: ResolvedEntry): void {
  if (entry.source.layer !== layer)
    throw new DotdeckError('refused', `The ${nameOf(entry)} is not in the ${layer} layer.`);
}

export function override(editor: EntryEditor, entry: ResolvedEntry): void {
  assertIn('global', entry);
  assertMayOverride(entry);
  copyInto(editor, entry, 'workspace');
  noteOverride(editor, entry);
  if (entry.kind === 'task') editor.builder.notes.push('The global task keeps running too, outside every workspace.');
}

export function moveToGlobal(editor: EntryEditor, entry: ResolvedEntry): void {
  assertIn('workspace', entry);
  if (!mayGoGlobal(entry)) {
    throw new DotdeckError(
      'needs_approval',
      `The ${nameOf(entry)} is ${entry.status}. It must be in effect and approved before it can go into the global layer.`,
    );
  }
  for (const { entry: gated, fingerprint } of findApprovable(editor.resolution))
    if (gated.key === entry.key) editor.builder.needsApproval.push({ kind: gated.kind, id: gated.id, fingerprint });
  checkMoveToGlobal(editor, entry);
  copyInto(editor, entry, 'global');
  removeEntries(editor, [entry], { leavesSecrets: true });
  moveLockEntry(editor, entry);
  editor.builder.notes.push(
    entry.kind === 'task' ? 'A global task runs outside every workspace.' : 'It will apply in every workspace.',
  );
}
