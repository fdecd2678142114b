import { once } from 'node:events';
import type { Worker } from 'node:worker_threads';
import { flatMapInSlices } from '../base/slices.ts';
import type { RecordedSession } from './sessions.ts';

/** A thread that is cancelled still answers, once it has saved or closed what it has. The signal's reason is then thrown. */
export async function replyOf<Reply extends { sessions: string[] }>(
  worker: Worker,
  signal: AbortSignal,
  cancel: () => void,
) {
  signal.addEventListener('abort', cancel);
  const messages = await once(worker, 'message').finally(() => signal.removeEventListener('abort', cancel));
  signal.throwIfAborted();
  const { sessions, ...rest }: Reply = messages[0];
  return { ...rest, sessions: await flatMapInSlices(sessions, (json): RecordedSession[] => [JSON.parse(json)]) };
}
