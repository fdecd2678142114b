// Entries of one name compete in every tool. These functions tell entries apart, and say which rival wins.
import { listSome } from '../../../shared/count.ts';
import { LOADED_KINDS, type LoadedKind } from '../../../shared/loading.ts';
import type { Files } from './files.ts';
import { shownPath } from './folders.ts';
import type { LoadedEntry, Start, Verdict } from './loader.ts';

/** An entry that named all its rivals would make the answer grow with the square of their number. */
const MAX_RIVALS = 20;

/** Two loads of one folder give the same entry the same key. */
export const keyOf = ({ kind, id, path }: LoadedEntry) => `${kind}\0${id}\0${path}`;

/** The result holds the paths of the first few namesakes, but for the entry's own. */
export function rivalsOf(own: { path: string }, namesakes: readonly { path: string }[]): string[] {
  return namesakes.slice(0, MAX_RIVALS).flatMap(({ path }) => (path === own.path ? [] : path));
}

/** A reason names a few, and counts the rest. */
export function nameSome(names: readonly string[]): string {
  return listSome(names, 3);
}

/** Of several paths that lead to one file, the first is kept. */
export function distinctFiles<Item extends { path: string }>(files: Files, items: readonly Item[]): Item[] {
  const seen = new Set<string>();
  return items.filter(({ path }) => seen.size < seen.add(files.realPath(path)).size);
}

export function shadowedByName(toolName: string, kind: LoadedKind, winner: string, start: Start): Verdict {
  const reason = `${toolName} takes the ${LOADED_KINDS[kind].noun} of this name from ${shownPath(winner, start)}.`;
  return { state: 'shadowed', reason, related: [winner] };
}

export function sameFileAs(toolName: string, kept: string, start: Start): Verdict {
  const reason = `${toolName} finds this same file as ${shownPath(kept, start)}, and takes it once.`;
  return { state: 'shadowed', reason, related: [kept] };
}
