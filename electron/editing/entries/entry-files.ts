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

/** The names lead from a `.agents` folder to a new entry's file. */
export function newFileNames(kind: Kind, id: string): string[] {
  const { file } = KINDS[kind];
  // A colon in a command's ID stands for a subfolder, and Windows allows none in a name.
  const parts = kind === 'command' && /^[^.:][^:]*(?::[^.:][^:]*)+$/.test(id) ? id.split(':') : [id];
  if (file !== null)
    return file
      .split('/')
      .flatMap((name) =>
        name.includes('*') ? [...parts.slice(0, -1), name.replace('*', () => parts.at(-1) ?? id)] : name,
      );
  throw new DotdeckError(
    'refused',
    "A repository's instructions belong at the top of a workspace, and in no other layer.",
  );
}

export function writeNewFile(editor: EntryEditor, file: string, text: string): void {
  if (editor.builder.state(file).type !== 'absent') throw new DotdeckError('exists', `${file} is already there.`);
  editor.builder.writeText(file, text);
}

/** The names lead from an entry's `.agents` folder to one of its files. */
export function namesBelowRoot({ resolution }: EntryEditor, { source }: ResolvedEntry, file = source.path): string[] {
  const root = resolution.scan.roots.find(({ layer }) => layer === source.layer);
  return path.relative(root?.path ?? '', file).split(path.sep);
}

/** DotAgents keeps its notes under `knowledge/`, and Dotdeck reads them as memories. */
export function isNote(editor: EntryEditor, entry: ResolvedEntry): boolean {
  return entry.kind === 'memory' && namesBelowRoot(editor, entry)[0]?.toLowerCase() === 'knowledge';
}

/** The path is the folder that belongs to an entry alone or, where it has none, its file. */
export function ownPathOf(editor: EntryEditor, entry: ResolvedEntry): string {
  const { resolution } = editor;
  const { kind, source } = entry;
  const folder = path.dirname(source.path);
  if (isNote(editor, entry)) {
    const holdsOthers = resolution.entries.some((other) => other !== entry && isInside(other.source.path, folder));
    return holdsOthers ? source.path : folder;
  }
  const isLoose = resolution.scan.roots.some((root) => root.path === path.dirname(folder));
  const hasFolder = KINDS[kind].file?.includes('/*/') && !(kind === 'agent' && isLoose);
  return hasFolder ? folder : source.path;
}

export function assertIdFree({ resolution }: EntryEditor, layer: WritableLayer, kind: Kind, spelling: string): void {
  const id = normalizeId(spelling);
  const existing = resolution.entries.find(
    (each) => each.kind === kind && each.id === id && each.source.layer === layer,
  );
  if (existing)
    throw new DotdeckError(
      'exists',
      `The ${layer} layer already has the ${nameOf(existing)}, in ${existing.source.path}.`,
    );
}

export function assertOwnFile(entry: ResolvedEntry): void {
  if (!hasOwnFile(entry))
    throw new DotdeckError('refused', `The ${nameOf(entry)} is part of ${entry.source.path}. Edit that file.`);
}
