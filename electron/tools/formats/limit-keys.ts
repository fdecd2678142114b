// This file reads the keys that limit an agent's or a server's tools, in every tool's spelling, for Dotdeck's own files
// and for an import alike. A key that cannot be understood is an error, so that the entry is never used without the
// limit that its author meant.
import {
  allowRules,
  combineServerLimits,
  covers,
  EVERY_TOOL,
  intersect,
  isUnknown,
  type ListedLimits,
  matches,
  nameOfRule,
  namesIn,
  type Rule,
  rulesOf,
  type ServerLimits,
} from '../../../shared/tool-limits.ts';
import { splitNarrowed } from '../../../shared/tool-names.ts';
import { FREE_TOOLS } from '../../../shared/vocabulary.ts';
import { quote } from '../../base/diagnostics.ts';
import { type Fields, toList, unquoteJson } from '../../formats/fields.ts';
import { fold } from '../../formats/names.ts';
import { type Field, isMap, type Value } from '../../formats/values.ts';

const ALLOW_KEYS = ['allowedTools', 'enabledTools', 'includeTools'];
export const DENY_KEYS = ['disallowedTools', 'disabledTools', 'excludeTools', 'deniedTools'];
const RULE_KEYS = ['permission', 'permissions'];

/** Each of these keys names a mode, and each of its values is marked as read-only or not. */
const MODES: Record<string, Record<string, boolean>> = {
  permissionMode: {
    plan: true,
    default: false,
    manual: false,
    acceptEdits: false,
    auto: false,
    dontAsk: false,
    delegate: false,
    bypassPermissions: false,
  },
  sandbox_mode: { 'read-only': true, 'workspace-write': false, 'danger-full-access': false },
};

/** These keys limit an agent besides `tools`, which is an allow list or OpenCode's map. */
export const AGENT_LIMIT_KEYS = [...ALLOW_KEYS, ...DENY_KEYS, ...RULE_KEYS, ...Object.keys(MODES), 'readonly'];
export const SERVER_LIMIT_KEYS = ['enabledTools', 'includeTools', 'tools', ...DENY_KEYS];

function readNames(fields: Fields, key: string): string[] | undefined {
  const [field, list] = [fields.find(key), fields.list(key)];
  const isClosed = (name: string) => !/[()]/.test(splitNarrowed(name).name);
  // An open bracket would swallow the names after it.
  return field && list && !namesIn(list).every(isClosed)
    ? fields.reject(field, 'a list of tools in which each bracket is closed')
    : list;
}

function isReadOnly(fields: Fields): boolean {
  const modes = Object.entries(MODES).map(([key, values]) => {
    const [field, written] = [fields.find(key), fields.text(key)];
    if (!field || written === undefined) return false;
    const mode = Object.entries(values).find(([name]) => fold(name) === fold(written));
    return mode ? mode[1] : fields.reject(field, `one of ${Object.keys(values).join(', ')}`);
  });
  return [...modes, fields.flag('readonly')].includes(true);
}

type Step = [tool: string, pattern: string, effect: Value | undefined];

/** OpenCode's `tools` map, its `permission` and its newer `permissions` all become steps that are taken in order. */
function stepsOf(value: Value): Step[] {
  if (Array.isArray(value))
    return value.map((item) => (isMap(item) ? [`${item.action}`, `${item.resource}`, item.effect] : ['', '', null]));
  if (!isMap(value)) return [['*', '*', value]];
  return Object.entries(value).flatMap(([tool, effects]) =>
    Object.entries(isMap(effects) ? effects : { '*': effects }).map(
      ([pattern, effect]): Step => [tool, pattern, effect],
    ),
  );
}

const EFFECTS = new Map([
  ...['allow', 'true', 'yes', 'on'].map((word) => [word, 'allow'] as const),
  ...['deny', 'false', 'no', 'off'].map((word) => [word, 'deny'] as const),
  ['ask', 'ask'] as const,
]);

const effectOf = (written: Value | undefined) => (typeof written === 'string' ? EFFECTS.get(fold(written)) : undefined);
const SHELL: Rule = { tool: 'shell' };

/**
 * The steps, of which the last that matches wins, become two lists. An exception that lists cannot hold is not made.
 */
function readSteps(fields: Fields, field: Field): ListedLimits {
  let allow = null as Rule[] | null;
  let deny: Rule[] = [];
  const steps = stepsOf(unquoteJson(field.value));
  const namesWrite = steps.some(([name]) => name === 'write');
  for (const [name, pattern, written] of steps) {
    const effect = effectOf(written);
    if (!effect) return fields.reject(field, 'a map of tools to allow, ask or deny, or to true or false') ?? {};
    if (name === '*' && pattern === '*') {
      [allow, deny] = [effect === 'deny' ? [] : null, []];
      continue;
    }
    // OpenCode has one switch for every tool that changes a file.
    const meansBoth = effect === 'deny' ? name === 'edit' || name === 'write' : name === 'edit' && !namesWrite;
    const rules = rulesOf(meansBoth ? ['write_file', 'edit_file'] : [name]).map(
      (rule): Rule => (pattern === '*' ? rule : { ...rule, only: pattern }),
    );
    for (const rule of rules) {
      // Dotdeck asks before a tool does more than read, and before it reads a `.env` file, but at no other time.
      const cannotAsk = FREE_TOOLS.some((tool) => covers({ tool }, rule)) && !pattern.includes('.env');
      if (effect === 'deny' || (effect === 'ask' && cannotAsk)) {
        deny.push(rule);
        continue;
      }
      deny = deny.filter((denial) => !covers(rule, denial));
      if (covers(SHELL, rule) && deny.some((denial) => covers(denial, SHELL))) {
        allow = (allow ?? EVERY_TOOL).filter((other) => !covers(SHELL, other));
        deny = deny.filter((denial) => !covers(SHELL, denial));
      }
      if (allow && !allow.some((other) => covers(other, rule))) allow = [...allow, rule];
      if (deny.some((denial) => covers(denial, rule) || (isUnknown(denial) && matches(denial.tool, name)))) {
        const message = `Dotdeck makes no exception to a denial, so ${quote(nameOfRule(rule))} stays denied.`;
        fields.report.add('warning', 'conflicting_fields', message, field);
      }
    }
  }
  return { allowedTools: allow?.map(nameOfRule), disallowedTools: deny.map(nameOfRule) };
}

/** `tools` is either OpenCode's map of switches or an allow list. */
function isToolMap(value: Value | undefined): boolean {
  return isMap(value) && Object.keys(value).length > 0 && Object.values(value).every(effectOf);
}

export function readAllowList(fields: Fields, name: string): string[] | null {
  const field = fields.find(name);
  if (!field || (name === 'tools' && isToolMap(field.value))) return null;
  if (!isMap(field.value)) return fields.list(name) ?? [];
  return (
    fields.nested(field).list('allowed') ?? fields.reject(field, 'a list, or a map whose "allowed" is a list') ?? []
  );
}

/** A Codex agent limits its servers by repeating their tables. */
function readServerTables(fields: Fields): ListedLimits {
  const tables = fields.all('mcp_servers').filter(({ value }) => isMap(value) && !('allowed' in value));
  const disallowedTools = tables.flatMap((field) =>
    Object.entries(isMap(field.value) ? field.value : {}).flatMap(([server, value]) => {
      const table = fields.nested({ ...field, value, members: undefined });
      const { enabledTools, disabledTools = [] } = readServerLimits(table);
      // An agent's lists cannot narrow one server and leave the others whole.
      const tools = table.flag('enabled') === false || enabledTools ? ['*'] : disabledTools;
      return tools.map((tool) => nameOfRule({ server, tool }));
    }),
  );
  return { disallowedTools };
}

/**
 * The result is what all of these sources say together, apart from a list under `tools`. What limits nothing is left
 * out.
 */
export function readAgentLimits(...sources: Fields[]): ListedLimits {
  const parts = sources.flatMap((fields): ListedLimits[] => [
    ...ALLOW_KEYS.map((key) => ({ allowedTools: readNames(fields, key) })),
    ...DENY_KEYS.map((key) => ({ disallowedTools: readNames(fields, key) })),
    ...fields.all('tools').flatMap((field) => (isToolMap(field.value) ? readSteps(fields, field) : [])),
    ...fields.all(...RULE_KEYS).map((field) => readSteps(fields, field)),
    readServerTables(fields),
    { readOnly: isReadOnly(fields) },
  ]);
  const [first, ...others] = parts.flatMap(({ allowedTools }) => (allowedTools ? [allowedTools] : []));
  const allowedTools =
    first && others.length > 0
      ? [first, ...others]
          .map((list) => allowRules(list))
          .reduce(intersect)
          ?.map(nameOfRule)
      : first;
  const disallowedTools = [...new Set(parts.flatMap((part) => namesIn(part.disallowedTools ?? [])))];
  return {
    ...(allowedTools && { allowedTools }),
    ...(disallowedTools.length > 0 && { disallowedTools }),
    ...(parts.some(({ readOnly }) => readOnly) && { readOnly: true }),
  };
}

/**
 * Another tool holds an agent back with these keys in a way that Dotdeck has nothing for. Each comes with a sentence.
 */
export function unenforceableLimits(fields: Fields): { field: Field; message: string }[] {
  const has = (value: Value, key: string) => isMap(value) && Object.keys(value).some((each) => fold(each) === key);
  const goesBeyond = (steps: Step[]) =>
    steps.some(([tool, , effect]) => tool === 'external_directory' && effect === 'deny') ||
    (steps.some(([tool, , effect]) => tool === '*' && effect === 'ask') && !steps.some(([tool]) => tool === 'read'));
  const found = [
    ...fields.all('hooks').filter(({ value }) => has(value, 'pretooluse')),
    ...fields.all('policy', 'default_permissions'),
    ...fields.all('features').filter(({ value }) => isMap(value) && Object.values(value).includes('false')),
    ...fields.all(...RULE_KEYS).filter(({ value }) => goesBeyond(stepsOf(value))),
  ];
  return found.map((field) => ({ field, message: `Dotdeck cannot enforce all that ${quote(field.key)} forbids.` }));
}

export function readServerLimits(fields: Fields): ServerLimits {
  // Gemini CLI takes `name(…)` for `name`.
  const read = (key: string) => fields.list(key)?.map((name) => splitNarrowed(name).name.trim());
  // Some catalogues describe a server's tools under `tools`, where Copilot has an allow list.
  const hasList = fields.all('tools').some(({ value }) => Array.isArray(value) && toList(value));
  return combineServerLimits(
    ...['enabledTools', 'includeTools', ...(hasList ? ['tools'] : [])].map((key) => ({ enabledTools: read(key) })),
    ...DENY_KEYS.map((key) => ({ disabledTools: read(key) })),
  );
}
