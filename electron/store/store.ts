import { accessSync, constants, existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type Sqlite from 'better-sqlite3';
import { DotdeckError, messageOf, systemCode } from '../../shared/errors.ts';
import { filesOfDatabase, identitiesOf, type ReservedDatabase, reserveDatabase } from '../fs/database-files.ts';
import { damagedDatabaseError, openDatabase } from './open.ts';

type Parameter = string | number | null;

const LACKS_ACCESS = /^SQLITE_(READONLY|CANTOPEN)/;

function isReadOnly(file: string): boolean {
  try {
    accessSync(file, constants.W_OK);
    return false;
  } catch {
    return existsSync(file);
  }
}

function explain(error: unknown, file: string): unknown {
  const code = systemCode(error) ?? '';
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return damagedDatabaseError(file);
  if (!/^(SQLITE_|E[A-Z]+$)/.test(code)) return error;
  // SQLite blames the database, though the cause may be a file beside it.
  const locked = LACKS_ACCESS.test(code) ? [...filesOfDatabase(file), path.dirname(file)].filter(isReadOnly) : [];
  const cause = locked.length > 0 ? `your user may not write to ${locked.join(' or ')}` : messageOf(error);
  return new DotdeckError('store', `The database ${file} cannot be used: ${cause}.`);
}

/**
 * The store is the one database, which every Dotdeck process shares. It opens on first use, and each feature keeps its
 * own queries.
 */
export class Store {
  readonly file: string;
  #database: Sqlite.Database | undefined;
  #isClosed = false;
  #generation = 0;
  #hasJustLooked = false;
  readonly #statements = new Map<string, Sqlite.Statement>();
  readonly #reserved: ReservedDatabase;
  readonly #release: () => void;

  constructor(home: string) {
    this.file = path.join(home, 'dotdeck.db');
    this.#reserved = { file: this.file };
    this.#release = reserveDatabase(this.#reserved);
  }

  /** The store does not exist until something is stored, so that a mere look need not create the file. */
  get exists(): boolean {
    this.#followReplacement();
    return this.#database !== undefined || statSync(this.file, { throwIfNoEntry: false }) !== undefined;
  }

  /** The number goes up when the file is moved away or replaced. What was read before then is of another database. */
  get generation(): number {
    this.#followReplacement();
    return this.#generation;
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.#guard(() => this.#prepare(sql).all(...parameters) as Row[]);
  }

  get<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.#guard(() => this.#prepare(sql).get(...parameters) as Row | undefined);
  }

  /** The result is the number of rows that changed. */
  run(sql: string, ...parameters: Parameter[]): number {
    return this.#guard(() => this.#prepare(sql).run(...parameters).changes);
  }

  /** `work` runs in one short transaction that takes the write lock at its start, and must not await. */
  write<T>(work: () => T): T {
    return this.#guard(() => this.#open().transaction(work).immediate());
  }

  /** The write is on disk before this returns, because decisions and claims must survive a power cut. */
  writeDurably<T>(work: () => T): T {
    const database = this.#guard(() => this.#open());
    if (database.inTransaction) return work();
    database.pragma('synchronous = FULL');
    try {
      return this.write(work);
    } finally {
      if (database.open) database.pragma('synchronous = NORMAL');
    }
  }

  /**
   * `work` deletes something for the user, and no file of the database holds it afterwards. The call must never be
   * nested in a write.
   */
  erase<T>(work: () => T): T {
    const result = this.write(work);
    try {
      this.#guard(() => {
        const database = this.#open();
        // The word index only marks an entry as deleted, and pages keep stale copies of rows that have moved.
        database.exec("INSERT INTO knowledge_words (knowledge_words) VALUES ('optimize'); VACUUM");
        if (database.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) !== 0)
          throw new DotdeckError('store', 'Another program is reading the database.');
      });
    } catch (error) {
      const message = `It is deleted, but its text may stay in the database's files until the next deletion. ${messageOf(error)}`;
      throw new DotdeckError('store', message);
    }
    return result;
  }

  close(): void {
    this.#isClosed = true;
    this.#disconnect();
    this.#release();
  }

  #guard<T>(work: () => T): T {
    this.#followReplacement();
    try {
      return work();
    } catch (error) {
      // A connection that was opened read-only stays so, even once the files may be written.
      if (LACKS_ACCESS.test(systemCode(error) ?? '') && !this.#database?.inTransaction) this.#disconnect();
      throw explain(error, this.file);
    }
  }

  /** An open connection would go on with the old file, and never see what other processes decide in the new one. */
  #followReplacement(): void {
    const database = this.#database;
    if (!database || this.#hasJustLooked || database.inTransaction) return;
    // One look serves all the queries that follow with nothing awaited between them.
    this.#hasJustLooked = true;
    queueMicrotask(() => {
      this.#hasJustLooked = false;
    });
    const [opened, now] = [this.#reserved.opened, identitiesOf(this.file)];
    if (isDeepStrictEqual(opened, now)) return;
    try {
      // The moved file gets what its log still holds, so that it is whole by itself.
      if (opened?.[0] !== now[0]) database.pragma('wal_checkpoint(PASSIVE)');
    } catch {
      // The file was probably moved away for being damaged.
    }
    this.#disconnect();
    this.#generation += 1;
  }

  #disconnect(): void {
    this.#statements.clear();
    this.#database?.close();
    this.#database = undefined;
    this.#reserved.opened = undefined;
  }

  #prepare(sql: string): Sqlite.Statement {
    const statement = this.#statements.get(sql) ?? this.#open().prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #open(): Sqlite.Database {
    if (this.#isClosed) throw new DotdeckError('store', 'Dotdeck has been closed.');
    if (!this.#database) {
      this.#database = openDatabase(this.file);
      this.#reserved.opened = identitiesOf(this.file);
    }
    return this.#database;
  }
}
