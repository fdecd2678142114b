// An agent's limits in each tool's own keys. Where a tool cannot say exactly the same, it is given less, never more.
import {
  covers,
  EVERY_SERVER,
  EVERY_TOOL,
  isUnknown,
  isWithin,
  type Limits,
  type ListedLimits,
  NO_LIMITS,
  nameOfRule,
  namesIn,
  type Rule,
  rulesOf,
  sanitized,
  touches,
  WRITERS,
  withoutMode,
} from '../../shared/tool-limits.ts';
import {
  BUILT_IN_TOOLS,
  CLAUDE_NAMES,
  GEMINI_NAMES,
  OPENCODE_NAMES,
  splitNarrowed,
  type ToolNames,
  VSCODE_NAMES,
} from '../../shared/tool-names.ts';
import { FILE_START, Report } from '../base/diagnostics.ts';
import type { FrontMatterValue } from '../formats/front-matter-edit.ts';
import { readAgentLimits, readAllowList, unenforceableLimits } from '../tools/formats/limit-keys.ts';
import { TooWide } from './adapter.ts';
import { fieldsOf } from './keys.ts';

export type LimitKeys = Record<string, FrontMatterValue>;

export interface LimitFormat {
  /** The keys that the tool enforces. */
  keys: string[];
  /** Its own meanings for the names under `tools`, where they are not Dotdeck's. */
  meanings?: Record<string, string[]>;
  /** Matches the names that can mean a tool to it. Dotdeck understands more, which would limit nothing there. */
  ownNames?: RegExp;
  /** `servers` holds the names of the servers that are exported beside the agent. Throws `TooWide`. */
  write(limits: Limits, servers: readonly string[]): LimitKeys;
}

export interface ForeignLimits {
  lists: ListedLimits;
  isOff: boolean;
  /** Why Dotdeck could not hold the agent to all of them. */
  gaps: string[];
  /** Where Dotdeck allows less. */
  remarks: string[];
}

/** Reads the limits among an agent's keys, and among any that adjust it from another file. */
export function readLimits(
  { meanings = {} }: Pick<LimitFormat, 'meanings'>,
  own: object,
  ...others: object[]
): ForeignLimits {
  const report = new Report({ layer: 'global', path: '' });
  const places = [own, ...others].map((values) => fieldsOf(values, report));
  const [listed] = places.slice(0, 1).map((fields) => readAllowList(fields, 'tools'));
  const tools = listed && namesIn(listed).flatMap((name) => (Object.hasOwn(meanings, name) && meanings[name]) || name);
  const lists = { tools, ...readAgentLimits(...places) };
  const byPath = rulesOf(lists.disallowedTools ?? []).filter((rule) => rule.only !== undefined && !isShell(rule));
  const withheld = unique(byPath.map(({ tool }) => tool).filter((tool) => BUILT_IN_TOOLS.includes(tool)));
  if (withheld.length > 0) {
    const message = `Only the shell can be narrowed, so it lacks ${withheld.join(', ')} altogether.`;
    report.add('warning', 'unresolved_reference', message, FILE_START);
  }
  const isOff = places.some((fields) => fields.flag('disable') || fields.flag('disabled'));
  const said = (severity: string) =>
    report.diagnostics.flatMap((each) => (each.severity === severity ? each.message : []));
  const unenforceable = places.flatMap(unenforceableLimits).map(({ message }) => message);
  return { lists, isOff, gaps: unique([...said('error'), ...unenforceable]), remarks: unique(said('warning')) };
}

/** The lists without the names that the tool itself would pass over. */
export function inOwnNames({ ownNames }: LimitFormat, lists: ListedLimits): ListedLimits {
  if (!ownNames) return lists;
  const own = (list: readonly string[]) => namesIn(list).filter((name) => ownNames.test(name));
  const { tools, disallowedTools } = lists;
  return { ...lists, tools: tools && own(tools), disallowedTools: disallowedTools && own(disallowedTools) };
}

const isDotdecksOwn = ({ server, tool }: Rule) => server === undefined && tool.startsWith('knowledge_');
const isShell = (rule: Rule) => covers({ tool: 'shell' }, rule);
const unique = (names: string[]) => [...new Set(names)];

const forEachServer = (rules: Rule[], servers: readonly string[]) =>
  rules.flatMap((rule) => (rule.server === '*' ? servers.map((server) => ({ ...rule, server })) : rule));

/** What is allowed, less all that one of these denials touches. */
function allowedBesides(limits: Limits, denials: Rule[], servers: readonly string[]): Rule[] {
  // An agent that could delegate or edit a notebook would have another way to what it is denied.
  const all = limits.allow ?? EVERY_TOOL.filter(({ tool }) => tool !== 'delegate' && tool !== 'edit_notebook');
  // To name every server would open them all to a read-only agent.
  const rules = withoutMode({ ...limits, allow: all }).allow ?? [];
  return forEachServer(rules, servers).filter((rule) => !denials.some((denial) => touches(denial, rule)));
}

/** The name as it was written, if that is one of this tool's. */
function ownName(names: ToolNames, { written = '' }: Rule): string | undefined {
  const { name } = splitNarrowed(written);
  return Object.hasOwn(names, name) ? name : undefined;
}

/** The tool's name for a built-in one. A name that stands for several is used only if all of them are allowed. */
function allowedName(names: ToolNames, rule: Rule, allowed: Rule[]): string | undefined {
  const isAllowed = (tool: string) => tool === rule.tool || allowed.some((other) => covers(other, { tool }));
  const fits = (name: string) => names[name]?.includes(rule.tool) && names[name].every(isAllowed);
  return rule.server === undefined ? [ownName(names, rule) ?? '', ...Object.keys(names)].find(fits) : undefined;
}

const deniedNames = (names: ToolNames, { tool }: Rule) =>
  Object.keys(names).filter((name) => names[name]?.includes(tool));

/** One tool of one server, or all of that server's. */
const isPlain = ({ server = '*', tool }: Rule) => !server.includes('*') && (tool === '*' || !tool.includes('*'));

export const claudeLimits: LimitFormat = {
  keys: ['tools', 'disallowedTools', 'permissionMode'],
  ownNames: /^(?:\*$|mcp__|[A-Z]\w*(?:\(|$))/,
  write(limits, servers): LimitKeys {
    const narrow = (name: string, { only, written = '' }: Rule) =>
      only === undefined ? name : `${name}(${splitNarrowed(written).commands ?? only})`;
    const otherName = (rule: Rule) => {
      if (isPlain(rule)) return `mcp__${sanitized(rule.server ?? '')}__${sanitized(rule.tool)}`;
      // Claude Code has more tools than Dotdeck knows of, and starts each name with a capital.
      return isUnknown(rule) && /^[A-Z]\w*$/.test(rule.tool) ? rule.tool : undefined;
    };
    const denials = (rule: Rule): string[] | undefined => {
      const own = ownName(CLAUDE_NAMES, rule);
      if (rule.server === undefined && !isUnknown(rule)) return own ? [own] : deniedNames(CLAUDE_NAMES, rule);
      const name = covers(rule, EVERY_SERVER) ? 'mcp__*' : otherName(rule);
      return name === undefined ? undefined : [name];
    };
    const unnamed = limits.deny.filter((rule) => !denials(rule));
    const allowed = limits.allow || unnamed.length > 0 ? allowedBesides(limits, unnamed, servers) : undefined;
    const tools = allowed?.flatMap((rule) => {
      const name = allowedName(CLAUDE_NAMES, rule, allowed) ?? otherName(rule);
      return name && (rule.only === undefined || isShell(rule)) ? narrow(name, rule) : [];
    });
    // In its plan mode an agent is still offered the tools that write, and its parent's mode can override its own.
    const byMode = withoutMode({ ...limits, deny: [] }).deny;
    const denied = [...limits.deny, ...byMode].flatMap(
      (rule) => denials(rule)?.map((name) => narrow(name, rule)) ?? [],
    );
    return {
      ...(tools && { tools: unique(tools).join(', ') || [] }),
      ...(denied.length > 0 && { disallowedTools: unique(denied).join(', ') }),
      ...(limits.isReadOnly && { permissionMode: 'plan' }),
    };
  },
};

/** For a tool that has only a list of whole tools. */
function allowListFormat(names: ToolNames, nameOnServer: (server: string, tool: string) => string | undefined) {
  return (given: Limits, servers: readonly string[]): LimitKeys => {
    const limits = withoutMode(given);
    if (!limits.allow && limits.deny.every(isDotdecksOwn)) return {};
    const allowed = allowedBesides(limits, limits.deny, servers).filter(({ only }) => only === undefined);
    const tools = allowed.flatMap(
      (rule) => (isPlain(rule) ? nameOnServer(rule.server ?? '', rule.tool) : allowedName(names, rule, allowed)) ?? [],
    );
    return { tools: unique(tools) };
  };
}

export const geminiLimits: LimitFormat = {
  keys: ['tools'],
  // It cuts a server's name at the first `_`, and refuses an agent that has a name which it cannot read.
  write: allowListFormat(GEMINI_NAMES, (server, tool) =>
    /^[a-z\d.:-]+$/i.test(server) && /^(?:\*|[\w.:-]+)$/.test(tool) ? `mcp_${server}_${tool}` : undefined,
  ),
};

export const vscodeLimits: LimitFormat = {
  keys: ['tools'],
  meanings: { edit: ['write_file', 'edit_file'] },
  // A server with the name of one of its own sets of tools would stand for that set.
  write: allowListFormat(VSCODE_NAMES, (server, tool) =>
    Object.hasOwn(VSCODE_NAMES, server.toLowerCase()) ? undefined : `${server}/${tool}`,
  ),
};

/** An agent's rule overrides the user's own, so only what merely reads is allowed without a question. */
const OPENCODE_EFFECTS: Record<string, FrontMatterValue> = {
  read: { '*': 'allow', '*.env': 'ask', '*.env.*': 'ask' },
  glob: 'allow',
  list: 'allow',
  grep: 'allow',
  skill: 'allow',
  todowrite: 'allow',
};

export const opencodeLimits: LimitFormat = {
  keys: ['permission', 'tools', 'permissions'],
  write(given, servers): LimitKeys {
    const limits = withoutMode(given);
    const onServer = ({ server = '', tool }: Rule) => `${sanitized(server)}_${sanitized(tool)}`;
    const unnamed = limits.deny.filter(({ server }) => server?.includes('*'));
    const allowed = limits.allow || unnamed.length > 0 ? allowedBesides(limits, unnamed, servers) : undefined;
    // The last rule that matches wins, so each key is put at the end.
    const permission = new Map<string, FrontMatterValue>(allowed && [['*', 'deny']]);
    const set = (name: string, effect: FrontMatterValue, only?: string) => {
      const before = permission.get(name);
      if (only !== undefined && before === effect) return;
      const patterns = typeof before === 'string' ? { '*': before } : (before as LimitKeys | undefined);
      permission.delete(name);
      permission.set(name, only === undefined ? effect : { ...patterns, [only]: effect });
    };
    for (const rule of allowed ?? []) {
      // `docs_*` would take in the tools of a server named `docs_admin`.
      const spills = servers.some((other) => sanitized(other).startsWith(onServer({ ...rule, tool: '' })));
      const name = isPlain(rule) && !spills ? onServer(rule) : allowedName(OPENCODE_NAMES, rule, allowed ?? []);
      if (name && (rule.only === undefined || isShell(rule))) set(name, OPENCODE_EFFECTS[name] ?? 'ask', rule.only);
    }
    for (const rule of limits.deny.filter((each) => !unnamed.includes(each))) {
      const own = isUnknown(rule) ? [rule.tool, `*_${rule.tool}`] : deniedNames(OPENCODE_NAMES, rule);
      for (const name of rule.server === undefined ? own : [onServer(rule)]) set(name, 'deny', rule.only);
    }
    return permission.size > 0 ? { permission: Object.fromEntries(permission) } : {};
  },
};

/** For a tool that has only a read-only mode, in which it still runs commands. */
function modeFormat(tool: string, key: string, value: FrontMatterValue): LimitFormat {
  return {
    keys: [key],
    write(given): LimitKeys {
      const limits = { ...given, deny: given.deny.filter((rule) => !isDotdecksOwn(rule)) };
      if (isWithin(NO_LIMITS, limits)) return {};
      if (isWithin({ ...NO_LIMITS, isReadOnly: true }, limits)) return { [key]: value };
      throw new TooWide(
        `${tool} can only make an agent read-only, which would leave it tools that it may not use here. Where that is enough, limit it with "readonly: true" alone.`,
      );
    },
  };
}

export const cursorLimits = modeFormat('Cursor', 'readonly', true);
export const codexLimits = modeFormat('Codex', 'sandbox_mode', 'read-only');

/** The names of what an agent may use under `own`, and not under `carried`. */
export function lostTools(own: Limits, carried: Limits, servers: readonly string[]): string[] {
  const limits = withoutMode(own);
  const isMissed = (rule: Rule) =>
    rule.server !== undefined ||
    (BUILT_IN_TOOLS.includes(rule.tool) && !isDotdecksOwn(rule) && rule.tool !== 'delegate');
  // Another tool's read-only mode takes away only the tools that write files.
  const there = carried.isReadOnly ? { ...carried, isReadOnly: false, deny: [...carried.deny, ...WRITERS] } : carried;
  const lost = forEachServer(limits.allow ?? EVERY_TOOL, servers).filter(
    (rule) => isMissed(rule) && !isWithin({ ...limits, allow: [rule] }, there),
  );
  return unique(lost.map(nameOfRule));
}
