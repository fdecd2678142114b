import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { DotdeckError } from '../../../shared/errors.ts';
import { memoize } from '../../base/collections.ts';
import { editJson, type JsonEdit } from '../../formats/json-edit.ts';
import { isInside, isInsideAny } from '../../fs/confinement.ts';
import { isRoot } from '../../fs/ownership.ts';
import { isPrivateFile } from '../../tools/sensitive-files.ts';
import { ABSENT, type FileState, fileOf, modeWith, textOf } from './file-state.ts';
import type { Plan } from './plan.ts';
import { MAX_STEPS, PlannedDisk } from './planned-disk.ts';
import {
  bitsClosedAt,
  holdsPrivateKey,
  isKeyFile,
  isSettingsWithKey,
  ownBitsClosed,
  withBitsClosed,
} from './privacy.ts';
import { findRemovedSecrets } from './removed-secrets.ts';

export interface WriteScope {
  /** The roots are real folders. Nothing outside them is read or written, whatever a link says. */
  roots: string[];
  /**
   * Each `.agents` folder is listed as it is named. Its refusal says why it may not be created, and is null when it
   * may, after a question.
   */
  agentsFolders: { path: string; refusal: string | null }[];
  workspace: string | null;
  /** The secrets that a plan removes are saved in Dotdeck's home. Without a home, none is saved. */
  home?: string;
}

/**
 * A builder puts a plan together within its scope. It reads the disk as the steps so far would leave it, and writes
 * nothing.
 */
export class PlanBuilder {
  readonly notes: string[] = [];
  readonly variables = new Set<string>();
  readonly needsApproval: Plan['needsApproval'] = [];
  readonly #scope: WriteScope;
  readonly #disk = new PlannedDisk();
  /** This disk gets no step, and so says where a path leads today. */
  readonly #unplanned = new PlannedDisk();
  /** For each real path, the map holds the permission bits that what is written there must lack. */
  readonly #closedBits = new Map<string, number>();
  /** A source is copied to several tools, and many sources share their folders. */
  readonly #ownBitsClosed = memoize(ownBitsClosed);
  readonly #secretNames = new Map<string, string>();
  readonly #typedSecrets = new Set<string>();
  /** The edits are queued by real path. */
  readonly #queuedEdits = new Map<string, JsonEdit[]>();

  constructor(scope: WriteScope) {
    this.#scope = scope;
  }

  /** The target is where a path leads, in any scope, whether or not something is there. Finding it opens no file. */
  static targetOf(file: string): string {
    return new PlannedDisk().follow(file);
  }

  /**
   * The location is like the target, but a link at the last name is not followed. A plan's steps name their files so.
   */
  static locationOf(file: string): string {
    return new PlannedDisk().locate(file);
  }

  /** A link at the last name is not followed. */
  state(file: string): FileState {
    return this.#stateAt(this.#confine(file, this.#disk.locate(file)));
  }

  /** The method throws if the path leads outside the scope. */
  realPath(file: string): string {
    return this.#confine(file, this.#disk.follow(file));
  }

  /**
   * The text is read through any link, and keeps its byte order mark and line endings. It is null when there is no
   * file.
   */
  readText(file: string): string | null {
    const real = this.realPath(file);
    this.#stateAt(real);
    const state = this.#disk.loadedStateAt(real);
    const text = textOf(state);
    if (text !== undefined || state.type === 'absent') return text ?? null;
    throw new DotdeckError('io_error', `${file} is not a UTF-8 text file, so it is left as it is.`);
  }

  /** The answer takes in the plan so far. Like `exists`, this method opens no file and asks for no scope. */
  isLink(file: string): boolean {
    return this.#disk.locate(file) !== this.#disk.follow(file);
  }

  /** The answer takes in the plan so far. */
  exists(file: string): boolean {
    return this.#disk.exists(this.#disk.follow(file));
  }

  /** Two names may lead to one file by symbolic or hard links. */
  isSameFile(a: string, b: string): boolean {
    const [first, second] = [a, b].map((file) => {
      const real = PlanBuilder.targetOf(file);
      const stats = fs.statSync(real, { throwIfNoEntry: false, bigint: true });
      return stats && stats.nlink > 1 ? `${stats.dev}:${stats.ino}` : real;
    });
    return first === second;
  }

  /** The names are sorted. A path that is not a folder has none. */
  list(folder: string): string[] {
    return this.#disk.list(this.realPath(folder));
  }

  /** The text is written through any link, which stays a link. Missing folders are made. */
  writeText(file: string, text: string): void {
    const real = this.realPath(file);
    const current = this.#stateAt(real);
    if (current.type === 'folder') throw new DotdeckError('io_error', `${file} is a folder, where a file belongs.`);
    const written = fileOf(Buffer.from(text), null);
    this.#disk.write(
      real,
      current.type === 'file' ? { ...written, mode: current.mode, owner: current.owner } : written,
    );
  }

  /** No link at the last name is followed. A file that is there keeps its mode, but for the executable bits. */
  writeBytes(file: string, bytes: Buffer, isExecutable: boolean): void {
    const at = this.#confine(file, this.#disk.locate(file));
    const current = this.#stateAt(at);
    if (current.type !== 'file' && current.type !== 'absent')
      throw new DotdeckError('io_error', `${file} is a ${current.type}, where a file belongs.`);
    const { mode, owner } = current.type === 'file' ? current : { mode: null, owner: undefined };
    this.#disk.write(at, { ...fileOf(bytes, modeWith(mode, isExecutable)), owner });
  }

  /** The edits are queued, and made together when the file is next read or the plan ends. The file need not exist. */
  editJson(file: string, edits: readonly JsonEdit[]): void {
    const real = this.realPath(file);
    const queue = this.#queuedEdits.get(real) ?? [];
    for (const edit of edits) queue.push(edit);
    if (queue.length > 0) this.#queuedEdits.set(real, queue);
  }

  /** What the plan writes at or below `file` comes from `source`, so it is made no easier to read than that. */
  keepAsPrivateAs(file: string, source: string): void {
    const real = this.realPath(file);
    const bits = bitsClosedAt(this.#unplanned.follow(source), real, this.#ownBitsClosed);
    if (bits) this.#closedBits.set(real, bits | (this.#closedBits.get(real) ?? 0));
  }

  /**
   * A removed secret is saved under the name of the variable that stands for it. With `areTyped`, the secrets come from
   * a form and are in no file.
   */
  nameSecrets(variablesByValue: ReadonlyMap<string, string>, { areTyped = false } = {}): void {
    for (const [value, name] of variablesByValue) {
      this.#secretNames.set(value, name);
      if (areTyped) this.#typedSecrets.add(value);
    }
  }

  /** A private file lies in Dotdeck's home, and must change, and be undone, together with the rest. Null removes it. */
  writePrivate(file: string, content: string | Buffer | null): void {
    this.#disk.set(this.#disk.follow(file), content === null ? ABSENT : fileOf(Buffer.from(content), 0o600), true);
  }

  link(file: string, target: string): void {
    this.#create(file, { type: 'link', target });
  }

  /** A folder goes with all that it holds. A link goes, and what it leads to stays. */
  remove(file: string): void {
    const at = this.#confine(file, this.#disk.locate(file));
    if (this.#stateAt(at).type === 'folder') for (const name of this.list(at)) this.remove(path.join(at, name));
    this.#disk.set(at, ABSENT);
  }

  /** The folder is removed, except for the files in it that a copy leaves out because they may hold secrets. */
  removeAllButSecrets(file: string, top = file): void {
    const state = this.state(file);
    if (file !== top && this.#holdsSecrets(top, file)) {
      this.notes.push(`${file} may hold secrets, and stays where it is.`);
      return;
    }
    const names = state.type === 'folder' ? this.list(file) : [];
    for (const name of names) this.removeAllButSecrets(path.join(file, name), top);
    if (names.length === 0 || this.list(file).length === 0) this.remove(file);
  }

  /**
   * The result lists what a copy of `from` takes, each folder before what it holds, and what it leaves out. The method
   * throws what a copy would.
   */
  contentsOf(from: string): { taken: { name: string; state: FileState }[]; leftOut: string[] } {
    const top = this.realPath(from);
    const contents: ReturnType<PlanBuilder['contentsOf']> = { taken: [], leftOut: [] };
    const add = (name: string) => {
      const state = this.#stateAt(path.join(top, name));
      if (contents.taken.push({ name, state }) > MAX_STEPS)
        throw new DotdeckError('limit_exceeded', `${from} holds more than 20,000 files.`);
      for (const child of state.type === 'folder' ? this.#disk.list(path.join(top, name)) : []) {
        const file = path.join(top, name, child);
        if (child === '.git') contents.leftOut.push(`${file} is Git's own data, and is not copied.`);
        else if (this.#holdsSecrets(top, file)) contents.leftOut.push(`${file} may hold secrets, and is not copied.`);
        else add(path.join(name, child));
      }
    };
    add('');
    return contents;
  }

  /**
   * The copy is of what `from` leads to. It keeps modes, and links below it stay links. With `merges`, folders may be
   * there already.
   */
  copy(from: string, to: string, { merges = false } = {}): void {
    const source = this.realPath(from);
    if (this.#stateAt(source).type === 'absent') throw new DotdeckError('not_found', `${from} is not there.`);
    if (isInside(this.#disk.locate(to), source))
      throw new DotdeckError('refused', `${from} cannot be copied into itself.`);
    const { taken, leftOut } = this.contentsOf(source);
    for (const { name, state } of taken) {
      const target = path.join(to, name);
      if (merges && state.type === 'folder' && this.state(target).type === 'folder') continue;
      this.#create(target, state.type === 'file' ? { ...state, owner: undefined, identity: undefined } : state);
    }
    this.notes.push(...leftOut);
    this.keepAsPrivateAs(to, source);
  }

  /**
   * The old name is removed first, so that a rename also works where names differ only in letter case and the disk does
   * not tell them apart.
   */
  renameFile(from: string, to: string): void {
    const state = this.state(from);
    const at = this.#confine(to, this.#disk.locate(to));
    const isTaken = this.list(path.dirname(to)).includes(path.basename(to));
    if (isTaken) throw new DotdeckError('exists', `${to} is already there.`);
    if (state.type === 'file' && state.identity)
      throw new DotdeckError('refused', `${from} has hard links, which a rename here would break. Rename it yourself.`);
    if (
      state.type === 'file' &&
      state.owner &&
      !isRoot() &&
      state.owner.uid !== (process.geteuid?.() ?? state.owner.uid)
    )
      throw new DotdeckError('refused', `${from} is another user's, and a rename here would make it yours.`);
    this.remove(from);
    this.#disk.assumeAbsent(at);
    this.#disk.set(at, state);
  }

  /** The plan goes on from these steps, which another builder of the same scope has made. */
  include(steps: Plan['steps']): void {
    for (const step of steps) this.#disk.set(step.path, step.after, step.isPrivate);
  }

  /** The result holds the steps so far. */
  steps(): Plan['steps'] {
    for (const real of this.#queuedEdits.keys()) this.#stateAt(real);
    return this.#disk.changes();
  }

  /** `savesSecrets` is false for a plan whose very purpose is to delete. */
  toPlan(title: string, { savesSecrets = true } = {}): Plan {
    const steps = withBitsClosed(this.steps(), this.#closedBits, this.notes);
    const created = this.#scope.agentsFolders.find((folder) =>
      steps.some((step) => step.after.type === 'folder' && step.path === this.#disk.follow(folder.path)),
    );
    if (created?.refusal) throw new DotdeckError('refused', created.refusal);
    const { notes, needsApproval } = this;
    const { workspace, home } = this.#scope;
    const id = randomUUID();
    const folder = path.join(
      home ?? '',
      'removed-secrets',
      `${new Date().toISOString().slice(0, 10)}-${id.slice(0, 8)}`,
    );
    const removed =
      home && savesSecrets
        ? findRemovedSecrets(steps, { names: this.#secretNames, typed: this.#typedSecrets }, folder)
        : undefined;
    return {
      id,
      removedSecrets: removed?.files,
      title,
      steps,
      workspace,
      notes: [...notes, ...(removed?.notes ?? [])],
      needsApproval,
      effects: [],
      variables: [...this.variables].sort(),
      createsFolder: created?.path ?? null,
    };
  }

  #holdsSecrets(top: string, file: string): boolean {
    const name = path.relative(top, file);
    // The name is checked first, so that such a file is not even opened.
    if (isPrivateFile(name)) return true;
    const state = this.#disk.stateAt(this.#disk.locate(file));
    return isKeyFile(name, state) || isSettingsWithKey(name, state) || holdsPrivateKey(name, state);
  }

  #stateAt(real: string): FileState {
    const edits = this.#queuedEdits.get(real);
    if (edits) {
      this.#queuedEdits.delete(real);
      const text = this.readText(real) ?? '';
      try {
        this.writeText(real, editJson(text, edits));
      } catch (error) {
        if (!(error instanceof DotdeckError)) throw error;
        throw new DotdeckError(error.code, `${real} is left as it is. ${error.message}`);
      }
    }
    return this.#disk.stateAt(real);
  }

  #confine(named: string, real: string): string {
    const isGitData =
      real.includes('.git') &&
      real.split(path.sep).includes('.git') &&
      !this.#scope.roots.some((root) => root.split(path.sep).includes('.git') && isInside(real, root));
    if (isGitData) throw new DotdeckError('path_escape', `${real} is Git's own data, which Dotdeck never touches.`);
    if (isInsideAny(real, this.#scope.roots)) return real;
    throw new DotdeckError('path_escape', `${named} leads to ${real}, outside what this action may touch.`);
  }

  #create(file: string, state: FileState): void {
    const at = this.#confine(file, this.#disk.locate(file));
    if (this.#disk.stateAt(at).type !== 'absent') throw new DotdeckError('exists', `${file} is already there.`);
    this.#disk.set(at, state);
  }
}
