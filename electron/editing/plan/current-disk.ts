import fs from 'node:fs';
import path from 'node:path';
import { ABSENT, type FileState, readState } from './file-state.ts';

/**
 * An instance shows the disk as it is now, for one pass over a plan's steps. It lists each folder once, however many
 * steps lie in it.
 */
export class CurrentDisk {
  readonly #names = new Map<string, Set<string>>();
  readonly #holds: (size: number) => boolean;

  /** `holds` says which contents are kept in memory. */
  constructor(holds: (size: number) => boolean = () => false) {
    this.#holds = holds;
  }

  /** There are no names if the path is no folder, or lies behind a link that has since been put in its way. */
  namesIn(folder: string): Set<string> {
    const known = this.#names.get(folder);
    if (known) return known;
    const names = new Set(isRealFolder(folder) ? fs.readdirSync(folder) : []);
    this.#names.set(folder, names);
    return names;
  }

  /** Only what has exactly this name counts, also on a disk that ignores letter case. */
  stateAt(file: string): FileState {
    return this.namesIn(path.dirname(file)).has(path.basename(file)) ? readState(file, this.#holds) : ABSENT;
  }
}

export function isRealFolder(folder: string): boolean {
  try {
    const isFolder = fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() ?? false;
    return isFolder && fs.realpathSync.native(folder) === folder;
  } catch {
    return false;
  }
}
