// This thread reads the knowledge store. It answers in the order that it is asked, and ends when it is sent null.
import { createRequire } from 'node:module';
import { parentPort, workerData } from 'node:worker_threads';
import type Sqlite from 'better-sqlite3';
import { messageOf, systemCode } from '../../shared/errors.ts';
import type { KnowledgeQuery } from '../../shared/knowledge.ts';
import type { Visibility } from './scopes.ts';
import { search, topics } from './search.ts';

/** A request with no query asks for the topics. */
export interface SearchRequest {
  visibility: Visibility;
  query?: KnowledgeQuery;
}

/** An error is sent as plain data, because its code would not survive the way between threads. */
export type SearchReply = { json: string } | { message: string; code: string | undefined };

const Database: typeof Sqlite = createRequire(import.meta.url)('better-sqlite3');
let database: Sqlite.Database | undefined;
const statements = new Map<string, Sqlite.Statement>();

function prepare<Result>(sql: string) {
  database ??= new Database(workerData, { readonly: true });
  const statement = statements.get(sql) ?? database.prepare(sql);
  statements.set(sql, statement);
  return statement as Sqlite.Statement<unknown[], Result>;
}

function answer({ visibility, query }: SearchRequest): SearchReply {
  try {
    // One transaction lets ranking and reading see the same entries.
    prepare('BEGIN').run();
    try {
      return { json: query ? search(prepare, visibility, query) : JSON.stringify(topics(prepare, visibility)) };
    } finally {
      if (database?.inTransaction) prepare('COMMIT').run();
    }
  } catch (error) {
    return { message: messageOf(error), code: systemCode(error) };
  }
}

parentPort?.on('message', (request: SearchRequest | null) => {
  if (request) return parentPort?.postMessage(answer(request));
  database?.close();
  parentPort?.close();
});
