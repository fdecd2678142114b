// The modules in kinds/ build their readers from these: one for a Markdown file, a JSON file, and a folder of entries.

import type { Dirent } from 'node:fs';
import type { Kind } from '../../../shared/kinds.ts';
import type { EntryFile, ParsedEntry, ParseResult } from '../entry.ts';
import { type MarkdownReader, readMarkdownEntry } from '../readers/markdown-entry.ts';
import { findNamed, isFirstVisit, separateKeys } from './duplicates.ts';
import type { CheckedPath, Explorer } from './explorer.ts';
import { findMisnamed, reportMisnamed } from './misnamed.ts';

export function readMarkdownFile<K extends Kind>(
  explorer: Explorer,
  reader: MarkdownReader<K>,
  checked: CheckedPath,
  fallbackId: string,
): ParsedEntry[] {
  return explorer.collect(
    explorer.read(checked, reader.kind, fallbackId, (file, text) => readMarkdownEntry(reader, file, text)),
  );
}

export function jsonFile(read: (file: EntryFile, text: string) => ParseResult) {
  return (explorer: Explorer, checked: CheckedPath) => {
    const result = explorer.read(checked, checked.name, '', (file, text) => read(file, text ?? ''));
    return separateKeys(explorer.collect(result));
  };
}

export const isEntryFileName = (name: string) => /(?<!^readme)\.md$/i.test(name);
export const stemOf = (checked: CheckedPath) => checked.name.slice(0, -'.md'.length);
export const mayBeFolder = (checked: CheckedPath) => checked.type === 'folder' || checked.type === 'missing';

/** A folder counts as read once any path has led to it. */
function isUnread(seen: Set<string>, folder: CheckedPath): boolean {
  return folder.refusal !== undefined || folder.type !== 'folder' || isFirstVisit(seen, folder.realPath);
}

export function collection(kind: Kind, readChild: (explorer: Explorer, child: CheckedPath) => ParsedEntry[]) {
  return function* (explorer: Explorer, folder: CheckedPath): Generator<void, ParsedEntry[]> {
    const seen = explorer.seen(kind);
    const entries: ParsedEntry[] = [];
    const children = isUnread(seen, folder) ? explorer.list(folder) : [];
    // Real folders come first, so that an entry keeps its own folder's name and not an alias's.
    for (const child of children.toSorted((a, b) => Number(a.isSymbolicLink()) - Number(b.isSymbolicLink()))) {
      // Editors and macOS leave hidden companions beside the files that they touch.
      const checked = child.name.startsWith('.') ? undefined : explorer.locate(folder, child);
      if (checked && isUnread(seen, checked)) entries.push(...readChild(explorer, checked));
      yield;
    }
    return entries;
  };
}

export function findEntryFile(
  explorer: Explorer,
  folder: CheckedPath,
  children: Dirent[],
  name: string,
): CheckedPath[] {
  const files = findNamed(explorer, folder, children, name);
  if (files.length > 0 || children.length === 0) return files;
  const misnamed = findMisnamed(children, name);
  if (misnamed.length > 0) reportMisnamed(explorer, folder, misnamed, name);
  else
    explorer.note('info', 'nothing_loaded', `This folder has no ${name}, so nothing is loaded from it.`, folder.path);
  return files;
}
