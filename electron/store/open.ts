import { closeSync, openSync, renameSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type Sqlite from 'better-sqlite3';
import { DotdeckError, systemCode } from '../../shared/errors.ts';
import { isNodeTooOld, NODE_TOO_OLD } from '../base/node-version.ts';
import { filesOfDatabase, identitiesOf } from '../fs/database-files.ts';
import { adoptFolderOwner, makeFolder } from '../fs/ownership.ts';
import { labelsOf, wordsOf } from './knowledge-words.ts';
import { MIGRATIONS } from './migrations.ts';

const BUSY_TIMEOUT_MS = 5000;
/** Checking a larger file at every start would be felt; damage there shows when a query meets it. */
const MAX_CHECKED_BYTES = 16 * 1024 * 1024;

export function damagedDatabaseError(file: string): DotdeckError {
  return new DotdeckError(
    'store',
    `The database ${file} is damaged, and was left as it is. Restore it from a backup, or move it away, with its -wal and -shm files, to start afresh.`,
  );
}

function connect(file: string, readonly: boolean): Sqlite.Database {
  if (isNodeTooOld) throw new DotdeckError('old_node', NODE_TOO_OLD);
  const Database: typeof Sqlite = createRequire(import.meta.url)('better-sqlite3');
  return new Database(file, { readonly, timeout: BUSY_TIMEOUT_MS });
}

const versionOf = (database: Sqlite.Database) => Number(database.pragma('user_version', { simple: true }));

/** The check uses a read-only connection, because closing any other would fold the log into the file. */
function assertUsable(file: string, size: number): void {
  const database = connect(file, true);
  try {
    const version = versionOf(database);
    if (version > MIGRATIONS.length) {
      throw new DotdeckError(
        'store',
        `The database ${file} was written by a newer Dotdeck, and was left as it is. Update Dotdeck to use it.`,
      );
    }
    const needsCheck = size <= MAX_CHECKED_BYTES || version < MIGRATIONS.length;
    if (needsCheck && database.pragma('quick_check(1)', { simple: true }) !== 'ok') throw damagedDatabaseError(file);
  } finally {
    database.close();
  }
}

/** SQLite does not wait for a lock while it changes the journal mode, and two first starts can meet here. */
function enableWriteAheadLog(database: Sqlite.Database): void {
  for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ; ) {
    try {
      database.pragma('journal_mode = WAL');
      return;
    } catch (error) {
      if (systemCode(error) !== 'SQLITE_BUSY' || Date.now() > deadline) throw error;
    }
  }
}

/** A log whose database was moved away belongs to that one, and its index would mislead SQLite about a new one. */
function createEmpty(file: string, before: readonly string[]): void {
  const [, log = '', index = ''] = filesOfDatabase(file);
  // Another process may be making the database just now, so only what was there without one is touched.
  const isLeftOver = (at: number) => before[at] !== '' && identitiesOf(file)[at] === before[at];
  if (isLeftOver(1)) renameSync(log, `${log}.${Date.now()}`);
  if (isLeftOver(2)) rmSync(index, { force: true });
  closeSync(openSync(file, 'a', 0o600));
  adoptFolderOwner(file);
}

/** The database is migrated as it opens. One that is damaged, or from a newer release, is refused untouched. */
export function openDatabase(file: string): Sqlite.Database {
  makeFolder(path.dirname(file), 0o700);
  const before = identitiesOf(file);
  const size = statSync(file, { throwIfNoEntry: false })?.size;
  if (size === undefined) createEmpty(file, before);
  else if (size > 0) assertUsable(file, size);

  const database = connect(file, false);
  try {
    enableWriteAheadLog(database);
    database.pragma('synchronous = NORMAL');
    database.pragma('foreign_keys = ON');
    database.pragma('secure_delete = ON');
    // SQLite's own LIKE and lower() know only ASCII letters.
    database.function('holds_text', { deterministic: true }, (text, part) =>
      Number(
        String(text ?? '')
          .toLowerCase()
          .includes(String(part).toLowerCase()),
      ),
    );
    // A migration builds the word index again with these.
    database.function('words_of', (text) => wordsOf(String(text)));
    database.function('labels_of', (entry) => labelsOf(JSON.parse(String(entry))));
    const migrate = database.transaction(() => {
      // The version is read again under the lock, since another process may have just migrated.
      for (const migration of MIGRATIONS.slice(versionOf(database))) database.exec(migration);
      database.pragma(`user_version = ${MIGRATIONS.length}`);
    });
    if (versionOf(database) < MIGRATIONS.length) migrate.immediate();
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}
