import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { DotdeckError } from '../../errors.ts';
import { isInside, isInsideAny } from '../../protocol/confinement.ts';
import { editJson, type JsonEdit } from '../json-edit.ts';
import { ABSENT, type FileState, textOf } from './file-state.ts';
import type { Plan } from './plan.ts';
import { PlannedDisk } from './planned-disk.ts';
import { bitsClosedAt, withBitsClosed } from './privacy.ts';

export interface DraftScope {
  /** Real folders. Nothing outside them is read or written, whatever a link says. */
  roots: string[];
  /** The `.agents` folders, as named, and why each may not be created; null when it may, after a question. */
  agentsFolders: { path: string; refusal: string | null }[];
  workspace: string | null;
}

/** Works a plan out, within its scope. It reads the disk as the steps so far would leave it, and writes nothing. */
export class Draft {
  readonly notes: string[] = [];
  readonly variables = new Set<string>();
  readonly needsApproval: Plan['needsApproval'] = [];
  readonly #scope: DraftScope;
  readonly #disk = new PlannedDisk();
  /** The permission bits that what is written must lack, by real path. */
  readonly #closedBits = new Map<string, number>();
  /** By real path. */
  readonly #queuedEdits = new Map<string, JsonEdit[]>();

  constructor(scope: DraftScope) {
    this.#scope = scope;
  }

  /** Where a path leads, in any scope, whether or not something is there. It opens no file. */
  static targetOf(file: string): string {
    return new PlannedDisk().follow(file);
  }

  /** What stands at this name itself. */
  state(file: string): FileState {
    return this.#stateAt(this.#confine(file, this.#disk.locate(file)));
  }

  /** Where this path really leads. Throws if that is outside the scope. */
  realPath(file: string): string {
    return this.#confine(file, this.#disk.follow(file));
  }

  /** Through any link, with its byte order mark and line endings; null when there is no file. */
  readText(file: string): string | null {
    const state = this.#stateAt(this.realPath(file));
    const text = textOf(state);
    if (text !== undefined || state.type === 'absent') return text ?? null;
    throw new DotdeckError('io_error', `${file} is not a UTF-8 text file, so it is left as it is.`);
  }

  /** The names in a folder, sorted; none if it is not one. */
  list(folder: string): string[] {
    return this.#disk.list(this.realPath(folder));
  }

  /** Through any link, which stays a link. Missing folders are made. */
  writeText(file: string, text: string): void {
    const real = this.realPath(file);
    const current = this.#stateAt(real);
    if (current.type === 'folder') throw new DotdeckError('io_error', `${file} is a folder, where a file belongs.`);
    this.#disk.set(real, {
      type: 'file',
      bytes: Buffer.from(text),
      mode: current.type === 'file' ? current.mode : null,
    });
  }

  /** Queues edits to a JSON file, which need not exist. They are made together, when it is next read or the plan ends. */
  editJson(file: string, edits: readonly JsonEdit[]): void {
    const real = this.realPath(file);
    const queue = this.#queuedEdits.get(real) ?? [];
    for (const edit of edits) queue.push(edit);
    if (queue.length > 0) this.#queuedEdits.set(real, queue);
  }

  /** What the plan writes at or below `file` comes from `source`, so it is made no easier to read than that. */
  keepAsPrivateAs(file: string, source: string): void {
    const real = this.realPath(file);
    const bits = bitsClosedAt(Draft.targetOf(source), real);
    if (bits) this.#closedBits.set(real, bits | (this.#closedBits.get(real) ?? 0));
  }

  /** For a file in Dotdeck's home that must change, and be undone, together with the rest. */
  writePrivate(file: string, text: string): void {
    this.#disk.set(this.#disk.follow(file), { type: 'file', bytes: Buffer.from(text), mode: 0o600 }, true);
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

  /** Copies what `from` leads to, with modes. Links below it are copied as links, and Git's data is left out. */
  copy(from: string, to: string): void {
    const copyAt = (source: string, target: string) => {
      const state = this.#disk.stateAt(source);
      const names = state.type === 'folder' ? this.list(source) : [];
      this.#create(target, state);
      for (const name of names) {
        if (name === '.git') this.notes.push(`${path.join(source, name)} is Git's own data, and is not copied.`);
        else copyAt(path.join(source, name), path.join(target, name));
      }
    };
    const source = this.realPath(from);
    if (this.#disk.stateAt(source).type === 'absent') throw new DotdeckError('not_found', `${from} is not there.`);
    if (isInside(this.#disk.locate(to), source))
      throw new DotdeckError('refused', `${from} cannot be copied into itself.`);
    copyAt(source, to);
    this.keepAsPrivateAs(to, source);
  }

  /** Removes first, so that it also works where names differ only in letter case and the disk does not tell them apart. */
  renameFile(from: string, to: string): void {
    const state = this.state(from);
    const at = this.#confine(to, this.#disk.locate(to));
    const isTaken = this.list(path.dirname(to)).includes(path.basename(to));
    if (isTaken) throw new DotdeckError('exists', `${to} is already there.`);
    this.remove(from);
    this.#disk.assumeAbsent(at);
    this.#disk.set(at, state);
  }

  toPlan(title: string): Plan {
    for (const real of this.#queuedEdits.keys()) this.#stateAt(real);
    const steps = withBitsClosed(this.#disk.changes(), this.#closedBits, this.notes);
    const created = this.#scope.agentsFolders.find((folder) =>
      steps.some((step) => step.after.type === 'folder' && step.path === this.#disk.follow(folder.path)),
    );
    if (created?.refusal) throw new DotdeckError('refused', created.refusal);
    const { notes, needsApproval } = this;
    const { workspace } = this.#scope;
    return {
      id: randomUUID(),
      title,
      steps,
      workspace,
      notes,
      needsApproval,
      effects: [],
      variables: [...this.variables].sort(),
      createsFolder: created?.path ?? null,
    };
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
