import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { type JournalRecord, journalRecordSchema } from '../../../shared/editing.ts';
import { DotdeckError, messageOf } from '../../errors.ts';
import { writeAtomically } from '../../fs/atomic-write.ts';
import type { FileState } from './file-state.ts';
import type { Plan, Step } from './plan.ts';

const KEPT_RECORDS = 100;

const stateSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('absent') }),
  z.object({ type: z.literal('folder'), mode: z.number().optional() }),
  z.object({ type: z.literal('link'), target: z.string() }),
  z.object({
    type: z.literal('file'),
    bytes: z.base64().transform((text) => Buffer.from(text, 'base64')),
    mode: z.number().nullable(),
  }),
]);
const stepsSchema = z.array(
  z.object({ path: z.string(), before: stateSchema, after: stateSchema, isPrivate: z.boolean().optional() }),
);
const headSchema = journalRecordSchema.extend({
  version: z.literal(1),
  workspace: z.string().nullable(),
  undoes: z.string().optional(),
});
type Head = z.infer<typeof headSchema>;

const toStored = (state: FileState) =>
  state.type === 'file' ? { ...state, bytes: state.bytes.toString('base64') } : state;

/**
 * What each plan found and left, so that it can be undone. It holds whole files, literal secrets included, so it is
 * kept as private files and not in the database. A record is a small head, and its steps beside it.
 */
export class Journal {
  readonly #folder: string;

  constructor(home: string) {
    this.#folder = path.join(home, 'journal');
  }

  /** Latest first: those made in this workspace, and those made outside any. */
  list(workspace: string | null): JournalRecord[] {
    return this.#heads(workspace).map((head) => journalRecordSchema.parse(head));
  }

  /** The latest change that still stands. Undos are passed over, so that one after another goes further back. */
  nextToUndo(workspace: string | null): string | undefined {
    return this.#heads(workspace).find(({ state, undoes }) => state !== 'undone' && !undoes)?.id;
  }

  read(id: string): { record: Head; steps: Step[] } {
    const record = this.#ids().includes(id) ? this.#readHead(id) : undefined;
    const steps = record && stepsSchema.safeParse(this.#readJson(`${id}.steps`)).data;
    if (!record || !steps) throw new DotdeckError('not_found', `The journal has no readable record "${id}".`);
    return { record, steps };
  }

  /** Stores the plan as `incomplete`. Throws, before anything else is written, if it cannot. */
  begin({ id: planId, title, steps, workspace, undoes }: Plan): string {
    const [last] = this.#ids();
    // Later than every other, even if the clock has gone back.
    const id = `${Math.max(Date.now(), Number.parseInt(last ?? '0', 10) + 1)}-${planId.slice(0, 8)}`;
    const paths = steps
      .filter(({ isPrivate, before, after }) => !isPrivate && before.type !== 'folder' && after.type !== 'folder')
      .map((step) => step.path);
    try {
      fs.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      this.#write(
        `${id}.steps`,
        steps.map((step) => ({ ...step, before: toStored(step.before), after: toStored(step.after) })),
      );
      this.#write(`${id}.json`, {
        version: 1,
        id,
        title,
        at: Date.now(),
        state: 'incomplete',
        paths,
        workspace,
        undoes,
      });
    } catch (error) {
      if (this.#exists()) this.discard(id);
      throw new DotdeckError('io_error', `The journal cannot be written, so nothing was changed. ${messageOf(error)}`);
    }
    for (const old of this.#ids().slice(KEPT_RECORDS)) this.discard(old);
    return id;
  }

  /** What an applied record undoes is undone, and the other way round. */
  mark(id: string, state: 'applied' | 'undone'): void {
    const head = this.#readHead(id);
    if (head) this.#write(`${id}.json`, { ...head, state });
    if (head?.undoes) this.mark(head.undoes, state === 'applied' ? 'undone' : 'applied');
  }

  discard(id: string): void {
    for (const ending of ['json', 'steps']) fs.rmSync(path.join(this.#folder, `${id}.${ending}`), { force: true });
  }

  #heads(workspace: string | null): Head[] {
    const heads = this.#ids().flatMap((id) => this.#readHead(id) ?? []);
    return heads.filter((head) => head.workspace === null || head.workspace === workspace);
  }

  #exists(): boolean {
    return fs.existsSync(path.join(this.#folder, path.sep));
  }

  #ids(): string[] {
    const names = this.#exists() ? fs.readdirSync(this.#folder) : [];
    return names
      .flatMap((name) => /^(\d+-\w+)\.json$/.exec(name)?.[1] ?? [])
      .sort()
      .reverse();
  }

  #readHead(id: string): Head | undefined {
    return headSchema.safeParse(this.#readJson(`${id}.json`)).data;
  }

  #readJson(name: string): unknown {
    try {
      return JSON.parse(fs.readFileSync(path.join(this.#folder, name), 'utf8'));
    } catch {
      return undefined;
    }
  }

  #write(name: string, value: unknown): void {
    writeAtomically(path.join(this.#folder, name), JSON.stringify(value), undefined, 0o600);
  }
}
