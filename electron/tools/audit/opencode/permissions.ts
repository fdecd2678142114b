// OpenCode allows nearly everything by default. A rule that allows still counts, since it beats the user's own rules.
import { isMap } from '../../../formats/values.ts';
import { pick, valueAt } from '../../formats/keys.ts';
import { spreadPermission } from '../../load/opencode/permissions.ts';
import { isText, pairsAt, textAt } from '../../load/values.ts';
import { type Condition, type Description, EACH_CALL } from '../item.ts';
import type { Document, Search } from '../search.ts';
import { keyLines } from '../texts.ts';
import { hasToken } from './config.ts';
import { IN_VERSION_2, NEWER, UNASKED } from './gates.ts';

const KEYS = ['permission', 'tools'];
const COMMON = { kind: 'allow-rule', what: 'Allows these without a question', timing: EACH_CALL } as const;

const allows = (action: unknown) => action === 'allow' || hasToken(action);

/** The holder is the settings or an agent. The older key `tools` stands for permissions. */
function allowedBy(holder: unknown): { tool: string; pattern?: string }[] {
  const rules = Object.entries(spreadPermission(valueAt(holder, ['permission']))).flatMap(([tool, action]) => {
    if (!isMap(action)) return allows(action) ? { tool } : [];
    return pairsAt(action).flatMap(([pattern, each]) => (allows(each) ? { tool, pattern } : []));
  });
  return [...rules, ...pairsAt(holder, ['tools']).flatMap(([tool, isOn]) => (isOn === true ? { tool } : []))];
}

/** A holder stands at these keys, and has a label where an item has several. */
export interface Holder {
  at: string[];
  label?: string;
}

/** The rules of all the holders are one item. Its definition also has those that deny, in order, since the last wins. */
export function addRules(
  search: Search,
  document: Document,
  holders: readonly Holder[],
  own: Pick<Description, 'name' | 'condition'>,
): void {
  const found = holders
    .map((holder) => ({ ...holder, keys: pick(Object(valueAt(document.data, holder.at)), KEYS) }))
    .map((holder) => ({ ...holder, rules: allowedBy(holder.keys) }))
    .filter(({ rules }) => rules.length > 0);
  if (!found[0]) return;
  const lines = found.map(({ label, rules }) => {
    const names = rules.map(({ tool, pattern }) => (pattern === undefined ? tool : `${tool}(${pattern})`));
    return label === undefined ? names.join('\n') : `${label}: ${names.join(', ')}`;
  });
  const patterns = found.flatMap(({ rules }) =>
    rules.flatMap(({ tool, pattern }) => (tool === 'bash' && pattern) || []),
  );
  const key = allowedBy(pick(found[0].keys, ['permission'])).length > 0 ? 'permission' : 'tools';
  search.add(document, {
    ...COMMON,
    ...own,
    line: document.lineOf(...found[0].at, key),
    text: lines.join('\n'),
    definition: found.map(({ at, keys }) => [at, keyLines(keys)]),
    commands: patterns.flatMap((pattern) => (pattern.includes('/') ? { run: pattern.replace(/ ?\*$/, '') } : [])),
    gate: UNASKED,
  });
}

export const whileAgentRuns = (name: string): Condition => ({ stage: 'invoked', when: `while ${name} is in use` });

/** Version 2 has a list of rules, with which this version does not start. */
function addNewerRules(search: Search, config: Document, at: string[]): void {
  const list = valueAt(config.data, at);
  const allowed = (Array.isArray(list) ? list : []).filter((rule) => allows(valueAt(rule, ['effect'])));
  if (allowed.length === 0) return;
  search.add(config, {
    ...COMMON,
    name: at.join('.'),
    line: config.lineOf(...at),
    text: allowed.map((rule) => `${textAt(rule, ['action'])}(${textAt(rule, ['resource']) ?? '*'})`).join('\n'),
    definition: list,
    condition: IN_VERSION_2,
    gate: NEWER,
  });
}

/** A session starts with one of the `leaders`. */
export function addPermissions(search: Search, config: Document, leaders: ReadonlySet<string>): void {
  const agentsAt = (...keys: string[]) =>
    keys.flatMap((key) => pairsAt(config.data, [key]).map(([label]) => ({ at: [key, label], label })));
  const agents = agentsAt('agent', 'mode');
  addRules(search, config, [{ at: [] }], { name: 'permission' });
  for (const { at, label } of agents)
    if (leaders.has(label)) addRules(search, config, [{ at }], { name: `${at.join('.')}.permission` });
  const others = agents.filter(({ label }) => !leaders.has(label));
  addRules(search, config, others, { name: 'agent.*.permission', condition: whileAgentRuns('that agent') });
  for (const { at } of [{ at: [] }, ...agentsAt('agents', 'agent', 'mode')])
    addNewerRules(search, config, [...at, 'permissions']);
}

export function leadersOf(configs: readonly Document[]): Set<string> {
  return new Set(['build', ...configs.map(({ data }) => valueAt(data, ['default_agent'])).filter(isText)]);
}
