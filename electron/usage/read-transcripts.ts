import path from 'node:path';
import { Worker } from 'node:worker_threads';
import { workerFileOf } from '../base/package-root.ts';
import { TRANSCRIPT_FORMATS } from '../tools/usage/index.ts';
import { COUNTERS, type LookReply, type LookRequest, WORKER_OPTIONS } from './look.ts';
import type { ReadOptions, RecordedSessions } from './sessions.ts';
import { replyOf } from './worker-reply.ts';

const PROGRESS_EVERY_MS = 100;

const WORKER_FILE = workerFileOf('usage/worker.ts', 'usage-worker.js');

/**
 * A tool's transcripts are read on other threads, as far as they were not read before. A look that is cancelled saves
 * what it has, and then throws the signal's reason.
 */
export async function readTranscripts(options: ReadOptions): Promise<RecordedSessions> {
  const { tool, store, since, signal, onProgress } = options;
  signal.throwIfAborted();
  const counters = new BigInt64Array(new SharedArrayBuffer(8 * Object.keys(COUNTERS).length));
  const request: LookRequest = {
    tool,
    folders: TRANSCRIPT_FORMATS[tool]?.folders(options.home, options.env) ?? [],
    since,
    workerFile: WORKER_FILE,
    cacheFile: path.join(path.dirname(store.file), 'usage', `${tool}.jsonl`),
    databaseFile: store.file,
    counters,
  };
  const counter = (name: keyof typeof COUNTERS) => Number(Atomics.load(counters, COUNTERS[name]));
  const report = (readBytes: number) => {
    if (counter('totalBytes') > 0) onProgress?.({ tool, readBytes, totalBytes: counter('totalBytes') });
  };
  const cancel = () => Atomics.store(counters, COUNTERS.cancelled, 1n);

  const worker = new Worker(WORKER_FILE, { ...WORKER_OPTIONS, workerData: request });
  const timer = setInterval(() => report(counter('readBytes')), PROGRESS_EVERY_MS);
  const reply = await replyOf<LookReply>(worker, signal, cancel).finally(() => clearInterval(timer));
  report(counter('totalBytes'));
  return reply;
}
