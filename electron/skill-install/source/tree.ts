// A commit and a folder on the disk are each shown as a tree, so that skills are found and read alike in both.
import path from 'node:path';
import { followWithin, type PathEntry } from '../../fs/follow-links.ts';
import { relativeWithSlashes } from '../../fs/paths.ts';

export interface Entry {
  /** The path starts at the source's root, has forward slashes, and passes through no link. */
  path: string;
  name: string;
  type: 'file' | 'folder' | 'link' | 'submodule' | 'special';
  size: number;
  isExecutable: boolean;
  /** Only a commit's entries have Git's ID. */
  id?: string;
  target?: string;
}

export interface CheckedOut {
  bytes: Buffer;
  /** The file's attributes stop Git for Windows from changing its line endings. */
  hasFixedEndings?: boolean;
}

export interface Tree {
  /** Links are followed as if the tree lay in this folder. */
  root: string;
  at(file: string): Entry | undefined;
  childrenOf(folder: string): Entry[];
  /** The bytes are as they are stored. */
  read(files: readonly Entry[]): Promise<Buffer[]>;
  /** The bytes are as a checkout with no filter would write them. */
  checkOut(files: readonly Entry[]): Promise<CheckedOut[]>;
}

export const within = (folder: string, name: string) => (folder && name ? `${folder}/${name}` : folder + name);

export const parentOf = (file: string) => file.slice(0, Math.max(file.lastIndexOf('/'), 0));

/** The result is where the path leads. Its links may not leave the folder `top`, and nothing outside is looked at. */
export function follow(tree: Tree, file: string, top = ''): Entry | 'outside' | undefined {
  const entryAt = (at: string): PathEntry => {
    const entry = tree.at(relativeWithSlashes(tree.root, at));
    if (entry?.type === 'link') return { type: 'link', target: entry.target ?? '' };
    return { type: !entry ? 'absent' : entry.type === 'folder' ? 'folder' : 'file' };
  };
  const followed = followWithin(path.join(tree.root, file), path.join(tree.root, top), entryAt);
  if (!followed) return 'outside';
  const { realPath, errorCode } = followed;
  return realPath === null || errorCode ? undefined : tree.at(relativeWithSlashes(tree.root, realPath));
}

export function followTo(type: Entry['type'], tree: Tree, file: string, top = ''): Entry | undefined {
  const entry = follow(tree, file, top);
  return typeof entry === 'object' && entry.type === type ? entry : undefined;
}

/** The folder's path passes through no link. A link at its `SKILL.md` counts only if it stays in the folder. */
export function skillFileIn(tree: Tree, folder: string): Entry | undefined {
  const entry = tree.at(within(folder, 'SKILL.md'));
  if (entry?.type === 'link') return followTo('file', tree, entry.path, folder);
  return entry?.type === 'file' ? entry : undefined;
}
