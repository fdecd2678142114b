// A matcher is translated by the names that it picks. No pattern from a file is ever run, since it could be slow.

import { unique } from '../../base/collections.ts';
import { quote } from '../../base/diagnostics.ts';
import { UntranslatableError } from './errors.ts';
import { CLAUDE_HOOKS, type HookFormat, OCCASIONS, PLAIN_EVENTS, TOOL_EVENTS } from './hook-formats.ts';

export interface Translated {
  /** The tool needs a handler for each of these. Null matches everything. */
  matchers: (string | null)[];
  /** The translation does not fire for these parts of the matcher. */
  lost: string[];
  /** It fires for these as well. */
  gained: string[];
}

const ANY = '.*';
const EVERYTHING: Translated = { matchers: [null], lost: [], gained: [] };
const LIST = /^[\w |,-]+$/;
const MAX_LENGTH = 2000;
/** Claude Code no longer has the first, and the second is another name of `Task`. A report need not name them. */
const ALIASES = ['MultiEdit', 'Agent'];

const matchesAll = (matcher: string) => /^(?:\*|\^?\.[*+]\$?)?$/.test(matcher.trim());
const namesIn = (list: string) => unique(list.split(/[|,]/).flatMap((name) => name.trim() || []));

/** Each result stands for a whole name, and may hold `.*`. */
function choicesIn(matcher: string, matching: HookFormat['matching']): string[] {
  if (matching !== 'pattern' && LIST.test(matcher)) return namesIn(matcher);
  if (matcher.length > MAX_LENGTH) throw new UntranslatableError(`the matcher is longer than ${MAX_LENGTH} characters`);
  // One group of choices, as in `^mcp__git__(push|pull)$`, is multiplied out.
  const [, before, inner, after] = /^([^()|]*)\((?:\?:)?([^()]*)\)([^()|]*)$/.exec(matcher) ?? [];
  const parts = inner === undefined ? matcher.split('|') : inner.split('|').map((part) => before + part + after);
  return parts.map((part) => {
    const [, start, name, end] = /^(\^?)((?:[\w:-]|\.\*)+)(\$?)$/.exec(part) ?? [];
    if (!name) throw new UntranslatableError(`the matcher ${quote(matcher)} is more than a choice of names`);
    const open = (anchor: string | undefined) => (anchor || matching === 'whole' ? '' : ANY);
    return `${/^mcp[_:]/i.test(name) ? '' : open(start)}${name}${open(end)}`.replace(/(?:\.\*)+/g, ANY);
  });
}

function picks(choice: string, name: string): boolean {
  const [first = '', ...rest] = choice.split(ANY);
  const last = rest.pop();
  if (last === undefined || !name.startsWith(first)) return name === choice;
  let at = first.length;
  for (const part of rest) {
    at = name.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return name.slice(at).endsWith(last);
}

function toMatcher(choices: readonly string[], matching: HookFormat['matching']): string {
  const sorted = unique(choices).sort();
  const list = sorted.join('|');
  if (matching === 'whole' || (matching === 'list' && /^[\w|]+$/.test(list))) return list;
  return sorted.length > 1 ? `^(${list})$` : list.endsWith(ANY) ? list : `^${list}$`;
}

/** Two spellings of one list of names give the same text. */
export function plainMatcher(matcher: string | null): string | null {
  if (matcher === null || matchesAll(matcher)) return null;
  return LIST.test(matcher) ? namesIn(matcher).sort().join('|') : matcher;
}

/** The result also fires for `names`, which is possible only where both are plain lists. */
export function withNames(matcher: string, names: readonly string[]): string | undefined {
  const joined = [matcher, ...names].join('|');
  return LIST.test(joined) ? namesIn(joined).join('|') : undefined;
}

function writeMcp(choice: string, style: HookFormat['mcp']): string | undefined {
  if (style === 'double') return choice;
  const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(choice === 'mcp__.*' ? 'mcp__.*__.*' : choice) ?? [];
  if (!server || !style) return undefined;
  if (style === 'single') return choice === 'mcp__.*' ? 'mcp_.*' : `mcp_${server}_${tool}`;
  // A name with no server would pick every server's tool of that name.
  return server === ANY ? `MCP:${tool}` : undefined;
}

function readMcp(choice: string, style: HookFormat['mcp']): string | undefined {
  if (style === 'double') return choice.startsWith('mcp__') ? choice : undefined;
  if (choice === (style === 'single' ? 'mcp_.*' : 'MCP:.*')) return style && 'mcp__.*';
  const [, server, tool] = (style === 'single' ? /^mcp_([^_]+)_(.+)$/ : /^MCP:()(.+)$/).exec(choice) ?? [];
  return style && tool && `mcp__${server || ANY}__${tool}`;
}

const toolsOf = ({ tools, ownTools }: HookFormat) =>
  new Map([...tools, ...ownTools.map((name): [string, string[]] => [name, [name]])]);

/** These are Claude Code's names for the calls that the tool makes under these names. */
const oursOf = (format: HookFormat, theirs: readonly string[]) =>
  [...toolsOf(format)].flatMap(([name, names]) =>
    !ALIASES.includes(name) && names.some((each) => theirs.includes(each)) ? name : [],
  );

function writeTools(format: HookFormat, matcher: string): Translated {
  const tools = toolsOf(format);
  const known = [...CLAUDE_HOOKS.tools.keys(), ...format.ownTools];
  const [named, mcp, lost]: [string[], string[], string[]] = [[], [], []];
  for (const choice of choicesIn(matcher, 'list')) {
    const isMcp = choice.startsWith('mcp__');
    const written = isMcp && writeMcp(choice, format.mcp);
    const picked = isMcp ? [] : known.filter((name) => picks(choice, name));
    if (written) mcp.push(written);
    else if (picked.length === 0) lost.push(choice);
    for (const name of picked) (tools.has(name) ? named : lost).push(name);
  }
  const theirs = named.flatMap((name) => tools.get(name) ?? []);
  const asked = named.map((name) => ({ MultiEdit: 'Edit', Agent: 'Task' })[name] ?? name);
  return {
    matchers: theirs.length + mcp.length > 0 ? [toMatcher([...theirs, ...mcp], format.matching)] : [],
    lost: unique(lost),
    gained: oursOf(format, theirs).filter((name) => !asked.includes(name)),
  };
}

function readTools(format: HookFormat, matcher: string): Translated {
  const known = [...toolsOf(format).values()].flat();
  const [ours, lost]: [string[], string[]] = [[], []];
  for (const choice of choicesIn(matcher, format.matching)) {
    const mcp = readMcp(choice, format.mcp);
    const theirs = known.filter((name) => picks(choice, name));
    ours.push(...(mcp ? [mcp] : oursOf(format, theirs)));
    if (!mcp && theirs.length === 0) lost.push(choice.replace(/^\.\*|\.\*$/g, ''));
  }
  return { matchers: ours.length > 0 ? [toMatcher(ours, 'list')] : [], lost, gained: [] };
}

function writeOccasions(format: HookFormat, event: string, matcher: string): Translated {
  const [theirs, ours = []] = [format.occasions[event], OCCASIONS[event]];
  if (theirs === true && LIST.test(matcher)) return { ...EVERYTHING, matchers: [namesIn(matcher).join('|')] };
  const known = unique([...ours, ...(Array.isArray(theirs) ? theirs : [])]);
  const asked = choicesIn(matcher, 'list').flatMap((choice) =>
    choice.includes(ANY) ? known.filter((name) => picks(choice, name)) : choice,
  );
  if (!theirs) {
    const gained = ours.filter((name) => !asked.includes(name));
    // A hook for the start of a session still does its job if it also runs when one is resumed.
    if (asked.includes('startup') || (ours.length > 0 && gained.length === 0)) return { ...EVERYTHING, gained };
    throw new UntranslatableError(`${format.name} ignores a matcher there, and would run it every time`);
  }
  const kept = unique(asked.filter((name) => theirs === true || theirs.includes(name)));
  const lost = asked.filter((name) => !kept.includes(name));
  return { matchers: format.hasOneOccasion || kept.length === 0 ? kept : [kept.join('|')], lost, gained: [] };
}

/** Claude Code takes any pattern, but a name such as Antigravity's `run_command` is none of its tools'. */
function keepForClaude(event: string, matcher: string): Translated {
  const names = TOOL_EVENTS.includes(event) && LIST.test(matcher) ? namesIn(matcher) : [];
  const lost = names.filter((name) => !/^(?:[A-Z]|mcp__)/.test(name));
  return { matchers: lost.length > 0 && lost.length === names.length ? [] : [matcher], lost, gained: [] };
}

function unlessEmpty(translated: Translated, { name }: HookFormat, matcher: string): Translated {
  if (translated.matchers.length > 0) return translated;
  throw new UntranslatableError(`Dotdeck knows of nothing in ${name} that the matcher ${quote(matcher)} would pick`);
}

/** `event` is Claude Code's name. The message of an error is a clause. */
export function writeMatcher(format: HookFormat, event: string, matcher: string | null): Translated {
  if (matcher === null || matchesAll(matcher)) return EVERYTHING;
  if (format === CLAUDE_HOOKS) return unlessEmpty(keepForClaude(event, matcher), format, matcher);
  if (format.ownEvents.includes(event)) return { ...EVERYTHING, matchers: [matcher] };
  if (PLAIN_EVENTS.includes(event)) return EVERYTHING;
  const written = TOOL_EVENTS.includes(event) ? writeTools(format, matcher) : writeOccasions(format, event, matcher);
  return unlessEmpty(written, format, matcher);
}

/** The result has one matcher, which fires in Claude Code's terms where this one does in the tool. */
export function readMatcher(format: HookFormat, event: string, matcher: string | null): Translated {
  if (matcher === null || matchesAll(matcher)) return EVERYTHING;
  const asItIs = { ...EVERYTHING, matchers: [matcher] };
  if (format === CLAUDE_HOOKS || !format.events.has(event)) return asItIs;
  if (TOOL_EVENTS.includes(event)) return unlessEmpty(readTools(format, matcher), format, matcher);
  const occasions = format.occasions[event];
  if (!occasions) return { ...EVERYTHING, lost: PLAIN_EVENTS.includes(event) ? [] : [matcher] };
  const isNeverMet = format.hasOneOccasion && occasions !== true && !occasions.includes(matcher);
  return unlessEmpty(isNeverMet ? { ...asItIs, matchers: [] } : asItIs, format, matcher);
}
