// This file shows a local folder as it is on the disk.
import fs from 'node:fs';
import path from 'node:path';
import { DotdeckError, messageOf, systemCode } from '../../../shared/errors.ts';
import { memoize } from '../../base/collections.ts';
import { flatMapInSlices } from '../../base/slices.ts';
import { readPlainFile } from '../../fs/plain-file.ts';
import { readLink } from '../../fs/platform-links.ts';
import { type Entry, type Tree, within } from './tree.ts';

const unreadable = (file: string, why: string) => new DotdeckError('fetch_failed', `${file} cannot be read: ${why}`);

/** The root is a real path. */
export function folderTree(root: string): Tree {
  const at = memoize((name: string): Entry | undefined => {
    const file = path.join(root, name);
    try {
      const stats = fs.lstatSync(file, { throwIfNoEntry: false });
      if (!stats) return undefined;
      const isLink = stats.isSymbolicLink();
      return {
        path: name,
        name: path.basename(file),
        type: isLink ? 'link' : stats.isDirectory() ? 'folder' : stats.isFile() ? 'file' : 'special',
        size: stats.size,
        isExecutable: (stats.mode & 0o100) !== 0,
        ...(isLink && { target: readLink(file) }),
      };
    } catch {
      return undefined;
    }
  });

  function childrenOf(folder: string): Entry[] {
    try {
      return fs.readdirSync(path.join(root, folder)).map((name) => {
        const file = within(folder, name);
        return at(file) ?? { path: file, name, type: 'special', size: 0, isExecutable: false };
      });
    } catch (error) {
      throw unreadable(path.join(root, folder), `${systemCode(error) ?? messageOf(error)}.`);
    }
  }

  const read = (files: readonly Entry[]) =>
    flatMapInSlices(files, (entry) => {
      const file = path.join(root, entry.path);
      const bytes = readPlainFile(file, entry.size);
      if (!bytes) throw unreadable(file, 'it has just changed, or you may not open it.');
      return [bytes];
    });

  return { root, at, childrenOf, read, checkOut: async (files) => (await read(files)).map((bytes) => ({ bytes })) };
}
