// MCP servers' requests for input wait here for the window's answer, from Chat and from the tool form alike.

import { DotdeckError } from '../../shared/errors.ts';
import type { Elicit, ElicitationAnswer } from '../../shared/servers.ts';

const waiting = new Map<string, (answer: ElicitationAnswer) => void>();

export const awaitAnswer: Elicit = ({ id }, signal) =>
  new Promise<ElicitationAnswer>((resolve) => {
    waiting.set(id, resolve);
    signal.addEventListener('abort', () => resolve({ action: 'cancel' }));
  }).finally(() => waiting.delete(id));

export function giveAnswer(id: string, answer: ElicitationAnswer): void {
  const resolve = waiting.get(id);
  if (!resolve) throw new DotdeckError('stale', 'The server is no longer waiting for that answer.');
  resolve(answer);
}
