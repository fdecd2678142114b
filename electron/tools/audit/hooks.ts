// Hooks are read here in every tool's shape, nested or flat, so that tools which share a file find the same items.
import { isMap } from '../../formats/values.ts';
import { omit } from '../formats/keys.ts';
import { pairsAt, textAt } from '../load/values.ts';
import { timingOfHook } from './hook-events.ts';
import type { Adjustment, Description, Gate } from './item.ts';
import type { Document, Search } from './search.ts';
import { commandOf, commandText, keyLines } from './texts.ts';

/** A tool's finder may adjust a hook, or leave it out. */
export interface Hook {
  event: string;
  /** A handler that names no type is a command. */
  type: string;
  handler: Record<string, unknown>;
  /** These keys and indexes lead to the handler. */
  at: readonly string[];
}

/** A handler may have a command for each system or shell. */
const COMMAND_KEYS = [
  'command',
  'exec',
  'bash',
  'linux',
  'osx',
  'windows',
  'powershell',
  'commandWindows',
  'command_windows',
];
/** The fingerprint covers these keys, but they do not bear on what runs. */
const QUIET_KEYS = [
  'type',
  'matcher',
  'name',
  'description',
  'comment',
  'statusMessage',
  'timeout',
  'timeoutSec',
  'async',
  'once',
];

const OTHER_TYPES = new Map([
  ['http', { what: 'Sends the event to an address', key: 'url' }],
  ['prompt', { what: 'Gives a model a prompt', key: 'prompt' }],
  ['agent', { what: 'Starts a sub-agent', key: 'prompt' }],
  ['mcp_tool', { what: 'Calls a tool of an MCP server', key: 'tool' }],
]);

export function describeHook({
  type,
  handler,
}: Pick<Hook, 'type' | 'handler'>): Pick<Description, 'what' | 'text' | 'commands'> {
  const keys = COMMAND_KEYS.filter((key) => commandOf(handler[key]));
  const commands = keys.flatMap((key) => commandOf(handler[key], handler.args, handler) ?? []);
  const other = OTHER_TYPES.get(type);
  const first = other ? textAt(handler, [other.key]) : commands[0] && commandText(commands[0]);
  const shown = first === undefined ? [] : other ? [other.key] : [...keys.slice(0, 1), 'args'];
  const rest = keyLines(omit(handler, [...shown, ...QUIET_KEYS]));
  const what =
    other?.what ?? (commands.length > 0 ? 'Runs a command' : 'Runs a hook of a type that Dotdeck does not know');
  return { what, text: [first ?? [], rest].flat().join('\n') || `type: ${type}`, commands };
}

interface Written {
  at: string[];
  handler: Record<string, unknown>;
  matcher?: string;
}

/** A lone text or handler counts as a list of one, though a tool may refuse that. */
export function handlersIn(value: unknown, at: string[], outer?: string): Written[] {
  if (Array.isArray(value)) return value.flatMap((each, index) => handlersIn(each, [...at, String(index)], outer));
  if (typeof value === 'string') return value.trim() ? [{ at, handler: { command: value }, matcher: outer }] : [];
  if (!isMap(value)) return [];
  const matcher = textAt(value, ['matcher']) ?? outer;
  const isHandler =
    'hooks' in value ? COMMAND_KEYS.some((key) => key in value) : Object.keys(omit(value, ['matcher'])).length > 0;
  const own = isHandler ? [{ at, handler: omit(value, ['hooks']), matcher }] : [];
  return [...own, ...handlersIn(value.hooks, [...at, 'hooks'], matcher)];
}

/** Some keys beside the events hold the hooks' own settings, or a remark. */
export const NOT_AN_EVENT = /^(enabled|disabled|notifications|state|version|description|\$schema|[_$/#].*)$/;

/** The map of events stands at `at`. */
export function addHooks(
  search: Search,
  document: Document | undefined,
  at: readonly string[],
  gate: Gate | ((hook: Hook) => Adjustment | undefined),
): void {
  if (!document) return;
  for (const [event, value] of pairsAt(document.data, at)) {
    if (NOT_AN_EVENT.test(event)) continue;
    for (const { at: place, handler, matcher } of handlersIn(value, [...at, event])) {
      const hook = { event, type: textAt(handler, ['type']) ?? 'command', handler, at: place };
      const adjusted = typeof gate === 'function' ? gate(hook) : { gate };
      if (!adjusted) continue;
      const key = [...COMMAND_KEYS, 'url', 'prompt', 'tool'].find((each) => each in handler);
      search.add(document, {
        kind: 'hook',
        name: event,
        line: document.lineOf(...place, ...(key ? [key] : [])),
        ...describeHook(hook),
        definition: { matcher, ...handler },
        timing: timingOfHook(event, matcher),
        ...adjusted,
      });
    }
  }
}
