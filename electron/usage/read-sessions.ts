// Every reading of a tool's records starts here.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import { TOOL_NAMES } from '../../shared/loading.ts';
import { PACKAGE_ROOT } from '../base/package-root.ts';
import { flatMapInSlices } from '../base/slices.ts';
import { SESSION_DATABASES } from '../tools/usage/index.ts';
import type { DatabaseReply, DatabaseRequest } from './database-worker.ts';
import { readTranscripts } from './read-transcripts.ts';
import type { ReadOptions, RecordedSession, RecordedSessions } from './sessions.ts';

const WORKER_FILE = import.meta.filename.endsWith('.ts')
  ? path.join(import.meta.dirname, 'database-worker.ts')
  : path.join(PACKAGE_ROOT, 'dist/usage-database-worker.js');

async function readDatabase(tool: DatabaseRequest['tool'], file: string, { since, signal }: ReadOptions) {
  signal.throwIfAborted();
  if (!existsSync(file)) return { sessions: [], gaps: [] };
  const request: DatabaseRequest = { tool, file, since, cancelled: new Int32Array(new SharedArrayBuffer(4)) };
  const cancel = () => Atomics.store(request.cancelled, 0, 1);
  signal.addEventListener('abort', cancel);
  const [reply]: DatabaseReply[] = await once(new Worker(WORKER_FILE, { workerData: request }), 'message').finally(() =>
    signal.removeEventListener('abort', cancel),
  );
  signal.throwIfAborted();
  return {
    sessions: await flatMapInSlices(reply?.sessions ?? [], (json): RecordedSession[] => [JSON.parse(json)]),
    gaps: reply?.fault ? [`${TOOL_NAMES[tool]}'s sessions in ${file} could not be read: ${reply.fault}.`] : [],
  };
}

export function readSessions(options: ReadOptions): Promise<RecordedSessions> {
  const { tool, home, env, store } = options;
  if (tool === 'dotdeck') return readDatabase(tool, store.file, options);
  return tool === 'opencode'
    ? readDatabase(tool, SESSION_DATABASES[tool].fileOf(home, env), options)
    : readTranscripts(options);
}
