// This file holds what the main thread and the threads that read transcripts share.
import type { WorkerOptions } from 'node:worker_threads';
import type { UsageToolId } from '../../shared/context-words.ts';

/** These are places in shared memory, since a thread that is busy reading answers no message. */
export const COUNTERS = { cancelled: 0, readBytes: 1, totalBytes: 2, nextJob: 3 };

export const WORKER_OPTIONS: WorkerOptions = {
  // The program's own flags, such as --input-type, may not suit a worker.
  execArgv: [],
  // Parsed lines are dropped at once, and V8 would let far more of them pile up.
  resourceLimits: { maxYoungGenerationSizeMb: 6 },
  // A descriptor that `openUnlessDatabase` leaves open must stay so when the thread ends.
  trackUnmanagedFds: false,
};

export interface LookRequest {
  tool: UsageToolId;
  folders: string[];
  since: number | null;
  workerFile: string;
  cacheFile: string;
  databaseFile: string;
  counters: BigInt64Array;
}

export interface LookReply {
  /** Each session is JSON, so that the main thread can take them in a few at a time. */
  sessions: string[];
  gaps: string[];
}
