// DotAgents' `knowledge` folder. A note is a `<name>/<name>.md` at any depth, and the files beside it are its assets.

import { MAX_NOTE_DEPTH } from '../../base/limits.ts';
import { noteKind } from '../dotagents/note.ts';
import type { ParsedEntry } from '../entry.ts';
import { readMarkdownEntry } from '../kinds/markdown-entry.ts';
import { findNamed, isFirstVisit, readSpellings } from './duplicates.ts';
import type { CheckedPath, Explorer } from './explorer.ts';

/** Finds the notes below one folder, and pauses after each folder that it lists. */
export function* findNotes(explorer: Explorer, root: CheckedPath): Generator<void, ParsedEntry[]> {
  const seen = explorer.context.seen.memory;
  const entries: ParsedEntry[] = [];
  // Links wait until the real folders are done, so that a note is found under its own folder's name.
  const [direct, linked] = [[{ folder: root, depth: 0, isAsset: false }], [] as Visit[]];

  for (let next = direct.pop(); next; next = direct.pop() ?? linked.pop()) {
    const { folder, depth, isAsset } = next;
    if (!folder.refusal && !isFirstVisit(seen, folder.realPath)) continue;
    const children = explorer.list(folder).filter(({ name }) => !name.startsWith('.') && name !== 'node_modules');
    const files = depth === 0 ? [] : findNamed(explorer, folder, children, `${folder.name.toLowerCase()}.md`);
    const read = (place: CheckedPath) =>
      explorer.read(place, 'note', folder.name, (file, text) => readMarkdownEntry(noteKind, file, text));
    entries.push(...readSpellings(files, (place) => explorer.collect(read(place))));

    if (files.length === 0 && !isAsset && children.some(({ name }) => /(?<!^readme)\.md$/i.test(name))) {
      const message = 'The Markdown files right in this folder are not read. A note is knowledge/<name>/<name>.md.';
      explorer.note('info', 'unknown_artifact', message, folder.path);
    }
    for (const child of children.filter((each) => !each.isFile())) {
      const place = explorer.locate(folder, child);
      const isInNote = isAsset || files.length > 0;
      // A link that leads nowhere may have been a note.
      if (!place || !(place.type === 'folder' || (place.type === 'missing' && !isInNote))) continue;
      const visit = { folder: place, depth: depth + 1, isAsset: isInNote };
      if (depth < MAX_NOTE_DEPTH) (place.isLink ? linked : direct).push(visit);
      else if (!isInNote) {
        const message = `This folder is more than ${MAX_NOTE_DEPTH} below knowledge/, so no note is read from it. Move it up.`;
        explorer.note('error', 'limit_exceeded', message, place.path);
      }
    }
    yield;
  }
  return entries;
}

interface Visit {
  folder: CheckedPath;
  depth: number;
  /** Whether it lies in a note's folder. */
  isAsset: boolean;
}
