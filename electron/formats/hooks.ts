// A map of events is read here into handlers, and written back, in the shape that Claude Code gave it.
import type { HookHandler } from '../../shared/manifest.ts';
import { isMap, type KeyPath } from './values.ts';

export interface PlacedHandler {
  handler: HookHandler;
  /** These keys and indexes lead from the map of events to the handler. */
  at: KeyPath;
}

const textOf = (value: unknown) => (typeof value === 'string' && value.trim() ? value : null);

function handlersIn(value: unknown, event: string, at: KeyPath, outer: string | null): PlacedHandler[] {
  if (Array.isArray(value)) return value.flatMap((each, index) => handlersIn(each, event, [...at, index], outer));
  if (!isMap(value)) return [];
  const { matcher: own, hooks, type, command, timeout, ...extra } = value as Record<string, unknown>;
  const matcher = textOf(own) ?? outer;
  if (hooks !== undefined) return handlersIn(hooks, event, [...at, 'hooks'], matcher);
  const handler = {
    event,
    matcher: matcher === '*' ? null : matcher,
    type: textOf(type) ?? 'command',
    command: textOf(command),
    timeout: typeof timeout === 'number' ? timeout : null,
    ...(Object.keys(extra).length > 0 && { extra }),
  };
  return [{ handler, at }];
}

/** A handler may stand right under its event, or in the `hooks` of a matcher. */
export function readHandlers(events: unknown): PlacedHandler[] {
  return Object.entries(isMap(events) ? events : {}).flatMap(([event, value]) =>
    Array.isArray(value) ? handlersIn(value, event, [event], null) : [],
  );
}

/** The result is one item of an event's list. */
function toMatcherGroup({ matcher, type, command, timeout, extra }: HookHandler): object {
  const handler = { type, ...(command && { command }), ...(timeout !== null && { timeout }), ...extra };
  return { ...(matcher && { matcher }), hooks: [handler] };
}

export function toEventMap(handlers: readonly HookHandler[]): Record<string, object[]> {
  const byEvent = Map.groupBy(handlers, ({ event }) => event);
  return Object.fromEntries([...byEvent].map(([event, each]) => [event, each.map(toMatcherGroup)]));
}
