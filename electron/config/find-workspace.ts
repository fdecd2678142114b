import { existsSync, lstatSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { isInside } from '../fs/confinement.ts';

/** The result is null for anything but a folder. */
export function realFolder(folder: string): string | null {
  try {
    return statSync(folder).isDirectory() ? realpathSync.native(folder) : null;
  } catch {
    return null;
  }
}

/** A link that leads nowhere counts, because the scan reports it. To pass over it would read another folder. */
export function hasName(folder: string, name: string): boolean {
  try {
    return Boolean(lstatSync(path.join(folder, name), { throwIfNoEntry: false }));
  } catch {
    return false;
  }
}

/**
 * The result lists the real folders from `start` up to the root of its repository, nearest first, without the home and
 * all above it. Outside a repository there are none. `.git` is a file in a worktree or a submodule.
 */
export function foldersUpToGitRoot(start: string, userHome: string): string[] {
  const home = realFolder(userHome) ?? userHome;
  const folders: string[] = [];
  for (let folder = start; ; folder = path.dirname(folder)) {
    if (!isInside(home, folder)) folders.push(folder);
    if (existsSync(path.join(folder, '.git'))) return folders;
    if (path.dirname(folder) === folder) return [];
  }
}

/**
 * A command that names no workspace gets the nearest folder with `.agents` in its repository, or else the repository's
 * root.
 */
export function findWorkspace(cwd: string, userHome: string): string {
  const start = realFolder(cwd) ?? cwd;
  const folders = foldersUpToGitRoot(start, userHome);
  return folders.find((folder) => hasName(folder, '.agents') || existsSync(path.join(folder, '.git'))) ?? start;
}

/**
 * The result is the root of the real folder's repository or, outside Git, the folder itself. A home that is a
 * repository, as dotfiles make it, is not the repository of the folders in it.
 */
export function rootOf(folder: string, userHome: string): string {
  const top = foldersUpToGitRoot(folder, userHome).at(-1);
  return top && hasName(top, '.git') ? top : folder;
}
