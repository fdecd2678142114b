// `.agents/dotdeck.lock` lists what was exported. Each line stands alone, so that any merge of two locks is a lock.
import { DotdeckError } from '../../shared/errors.ts';
import { compareText } from '../../shared/order.ts';
import { CONFLICT_MARKER } from './conflict-markers.ts';
import { toPlainText } from './line-endings.ts';
import { isMap } from './values.ts';

/** A record holds the state of an entry and of one copy when the two last agreed. */
export interface SyncRecord {
  /** This is the copy's fingerprint. */
  copy: string;
  /** An export would have given the copy this fingerprint. It is left out where it is the same. */
  wanted?: string;
  /** This is Git's ID for the text of the entry's file, from which a merge starts. */
  base?: string;
  /** The copy had keys of its own when it was imported, and this is their fingerprint. */
  keys?: string;
  /** A switch that goes by a path is for this file, which is named from the workspace or the home. */
  from?: string;
  /** A switch took the place of this value. */
  was?: string | boolean;
}

export interface LockLine extends SyncRecord {
  /** The entry is named as `KIND:ID`. */
  entry: string;
  /** The path is the same on every machine. It counts only where it is one of the tools' own. */
  path: string;
}

const VERSION = 1;
const HEADER = `# dotdeck.lock, version ${VERSION}. Dotdeck lists here the copies that it keeps in other tools' files. Commit it.`;

export function toRecord(value: unknown): SyncRecord | undefined {
  if (!isMap(value) || typeof value.copy !== 'string') return undefined;
  const { copy, wanted, base, keys, from, was } = value;
  return {
    copy,
    ...(typeof wanted === 'string' && wanted !== copy && { wanted }),
    ...(typeof base === 'string' && /^[\da-f]{40}$/.test(base) && { base }),
    ...(typeof keys === 'string' && { keys }),
    ...(typeof from === 'string' && { from }),
    ...((typeof was === 'boolean' || (typeof was === 'string' && /^[a-z-]{1,30}$/.test(was))) && { was }),
  };
}

function parseLine(text: string): LockLine | undefined {
  try {
    const value = JSON.parse(text);
    const record = toRecord(value);
    const { entry, path } = value;
    return record && typeof entry === 'string' && typeof path === 'string' ? { entry, path, ...record } : undefined;
  } catch {
    return undefined;
  }
}

/** A lock that cannot be read throws, since writing a new one would forget what it holds. */
export function parseLock(text: string, file: string): LockLine[] {
  let isAncestor = false;
  return toPlainText(text)
    .split('\n')
    .flatMap((written, index) => {
      const line = written.trim();
      if (Number(/^# dotdeck\.lock, version (\d+)/.exec(line)?.[1]) > VERSION)
        throw new DotdeckError('refused', `${file} was written by a newer Dotdeck. Update this one.`);
      const marker = CONFLICT_MARKER.exec(line)?.[1];
      if (marker) isAncestor = marker === '|';
      if (marker || isAncestor || !line || line.startsWith('#')) return [];
      const parsed = parseLine(line);
      if (parsed) return parsed;
      throw new DotdeckError(
        'parse_error',
        `${file}: Line ${index + 1} is not a record. Restore the file from Git, or remove that line.`,
      );
    });
}

/** A blank line parts two entries, so that Git merges changes to neighbours. */
export function formatLock(lines: readonly LockLine[]): string {
  const sorted = lines.toSorted(
    (a, b) => compareText(a.entry, b.entry) || compareText(a.path, b.path) || compareText(a.copy, b.copy),
  );
  const groups = [...Map.groupBy(sorted, ({ entry }) => entry).values()].map((group) => {
    const texts = group.map(({ entry, path, copy, wanted, base, keys, from, was }) =>
      JSON.stringify({ entry, path, copy, wanted, base, keys, from, was }),
    );
    return [...new Set(texts)].join('\n');
  });
  return `${[HEADER, ...groups].join('\n\n')}\n`;
}
