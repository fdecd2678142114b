// Every cost that Dotdeck shows is counted here, with the o200k_base tokenizer. Its tables are large, so they are
// loaded on another thread, which starts on first need and ends when idle. A text is counted once.
import { hash } from 'node:crypto';
import { Worker } from 'node:worker_threads';
import { workerFileOf } from '../base/package-root.ts';
import { forEachInSlices } from '../base/slices.ts';

const IDLE_MS = 10_000;
/** A message holds about this many characters, so that copying it stalls nothing and others get their turn. */
const BATCH_CHARACTERS = 500_000;
/** Each time that this many counts have been used, those that were not are forgotten. */
const MAX_COUNTS = 100_000;

/** The tables need about 30 MB. With these limits, garbage is collected before it doubles that. */
const HEAP = { maxYoungGenerationSizeMb: 2, maxOldGenerationSizeMb: 256 };

const WORKER_FILE = workerFileOf('cost/worker.ts', 'tokens-worker.js');

interface Thread {
  worker: Worker;
  waiting: PromiseWithResolvers<number[]>[];
}

let thread: Thread | undefined;
let idle: NodeJS.Timeout | undefined;
/** The counts are kept under a digest, so that no text is kept. */
let recent = new Map<string, number>();
let older = new Map<string, number>();

function start(): Thread {
  // The program's own flags may not suit a worker.
  const worker = new Worker(WORKER_FILE, { execArgv: [], resourceLimits: HEAP });
  const started: Thread = { worker, waiting: [] };
  const fail = (error: unknown) => {
    if (thread === started) thread = undefined;
    for (const { reject } of started.waiting.splice(0)) reject(error);
  };
  worker.on('message', (counts: number[]) => {
    started.waiting.shift()?.resolve(counts);
    if (started.waiting.length > 0 || thread !== started) return;
    worker.unref();
    idle = setTimeout(() => void stopCounting(), IDLE_MS).unref();
  });
  worker.on('error', fail);
  worker.on('exit', () => fail(new Error('The tokenizer ended before it had an answer.')));
  return started;
}

/** A caller that will count soon lets the tables load meanwhile, on another core. */
export function prepareToCount(): void {
  if (thread) return;
  thread = start();
  thread.worker.unref();
}

function ask(texts: string[]): Promise<number[]> {
  clearTimeout(idle);
  thread ??= start();
  const answer = Promise.withResolvers<number[]>();
  thread.waiting.push(answer);
  thread.worker.ref();
  thread.worker.postMessage(texts);
  return answer.promise;
}

function remember(key: string, tokens: number): void {
  if (recent.size >= MAX_COUNTS) [older, recent] = [recent, new Map()];
  recent.set(key, tokens);
}

/** The counts come in the order of the texts. */
export async function countTokens(texts: readonly string[], signal?: AbortSignal): Promise<number[]> {
  const keys: string[] = [];
  const counts = new Map<string, number>();
  const batches: Map<string, string>[] = [];
  let room = 0;
  await forEachInSlices(texts, (text) => {
    const key = text && hash('sha1', text, 'base64');
    keys.push(key);
    if (!key || counts.has(key)) return;
    const known = recent.get(key) ?? older.get(key);
    counts.set(key, known ?? 0);
    if (known !== undefined) return remember(key, known);
    if (room <= 0) {
      batches.push(new Map());
      room = BATCH_CHARACTERS;
    }
    batches.at(-1)?.set(key, text);
    room -= text.length;
  });
  for (const batch of batches) {
    signal?.throwIfAborted();
    const answers = await ask([...batch.values()]);
    for (const [index, key] of [...batch.keys()].entries()) {
      counts.set(key, answers[index] ?? 0);
      remember(key, answers[index] ?? 0);
    }
  }
  return keys.map((key) => counts.get(key) ?? 0);
}

/** The thread ends and gives back its memory, once it has answered what was asked. The counts are kept. */
export async function stopCounting(): Promise<void> {
  clearTimeout(idle);
  const ending = thread;
  thread = undefined;
  await Promise.allSettled(ending?.waiting.map(({ promise }) => promise) ?? []);
  await ending?.worker.terminate();
}
