import fs from 'node:fs';
import path from 'node:path';
import { DotdeckError } from '../../../shared/errors.ts';
import { entryOnDisk, linkFollower, type PathEntry } from '../../fs/follow-links.ts';
import { ABSENT, bytesOf, type FileState, hasArrived, MemoryBudget, readState } from './file-state.ts';
import type { Step } from './plan.ts';

export const MAX_STEPS = 20_000;

/** An instance shows the disk as a plan's steps would leave it. It confines nothing, since `PlanBuilder` does. */
export class PlannedDisk {
  /** Each path is kept as it was first read, so that a change made between reading and applying is noticed. */
  readonly #originals = new Map<string, FileState>();
  /** Paths share their ancestors, so the disk is asked about each name only once. */
  readonly #entriesOnDisk = new Map<string, PathEntry>();
  readonly #steps = new Map<string, Step>();
  /** The names that have a step are listed by folder. */
  readonly #plannedNames = new Map<string, Set<string>>();
  /**
   * For each file with hard links that the plan writes, the map holds the name that has the step. One write serves all
   * its names.
   */
  readonly #writtenNames = new Map<string, string>();
  /** Every path is asked about, and few folders hold them, so each folder's answer is kept until a step may change it. */
  readonly #newFolders = new Map<string, boolean>();
  readonly #memory = new MemoryBudget();
  #follower = this.#newFollower();

  stateAt(at: string): FileState {
    return this.#steps.get(this.#nameWritten(at))?.after ?? this.#original(at);
  }

  /** `at` must be a real path. No file is opened. */
  exists(at: string): boolean {
    const planned = this.#steps.get(at)?.after;
    return planned ? planned.type !== 'absent' : !this.#isInNewFolder(at) && fs.existsSync(at);
  }

  /** A file's content is kept in memory from now on. */
  loadedStateAt(at: string): FileState {
    const state = this.stateAt(at);
    if (state.type === 'file') state.bytes ??= bytesOf(state);
    return state;
  }

  /** The file's content changes under all of its names. */
  write(at: string, after: FileState): void {
    const name = this.#nameWritten(at);
    const before = this.#original(name);
    if (before.type === 'file' && before.identity) this.#writtenNames.set(before.identity, name);
    this.set(name, after);
  }

  /** The links in all but the last name are resolved. */
  locate(file: string): string {
    const parent = path.dirname(file);
    return parent === file ? file : path.join(this.follow(parent), path.basename(file));
  }

  /** Every link is resolved, whether or not anything is at the end. */
  follow(file: string): string {
    const { realPath } = this.#follower(file);
    if (realPath === null) throw new DotdeckError('io_error', `The links at ${file} lead in a circle.`);
    return realPath;
  }

  /** `folder` must be a real path. The names are sorted, and there are none if it is no folder. */
  list(folder: string): string[] {
    const onDisk = this.#original(folder).type === 'folder' ? fs.readdirSync(folder) : [];
    return [...new Set([...onDisk, ...(this.#plannedNames.get(folder) ?? [])])]
      .filter((name) => this.#steps.get(path.join(folder, name))?.after.type !== 'absent')
      .sort();
  }

  /** Missing folders are made. */
  set(at: string, after: FileState, isPrivate = false): void {
    if (after.type === 'absent' && this.stateAt(at).type === 'absent') return;
    const parent = path.dirname(at);
    if (after.type !== 'absent' && this.stateAt(parent).type !== 'folder') {
      if (this.stateAt(parent).type !== 'absent')
        throw new DotdeckError('io_error', `${parent} is a file, where a folder belongs.`);
      this.set(parent, { type: 'folder', ...(isPrivate && { mode: 0o700 }) }, isPrivate);
    }
    if (this.#steps.size >= MAX_STEPS)
      throw new DotdeckError('limit_exceeded', 'This would change more than 20,000 files. Do it in parts.');
    const before = this.#original(at);
    if (after.type === 'link' || this.stateAt(at).type === 'link') this.#follower = this.#newFollower();
    // A new thing must come after its folder, and an old one before the folder that goes with it.
    if (before.type === 'absent' || after.type === 'absent') this.#steps.delete(at);
    this.#plannedNames.set(parent, (this.#plannedNames.get(parent) ?? new Set<string>()).add(path.basename(at)));
    if (this.#newFolders.has(at)) this.#newFolders.clear();
    this.#steps.set(at, { path: at, before, after, ...(isPrivate && { isPrivate }) });
  }

  /** A name may only seem taken, on a disk that ignores letter case. */
  assumeAbsent(at: string): void {
    this.#originals.set(at, ABSENT);
    this.#follower = this.#newFollower();
  }

  /** The steps come in the order in which they must be taken. */
  changes(): Step[] {
    return [...this.#steps.values()].filter(({ before, after }) => !hasArrived(before, before, after));
  }

  /** Only a link that comes or goes changes where a path leads. */
  #newFollower() {
    return linkFollower((at) => this.#entryAt(at));
  }

  #nameWritten(at: string): string {
    if (this.#steps.has(at)) return at;
    const state = this.#original(at);
    const name = state.type === 'file' && state.identity ? this.#writtenNames.get(state.identity) : undefined;
    return name && this.#steps.get(name)?.after.type === 'file' ? name : at;
  }

  #original(at: string): FileState {
    const known = this.#originals.get(at);
    if (known) return known;
    const state = this.#isInNewFolder(at) ? ABSENT : readState(at, this.#memory.takes);
    this.#originals.set(at, state);
    return state;
  }

  /** Below a name that the plan turns into a folder there is nothing yet, whatever a link there leads to today. */
  #isInNewFolder(at: string): boolean {
    const folder = path.dirname(at);
    const known = this.#newFolders.get(folder);
    if (known !== undefined) return known;
    const step = this.#steps.get(folder);
    const isNew = step ? step.before.type !== 'folder' : folder !== at && this.#isInNewFolder(folder);
    this.#newFolders.set(folder, isNew);
    return isNew;
  }

  /** Unlike `#original`, this reads no file, since the name is not yet known to be in scope. */
  #entryAt(at: string): PathEntry {
    const planned = this.#steps.get(at)?.after ?? (this.#isInNewFolder(at) ? ABSENT : this.#originals.get(at));
    if (planned) return planned;
    const entry = this.#entriesOnDisk.get(at) ?? entryOnDisk(at);
    this.#entriesOnDisk.set(at, entry);
    return entry;
  }
}
