// This is the one model of what an agent or a server may use. The running agent, `check`, import and export all go
// through it.
import type { FieldsOf } from './manifest.ts';
import { BUILT_IN_TOOLS, KNOWN_TOOLS, splitNarrowed, toolsNamed } from './tool-names.ts';

/** A rule names one tool, or a set of them. A `*` in any part stands for any text. */
export interface Rule {
  /** Only a rule for the tools of an MCP server has a server. */
  server?: string;
  /** With no server, the tool is one of `KNOWN_TOOLS` or else a name that nothing explains. */
  tool: string;
  /** The rule is narrowed to these commands or paths. */
  only?: string;
  /** The rule was read from this name. */
  written?: string;
}

export interface Limits {
  /** Null allows whatever is not denied. */
  allow: Rule[] | null;
  deny: Rule[];
  isReadOnly: boolean;
}

/** The agent knows a tool by a built-in's name, or by a server's ID and that server's own name for it. */
export type OfferedTool = Pick<Rule, 'server' | 'tool'>;

export const NO_LIMITS: Limits = { allow: null, deny: [], isReadOnly: false };
export const EVERY_SERVER: Rule = { server: '*', tool: '*' };
export const EVERY_TOOL: Rule[] = [...KNOWN_TOOLS.map((tool) => ({ tool })), EVERY_SERVER];
const BUILT_INS = EVERY_TOOL.filter(({ server }) => server === undefined);
export const WRITERS: Rule[] = ['write_file', 'edit_file', 'edit_notebook', 'knowledge_ingest'].map((tool) => ({
  tool,
}));

const folded = (text: string) => text.toLowerCase().normalize('NFC');
/** Other tools put `_` in place of what a model's API refuses in a name. */
export const sanitized = (name: string) => name.replace(/[^\w*-]/g, '_');
export const isUnknown = ({ server, tool }: Rule) => server === undefined && !KNOWN_TOOLS.includes(tool);

export function matches(pattern: string, text: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return pattern === text;
  let end = first.length;
  for (const part of parts) {
    const start = text.indexOf(part, end);
    if (start < 0) return false;
    end = start + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && end <= text.length - last.length;
}

// The functions below read and write the names of tools.

/**
 * These texts stand before and after a server's name in Dotdeck, Claude Code, Gemini CLI, VS Code, DotAgents and
 * OpenCode.
 */
const SERVER_SPELLINGS = [
  ['', '.'],
  ['mcp__', '__'],
  ['mcp_', '_'],
  ['', '/'],
  ['', ':'],
  ['', '__'],
  ['', '_'],
] as const;

function asToolOf(server: string, name: string): Rule | undefined {
  const lower = folded(name);
  const forms = [folded(server), sanitized(folded(server))];
  if (!forms.some((form) => lower.includes(form))) return undefined;
  if (forms.some((form) => lower === `mcp__${form}`)) return { server, tool: '*' };
  const prefix = SERVER_SPELLINGS.flatMap(([before, after]) => forms.map((form) => before + form + after)).find(
    (each) => lower.startsWith(each) && lower.length > each.length,
  );
  return prefix === undefined ? undefined : { server, tool: name.normalize('NFC').slice(prefix.length) };
}

/**
 * The result holds every reading of one name. An underscore does not show where a server's name ends, so `servers` has
 * to tell.
 */
function readName(name: string, servers: readonly string[]): Rule[] {
  if (name === '*') return EVERY_TOOL;
  if (/^mcp__?\*$/i.test(name)) return [EVERY_SERVER];
  const known = toolsNamed((each) => matches(name.toLowerCase(), each)).map((tool) => ({ tool }));
  if (known.length > 0 && !name.includes('*')) return known;
  const ofServers = servers.flatMap((server) => asToolOf(server, name) ?? []);
  if (ofServers.length > 0) return ofServers;
  const [, server, tool = '*'] = /^mcp__(.+?)(?:__(.+))?$/i.exec(name) ?? /^([^.:/]+)[.:/](.+)$/.exec(name) ?? [];
  return server ? [{ server, tool }] : [...known, { tool: name }];
}

/** Commas or spaces part a list's names. Neither parts what stands in brackets, or a server's name. */
export function namesIn(list: readonly string[], servers: readonly string[] = []): string[] {
  const isWhole = (item: string) => servers.some((id) => id.includes(' ') && folded(item).startsWith(`${folded(id)}.`));
  const others = list.filter((item) => !isWhole(item)).join(', ');
  const names: string[] = [];
  let depth = 0;
  for (const piece of others.replace(/(?<=\w) +\(/g, '(').split(/(?<=[\s,])|(?=[\s,])/)) {
    if (depth > 0) names.push(`${names.pop()}${piece}`);
    else if (/[^\s,]/.test(piece)) names.push(piece);
    depth = Math.max(0, depth + piece.split('(').length - piece.split(')').length);
  }
  return [...names, ...list.filter(isWhole)];
}

export function rulesOf(list: readonly string[], servers: readonly string[] = []): Rule[] {
  return namesIn(list, servers).flatMap((written) => {
    const { name, commands } = splitNarrowed(written);
    // Claude Code writes a prefix as `git diff:*`.
    const only = commands?.trim().replace(/:\*$/, ' *');
    const isWhole = !only || /^\*+$/.test(only);
    return readName(name, servers).map((rule) => ({ ...rule, ...(!isWhole && { only }), written }));
  });
}

/** A name is unknown if it means neither a built-in tool nor a tool of one of these servers. */
export function unknownTools(list: readonly string[], servers: readonly string[]): string[] {
  const exists = ({ server, tool }: Rule) =>
    server === undefined
      ? BUILT_IN_TOOLS.includes(tool)
      : server === '*' || servers.some((id) => matches(folded(server), folded(id)));
  return namesIn(list, servers).filter((name) => !rulesOf([name], servers).some(exists));
}

/** The name reads back as this rule. */
export function nameOfRule({ server, tool, only }: Rule): string {
  const name = server === undefined ? tool : `${server}.${tool}`;
  return only === undefined ? name : `${name}(${only})`;
}

// The functions below compare and combine limits.

/** `outer` covers `inner` if it names all that `inner` does. */
export function covers(outer: Rule, inner: Rule): boolean {
  const isNamed =
    outer.server === undefined || inner.server === undefined
      ? outer.server === inner.server && outer.tool === inner.tool
      : matches(folded(outer.server), folded(inner.server)) && matches(outer.tool, inner.tool);
  return isNamed && (outer.only === undefined || (inner.only !== undefined && matches(outer.only, inner.only)));
}

const mayMeet = (a: string, b: string) => matches(a, b) || matches(b, a) || (a.includes('*') && b.includes('*'));

/** A denial touches a rule if it could apply to any of what the rule names. In doubt it does. */
export function touches(denial: Rule, { server, tool }: Rule): boolean {
  if (server === undefined) return denial.server === undefined && denial.tool === tool;
  const meets = (a: string, b: string) => mayMeet(sanitized(folded(a)), sanitized(folded(b)));
  if (denial.server !== undefined) return meets(denial.server, server) && meets(denial.tool, tool);
  // A name that nothing explains may be a tool's own, without its server.
  return isUnknown(denial) && (meets(denial.tool, tool) || meets(denial.tool, `${server}_${tool}`));
}

export function intersect(a: Rule[] | null, b: Rule[] | null): Rule[] | null {
  if (!a || !b) return a ?? b;
  const within = (rules: Rule[], others: Rule[]) => rules.filter((rule) => others.some((other) => covers(other, rule)));
  const kept = within(a, b);
  return [...kept, ...within(b, a).filter((rule) => !kept.some((other) => covers(other, rule)))];
}

/**
 * The result says the same with lists alone. Read-only leaves a server's tools only where the allow list names that
 * server.
 */
export function withoutMode(limits: Limits): Limits {
  if (!limits.isReadOnly) return limits;
  const allow = limits.allow?.filter(({ server }) => server !== '*') ?? null;
  const deny = [...limits.deny, ...WRITERS, { tool: 'shell' }, ...(allow ? [] : [EVERY_SERVER])];
  return { allow, deny, isReadOnly: false };
}

/** `a` is within `b` if it surely allows nothing that `b` does not. */
export function isWithin(a: Limits, b: Limits): boolean {
  // Other tools still run commands in their read-only modes, so the mode stands in for no denial of the shell.
  const denied = a.isReadOnly ? [...a.deny, ...WRITERS] : a.deny;
  const isDenied = (rule: Rule) => denied.some((denial) => covers(denial, rule));
  const left = a.allow?.filter((rule) => !isDenied(rule));
  const { allow, deny } = a.isReadOnly ? b : withoutMode(b);
  return (
    (!allow || Boolean(left?.every((rule) => allow.some((other) => covers(other, rule))))) &&
    deny.every((denial) => isDenied(denial) || Boolean(left?.every((rule) => !touches(denial, rule))))
  );
}

export const areEquivalent = (a: Limits, b: Limits) => isWithin(a, b) && isWithin(b, a);

// The functions below turn what the files say into limits.

/** An allow list that holds `*` is none. */
export function allowRules(list: readonly string[] | null | undefined, servers: readonly string[] = []): Rule[] | null {
  return !list || namesIn(list).includes('*') ? null : rulesOf(list, servers);
}

/** Dotdeck narrows only the shell. A denial of some paths takes the whole tool, and the other that reaches them. */
export function denyRules(list: readonly string[], servers: readonly string[] = []): Rule[] {
  const reachesToo: Record<string, string> = {
    read_file: 'search_files',
    edit_file: 'write_file',
    write_file: 'edit_file',
  };
  return rulesOf(list, servers).flatMap(({ only, ...rule }) => {
    if (only === undefined) return rule;
    if (rule.server === undefined && rule.tool === 'shell') return { ...rule, only };
    const other = rule.server === undefined && !isUnknown(rule) && reachesToo[rule.tool];
    return [{ server: rule.server, tool: rule.tool }, ...(other ? [{ tool: other }] : [])];
  });
}

export type ListedLimits = Partial<Pick<FieldsOf<'agent'>, 'tools' | 'allowedTools' | 'disallowedTools' | 'readOnly'>>;

export function listedLimits(lists: ListedLimits, servers: readonly string[] = []): Limits {
  return {
    allow: intersect(allowRules(lists.tools, servers), allowRules(lists.allowedTools, servers)),
    deny: denyRules(lists.disallowedTools ?? [], servers),
    isReadOnly: lists.readOnly ?? false,
  };
}

/** The result joins all the keys that limit an agent's tools. */
export function agentLimits(fields: FieldsOf<'agent'>, servers: readonly string[]): Limits {
  const { allow, deny, isReadOnly } = listedLimits(fields, servers);
  const { enabledServers, disabledServers, disabledTools, allServersDisabledByDefault } = fields.toolConfig;
  const { enabledBuiltinTools: builtIn, enabledRuntimeTools: runtime } = fields.toolConfig;
  const wholeServer = (id: string) => ({ server: servers.find((each) => folded(each) === id) ?? id, tool: '*' });
  const builtIns = allowRules(builtIn || runtime ? [...(builtIn ?? []), ...(runtime ?? [])] : null);
  const allowLists = [
    ...[fields.mcpServers, enabledServers ?? (allServersDisabledByDefault ? [] : null)].map(
      (ids) => ids && [...BUILT_INS, ...ids.map(wholeServer)],
    ),
    builtIns && [...builtIns, EVERY_SERVER],
  ];
  return {
    allow: allowLists.reduce(intersect, allow),
    deny: [...deny, ...denyRules(disabledTools, servers), ...disabledServers.map(wholeServer)],
    isReadOnly,
  };
}

// The functions below apply limits while an agent runs.

/** The limits of every agent come here with no mode: see `withoutMode`. */
export function offers({ allow, deny }: Limits, offered: OfferedTool): boolean {
  // A server's own `write_file` is denied with the built-in one.
  const denies = (denial: Rule) =>
    denial.only === undefined && (touches(denial, offered) || denial.written === offered.tool);
  const names = (rule: Rule) => covers(rule.tool === 'shell' ? { ...rule, only: undefined } : rule, offered);
  return (allow?.some(names) ?? true) && !deny.some(denies);
}

/** An agent may use a server if any of its tools could be offered. */
export function mayUseServer({ allow, deny }: Limits, server: string): boolean {
  const isNamed = (rule: Rule) => rule.server !== undefined && matches(folded(rule.server), folded(server));
  return (allow?.some(isNamed) ?? true) && !deny.some((denial) => covers(denial, { server, tool: '*' }));
}

const wordsOf = (text: string) =>
  folded(text)
    .replace(/['"]/g, '')
    .split(/[\s,]+/)
    .filter(Boolean);

/**
 * The result is true if a command line could run what a denial such as `git push *` names. The denial's words count
 * wherever they stand in that order within one command, which sees through `sudo`, `xargs`, `sh -c` and `git -C`.
 */
export function couldRun(pattern: string, line: string): boolean {
  const [program = '*', ...wanted] = wordsOf(pattern).filter((word) => word !== '*');
  const isProgram = (word: string, index: number) =>
    // What a variable holds is not known, so it could be anything.
    (index === 0 && word.includes('$')) ||
    [word.replaceAll('\\', ''), word.replace(/^.*[/\\=]|\.exe$/g, '')].some((form) => matches(program, form));
  const commands = line
    .replace(/\\\r?\n/g, '')
    .replaceAll('`', '$(')
    .split(/[;&|()\n]/);
  return (
    matches(pattern, line.trim()) ||
    commands.some((command) => {
      const words = wordsOf(command.replace(/[<>]|(?<!\$)\{/g, ' '));
      let at = words.findIndex(isProgram);
      for (const each of wanted) {
        if (at < 0) break;
        const from = at;
        at = words.findIndex((word, index) =>
          word.includes('$') ? index >= from : index > from && matches(each, word.replaceAll('\\', '')),
        );
      }
      return at >= 0;
    })
  );
}

// The functions below deal with a server's own lists of tools.

export type ServerLimits = Pick<FieldsOf<'mcp-server'>, 'enabledTools' | 'disabledTools'>;

/** A server's own lists decide whether this tool of it may be offered and called. */
export function serverOffers({ enabledTools, disabledTools }: ServerLimits, tool: string): boolean {
  const lists = (names: string[]) => names.some((name) => matches(name, tool));
  return (!enabledTools || lists(enabledTools)) && !(disabledTools && lists(disabledTools));
}

/** The combined lists allow only what each of these does. A list that limits nothing is left out. */
export function combineServerLimits(...all: ServerLimits[]): ServerLimits {
  const allowLists = all.map(({ enabledTools }) =>
    enabledTools && !enabledTools.includes('*') ? enabledTools.map((tool) => ({ server: '*', tool })) : null,
  );
  const enabledTools = allowLists.reduce(intersect, null)?.map(({ tool }) => tool);
  const disabledTools = [...new Set(all.flatMap((each) => each.disabledTools ?? []))];
  return { ...(enabledTools && { enabledTools }), ...(disabledTools.length > 0 && { disabledTools }) };
}

export function isServerWithin(a: ServerLimits, b: ServerLimits): boolean {
  const rules = (names: string[]) => names.map((tool) => ({ server: '*', tool }));
  const asLimits = ({ enabledTools, disabledTools = [] }: ServerLimits): Limits => ({
    ...NO_LIMITS,
    allow: enabledTools ? rules(enabledTools) : null,
    deny: rules(disabledTools),
  });
  return isWithin(asLimits(a), asLimits(b));
}

/** The result is what limits that span all of a tool's servers mean for one of them. */
export function limitsOnServer({ allow, deny }: Limits, server: string): ServerLimits {
  const whole = { server, tool: '*' };
  const enabledTools = allow?.filter((rule) => covers({ ...rule, tool: '*' }, whole)).map(({ tool }) => tool);
  const prefix = `${sanitized(folded(server))}_`;
  const disabledTools = deny.flatMap((denial) => {
    if (denial.server !== undefined) return touches(denial, whole) ? denial.tool : [];
    if (!isUnknown(denial)) return [];
    return matches(folded(denial.tool), `${prefix}*`) ? '*' : (/^\*_(.+)/.exec(denial.tool)?.[1] ?? []);
  });
  return combineServerLimits({ enabledTools, disabledTools });
}
