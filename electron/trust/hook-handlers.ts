// This file decides what of a hook Dotdeck's own agent runs, so that an approval and a chat say the same of the rest.
import { HOOK_EVENTS } from '../../shared/hooks.ts';
import type { HookHandler } from '../../shared/manifest.ts';
import type { ShellLine } from './shell-scripts.ts';

/** Dotdeck follows these keys of a handler, or they ask nothing of it. Claude Code, too, ignores `once` in settings. */
const KNOWN_KEYS = ['args', 'async', 'if', 'shell', 'statusMessage', 'once', 'name', 'description', 'comment'];

export const isSent = ({ event }: HookHandler) => HOOK_EVENTS.some((each) => each === event);

/** A handler with `args` names a program, which starts with no shell. */
export function lineOf({ command, extra }: HookHandler): ShellLine | null {
  return command !== null && Array.isArray(extra?.args) ? [command, ...extra.args.map(String)] : command;
}

/** The result is null for a handler that can run. */
export function whyNotRun({ type, command, extra }: HookHandler): string | null {
  if (type !== 'command') return `its type is "${type}", and Dotdeck runs only commands`;
  if (command === null) return 'it has no command';
  return (extra?.shell ?? 'bash') === 'bash' ? null : `it asks for the shell ${JSON.stringify(extra?.shell)}`;
}

/** Each sentence names something in the handlers that Dotdeck's agent leaves out. */
export function omissionsIn(handlers: readonly HookHandler[]): string[] {
  const unsent = new Set(handlers.filter((handler) => !isSent(handler)).map(({ event }) => event));
  const sentences = handlers.filter(isSent).flatMap((handler) => {
    const why = whyNotRun(handler);
    if (why) return `A handler for ${handler.event} does not run, since ${why}.`;
    const ignored = Object.keys(handler.extra ?? {}).filter((key) => !KNOWN_KEYS.includes(key));
    return ignored.length > 0 ? `A handler for ${handler.event} runs without its ${ignored.join(', ')}.` : [];
  });
  const noMoment = unsent.size > 0 ? [`Nothing runs for ${[...unsent].join(', ')}, which Dotdeck does not send.`] : [];
  return [...new Set(sentences), ...noMoment];
}
