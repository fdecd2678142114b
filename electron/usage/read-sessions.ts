// Every reading of a tool's records starts here.
import { existsSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { TOOL_NAMES } from '../../shared/loading.ts';
import { workerFileOf } from '../base/package-root.ts';
import { SESSION_DATABASES } from '../tools/usage/index.ts';
import type { DatabaseReply, DatabaseRequest } from './database-worker.ts';
import { readTranscripts } from './read-transcripts.ts';
import type { ReadOptions, RecordedSessions } from './sessions.ts';
import { replyOf } from './worker-reply.ts';

const WORKER_FILE = workerFileOf('usage/database-worker.ts', 'usage-database-worker.js');

async function readDatabase(tool: DatabaseRequest['tool'], file: string, { since, signal }: ReadOptions) {
  signal.throwIfAborted();
  if (!existsSync(file)) return { sessions: [], gaps: [] };
  const request: DatabaseRequest = { tool, file, since, cancelled: new Int32Array(new SharedArrayBuffer(4)) };
  const cancel = () => Atomics.store(request.cancelled, 0, 1);
  const worker = new Worker(WORKER_FILE, { workerData: request });
  const { sessions, fault } = await replyOf<DatabaseReply>(worker, signal, cancel);
  return { sessions, gaps: fault ? [`${TOOL_NAMES[tool]}'s sessions in ${file} could not be read: ${fault}.`] : [] };
}

export function readSessions(options: ReadOptions): Promise<RecordedSessions> {
  const { tool, home, env, store } = options;
  if (tool === 'dotdeck') return readDatabase(tool, store.file, options);
  return tool === 'opencode'
    ? readDatabase(tool, SESSION_DATABASES[tool].fileOf(home, env), options)
    : readTranscripts(options);
}
