// A revision and the working tree are each shown to the readers as a disk, at the same paths.
import fs, { type Stats } from 'node:fs';
import path from 'node:path';
import { isInside, isInsideAny } from '../fs/confinement.ts';
import { entryOnDisk, type PathEntry } from '../fs/follow-links.ts';
import { describeEntry, followingLinks, systemError } from '../fs/overlay.ts';
import { type Overlay, realFileSystem } from '../fs/read.ts';
import type { RepositoryListing } from '../inspection/list-repository.ts';
import { isAgentName } from '../tools/load/agent-names.ts';
import type { Tree, TreeEntry, Trees } from './revision-tree.ts';

/** A view gives undefined for a path at which it leaves the disk as it is. The path's folder is real. */
interface View {
  at(realPath: string): TreeEntry | 'absent' | undefined;
  /** The result says whether the folder also holds what the disk has there. */
  addsToDisk(realFolder: string): boolean;
  childrenOf(realFolder: string): readonly TreeEntry[];
}

const describe = ({ type, path: file }: TreeEntry) => describeEntry(path.basename(file), type);

const bytesOf = (entry: ReturnType<View['at']>) =>
  typeof entry === 'object' && entry.type === 'file' ? entry.blobs.unlessOnDisk(entry) : undefined;

function statsOf(entry: TreeEntry): Stats {
  const made = { ...describe(entry), dev: -1, ino: entry.path, uid: process.getuid?.(), mode: 0o755, size: 0 };
  if (entry.type !== 'file') return made as unknown as Stats;
  const bytes = bytesOf(entry);
  // The disk's own times let the readers use again what they have read there.
  const stats = bytes ? ({ ...made, size: bytes.length } as unknown as Stats) : realFileSystem.lstatSync(entry.path);
  const isExecutable = entry.isExecutable ?? isExecutableOnDisk(entry.path);
  stats.mode = (stats.mode & ~0o111) | (isExecutable ? 0o111 : 0);
  return stats;
}

function isExecutableOnDisk(file: string): boolean {
  return entryOnDisk(file).type === 'file' && (fs.lstatSync(file).mode & 0o111) !== 0;
}

function overlayOf(view: View): Overlay {
  function plannedAt(at: string): PathEntry | undefined {
    const entry = view.at(at);
    if (entry === undefined || entry === 'absent') return entry && { type: 'absent' };
    return entry.type === 'link' ? { type: 'link', target: entry.blobs.targetOf(entry) } : { type: entry.type };
  }

  function spell(realPath: string): string {
    const entry = view.at(realPath);
    // On a disk that ignores letter case, the name may be spelt in another way.
    return typeof entry === 'object' ? entry.path : realFileSystem.realpathSync(realPath);
  }

  function statsAt(at: string): Stats {
    const entry = view.at(at);
    if (entry === 'absent') throw systemError('ENOENT');
    return entry ? statsOf(entry) : realFileSystem.lstatSync(at);
  }

  const following = followingLinks((at) => plannedAt(at) ?? entryOnDisk(at), statsAt, spell);
  return {
    ...following,
    plannedAt,
    unsavedBytes: (realPath) => bytesOf(view.at(realPath)),
    openSync(file, flags) {
      const entry = view.at(file);
      if (entry === 'absent') throw systemError('ENOENT');
      // Any folder will do, since nothing is read from one.
      return fs.openSync(entry?.type === 'folder' ? path.parse(file).root : file, flags);
    },
    readdirSync(name, options) {
      const folder = following.realpathSync(name + path.sep);
      const onDisk = view.addsToDisk(folder) ? realFileSystem.readdirSync(folder, options) : [];
      return [
        ...onDisk.filter((child) => view.at(path.join(folder, child.name)) === undefined),
        ...view.childrenOf(folder).map(describe),
      ];
    },
  };
}

const childrenIn = ({ entries }: Tree, folder: string) => {
  const entry = entries.get(folder);
  return entry?.type === 'folder' ? entry.children : [];
};

const folded = (file: string) => file.normalize().toLowerCase();

/** Inside the repository there is nothing but what the revision holds, and Git's own folders. */
export function revisionDisk({ revision }: Trees): Overlay {
  const { root, entries, tracked, misnamed } = revision;
  const gitFolders = [...tracked.keys()].map((folder) => path.join(folder, '.git'));
  const isOwn = (at: string) => isInside(at, root) && !(at.includes('.git') && isInsideAny(at, gitFolders));
  const ignoresCase = fs.existsSync(path.join(root, '.GIT'));
  const byFolded = new Map(ignoresCase ? [...entries].map(([at, entry]) => [folded(at), entry]) : []);
  const overlay = overlayOf({
    at(at) {
      if (!isOwn(at)) return undefined;
      const entry = entries.get(at) ?? (ignoresCase ? byFolded.get(folded(at)) : undefined);
      return entry && !misnamed.has(at) ? entry : 'absent';
    },
    addsToDisk: (folder) => !isOwn(folder) || tracked.has(folder),
    childrenOf: (folder) => childrenIn(revision, folder),
  });
  return { ...overlay, trackedNames: (folder) => tracked.get(folder) ?? [] };
}

/** `notInClone` tells what Git ignores. That is in no revision, so it would always seem to be new. */
export function workingDisk({ revision, leftOut, unread }: Trees, notInClone: (realPath: string) => boolean) {
  const missing = new Map([...leftOut.entries].filter(([at]) => entryOnDisk(at).type === 'absent'));
  const submodules = [...revision.tracked.keys()].filter((folder) => folder !== revision.root);
  function hides(at: string): boolean {
    if (unread.some((folder) => at !== folder && isInside(at, folder))) return true;
    // A submodule's files are in an index of its own, and the outer repository's rules do not hold for them.
    return notInClone(at) && !leftOut.entries.has(at) && !(isInsideAny(at, submodules) && revision.entries.has(at));
  }
  const overlay = overlayOf({
    at: (at) => missing.get(at) ?? (hides(at) ? 'absent' : undefined),
    addsToDisk: (folder) => !missing.has(folder),
    childrenOf: (folder) => childrenIn(leftOut, folder).filter((entry) => missing.has(entry.path)),
  });
  return { overlay, hides };
}

/** The listing has all that the tree holds, as the audit's has of a checkout. */
export function listingOf({ root, entries }: Tree): RepositoryListing {
  const listing: RepositoryListing = { files: [], folders: [], agentFolders: [], gaps: [] };
  const start = path.join(root, path.sep).length;
  for (const [at, entry] of entries) {
    const name = path.sep === '/' ? at.slice(start) : at.slice(start).replaceAll(path.sep, '/');
    if (entry.type !== 'folder') listing.files.push(name);
    else {
      listing.folders.push(name);
      if (entry.children.some((child) => isAgentName(path.basename(child.path)))) listing.agentFolders.push(at);
    }
  }
  listing.files.sort();
  listing.agentFolders.sort();
  return listing;
}

export function joinListings(one: RepositoryListing, other: RepositoryListing): RepositoryListing {
  if (other.files.length === 0) return one;
  const both = (key: keyof RepositoryListing) => [...new Set([...one[key], ...other[key]])];
  return {
    files: both('files'),
    folders: both('folders'),
    agentFolders: both('agentFolders').sort(),
    gaps: both('gaps'),
  };
}
