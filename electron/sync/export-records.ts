import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { readState, textOf } from '../editing/plan/file-state.ts';
import type { PlanBuilder } from '../editing/plan/plan-builder.ts';
import { readJson } from '../formats/json.ts';
import { isMap } from '../formats/values.ts';
import { writeAtomically } from '../fs/atomic-write.ts';
import { isInside } from '../fs/confinement.ts';
import { makeFolder } from '../fs/ownership.ts';

/** A location names one entry in one of another tool's files. The kind `imported` marks instructions that were taken in from there. */
export interface CopyLocation {
  kind: string;
  id: string;
  path: string;
}

const keyOf = ({ kind, id, path }: CopyLocation) => `${kind}:${id}:${path}`;

/** Each workspace has its own file, so that exports in several at once cannot clash. */
const recordsFileOf = (home: string, workspace: string | null) =>
  path.join(home, 'exports', `${workspace === null ? 'global' : hash('sha256', workspace).slice(0, 24)}.json`);

/** Release 0.1.0 kept all records in one file. It is still read, and a later record takes the place of one in it. */
const sharedFileOf = (home: string) => path.join(home, 'exports.json');

function readRecords(file: string): Map<string, unknown> {
  try {
    const stored = readJson(textOf(readState(file)) ?? '');
    if (isMap(stored)) return new Map(Object.entries(stored));
  } catch {
    // With no record, nothing counts as Dotdeck's, and every replacement is asked about.
  }
  return new Map();
}

const toText = (records: Iterable<readonly [string, unknown]>) => JSON.stringify(Object.fromEntries(records), null, 2);

/** The records hold a fingerprint of each thing that Dotdeck exported in one scope, which tells its own work from a hand edit. */
export class ExportRecords {
  readonly #file: string;
  readonly #fingerprints: Map<string, unknown>;
  readonly #shared: Map<string, unknown>;
  #isChanged = false;

  /** `workspace` is null for the global scope. */
  constructor(home: string, workspace: string | null) {
    this.#file = recordsFileOf(home, workspace);
    this.#fingerprints = readRecords(this.#file);
    this.#shared = readRecords(sharedFileOf(home));
  }

  matches(location: CopyLocation, fingerprint: string | undefined): boolean {
    return fingerprint !== undefined && this.#recordOf(location) === fingerprint;
  }

  /** The result lists what is recorded in one file. An entry has several records where a merge left them. */
  inFile(kind: string, file: string): { id: string; fingerprint: string }[] {
    return [...new Map([...this.#shared, ...this.#fingerprints])].flatMap(([key, fingerprint]) =>
      key.startsWith(`${kind}:`) && key.endsWith(`:${file}`) && typeof fingerprint === 'string'
        ? { id: key.slice(kind.length + 1, -file.length - 1), fingerprint }
        : [],
    );
  }

  /** The result is true if Dotdeck has written there, whatever is there now. */
  has(location: CopyLocation): boolean {
    return typeof this.#recordOf(location) === 'string';
  }

  /** An undefined fingerprint forgets the location. */
  record(location: CopyLocation, fingerprint: string | undefined): void {
    const key = keyOf(location);
    this.#fingerprints.set(key, fingerprint ?? (this.#shared.has(key) ? null : undefined));
    this.#isChanged = true;
  }

  save(builder: PlanBuilder): void {
    if (this.#isChanged) builder.writePrivate(this.#file, toText(this.#fingerprints));
  }

  #recordOf(location: CopyLocation): unknown {
    const key = keyOf(location);
    return (this.#fingerprints.has(key) ? this.#fingerprints : this.#shared).get(key);
  }
}

/**
 * The result tells which of these few keys an export wrote, where the user may have added the others. A record is only
 * a fingerprint, so each choice is tried. The result is undefined when none fits.
 */
export function recordedKeys(keys: readonly string[], fits: (keys: string[]) => boolean): string[] | undefined {
  const choices = keys.reduce<string[][]>((all, key) => all.flatMap((rest) => [[...rest, key], rest]), [[]]);
  return choices.find(fits);
}

/** The records follow a workspace that was moved, so that what was exported there still counts as Dotdeck's. */
export function relinkExports(home: string, from: string, to: string): void {
  const [oldFile, newFile] = [recordsFileOf(home, from), recordsFileOf(home, to)];
  const moved = [...readRecords(sharedFileOf(home)), ...readRecords(oldFile)].flatMap(([key, fingerprint]) => {
    const at = key.indexOf(`:${from}`) + 1;
    const isMoved = at > 0 && isInside(key.slice(at), from);
    return isMoved ? [[key.slice(0, at) + to + key.slice(at + from.length), fingerprint] as const] : [];
  });
  if (moved.length === 0 || oldFile === newFile) return;
  makeFolder(path.dirname(newFile), 0o700);
  writeAtomically(newFile, toText([...moved, ...readRecords(newFile)]), undefined, 0o600);
  fs.rmSync(oldFile, { force: true });
}
