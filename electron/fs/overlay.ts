// These are the parts that every stand-in for the disk has, whether it shows a plan or a revision.
import type { Dirent, Stats } from 'node:fs';
import path from 'node:path';
import { linkFollower, type PathEntry } from './follow-links.ts';
import type { FileSystem } from './read.ts';

export const systemError = (code: string | undefined) => Object.assign(new Error(code), { code });

/** The readers ask no more than this of a `Dirent` or `Stats`. */
export const describeEntry = (name: string, type: PathEntry['type']) =>
  ({
    name,
    isFile: () => type === 'file',
    isDirectory: () => type === 'folder',
    isSymbolicLink: () => type === 'link',
  }) as Dirent & Stats;

/** `entryAt` and `statsAt` get paths whose folders are real. `spell` gives a real path as its disk spells it. */
export function followingLinks(
  entryAt: (at: string) => PathEntry,
  statsAt: (at: string) => Stats,
  spell = (realPath: string) => realPath,
): Pick<FileSystem, 'realpathSync' | 'lstatSync' | 'statSync'> {
  const follow = linkFollower(entryAt);
  function realpathSync(file: string): string {
    const { realPath, errorCode } = follow(file);
    if (realPath === null || errorCode) throw systemError(errorCode);
    return spell(realPath);
  }
  return {
    realpathSync,
    // The separator makes a file in the place of the folder an error.
    lstatSync: (file) => statsAt(path.join(realpathSync(path.dirname(file) + path.sep), path.basename(file))),
    statSync: (file) => statsAt(realpathSync(file)),
  };
}
