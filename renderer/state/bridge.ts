import { ANSWERED_IN_JSON } from '../../shared/channels.ts';
import type { Bridge, Input, Output, Reply, RequestName } from '../../shared/ipc.ts';
import { invalidateAfter } from './invalidation.ts';
import { showError } from './toasts.ts';

declare global {
  interface Window {
    dotdeck: Bridge;
  }
}

/** The type leaves out `request`, so that every request goes through the function below. */
export const bridge: Omit<Bridge, 'request'> = window.dotdeck;

const lastParsed = new Map<RequestName, { text: string; value: unknown }>();

/** An answer that has not changed keeps its identity, so that no view works it out again. */
function parseAnswer<Value>(name: RequestName, text: string): Value {
  if (lastParsed.get(name)?.text !== text) lastParsed.set(name, { text, value: JSON.parse(text) });
  return lastParsed.get(name)?.value as Value;
}

/** Once the main process has answered, whatever the request may have changed is asked again. */
export async function request<Name extends RequestName>(name: Name, input: Input<Name>): Promise<Reply<Output<Name>>> {
  const reply = await window.dotdeck.request(name, input);
  invalidateAfter(name);
  return reply.ok && ANSWERED_IN_JSON.includes(name)
    ? { ok: true, value: parseAnswer(name, String(reply.value)) }
    : reply;
}

/** A failure is also shown to the user, as a toast. */
export function succeeded<Value>(reply: Reply<Value>): reply is { ok: true; value: Value } {
  if (!reply.ok) showError(reply.message);
  return reply.ok;
}

/** A caller uses this when the request's result arrives as an event, or not at all. */
export async function perform<Name extends RequestName>(name: Name, input: Input<Name>): Promise<void> {
  succeeded(await request(name, input));
}
