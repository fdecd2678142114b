// One handler is translated here between a tool's form and that of `.agents/hooks.json`.
import type { HookHandler } from '../../../shared/manifest.ts';
import { quote } from '../../base/diagnostics.ts';
import { UntranslatableError } from './errors.ts';
import { type HookPlace, readCommand, writeCommand } from './hook-commands.ts';
import { COPILOT_CAMEL_CASE, DECISIVE_KEYS, type HookFormat, LABELS } from './hook-formats.ts';
import { readMatcher, writeMatcher } from './hook-matchers.ts';
import { compact, omit, pick } from './keys.ts';

/** This is a handler as a tool spells it. */
export interface ToolHandler {
  event: string;
  matcher: string | null;
  keys: Record<string, unknown>;
}

/** A handler of each of these types does nothing without this key. */
const NEEDED = new Map(Object.entries({ http: 'url', prompt: 'prompt', agent: 'prompt', mcp_tool: 'tool' }));

const commandKeysOf = ({ commandKey }: HookFormat) =>
  commandKey === 'bash' ? ['bash', 'linux', 'command'] : ['command'];

/** A translation reads and writes these keys of a handler. Any other is the user's. */
export const managedKeysOf = (format: HookFormat) => [
  ...['type', 'timeout', format.timeoutKey, ...commandKeysOf(format), ...format.keys],
  ...(format.commandKey === 'bash' ? ['cwd'] : []),
];

/** Copilot has two spellings of its events, and sends other fields under each. */
export function formatFor(format: HookFormat, { tool }: HookPlace, toolEvent: string | undefined): HookFormat {
  const isCamelCase = tool === 'vscode' && [...COPILOT_CAMEL_CASE.events.values()].includes(toolEvent ?? '');
  return isCamelCase ? COPILOT_CAMEL_CASE : format;
}

export interface ReadHandler {
  handler: HookHandler;
  dropped: string[];
  /** The handler is only a rough reading, for the reason in this clause. */
  fault?: string;
}

export function fromToolHandler(own: HookFormat, place: HookPlace, { keys, ...when }: ToolHandler): ReadHandler {
  const format = formatFor(own, place, when.event);
  const event = [...format.events].find(([, theirs]) => theirs === when.event)?.[0] ?? when.event;
  const command = commandKeysOf(format)
    .map((key) => keys[key])
    .find((text) => typeof text === 'string' && text.trim());
  const limit = keys[format.timeoutKey] ?? keys.timeout;
  const seconds = typeof limit === 'number' && limit > 0 ? limit / format.unitsPerSecond : null;
  const extra = pick(keys, [...format.keys, ...(place.tool === 'vscode' ? ['exec', 'args'] : [])]);
  const handler: HookHandler = {
    event,
    matcher: when.matcher,
    type: typeof keys.type === 'string' ? keys.type : 'command',
    command: typeof command === 'string' ? readCommand(command, place, keys.cwd) : null,
    // Antigravity refuses all of `hooks.json` for a fraction of a second.
    timeout: seconds && Math.ceil(seconds),
    ...(Object.keys(extra).length > 0 && { extra }),
  };
  const dropped = Object.keys(omit(keys, managedKeysOf(format)));
  if (seconds === null && limit !== undefined && limit !== null)
    dropped.push(`the time limit of ${when.event}, which is no number above 0`);
  if (seconds !== handler.timeout) dropped.push(`the time limit of ${seconds} s, which is rounded up`);
  if (format === COPILOT_CAMEL_CASE) dropped.push(`the field names of ${when.event}, which other tools do not send`);
  try {
    const { matchers, lost } = readMatcher(format, event, when.matcher);
    dropped.push(...lost.map((name) => `${quote(name)} in the matcher of ${when.event}`));
    return { handler: { ...handler, matcher: matchers[0] ?? null }, dropped };
  } catch (error) {
    if (!(error instanceof UntranslatableError)) throw error;
    return { handler, dropped, fault: error.message };
  }
}

export interface WrittenHandler {
  handlers: ToolHandler[];
  /** The tool does not run it for these parts of its matcher. */
  lost: string[];
  dropped: string[];
}

/** The message of an error is a clause, which says why the tool cannot have the handler. */
export function toToolHandlers(format: HookFormat, place: HookPlace, handler: HookHandler): WrittenHandler {
  const { type, command, timeout, extra = {} } = handler;
  const event = format.events.get(handler.event) ?? format.ownEvents.find((name) => name === handler.event);
  if (!event) throw new UntranslatableError(`Dotdeck knows of no such event in ${format.name}`);
  if (!format.types.includes(type)) throw new UntranslatableError(`${format.name} has no such type as ${quote(type)}`);
  const needed = NEEDED.get(type);
  if (needed ? typeof extra[needed] !== 'string' : !command)
    throw new UntranslatableError(`it has no "${needed ?? 'command'}"`);
  const lacking = Object.keys(compact(omit(extra, [...format.keys, ...LABELS]))).filter(
    (key) => extra[key] !== false && !(key === 'shell' && extra.shell === 'bash'),
  );
  const decisive = lacking.find((key) => DECISIVE_KEYS.includes(key));
  if (decisive) throw new UntranslatableError(`${format.name} has no "${decisive}", and would run it differently`);

  const { matchers, lost, gained } = writeMatcher(format, handler.event, handler.matcher);
  const keys = {
    ...((place.tool !== 'cursor' || type !== 'command') && { type }),
    ...(command && { [format.commandKey]: writeCommand(command, place) }),
    ...(timeout && timeout > 0 ? { [format.timeoutKey]: Math.ceil(timeout * format.unitsPerSecond) } : {}),
    ...pick(extra, format.keys),
  };
  const dropped = [
    ...lacking,
    ...(lost.length > 0 ? [`${handler.event} for ${lost.join(' and ')}`] : []),
    ...(gained.length > 0 ? [`the exact matcher of ${handler.event} (it also fires for ${gained.join(' and ')})`] : []),
  ];
  // Gemini CLI fills in its settings when it loads them, before any shell has set a variable.
  if (place.tool === 'gemini' && /\$\{(?!\w+_PROJECT_DIR)\w+:-/.test(command ?? ''))
    dropped.push(`a shell default in the command of ${handler.event} (Gemini CLI fills it in when it starts)`);
  return { handlers: matchers.map((matcher) => ({ event, matcher, keys })), lost, dropped };
}
