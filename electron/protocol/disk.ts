import type { Dirent } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ReadError } from '../base/diagnostics.ts';
import { type FileSystem, readFolder, readText, realFileSystem, revisionOf } from '../fs/read.ts';

interface Loaded {
  realPath: string;
  /** What the file was parsed as. */
  role: string;
  revision: string;
  value: unknown;
  parse(text: string, revision: string): unknown;
}

/** More changes than an editor's "save all" makes are left to a scan, which pauses as it goes. */
const MAX_READ_AGAIN = 32;

const describeChild = (child: Dirent) => [child.name, child.isFile(), child.isDirectory(), child.isSymbolicLink()];

/** What an earlier scan read, and the real paths known to have changed since; null when anything may have. */
export interface PreviousScan {
  disk: Disk;
  changed: ReadonlySet<string> | null;
}

/** One scan's view of the disk. It remembers what it read, so that the next scan reads only what changed. */
export class Disk {
  readonly fs: FileSystem;
  /** By real path. */
  readonly folders = new Map<string, Dirent[]>();
  /** By path as found. */
  readonly files = new Map<string, Loaded>();
  /** The only names, in lower case, that matter in some of the folders. In the others every name does. */
  readonly wanted = new Map<string, readonly string[]>();
  /** Folders that were listed for two purposes, and in which every name may therefore matter. */
  readonly #listedAgain = new Set<string>();
  #earlier: PreviousScan | undefined;

  constructor(fs: FileSystem = realFileSystem, earlier?: PreviousScan) {
    this.fs = fs;
    this.#earlier = earlier;
  }

  /** Lets go of the earlier scan, or every scan would keep all those before it alive. */
  finish(): void {
    this.#earlier = undefined;
  }

  /** Null when nothing is there. */
  realPath(path: string): string | null {
    try {
      return this.fs.realpathSync(path);
    } catch {
      return null;
    }
  }

  /** A folder's contents, sorted. Throws a `ReadError`. */
  list(realPath: string): Dirent[] {
    const earlier = this.#earlier;
    const known = earlier?.changed && !earlier.changed.has(realPath) ? earlier.disk.folders.get(realPath) : undefined;
    const children = known ?? readFolder(realPath, this.fs);
    if (this.folders.has(realPath)) {
      this.#listedAgain.add(realPath);
      this.wanted.delete(realPath);
    }
    this.folders.set(realPath, children);
    return children;
  }

  /** Tells the watcher that only these names matter in a folder that has just been listed. */
  wantOnly(realPath: string, names: readonly string[]): void {
    if (this.folders.has(realPath) && !this.#listedAgain.has(realPath)) this.wanted.set(realPath, names);
  }

  /** Parses a file, or gives the earlier scan's result if it is unchanged. Throws a `ReadError`. */
  load<T>(path: string, realPath: string, role: string, parse: (text: string, revision: string) => T): T {
    let loaded = this.#earlier?.disk.files.get(path);
    if (!loaded || loaded.realPath !== realPath || loaded.role !== role || !this.#isUnchanged(loaded)) {
      const { text, revision } = readText(realPath, this.fs);
      loaded = { realPath, role, revision, value: parse(text, revision), parse };
    }
    // The earlier one would keep its scan alive.
    loaded.parse = parse;
    this.files.set(path, loaded);
    return loaded.value as T;
  }

  /**
   * Parses the changed files again, and gives what each was and is. Undefined if anything else has changed: a name
   * that came or went, a link, or a file that was not or cannot be read.
   */
  readAgain(changed: ReadonlySet<string>): { before: unknown; after: unknown }[] | undefined {
    if (changed.size > MAX_READ_AGAIN) return undefined;
    const saved: Loaded[] = [];
    for (const loaded of this.files.values()) if (changed.has(loaded.realPath)) saved.push(loaded);
    const isSaved = (realPath: string) => saved.some((each) => each.realPath === realPath);
    try {
      if (![...changed].every((each) => isSaved(each) || this.#listsTheSame(each) || this.#wasPassing(each)))
        return undefined;
      return saved.map((loaded) => {
        const before = loaded.value;
        const { text, revision } = readText(loaded.realPath, this.fs);
        Object.assign(loaded, { revision, value: loaded.parse(text, revision) });
        return { before, after: loaded.value };
      });
    } catch (error) {
      if (error instanceof ReadError) return undefined;
      throw error;
    }
  }

  #listsTheSame(realPath: string): boolean {
    const before = this.folders.get(realPath);
    const wanted = this.wanted.get(realPath);
    const describe = (children: Dirent[]) =>
      children.filter(({ name }) => wanted?.includes(name.toLowerCase()) ?? true).map(describeChild);
    return before !== undefined && isDeepStrictEqual(describe(before), describe(readFolder(realPath, this.fs)));
  }

  /** As an editor's temporary file is: not there at the scan, and gone again. */
  #wasPassing(realPath: string): boolean {
    const folder = dirname(realPath);
    return !this.folders.get(folder)?.some(({ name }) => name === basename(realPath)) && this.#listsTheSame(folder);
  }

  #isUnchanged({ realPath, revision }: Loaded): boolean {
    const changed = this.#earlier?.changed;
    if (changed) return !changed.has(realPath);
    try {
      return revisionOf(this.fs.statSync(realPath)) === revision;
    } catch {
      return false;
    }
  }
}

/** For a process that resolves once. Keeping nothing spares the garbage collector half its work. */
export class UncachedDisk extends Disk {
  override list(realPath: string): Dirent[] {
    return readFolder(realPath, this.fs);
  }

  override load<T>(_path: string, realPath: string, _role: string, parse: (text: string, revision: string) => T): T {
    const { text, revision } = readText(realPath, this.fs);
    return parse(text, revision);
  }
}
