// Carries an entry from one layer to the other.
import path from 'node:path';
import type { WritableLayer } from '../../../shared/editing.ts';
import { mayGoGlobal } from '../../../shared/entry-rules.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import { isJsonKind } from '../../../shared/kinds.ts';
import { isInside } from '../../fs/confinement.ts';
import { realPathOf } from '../../fs/follow-links.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import { findApprovable } from '../../trust/kinds/index.ts';
import type { PlanBuilder } from '../plan/plan-builder.ts';
import { nameOf } from '../preview/effects.ts';
import type { EntryEditor } from './entry-editor.ts';
import { addJsonEntry, jsonPathOf, referToSecrets, setJsonSource, sourceAt } from './json-entries.ts';
import { assertFree, homeOf, isNote, namesBelowRoot, namesOf } from './places.ts';
import { removeEntries } from './remove.ts';
import { withListedLimits } from './server-lists.ts';

/** From its new place, a link out of the folder would lead to something else, or to nothing. */
function assertSelfContained(draft: PlanBuilder, top: string): void {
  for (const { name, state } of draft.contentsOf(top).taken) {
    const file = path.join(top, name);
    if (state.type !== 'link') continue;
    // The target must stay inside as it is written, and also once the links in it are followed.
    const real = realPathOf(file);
    const leadsOut = real !== null && !isInside(real, draft.realPath(top));
    if (leadsOut || path.isAbsolute(state.target) || !isInside(path.join(file, '..', state.target), top))
      throw new DotdeckError('refused', `${file} is a link out of its folder. Replace it with a copy first.`);
  }
}

function copyInto(bench: EntryEditor, entry: ResolvedEntry, layer: WritableLayer): void {
  const { kind, spelling, source } = entry;
  const text = bench.resolvedText(source.path);
  assertFree(bench, layer, kind, spelling);
  if (isJsonKind(kind)) {
    const written = sourceAt(text, jsonPathOf(bench, entry));
    addJsonEntry(bench, layer, { kind, spelling }, (target, at) => {
      const copied = withListedLimits(setJsonSource(target, at, written), at, entry);
      // A workspace's files are shared, so a key of the user's own must not get there.
      return layer === 'workspace' ? referToSecrets(bench, spelling, copied, at) : copied;
    });
    if (layer === 'global') bench.draft.keepAsPrivateAs(bench.placeIn(layer, ...namesOf(kind, spelling)), source.path);
    return;
  }
  const home = homeOf(bench, entry);
  const [top = '', ...below] = namesOf(kind, spelling);
  assertSelfContained(bench.draft, bench.draft.realPath(home));
  const names = isNote(bench, entry)
    ? namesBelowRoot(bench, entry, home)
    : [top, ...(below.length > 0 ? [path.basename(home)] : [])];
  bench.draft.copy(home, bench.placeIn(layer, ...names));
}

function assertIn(layer: WritableLayer, entry: ResolvedEntry): void {
  if (entry.source.layer !== layer)
    throw new DotdeckError('refused', `The ${nameOf(entry)} is not in the ${layer} layer.`);
}

export function override(bench: EntryEditor, entry: ResolvedEntry): void {
  assertIn('global', entry);
  copyInto(bench, entry, 'workspace');
  if (entry.kind === 'task') bench.draft.notes.push('The global task keeps running too, outside every workspace.');
}

export function moveToGlobal(bench: EntryEditor, entry: ResolvedEntry): void {
  assertIn('workspace', entry);
  if (!mayGoGlobal(entry)) {
    throw new DotdeckError(
      'needs_approval',
      `The ${nameOf(entry)} is ${entry.status}. It must be in effect and approved before it can go into the global layer.`,
    );
  }
  for (const { entry: gated, fingerprint } of findApprovable(bench.resolution))
    if (gated.key === entry.key) bench.draft.needsApproval.push({ kind: gated.kind, id: gated.id, fingerprint });
  copyInto(bench, entry, 'global');
  removeEntries(bench, [entry], { leavesSecrets: true });
  bench.draft.notes.push(
    entry.kind === 'task' ? 'A global task runs outside every workspace.' : 'It will apply in every workspace.',
  );
}
