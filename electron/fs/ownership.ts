// What root makes in a user's folder goes to that user, who could otherwise neither change nor remove it.
import fs from 'node:fs';
import path from 'node:path';

export interface Owner {
  uid: number;
  gid: number;
}

export const isRoot = () => process.geteuid?.() === 0;

/**
 * Nothing happens where this user, or this disk, cannot set the owner, since the file is there all the same. A link is
 * not followed.
 */
export function trySetOwner(file: string | number, { uid, gid }: Owner): void {
  try {
    if (typeof file === 'number') fs.fchownSync(file, uid, gid);
    else fs.lchownSync(file, uid, gid);
  } catch {
    // Some disks have no owners, and a network share may take root for nobody.
  }
}

/**
 * Something that was just made goes to its folder's owner. A folder that everyone may write to, such as /tmp, is
 * nobody's.
 */
export function adoptFolderOwner(file: string, descriptor?: number): void {
  if (!isRoot()) return;
  const folder = fs.statSync(path.dirname(file));
  if (folder.uid !== 0 && (folder.mode & 0o002) === 0) trySetOwner(descriptor ?? file, folder);
}

/** The missing folders above it are made too. */
export function makeFolder(folder: string, mode?: number): void {
  const first = fs.mkdirSync(folder, { recursive: true, mode });
  if (first === undefined || !isRoot()) return;
  const made = [path.resolve(folder)];
  for (let at = path.resolve(folder); at.length > path.resolve(first).length; made.unshift(at)) at = path.dirname(at);
  for (const each of made) adoptFolderOwner(each);
}
