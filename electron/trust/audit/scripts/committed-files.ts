// This file tells what a repository brought from what a package manager or a program wrote into it afterwards.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import { gitFolderOf } from '../../../fs/git-index.ts';
import { locate, trackedIn } from '../../file-hashes.ts';

export const INSTALLED = /(^|\/)(node_modules|\.?venv)\//;

/** On some disks a file answers to any spelling of its name. */
const folded = (name: string) => name.normalize().toLowerCase();

interface Index {
  /** An entry is a file, a link or a submodule. */
  entries: Set<string>;
  folders: Set<string>;
}

function readIndex(root: string): Index | undefined {
  const names = gitFolderOf(root) && trackedIn(root);
  if (!names) return undefined;
  const index: Index = { entries: new Set(names.map(folded)), folders: new Set() };
  for (const name of index.entries)
    for (let at = path.posix.dirname(name); !index.folders.has(at); at = path.posix.dirname(at)) index.folders.add(at);
  return index;
}

/** Each name is a path from the root, with slashes. */
export class CommittedFiles {
  readonly #root: string;
  readonly #indexes = new Map<string, Index | undefined>();

  constructor(root: string) {
    this.#root = root;
  }

  /** The result is undefined where Git cannot tell, as in an unpacked archive. A folder counts by what is in it. */
  has(name: string): boolean | undefined {
    const parts = name.split('/');
    // A submodule has an index of its own.
    const depth = parts.findLastIndex((_part, at) => at === 0 || this.#isRepository(parts.slice(0, at)));
    const repository = path.join(this.#root, ...parts.slice(0, depth));
    if (!this.#indexes.has(repository)) this.#indexes.set(repository, readIndex(repository));
    const index = this.#indexes.get(repository);
    const own = parts.slice(depth).map(folded);
    // What lies behind a committed link is the repository's choice too.
    const isEntry = own.some((_part, at) => index?.entries.has(own.slice(0, at + 1).join('/')));
    return index && (isEntry || index.folders.has(own.join('/')));
  }

  #isRepository(parts: string[]): boolean {
    const git = locate(path.join(this.#root, ...parts, '.git'));
    return git !== undefined && isInside(git.realPath, this.#root);
  }

  /** What a package manager installed would bring an item back after each install. A repository can commit it too. */
  isInstalled(name: string): boolean {
    return INSTALLED.test(`${name}/`) && this.has(name) === false;
  }
}
