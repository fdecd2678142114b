import { Worker } from 'node:worker_threads';
import { DotdeckError } from '../../shared/errors.ts';
import { workerFileOf } from '../base/package-root.ts';
import { damagedDatabaseError } from '../store/open.ts';
import type { SearchReply, SearchRequest } from './worker.ts';

const IDLE_MS = 30_000;

const WORKER_FILE = workerFileOf('knowledge/worker.ts', 'knowledge-worker.js');

interface Thread {
  worker: Worker;
  waiting: PromiseWithResolvers<SearchReply>[];
  ended: Promise<void>;
}

/**
 * Searches run on another thread, which starts on first need, ends when idle, and keeps a process alive only while it
 * owes an answer.
 */
export class SearchThread {
  readonly #file: string;
  #thread: Thread | undefined;
  #idle: NodeJS.Timeout | undefined;
  #stopped: Promise<unknown> = Promise.resolve();

  constructor(file: string) {
    this.#file = file;
  }

  async send<Row>(request: SearchRequest): Promise<Row[]> {
    clearTimeout(this.#idle);
    this.#thread ??= this.#start();
    const pending = Promise.withResolvers<SearchReply>();
    this.#thread.worker.postMessage(request);
    this.#thread.waiting.push(pending);
    this.#thread.worker.ref();
    const reply = await pending.promise;
    if ('json' in reply) return JSON.parse(reply.json);
    if (reply.code?.startsWith('SQLITE_CORRUPT')) throw damagedDatabaseError(this.#file);
    throw new DotdeckError('store', `The database ${this.#file} cannot be searched: ${reply.message}.`);
  }

  /** What was already asked is answered first. */
  async stop(): Promise<void> {
    clearTimeout(this.#idle);
    this.#thread?.worker.ref();
    this.#thread?.worker.postMessage(null);
    this.#stopped = Promise.all([this.#stopped, this.#thread?.ended]);
    this.#thread = undefined;
    await this.#stopped;
  }

  #start(): Thread {
    // The program's own flags, such as --input-type, may not suit a worker.
    const worker = new Worker(WORKER_FILE, { workerData: this.#file, execArgv: [] });
    const waiting: Thread['waiting'] = [];
    const ended = Promise.withResolvers<void>();
    const isCurrent = () => this.#thread?.worker === worker;
    const fail = (error: unknown) => {
      if (isCurrent()) this.#thread = undefined;
      for (const { reject } of waiting.splice(0)) reject(error);
    };
    worker.on('message', (reply: SearchReply) => {
      waiting.shift()?.resolve(reply);
      if (waiting.length > 0 || !isCurrent()) return;
      worker.unref();
      this.#idle = setTimeout(() => void this.stop(), IDLE_MS).unref();
    });
    worker.on('error', fail);
    worker.on('exit', () => {
      fail(new Error('The search ended before it had an answer.'));
      ended.resolve();
    });
    return { worker, waiting, ended: ended.promise };
  }
}
