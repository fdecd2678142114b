// These functions translate an agent's limits to and from a tool's own keys. Where a tool cannot say exactly the same,
// it is given less, never more.
import {
  covers,
  EVERY_TOOL,
  isWithin,
  type Limits,
  type ListedLimits,
  NO_LIMITS,
  nameOfRule,
  namesIn,
  type Rule,
  rulesOf,
  touches,
  WRITERS,
  withoutMode,
} from '../../../shared/tool-limits.ts';
import { BUILT_IN_TOOLS, splitNarrowed, type ToolNames } from '../../../shared/tool-names.ts';
import { unique } from '../../base/collections.ts';
import { FILE_START, Report } from '../../base/diagnostics.ts';
import type { FrontMatterValue } from '../../formats/front-matter-edit.ts';
import { LostLimitError } from './errors.ts';
import { fieldsOf } from './keys.ts';
import { readAgentLimits, readAllowList, unenforceableLimits } from './limit-keys.ts';

export type LimitKeys = Record<string, FrontMatterValue>;

export interface LimitFormat {
  /** The tool enforces these keys. */
  keys: string[];
  /** These names under `tools` mean something else to the tool than to Dotdeck. */
  meanings?: Record<string, string[]>;
  /** An export writes a list of tools as one text, with commas. */
  joinsNames?: boolean;
  /** Only a name that matches this can mean anything to the tool. Dotdeck understands more names, which would limit nothing there. */
  ownNames?: RegExp;
  /** `servers` holds the names of the servers that are exported beside the agent. Limits that cannot be kept throw a `LostLimitError`. */
  write(limits: Limits, servers: readonly string[]): LimitKeys;
}

export interface ToolAgentLimits {
  lists: ListedLimits;
  isOff: boolean;
  /** Each sentence says why Dotdeck could not hold the agent to one of its limits. */
  unenforceable: string[];
  /** Each sentence says where Dotdeck would allow less than the tool does. */
  narrowings: string[];
}

/** `own` holds an agent's keys, and `overrides` those that other files lay over them. */
export function readLimits(
  { meanings = {} }: Pick<LimitFormat, 'meanings'>,
  own: object,
  ...overrides: object[]
): ToolAgentLimits {
  const report = new Report({ layer: 'global', path: '' });
  const sources = [own, ...overrides].map((values) => fieldsOf(values, report));
  const [listed] = sources.slice(0, 1).map((fields) => readAllowList(fields, 'tools'));
  const tools = listed && namesIn(listed).flatMap((name) => (Object.hasOwn(meanings, name) && meanings[name]) || name);
  const lists = { tools, ...readAgentLimits(...sources) };
  const byPath = rulesOf(lists.disallowedTools ?? []).filter((rule) => rule.only !== undefined && !isShell(rule));
  const denied = unique(byPath.map(({ tool }) => tool).filter((tool) => BUILT_IN_TOOLS.includes(tool)));
  if (denied.length > 0) {
    const message = `Only the shell can be narrowed, so it lacks ${denied.join(', ')} altogether.`;
    report.add('warning', 'unresolved_reference', message, FILE_START);
  }
  const isOff = sources.some((fields) => fields.flag('disable') || fields.flag('disabled'));
  const messagesOf = (severity: string) =>
    report.diagnostics.flatMap((each) => (each.severity === severity ? each.message : []));
  const unenforceable = sources.flatMap(unenforceableLimits).map(({ message }) => message);
  return {
    lists,
    isOff,
    unenforceable: unique([...messagesOf('error'), ...unenforceable]),
    narrowings: unique(messagesOf('warning')),
  };
}

/** The result lacks the names that the tool itself would pass over. */
export function inOwnNames({ ownNames }: LimitFormat, lists: ListedLimits): ListedLimits {
  if (!ownNames) return lists;
  const own = (list: readonly string[]) => namesIn(list).filter((name) => ownNames.test(name));
  const { tools, disallowedTools } = lists;
  return { ...lists, tools: tools && own(tools), disallowedTools: disallowedTools && own(disallowedTools) };
}

const isKnowledgeTool = ({ server, tool }: Rule) => server === undefined && tool.startsWith('knowledge_');
export const isShell = (rule: Rule) => covers({ tool: 'shell' }, rule);

const forEachServer = (rules: Rule[], servers: readonly string[]) =>
  rules.flatMap((rule) => (rule.server === '*' ? servers.map((server) => ({ ...rule, server })) : rule));

/** The result is what is allowed, less all that one of these denials touches. */
export function allowedBesides(limits: Limits, denials: Rule[], servers: readonly string[]): Rule[] {
  // An agent that could delegate or edit a notebook would have another way to what it is denied.
  const all = limits.allow ?? EVERY_TOOL.filter(({ tool }) => tool !== 'delegate' && tool !== 'edit_notebook');
  // To name every server would open them all to a read-only agent.
  const rules = withoutMode({ ...limits, allow: all }).allow ?? [];
  return forEachServer(rules, servers).filter((rule) => !denials.some((denial) => touches(denial, rule)));
}

/** The result is the rule's name as it was written, if that is one of this tool's names. */
export function ownName(names: ToolNames, { written = '' }: Rule): string | undefined {
  const { name } = splitNarrowed(written);
  return Object.hasOwn(names, name) ? name : undefined;
}

/** The result is the tool's name for a built-in. A name that stands for several is used only if all are allowed. */
export function allowedName(names: ToolNames, rule: Rule, allowed: Rule[]): string | undefined {
  const isAllowed = (tool: string) => tool === rule.tool || allowed.some((other) => covers(other, { tool }));
  const fits = (name: string) => names[name]?.includes(rule.tool) && names[name].every(isAllowed);
  return rule.server === undefined ? [ownName(names, rule) ?? '', ...Object.keys(names)].find(fits) : undefined;
}

export const deniedNames = (names: ToolNames, { tool }: Rule) =>
  Object.keys(names).filter((name) => names[name]?.includes(tool));

/** Such a rule names one server, and either one of its tools or all of them. */
export const namesOneServer = ({ server = '*', tool }: Rule) =>
  !server.includes('*') && (tool === '*' || !tool.includes('*'));

/** The result writes limits for a tool that has only a list of whole tools. */
export function allowListWriter(names: ToolNames, nameOnServer: (server: string, tool: string) => string | undefined) {
  return (given: Limits, servers: readonly string[]): LimitKeys => {
    const limits = withoutMode(given);
    if (!limits.allow && limits.deny.every(isKnowledgeTool)) return {};
    const allowed = allowedBesides(limits, limits.deny, servers).filter(({ only }) => only === undefined);
    const tools = allowed.flatMap(
      (rule) =>
        (namesOneServer(rule) ? nameOnServer(rule.server ?? '', rule.tool) : allowedName(names, rule, allowed)) ?? [],
    );
    return { tools: unique(tools) };
  };
}

/** This format is for a tool that has only a read-only mode, in which it still runs commands. */
export function readOnlyFormat(tool: string, key: string, value: FrontMatterValue): LimitFormat {
  return {
    keys: [key],
    write(given): LimitKeys {
      const limits = { ...given, deny: given.deny.filter((rule) => !isKnowledgeTool(rule)) };
      if (isWithin(NO_LIMITS, limits)) return {};
      if (isWithin({ ...NO_LIMITS, isReadOnly: true }, limits)) return { [key]: value };
      throw new LostLimitError(
        `${tool} can only make an agent read-only, which would leave it tools that it may not use here. Where that is enough, limit it with "readonly: true" alone.`,
      );
    },
  };
}

/** The result names what an agent may use under `own`, and not under `carried`. */
export function lostTools(own: Limits, carried: Limits, servers: readonly string[]): string[] {
  const limits = withoutMode(own);
  const isMissed = (rule: Rule) =>
    rule.server !== undefined ||
    (BUILT_IN_TOOLS.includes(rule.tool) && !isKnowledgeTool(rule) && rule.tool !== 'delegate');
  // Another tool's read-only mode takes away only the tools that write files.
  const there = carried.isReadOnly ? { ...carried, isReadOnly: false, deny: [...carried.deny, ...WRITERS] } : carried;
  const lost = forEachServer(limits.allow ?? EVERY_TOOL, servers).filter(
    (rule) => isMissed(rule) && !isWithin({ ...limits, allow: [rule] }, there),
  );
  return unique(lost.map(nameOfRule));
}
