// The last listing of each server is kept in the database, so that its cost is known while it does not run.
import path from 'node:path';
import { DotdeckError } from '../../shared/errors.ts';
import type { ServerDetail } from '../../shared/servers.ts';
import type { Store } from '../store/store.ts';
import type { ListingKey } from './listing-key.ts';

type ServerListing = Pick<ServerDetail, 'instructions' | 'tools'> & { hasResources: boolean; listedAt: number };

const MB = 1024 * 1024;
export const MAX_LISTING_BYTES = 2 * MB;
export const MAX_LISTINGS = 500;
const MAX_TOTAL_BYTES = 32 * MB;

const DROP_OLDEST = `DELETE FROM server_listings WHERE key IN (
  SELECT key FROM (
    SELECT key, row_number() OVER newest AS place, sum(octet_length(body)) OVER newest AS bytes FROM server_listings
    WINDOW newest AS (ORDER BY listed_at DESC, rowid DESC)
  ) WHERE place > ? OR bytes > ?)`;

export function readListing(store: Store, key: string): ServerListing | undefined {
  const sql = 'SELECT listed_at AS listedAt, body FROM server_listings WHERE key = ?';
  const row = store.exists ? store.get<{ listedAt: number; body: string }>(sql, key) : undefined;
  return row && { ...JSON.parse(row.body), listedAt: row.listedAt };
}

/** The listing must have been redacted. One that is too large removes the last, which is no longer true. */
export function saveListing(
  store: Store,
  { key, scope }: ListingKey,
  { listedAt, ...listing }: ServerListing,
  onChange?: () => void,
): void {
  const body = JSON.stringify(listing);
  const fits = Buffer.byteLength(body) <= MAX_LISTING_BYTES;
  const hasChanged = store.write(() => {
    const before = store.get<{ body: string }>('DELETE FROM server_listings WHERE key = ? RETURNING body', key);
    if (!fits) return before !== undefined;
    store.run('INSERT INTO server_listings VALUES (?, ?, ?, ?)', key, scope, listedAt, body);
    store.run(DROP_OLDEST, MAX_LISTINGS, MAX_TOTAL_BYTES);
    return before?.body !== body;
  });
  if (hasChanged) onChange?.();
  if (!fits)
    throw new DotdeckError(
      'server',
      `Its tools take over ${MAX_LISTING_BYTES / MB} MB, which is more than Dotdeck keeps.`,
    );
}

/** A tool may have started a server in a folder below the workspace. */
export function forgetListings(store: Store, workspace: string): void {
  const sql = 'DELETE FROM server_listings WHERE scope = ? OR instr(scope, ?) = 1';
  store.run(sql, workspace, workspace + path.sep);
}

/** The result is a check to repeat. It calls `onChange` once another process, such as a command, has listed a server. */
export function followListings(store: Store, onChange: () => void): () => void {
  let [lastVersion, lastTime]: unknown[] = [];
  return () => {
    // Only another connection's write changes this number.
    const version = store.exists ? store.get<{ data_version: number }>('PRAGMA data_version')?.data_version : undefined;
    if (version === lastVersion) return;
    lastVersion = version;
    const sql = 'SELECT max(listed_at) AS time FROM server_listings';
    const time = (store.exists && store.get<{ time: number | null }>(sql)?.time) || undefined;
    if (time !== lastTime) onChange();
    lastTime = time;
  };
}
