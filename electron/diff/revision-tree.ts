// This file lists what a revision holds, and what the working tree lacks of its own index, under their paths on the disk.
import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { entryOnDisk, realPathOf } from '../fs/follow-links.ts';
import { relativeWithSlashes } from '../fs/paths.ts';
import { askGit } from '../processes/git.ts';
import { type Blob, Blobs, unreadable } from './revision-blobs.ts';
import { gitFailure } from './revision-name.ts';

export interface TreeFile extends Blob {
  type: 'file' | 'link';
  path: string;
  /** This is undefined where Git is set not to look at the disk's modes. */
  isExecutable: boolean | undefined;
  blobs: Blobs;
}

export interface TreeFolder {
  type: 'folder';
  path: string;
  children: TreeEntry[];
}

export type TreeEntry = TreeFile | TreeFolder;

const [LINK, SUBMODULE, EXECUTABLE] = ['120000', '160000', '100755'];
/** Git refuses to check out a name with such a part, though a tree that was made by hand can hold one. */
const REFUSED_NAME = /(?:^|\/)(?:\.{0,2}|\.git)(?:\/|$)/i;
const UP_TO_MISNAMED = /^[^\ufffd]*\ufffd[^/]*/;

export class Tree {
  readonly entries = new Map<string, TreeEntry>();
  /** The names are those that the index of each repository or submodule would have, by its folder. */
  readonly tracked = new Map<string, string[]>();
  /** These names are not UTF-8. Their folders list them, but as in a checkout, Node cannot open them. */
  readonly misnamed = new Set<string>();
  readonly root: string;
  #last: TreeFolder | undefined;

  constructor(root: string) {
    this.root = root;
    this.entries.set(root, { type: 'folder', path: root, children: [] });
  }

  /** The folders above it are made too. */
  folderAt(at: string): TreeFolder {
    const known = this.entries.get(at);
    if (known?.type === 'folder') return known;
    const folder: TreeFolder = { type: 'folder', path: at, children: [] };
    this.#add(folder);
    return folder;
  }

  addFile(file: TreeFile): void {
    this.#add(file);
    file.blobs.all.push(file);
  }

  #add(entry: TreeEntry): void {
    const folder = path.dirname(entry.path);
    // A folder's files come together.
    if (this.#last?.path !== folder) this.#last = this.folderAt(folder);
    this.#last.children.push(entry);
    this.entries.set(entry.path, entry);
  }
}

export interface Trees {
  revision: Tree;
  /** A sparse checkout has left these files out of the working tree. They count as they are in the index. */
  leftOut: Tree;
  /** These submodules are checked out, but cannot be compared, so they count as empty on both sides. */
  unread: string[];
  /** These submodules have another commit, and were not compared. */
  unseen: string[];
  /** Each sentence names a part that may have changed, and was not compared. */
  gaps: string[];
  /** This throws the first failure to read a file's contents, if there was one. */
  assertRead(): void;
}

type Reading = Omit<Trees, 'assertRead'> & { blobs: Blobs[] };

const pathOf = (root: string, name: string) =>
  (root.endsWith(path.sep) ? root : root + path.sep) + (path.sep === '/' ? name : name.replaceAll('/', path.sep));

async function readRepository(root: string, commit: string, reading: Reading): Promise<void> {
  const [listed, indexed, settings] = await Promise.all([
    askGit(root, ['ls-tree', '-r', '-z', '--full-tree', commit]),
    askGit(root, ['ls-files', '--stage', '-t', '-z']),
    askGit(root, ['config', '--type=bool', '--get-regexp', String.raw`^core\.(symlinks|filemode)$`]),
  ]);
  if (listed.status !== 0) throw unreadable(root, commit, `the folders of ${commit.slice(0, 12)}`, listed);
  if (indexed.status !== 0) throw gitFailure(root, indexed);
  // The last line for a setting is the one that holds.
  const config = Object.fromEntries(
    String(settings.stdout)
      .split('\n')
      .map((line) => line.split(' ')),
  );
  const index = `\0${indexed.stdout}`;
  function stagedId(name: string): string | undefined {
    const end = index.indexOf(` 0\t${name}\0`);
    return end === -1 ? undefined : index.slice(end - commit.length, end);
  }
  const fileOf = (mode: string, id: string, name: string, blobs: Blobs): TreeFile => ({
    // Where links cannot be made, a checkout writes the target into a plain file.
    type: mode === LINK && config['core.symlinks'] !== 'false' ? 'link' : 'file',
    path: pathOf(root, name),
    name,
    id,
    isExecutable: config['core.filemode'] === 'false' ? undefined : mode === EXECUTABLE,
    blobs,
  });
  const [blobs, stagedBlobs] = [new Blobs(root, commit, stagedId), new Blobs(root, commit, stagedId)];
  reading.blobs.push(blobs, stagedBlobs);

  const names: string[] = [];
  const hasMisnamed = !isUtf8(listed.stdout);
  const [was, is] = [new Map<string, string>(), new Map<string, string>()];
  for (const record of String(listed.stdout).split('\0')) {
    const tab = record.indexOf('\t');
    const [mode, id, name] = [record.slice(0, 6), record.slice(tab - commit.length, tab), record.slice(tab + 1)];
    if (REFUSED_NAME.test(name)) continue;
    names.push(name);
    const misnamed = hasMisnamed ? UP_TO_MISNAMED.exec(name)?.[0] : undefined;
    if (misnamed) reading.revision.misnamed.add(pathOf(root, misnamed));
    if (misnamed && misnamed !== name) reading.revision.folderAt(pathOf(root, misnamed));
    else if (mode === SUBMODULE) was.set(name, id);
    else reading.revision.addFile(fileOf(mode, id, name, blobs));
  }
  reading.revision.tracked.set(root, names);

  for (const [, mode = '', id = '', name = ''] of index.matchAll(/\0(?:S|. (?=160000)) ?(\d+) (\w+) \d\t([^\0]+)/g)) {
    if (REFUSED_NAME.test(name)) continue;
    if (mode === SUBMODULE) is.set(name, id);
    else if (entryOnDisk(pathOf(root, name)).type === 'absent')
      reading.leftOut.addFile(fileOf(mode, id, name, stagedBlobs));
  }
  for (const name of new Set([...was.keys(), ...is.keys()]))
    await readSubmodule(pathOf(root, name), was.get(name), is.get(name), reading);
}

/** `was` and `is` are the submodule's commits in the revision and in the index. */
async function readSubmodule(folder: string, was: string | undefined, is: string | undefined, reading: Reading) {
  const name = relativeWithSlashes(reading.revision.root, folder);
  if (was) reading.revision.folderAt(folder);
  if (realPathOf(folder) !== folder || !fs.existsSync(path.join(folder, '.git'))) {
    const change = !was ? 'is new' : is ? 'has another commit' : 'is gone';
    if (was === is) return;
    reading.unseen.push(folder);
    reading.gaps.push(`The submodule ${name} ${change}. It is not checked out, so it was not read.`);
  } else if (was && (await askGit(folder, ['cat-file', '-e', `${was}^{tree}`])).status === 0) {
    await readRepository(folder, was, reading);
  } else if (was) {
    reading.unread.push(folder);
    if (was !== is) reading.unseen.push(folder);
    reading.gaps.push(`The submodule ${name} was not compared, since Git cannot read its commit ${was.slice(0, 12)}.`);
  }
}

/** The root is the real path of a repository's top folder. */
export async function readTrees(root: string, commit: string): Promise<Trees> {
  const reading: Reading = {
    revision: new Tree(root),
    leftOut: new Tree(root),
    unread: [],
    unseen: [],
    gaps: [],
    blobs: [],
  };
  await readRepository(root, commit, reading);
  const { blobs, ...trees } = reading;
  function assertRead(): void {
    for (const { failure } of blobs) if (failure) throw failure;
  }
  return { ...trees, assertRead };
}
