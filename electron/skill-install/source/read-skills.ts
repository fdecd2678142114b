// This file reads skills out of a tree: the files to install, what is left out, and the hashes for a lock.
import path from 'node:path';
import { MAX_FILE_BYTES, MAX_NESTING } from '../../base/limits.ts';
import { flatMapInSlices, runInSlices } from '../../base/slices.ts';
import { lfsPointerOf } from '../../processes/git.ts';
import { isPrivateFile } from '../../tools/sensitive-files.ts';
import type { SkillFile, SkillFiles } from '../skill-files.ts';
import { shownSource } from './address.ts';
import { type SourceContext, stopIfCancelled } from './context.ts';
import { describeSkill } from './describe.ts';
import { folderHash, otherHashes } from './hash.ts';
import { sizeCounter } from './limits.ts';
import { foldedName, isSafeName } from './names.ts';
import { type CheckedOut, type Entry, follow, followTo, skillFileIn, type Tree, within } from './tree.ts';

export interface FetchedSkill {
  name: string;
  /** The skill's `SKILL.md` is named from the source's root. */
  skillPath: string;
  /** A skill in a local folder has a commit only where it equals that of `HEAD`. */
  commit: string | null;
  files: SkillFiles;
  /** Each reason is a sentence. */
  leftOut: { path: string; reason: string }[];
  /** `skills` takes this hash of the source's folder, so it also covers files that are not installed. */
  computedHash: string;
  treeId: string | null;
  /** A lock's hash may be `computedHash`, the tree's ID, or what `skills` made of the same commit on Windows. */
  hasHash(hash: string): boolean;
}

const NOT_HASHED = ['.git', 'node_modules'];
const NOT_COPIED = [...NOT_HASHED, '__pycache__', '__pypackages__'];
const REASONS = {
  outside: 'It is a link that leads out of the skill.',
  broken: 'It is a link that leads nowhere, or in a circle.',
  submodule: 'It is a submodule, which is not fetched.',
  special: 'It is not a regular file.',
  lfs: 'It is kept in Git LFS, which is not fetched.',
  unsafe: 'Its name is not safe to write.',
  collides: 'Another name differs from it only in letter case or encoding.',
  deep: 'It lies too deep.',
  private: 'It may hold credentials.',
};

/** This lists one skill's files from their sizes alone. Each key is a path inside the skill. */
class Contents {
  readonly hashed = new Map<string, Entry>();
  readonly links: [string, Buffer][] = [];
  readonly copied = new Map<string, Entry>();
  readonly leftOut: FetchedSkill['leftOut'] = [];
  readonly folder: string;
  readonly top: Entry;
  readonly #reading: Reading;

  constructor(reading: Reading, folder: string, top: Entry) {
    this.#reading = reading;
    this.folder = folder;
    this.top = top;
  }

  *list(): Generator<void> {
    yield* this.#listHashed(this.top, '', 0);
    yield* this.#listCopied('', [this.top]);
  }

  leaveOut(file: string, reason: keyof typeof REASONS): void {
    this.leftOut.push({ path: shownSource(file), reason: REASONS[reason] });
  }

  *#listHashed(folder: Entry, at: string, depth: number): Generator<void> {
    for (const entry of this.#reading.tree.childrenOf(folder.path)) {
      const file = within(at, entry.name);
      // A few objects can list a great many folders or links, so these count too.
      this.#reading.count(entry.type === 'file' ? entry.size : 0);
      if (entry.type === 'link') this.links.push([file, Buffer.from(entry.target ?? '')]);
      else if (entry.type === 'folder' && !NOT_HASHED.includes(entry.name) && depth < MAX_NESTING)
        yield* this.#listHashed(entry, file, depth + 1);
      else if (entry.type === 'file') this.hashed.set(file, entry);
      yield;
    }
  }

  /** `above` has the folders that lead here, the last of which is listed. */
  *#listCopied(at: string, above: Entry[]): Generator<void> {
    const { tree, count, isLocal } = this.#reading;
    const taken = new Set(at ? [] : [foldedName('SKILL.md')]);
    for (const own of tree.childrenOf(above.at(-1)?.path ?? '')) {
      yield;
      const file = within(at, own.name);
      if (own.name === 'metadata.json' || NOT_COPIED.includes(own.name)) continue;
      const entry = own.type === 'link' ? follow(tree, own.path, this.top.path) : own;
      const isTaken = file !== 'SKILL.md' && taken.has(foldedName(own.name));
      taken.add(foldedName(own.name));
      if (!isSafeName(own.name)) this.leaveOut(file, 'unsafe');
      else if (isTaken) this.leaveOut(file, 'collides');
      else if (entry === 'outside' || (entry && /(?:^|\/)\.git(?:\/|$)/i.test(entry.path)))
        this.leaveOut(file, 'outside');
      else if (!entry || entry.type === 'link' || above.includes(entry)) this.leaveOut(file, 'broken');
      else if (entry.type === 'submodule' || entry.type === 'special') this.leaveOut(file, entry.type);
      else if (above.length > MAX_NESTING) this.leaveOut(file, 'deep');
      else if (
        entry.type === 'file' &&
        isLocal &&
        [file, entry.path].some((each) => isPrivateFile(path.resolve('/', each)))
      )
        this.leaveOut(file, 'private');
      else {
        // Links can repeat a folder without end, so whatever comes through one is counted again.
        if (entry.path !== within(this.top.path, file)) count(entry.size);
        if (entry.type === 'file') this.copied.set(file, entry);
        else yield* this.#listCopied(file, [...above, entry]);
      }
    }
  }
}

interface Reading {
  tree: Tree;
  commit: string | null;
  /** A folder of the user's own may hold what they never meant to share. */
  isLocal: boolean;
  count(size: number): void;
}

function toSkill(contents: Contents, commit: string | null, read: (entry: Entry) => CheckedOut): FetchedSkill[] {
  const files = new Map<string, SkillFile>();
  for (const [file, entry] of contents.copied) {
    const { bytes } = read(entry);
    if (lfsPointerOf(bytes)) contents.leaveOut(file, 'lfs');
    else files.set(file, { bytes, isExecutable: entry.isExecutable });
  }
  const said = describeSkill(files.get('SKILL.md')?.bytes ?? Buffer.alloc(0));
  if (typeof said === 'string') return [];
  const hashed = new Map([...contents.hashed].map(([file, entry]) => [file, read(entry)]));
  const computedHash = folderHash([...hashed].map(([file, { bytes }]) => [file, bytes]));
  const treeId = contents.top.id ?? null;
  let others: string[] | undefined;
  function hasHash(hash: string): boolean {
    if (hash === computedHash || hash === treeId) return true;
    if (hash.length === computedHash.length) others ??= otherHashes(hashed, contents.links);
    return others?.includes(hash) ?? false;
  }
  const skillPath = within(contents.folder, 'SKILL.md');
  return [{ name: said.name, skillPath, commit, files, leftOut: contents.leftOut, computedHash, treeId, hasHash }];
}

/** A folder that holds no skill gives none. No file is read unless all of them together are within the limits. */
export async function readSkills(
  context: SourceContext,
  from: Omit<Reading, 'count'>,
  folders: readonly string[],
): Promise<FetchedSkill[]> {
  const reading = { ...from, count: sizeCounter(context.limits) };
  const all: Contents[] = [];
  for (const folder of folders) {
    stopIfCancelled(context);
    const top = followTo('folder', from.tree, folder);
    const size = top && skillFileIn(from.tree, top.path)?.size;
    if (!top || size === undefined || size > MAX_FILE_BYTES) continue;
    const contents = new Contents(reading, folder, top);
    await runInSlices(contents.list());
    all.push(contents);
  }
  const entries = [...new Set(all.flatMap(({ hashed, copied }) => [...hashed.values(), ...copied.values()]))];
  const checkedOut = new Map((await from.tree.checkOut(entries)).map((each, index) => [entries[index], each]));
  const read = (entry: Entry) => checkedOut.get(entry) ?? { bytes: Buffer.alloc(0) };
  return flatMapInSlices(all, (contents) => toSkill(contents, from.commit, read));
}
