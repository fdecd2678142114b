import type { Dirent } from 'node:fs';
import type { Diagnostic, Source } from '../../../shared/diagnostics.ts';
import { KINDS } from '../../../shared/kinds.ts';
import { diagnostic, quote } from '../../base/diagnostics.ts';
import type { ParsedEntry } from '../entry.ts';
import type { CheckedPath, Explorer } from './explorer.ts';

function duplicateError(problem: string, [first, ...others]: [Source, ...Source[]]): Diagnostic {
  const paths = [first, ...others.slice(0, 9)].map(({ path, line }) => (line ? `${path}:${line}` : path));
  return diagnostic(
    'error',
    'duplicate_id',
    `${problem}: ${paths.join(' and ')}. Rename or remove all but one.`,
    first,
    others,
  );
}

/**
 * Entries of one kind and one source that share an ID all become invalid. One that is invalid anyway does not count.
 */
export function rejectDuplicates(entries: ParsedEntry[], diagnostics: Diagnostic[]): ParsedEntry[] {
  const sound = entries.filter(({ state }) => state !== 'invalid');
  const repeated = new Set<string>();
  for (const [id, group] of Map.groupBy(sound, (entry) => entry.id)) {
    if (!group[0] || group.length === 1) continue;
    const [first, rivals] = [group[0], group.slice(1)];
    repeated.add(id);
    const problem = `The ${KINDS[first.kind].noun} ID ${quote(id)} is defined more than once, so none is loaded`;
    diagnostics.push(duplicateError(problem, [first.source, ...rivals.map((rival) => rival.source)]));
  }
  return repeated.size === 0 ? entries : entries.map((entry) => (repeated.has(entry.id) ? invalidate(entry) : entry));
}

/** Entries that one file repeats would otherwise share a key. */
export function separateKeys(entries: ParsedEntry[]): ParsedEntry[] {
  const keys = new Set<string>();
  return entries.map((entry) => {
    const { key, source } = entry;
    if (keys.has(key)) return { ...entry, key: `${key}:${source.line}:${source.column}` };
    keys.add(key);
    return entry;
  });
}

function invalidate(entry: ParsedEntry): ParsedEntry {
  return { ...entry, state: 'invalid' };
}

/**
 * `name` is in lower case, and matches a child in any case. Two spellings are an error unless they are one real file.
 */
export function findNamed(
  explorer: Explorer,
  folder: CheckedPath,
  children: readonly Dirent[],
  name: string,
): CheckedPath[] {
  const paths: CheckedPath[] = [];
  for (const child of children) {
    const checked =
      child.name.length === name.length && child.name.toLowerCase() === name && explorer.locate(folder, child);
    if (!checked) continue;
    const twin = paths.findIndex(({ realPath }) => realPath === checked.realPath);
    if (twin === -1) paths.push(checked);
    else if (!checked.isLink) paths[twin] = checked;
  }
  if (paths[0] && paths[1]) {
    const sourceOf = ({ path }: CheckedPath) => ({ layer: explorer.layer, path });
    const error = duplicateError('One name stands here in two spellings', [
      sourceOf(paths[0]),
      ...paths.slice(1).map(sourceOf),
    ]);
    explorer.context.diagnostics.push(error);
  }
  return paths;
}

/** Where `findNamed` found two spellings, the entries of both are invalid. */
export function readIfUnique(paths: CheckedPath[], read: (checked: CheckedPath) => ParsedEntry[]): ParsedEntry[] {
  return paths.length === 1 && paths[0] ? read(paths[0]) : paths.flatMap(read).map(invalidate);
}

/** The path is added to `seen`. The result is false when another path has led there already. */
export function isFirstVisit(seen: Set<string>, realPath: string): boolean {
  return !seen.has(realPath) && Boolean(seen.add(realPath));
}
