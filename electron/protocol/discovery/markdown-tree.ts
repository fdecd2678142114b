import { KINDS, type Kind } from '../../../shared/kinds.ts';
import { MAX_TREE_DEPTH } from '../../base/limits.ts';
import type { ParsedEntry } from '../entry.ts';
import type { MarkdownReader } from '../readers/markdown-entry.ts';
import { isFirstVisit } from './duplicates.ts';
import type { CheckedPath, Explorer } from './explorer.ts';
import { readMarkdownFile } from './reader-helpers.ts';

export interface TreeFiles {
  extension: RegExp;
  /** An entry's ID is its folders and its file's stem, with this between them. */
  separator: string;
  /** Beside a file of its name with this extension, a folder holds that entry's material. Only such files count in it. */
  ownerExtension?: string;
}

/** Editors and macOS leave hidden companions and backups beside the files that they touch. */
export const isPassedOver = (name: string) => /^\.|~$|^node_modules$|^readme(?:\.\w+)?$/i.test(name);

function reportOtherFiles(explorer: Explorer, kind: Kind, [first, ...others]: CheckedPath[]): void {
  if (!first) return;
  const which = others.length > 0 ? `this file and ${others.length} more beside it are` : 'this file is';
  const message = `A ${KINDS[kind].noun} is a file that ends in .md, so ${which} not read.`;
  explorer.note('warning', 'unknown_artifact', message, first.path, { isMinor: true });
}

/** Every Markdown file in a folder and its subfolders is an entry. */
export function markdownTree<K extends Kind>(
  reader: MarkdownReader<K>,
  { extension, separator, ownerExtension }: TreeFiles,
) {
  return function* (explorer: Explorer, root: CheckedPath): Generator<void, ParsedEntry[]> {
    const seen = explorer.seen(reader.kind);
    const entries: ParsedEntry[] = [];
    // Links wait until the real folders are done, so that an entry keeps its own folder's name and not an alias's.
    const direct = [{ folder: root, names: [] as string[], isOwned: false }];
    const linked: typeof direct = [];

    for (let next = direct.pop(); next; next = direct.pop() ?? linked.shift()) {
      const { folder, names, isOwned } = next;
      if (!folder.refusal && folder.type === 'folder' && !isFirstVisit(seen, folder.realPath)) continue;
      const otherFiles: CheckedPath[] = [];
      const children = explorer.list(folder);
      const siblings = new Set(children.map(({ name }) => name));
      const isMaterial = (name: string) => isOwned && !name.endsWith(ownerExtension ?? '');
      for (const child of children) {
        const place = isPassedOver(child.name) ? undefined : explorer.locate(folder, child);
        if (!place) continue;
        if (place.type !== 'folder' && extension.test(place.name) && !isMaterial(place.name)) {
          const id = [...names, place.name.replace(extension, '')].join(separator);
          entries.push(...readMarkdownFile(explorer, reader, place, id));
          yield;
        } else if (place.type !== 'folder' && place.type !== 'missing') otherFiles.push(place);
        else if (names.length < MAX_TREE_DEPTH)
          (place.isLink ? linked : direct).push({
            folder: place,
            names: [...names, place.name],
            isOwned: isOwned || (ownerExtension !== undefined && siblings.has(place.name + ownerExtension)),
          });
        else {
          const message = `This folder is more than ${MAX_TREE_DEPTH} below ${root.name}/, so nothing is read from it. Move it up.`;
          explorer.note('warning', 'limit_exceeded', message, place.path);
        }
      }
      // A subfolder often holds the scripts and templates that an entry names.
      if (names.length === 0) reportOtherFiles(explorer, reader.kind, otherFiles);
      else if (otherFiles.some(({ name }) => extension.test(name))) {
        const message = `The .md files here are taken for the material of the ${ownerExtension} file that has their folder's name, and are no ${KINDS[reader.kind].noun}s.`;
        explorer.note('info', 'nothing_loaded', message, folder.path);
      }
      yield;
    }
    return entries;
  };
}
