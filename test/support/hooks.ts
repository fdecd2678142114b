import { LOCAL } from './samples.ts';
import type { Files } from './world.ts';

/** The file has one hook, `guard`. Each event has a command, a handler, or a list of those. */
export function hook(events: object, root = LOCAL, name = 'guard'): Files {
  const toHandler = (each) => (typeof each === 'string' ? { command: each } : each);
  const lists = Object.entries(events).map(([event, each]) => [event, [each].flat().map(toHandler)]);
  return { [`${root}/hooks.json`]: JSON.stringify({ [name]: Object.fromEntries(lists) }) };
}

/** The command prints this JSON. */
export const prints = (output: object) => `echo '${JSON.stringify(output)}'`;
export const decides = (hookSpecificOutput: object) => prints({ hookSpecificOutput });
