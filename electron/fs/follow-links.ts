// This is the one link follower. The system can resolve only a path that exists, but a write needs to know where a new
// file would go, and a plan or a preview where a link leads that is not made yet.
import fs from 'node:fs';
import path from 'node:path';
import { systemCode } from '../../shared/errors.ts';
import { isInside } from './confinement.ts';
import { readLink } from './platform-links.ts';

/** Linux gives up on a path after this many links. */
const MAX_LINKS = 40;
/** Each folder of a path costs `linkFollower` a level of the stack. */
const MAX_PATH_LENGTH = 1024;
const PLAIN_NAME = /^(?!\.\.?$)[^/]+$/;

/** A name holds one of these. `errorCode` is set where the system would not say whether anything is there. */
export type PathEntry =
  { type: 'file' | 'folder' } | { type: 'link'; target: string } | { type: 'absent'; errorCode?: string };

export interface FollowedPath {
  /** The path has no link left in it, whether or not anything is there. It is null when the links lead in a circle. */
  realPath: string | null;
  /** The system would fail on the path with this code, such as `ENOENT`. */
  errorCode: string | undefined;
}

/** A link at the name is not followed, and no file is opened. */
export function entryOnDisk(file: string): PathEntry {
  try {
    // A missing file must not throw, because making an error costs more than the call.
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    if (!stats) return { type: 'absent' };
    if (stats.isSymbolicLink()) return { type: 'link', target: readLink(file) };
    return { type: stats.isDirectory() ? 'folder' : 'file' };
  } catch (error) {
    return { type: 'absent', errorCode: systemCode(error) };
  }
}

/** Windows cancels a `..` against the name before it. Other systems first follow that name, which may be a link. */
function splitPath(written: string, from: string): { start: string; names: string[] } {
  const whole = process.platform === 'win32' ? path.normalize(written) : written;
  const { root } = path.parse(whole);
  return { start: path.resolve(from, root), names: whole.slice(root.length).split(path.sep) };
}

/**
 * The walk goes name by name, as the system's does, and goes on past what is missing. `entryAt` may describe a disk
 * that exists only in a plan, and is asked only about paths whose folder is real.
 */
export function followLinks(file: string, entryAt: (realPath: string) => PathEntry = entryOnDisk): FollowedPath {
  let { start: realPath, names } = splitPath(file, '');
  let errorCode: string | undefined;
  let links = 0;
  for (let name = names.shift(); name !== undefined; name = names.shift()) {
    if (name === '' || name === '.') continue;
    const next = path.join(realPath, name);
    const entry = entryAt(next);
    if (entry.type === 'link') {
      if (++links > MAX_LINKS) return { realPath: null, errorCode: errorCode ?? 'ELOOP' };
      const target = splitPath(entry.target, realPath);
      [realPath, names] = [target.start, [...target.names, ...names]];
      continue;
    }
    if (entry.type === 'absent') errorCode ??= entry.errorCode ?? 'ENOENT';
    if (entry.type === 'file' && names.length > 0) errorCode ??= 'ENOTDIR';
    realPath = next;
  }
  return { realPath, errorCode };
}

/**
 * The file lies in the real folder `root`, outside which nothing is looked at. The result is undefined if a link leaves
 * that folder, even to come back: whether it does come back depends on where the folder lies.
 */
export function followWithin(file: string, root: string, entryAt = entryOnDisk): FollowedPath | undefined {
  let [hasEntered, hasLeft] = [false, false];
  const followed = followLinks(file, (at) => {
    if (isInside(at, root)) hasEntered = true;
    else hasLeft = hasEntered;
    return hasEntered && !hasLeft ? entryAt(at) : { type: 'folder' };
  });
  return hasLeft || !isInside(followed.realPath ?? root, root) ? undefined : followed;
}

/**
 * The follower answers as `followLinks` does, for many paths on a disk whose links stay as they are. It walks to each
 * folder only once.
 */
export function linkFollower(entryAt: (realPath: string) => PathEntry): (file: string) => FollowedPath {
  const known = new Map<string, FollowedPath>();
  function walk(file: string): FollowedPath {
    const cut = file.lastIndexOf(path.sep);
    const name = file.slice(cut + 1);
    if (cut < 1 || file.length > MAX_PATH_LENGTH || !PLAIN_NAME.test(name)) return followLinks(file, entryAt);
    const folder = follow(file.slice(0, cut));
    if (folder.realPath === null) return folder;
    // A root and a drive are named in ways of their own.
    if (folder.realPath.endsWith(path.sep) || file[cut - 1] === ':') return followLinks(file, entryAt);
    const realPath = folder.realPath + path.sep + name;
    const entry = entryAt(realPath);
    if (entry.type === 'link') return followLinks(file, entryAt);
    const ownCode = entry.type === 'absent' ? (entry.errorCode ?? 'ENOENT') : undefined;
    const errorCode = folder.errorCode ?? (ownCode && entryAt(folder.realPath).type === 'file' ? 'ENOTDIR' : ownCode);
    return { realPath, errorCode };
  }
  function follow(file: string): FollowedPath {
    const followed = known.get(file) ?? walk(file);
    known.set(file, followed);
    return followed;
  }
  return follow;
}

/** On a disk that ignores letter case, only the system knows how the part that exists is really spelt. */
function asSpeltOnDisk(realPath: string): string {
  try {
    return fs.realpathSync.native(realPath);
  } catch {
    const folder = path.dirname(realPath);
    return folder === realPath ? realPath : path.join(asSpeltOnDisk(folder), path.basename(realPath));
  }
}

/**
 * The result is the real path that a file has, or would have once it was made. It is null when the links lead in a
 * circle.
 */
export function realPathOf(file: string): string | null {
  try {
    return fs.realpathSync.native(file);
  } catch (error) {
    if (systemCode(error) === 'ELOOP') return null;
  }
  const { realPath } = followLinks(file);
  return realPath && asSpeltOnDisk(realPath);
}
