// Dotdeck's home remembers what this machine exported. The lock cannot say that of files that do not travel with it:
// the user's own, and those that Git ignores.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { readState, textOf } from '../editing/plan/file-state.ts';
import type { PlanBuilder } from '../editing/plan/plan-builder.ts';
import { type SyncRecord, toRecord } from '../formats/lock.ts';
import { isMap } from '../formats/values.ts';
import { writeAtomically } from '../fs/atomic-write.ts';
import { isInside } from '../fs/confinement.ts';
import { makeFolder } from '../fs/ownership.ts';

/** A location names one entry in one of another tool's files. */
export interface CopyLocation {
  kind: string;
  id: string;
  path: string;
}

interface LocalRecord {
  location: CopyLocation;
  record: SyncRecord;
  /** A release that wrote no lock made this copy, so it is Dotdeck's even where the first lock is reverted. */
  predatesLock?: boolean;
}

const keyOf = ({ kind, id, path }: CopyLocation) => `${kind}:${id}:${path}`;

/** An ID may hold a colon, so the path is found by how an absolute one starts. */
function locationOf(key: string): CopyLocation | undefined {
  const [, kind, id, file] = /^([^:]+):(.*?):((?:[A-Za-z]:\\|\\\\|\/).*)$/s.exec(key) ?? [];
  // Release 0.1.0 gave imported instructions a kind of their own.
  return kind && id && file ? { kind: kind === 'imported' ? 'instructions' : kind, id, path: file } : undefined;
}

/** Each workspace has its own files, so that exports in several at once cannot clash. */
function filesOf(home: string, workspace: string | null) {
  const stem = path.join(home, 'exports', workspace === null ? 'global' : hash('sha256', workspace).slice(0, 24));
  return { records: `${stem}.json`, texts: `${stem}.texts.json` };
}

/** Release 0.1.0 kept the records of every scope in this file. */
const sharedFileOf = (home: string) => path.join(home, 'exports.json');

function readMap(file: string): Map<string, unknown> {
  try {
    const stored: unknown = JSON.parse(textOf(readState(file)) ?? '');
    if (isMap(stored)) return new Map(Object.entries(stored));
  } catch {
    // With no record, nothing counts as Dotdeck's, and every replacement is asked about.
  }
  return new Map();
}

const toText = (pairs: Iterable<readonly [string, unknown]>) => JSON.stringify(Object.fromEntries(pairs), null, 2);

export class LocalRecords {
  readonly #home: string;
  readonly #files: ReturnType<typeof filesOf>;
  readonly #records = new Map<string, LocalRecord>();
  /** The file of release 0.1.0 keeps these records, which are other scopes'. */
  readonly #othersShared: Map<string, unknown>;
  readonly #hasShared: boolean;
  readonly #newTexts = new Map<string, string>();
  #storedTexts: Map<string, unknown> | undefined;
  #isChanged = false;

  /** `workspace` is null for the global scope, and `isInScope` tells the scope's files. */
  constructor(home: string, workspace: string | null, isInScope: (file: string) => boolean) {
    this.#home = home;
    this.#files = filesOf(home, workspace);
    const shared = [...readMap(sharedFileOf(home))];
    const own = new Map(shared.filter(([key]) => isInScope(locationOf(key)?.path ?? '')));
    this.#othersShared = new Map(shared.filter(([key]) => !own.has(key)));
    this.#hasShared = own.size > 0;
    // The record of an export comes after that of an import from the same file, and so takes its place.
    const stored = [...new Map([...own, ...readMap(this.#files.records)])];
    for (const [key, value] of stored.sort(([a], [b]) => +b.startsWith('imported:') - +a.startsWith('imported:'))) {
      const predatesLock = !isMap(value) || 'predatesLock' in value;
      const [location, record] = [locationOf(key), toRecord(typeof value === 'string' ? { copy: value } : value)];
      if (location && record) this.#records.set(keyOf(location), { location, record, predatesLock });
    }
  }

  get all() {
    return [...this.#records.values()];
  }

  get(location: CopyLocation): SyncRecord | undefined {
    return this.#records.get(keyOf(location))?.record;
  }

  /** The record no longer counts. That alone is no reason to save. */
  discard(location: CopyLocation): void {
    this.#records.delete(keyOf(location));
  }

  /** An undefined record forgets the location. `text` is what the record's `base` stands for. */
  set(location: CopyLocation, record: SyncRecord | undefined, text?: string): void {
    if (JSON.stringify(record) === JSON.stringify(this.get(location))) return;
    if (record) this.#records.set(keyOf(location), { ...this.#records.get(keyOf(location)), location, record });
    else this.#records.delete(keyOf(location));
    if (record?.base && text !== undefined) this.#newTexts.set(record.base, text);
    this.#isChanged = true;
  }

  /** A text that was exported and never committed is found here alone. */
  textOf(base: string): string | undefined {
    this.#storedTexts ??= readMap(this.#files.texts);
    const text = this.#newTexts.get(base) ?? this.#storedTexts.get(base);
    return typeof text === 'string' ? text : undefined;
  }

  save(builder: PlanBuilder): void {
    if (!this.#isChanged && !this.#hasShared) return;
    const records = [...this.#records].map(
      ([key, { record, predatesLock }]) => [key, { ...record, ...(predatesLock && { predatesLock }) }] as const,
    );
    builder.writePrivate(this.#files.records, toText(records));
    const bases = new Set(records.flatMap(([, { base }]) => base ?? []));
    if (bases.size > 0) builder.writePrivate(this.#files.texts, toText([...bases].map((id) => [id, this.textOf(id)])));
    if (this.#hasShared) builder.writePrivate(sharedFileOf(this.#home), toText(this.#othersShared));
  }
}

/** The records follow a workspace that was moved, so that what was exported there still counts as Dotdeck's. */
export function relinkExports(home: string, from: string, to: string): void {
  const [before, after] = [filesOf(home, from), filesOf(home, to)];
  const moved = [...readMap(sharedFileOf(home)), ...readMap(before.records)].flatMap(([key, record]) => {
    const at = key.indexOf(`:${from}`) + 1;
    const isMoved = at > 0 && isInside(key.slice(at), from);
    return isMoved ? [[key.slice(0, at) + to + key.slice(at + from.length), record] as const] : [];
  });
  if (moved.length === 0 || before.records === after.records) return;
  makeFolder(path.dirname(after.records), 0o700);
  writeAtomically(after.records, toText([...moved, ...readMap(after.records)]), undefined, 0o600);
  fs.rmSync(before.records, { force: true });
  if (fs.existsSync(before.texts)) fs.renameSync(before.texts, after.texts);
}
