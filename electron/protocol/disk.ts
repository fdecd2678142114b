import type { Dirent } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ReadError } from '../base/diagnostics.ts';
import { type FileSystem, readFolder, readText, realFileSystem, revisionOf } from '../fs/read.ts';

interface Loaded {
  realPath: string;
  /** A cached value is reused only where the file is parsed as the same thing again. */
  role: string;
  revision: string;
  value: unknown;
  parse(text: string, revision: string): unknown;
}

/** More changes than an editor's "save all" makes are left to a scan, which pauses as it goes. */
const MAX_READ_AGAIN = 32;

const describeChild = (child: Dirent) => [child.name, child.isFile(), child.isDirectory(), child.isSymbolicLink()];

/** `changed` holds the real paths that have changed since that scan, and is null when anything may have. */
export interface PreviousScan {
  disk: Disk;
  changed: ReadonlySet<string> | null;
}

/**
 * A scan sees the disk through this class. It remembers what was read, so that the next scan reads only what changed.
 */
export class Disk {
  readonly fs: FileSystem;
  /** The keys are real paths. */
  readonly folders = new Map<string, Dirent[]>();
  /** The keys are paths as they were found. */
  readonly files = new Map<string, Loaded>();
  /** In these folders only the given names matter, in lower case. In the others every name does. */
  readonly wanted = new Map<string, readonly string[]>();
  /** These folders were listed for two purposes, so every name in them may matter. */
  readonly #listedAgain = new Set<string>();
  #earlier: PreviousScan | undefined;

  constructor(fs: FileSystem = realFileSystem, earlier?: PreviousScan) {
    this.fs = fs;
    this.#earlier = earlier;
  }

  /** The earlier scan must be let go, or every scan would keep all those before it alive. */
  finish(): void {
    this.#earlier = undefined;
  }

  /** The result is null when nothing is there. */
  realPath(path: string): string | null {
    try {
      return this.fs.realpathSync(path);
    } catch {
      return null;
    }
  }

  /** The children are sorted. A folder that cannot be listed throws a `ReadError`. */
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

  /** The watcher may ignore all other names in this folder, which has just been listed. */
  wantOnly(realPath: string, names: readonly string[]): void {
    if (this.folders.has(realPath) && !this.#listedAgain.has(realPath)) this.wanted.set(realPath, names);
  }

  /** An unchanged file gives the earlier scan's result. One that cannot be read throws a `ReadError`. */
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
   * The result pairs each changed file's old value with its new one. It is undefined if anything else has changed: a
   * name that came or went, a link, or a file that was not or cannot be read.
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

  /** An editor's temporary file was not there at the scan, and is gone again. */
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

/** A process that resolves once needs no cache. Keeping nothing spares the garbage collector half its work. */
export class UncachedDisk extends Disk {
  override list(realPath: string): Dirent[] {
    return readFolder(realPath, this.fs);
  }

  override load<T>(_path: string, realPath: string, _role: string, parse: (text: string, revision: string) => T): T {
    const { text, revision } = readText(realPath, this.fs);
    return parse(text, revision);
  }
}
