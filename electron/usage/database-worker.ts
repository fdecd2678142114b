// This thread reads the sessions in one database, which it opens for reading alone.
import { createRequire } from 'node:module';
import { parentPort, workerData } from 'node:worker_threads';
import type Sqlite from 'better-sqlite3';
import { messageOf } from '../../shared/errors.ts';
import { localDayOf } from '../base/local-day.ts';
import type { RowFacts, Tables } from '../tools/usage/database.ts';
import { SESSION_DATABASES } from '../tools/usage/index.ts';
import { readOwnTables } from './own-sessions.ts';
import type { RecordedSession } from './sessions.ts';

const READERS = { ...SESSION_DATABASES, dotdeck: { read: readOwnTables } };
const PAGE_ROWS = 1000;

export interface DatabaseRequest {
  tool: keyof typeof READERS;
  file: string;
  since: number | null;
  /** The other thread sets the one number here to end the reading. */
  cancelled: Int32Array;
}

/** Each session is sent as JSON, so that the other thread can take them a few at a time. */
export type DatabaseReply = { sessions: string[]; fault?: string };

function tablesOf(database: Sqlite.Database, { since, cancelled }: DatabaseRequest): Tables {
  return {
    *rowsOf<Row>(table: string, sql: string) {
      const rows = database.prepare<object, Row>(sql);
      const next = database
        .prepare<[number], number | null>(`SELECT min(rowid) FROM ${table} WHERE rowid >= ?`)
        .pluck();
      for (let from = next.get(0); typeof from === 'number'; from = next.get(from + PAGE_ROWS)) {
        if (Atomics.load(cancelled, 0)) return;
        yield* rows.all({ from, to: from + PAGE_ROWS - 1, since: since ?? 0 });
      }
    },
  };
}

function sessionsOf(facts: Iterable<RowFacts>): RecordedSession[] {
  const sessions = new Map<string, RecordedSession>();
  const counted = new Set<string>();
  for (const { session: key, cwd, answeredAt, use } of facts) {
    const session = sessions.get(key) ?? { cwd, days: [], uses: [] };
    sessions.set(key, session);
    const day = answeredAt && localDayOf(answeredAt);
    if (day && !session.days.includes(day)) session.days.push(day);
    if (!use) continue;
    const { id, ...kept } = use;
    const identity = [id, use.kind, use.name].join('\n');
    if (!counted.has(identity)) session.uses.push(kept);
    counted.add(identity);
  }
  return [...sessions.values()].filter(({ days, uses }) => days.length > 0 || uses.length > 0);
}

function answer(request: DatabaseRequest): DatabaseReply {
  let database: Sqlite.Database | undefined;
  try {
    const Database: typeof Sqlite = createRequire(import.meta.url)('better-sqlite3');
    database = new Database(request.file, { readonly: true });
    return {
      sessions: sessionsOf(READERS[request.tool].read(tablesOf(database, request))).map((each) => JSON.stringify(each)),
    };
  } catch (error) {
    return { sessions: [], fault: messageOf(error) };
  } finally {
    database?.close();
  }
}

parentPort?.postMessage(answer(workerData));
