// These functions say where an entry's files are, and where a new one goes.
import path from 'node:path';
import type { WritableLayer } from '../../../shared/editing.ts';
import { hasOwnFile } from '../../../shared/entry-rules.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import { KINDS, type Kind } from '../../../shared/kinds.ts';
import { normalizeId } from '../../formats/names.ts';
import { isInside } from '../../fs/confinement.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import { nameOf } from '../preview/effects.ts';
import type { EntryEditor } from './entry-editor.ts';

/** The names that lead from a `.agents` folder to a new entry's file. */
export function namesOf(kind: Kind, id: string): string[] {
  const { file } = KINDS[kind];
  if (file !== null) return file.split('/').map((name) => name.replace('*', () => id));
  throw new DotdeckError(
    'refused',
    "A repository's instructions belong at the top of a workspace, and in no other layer.",
  );
}

export function writeNew(bench: EntryEditor, file: string, text: string): void {
  if (bench.draft.state(file).type !== 'absent') throw new DotdeckError('exists', `${file} is already there.`);
  bench.draft.writeText(file, text);
}

/** The names that lead from its `.agents` folder to a file of an entry. */
export function namesBelowRoot({ resolution }: EntryEditor, { source }: ResolvedEntry, file = source.path): string[] {
  const root = resolution.scan.roots.find(({ layer }) => layer === source.layer);
  return path.relative(root?.path ?? '', file).split(path.sep);
}

/** Whether it is one of DotAgents' notes. */
export function isNote(bench: EntryEditor, entry: ResolvedEntry): boolean {
  return entry.kind === 'memory' && namesBelowRoot(bench, entry)[0]?.toLowerCase() === 'knowledge';
}

/** The folder that belongs to an entry alone or, where it has none, its file. */
export function homeOf(bench: EntryEditor, entry: ResolvedEntry): string {
  const { resolution } = bench;
  const { kind, source } = entry;
  const folder = path.dirname(source.path);
  if (isNote(bench, entry)) {
    const holdsOthers = resolution.entries.some((other) => other !== entry && isInside(other.source.path, folder));
    return holdsOthers ? source.path : folder;
  }
  const isLoose = resolution.scan.roots.some((root) => root.path === path.dirname(folder));
  const hasFolder = KINDS[kind].file?.includes('/*/') && !(kind === 'agent' && isLoose);
  return hasFolder ? folder : source.path;
}

export function assertFree({ resolution }: EntryEditor, layer: WritableLayer, kind: Kind, spelling: string): void {
  const id = normalizeId(spelling);
  const rival = resolution.entries.find((each) => each.kind === kind && each.id === id && each.source.layer === layer);
  if (rival)
    throw new DotdeckError('exists', `The ${layer} layer already has the ${nameOf(rival)}, in ${rival.source.path}.`);
}

export function assertOwnFile(entry: ResolvedEntry): void {
  if (!hasOwnFile(entry))
    throw new DotdeckError('refused', `The ${nameOf(entry)} is part of ${entry.source.path}. Edit that file.`);
}
