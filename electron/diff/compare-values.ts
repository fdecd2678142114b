// These functions say briefly how two texts or two sets of keys differ. They name keys and count lines, and show no
// value but a switch or a rule of permission.
import { unique, without } from '../base/collections.ts';
import { diffTexts } from '../formats/diff.ts';
import { bodyOf } from '../formats/front-matter.ts';
import { isMap } from '../formats/values.ts';
import { fingerprintOf } from '../protocol/fingerprint.ts';
import { maskText } from '../secrets/masking.ts';
import { asMarkdown } from '../tools/load/claude-code/front-matter.ts';
import { LIMITING_KEYS, PERMISSION_ACTIONS } from '../tools/load/entry-keys.ts';
import { type Detail, detail, detailOn, HOWS, howOf } from './report.ts';

export interface KeyChange {
  at: string[];
  before: unknown;
  after: unknown;
  /** The table's rules stand in another order, which can change what they decide. */
  isReordered?: boolean;
}

/** A key can be a command, as in a table of rules, and so can hold a secret. */
export const keyName = (at: readonly string[]) => at.map(maskText).join('.') || '(its value)';

/** The order of such a list means nothing, unlike that of a command's arguments. */
const RULE_LIST = /(^|\.)(allow|deny|ask|allowed|exclude|\w*[-_]?tools|(en|dis)abled\w*servers)$/i;

const isRuleList = (key: string, value: unknown): value is string[] =>
  RULE_LIST.test(key) && Array.isArray(value) && value.every((each) => typeof each === 'string');

const isTable = (value: unknown): value is object => isMap(value) && !(value instanceof Date);

function canonical(value: unknown, key: string): unknown {
  if (isTable(value))
    return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, canonical(each, name)]));
  if (!Array.isArray(value)) return typeof value === 'bigint' ? String(value) : value;
  const items = value.map((each) => digestOf(each));
  // Among rules that are written as tables, the first or the last match wins.
  const isSet = isRuleList(key, value) || (value.every(isTable) && !/permission|rule/i.test(key));
  return isSet ? items.sort() : items;
}

/** Two values have the same digest if they differ only in an order that means nothing. It is never shown. */
export const digestOf = (value: unknown, key = ''): string => fingerprintOf([canonical(value, key)]);

/** Two rules can match the same call only if one has a wildcard, and their order matters only if they disagree. */
function isReordered(was: Map<string, unknown>, is: Map<string, unknown>): boolean {
  const [old, fresh] = [[...was.keys()].filter((key) => is.has(key)), [...is.keys()].filter((key) => was.has(key))];
  if (old.every((key, index) => key === fresh[index])) return false;
  const places = new Map(old.map((key, index) => [key, index]));
  return fresh.some(
    (wild, place) =>
      /[*?]/.test(wild) &&
      fresh.some(
        (other, index) =>
          index < place !== Number(places.get(other)) < Number(places.get(wild)) && is.get(other) !== is.get(wild),
      ),
  );
}

/** An empty table is the same as none. */
export function changedKeys(before: unknown, after: unknown, at: string[] = []): KeyChange[] {
  const [was, is] = [before, after].map((value) =>
    value === undefined || isTable(value) ? new Map<string, unknown>(Object.entries(value ?? {})) : undefined,
  );
  if (!was || !is) return digestOf(before, at.at(-1)) === digestOf(after, at.at(-1)) ? [] : [{ at, before, after }];
  const keys = unique([...is.keys(), ...was.keys()]);
  const inner = keys.flatMap((key) => changedKeys(was.get(key), is.get(key), [...at, key]));
  const isOrdered = LIMITING_KEYS.actions.test(at.join('.'));
  return isOrdered && isReordered(was, is) ? [{ at, before, after, isReordered: true }, ...inner] : inner;
}

const listsRules = ({ at, before = [], after = [] }: KeyChange) =>
  isRuleList(at.join('.'), before) && isRuleList(at.join('.'), after) && before.length + after.length > 0;

export function describeKeys(changes: readonly KeyChange[]): Detail[] {
  const {
    lists = [],
    keys = [],
    reordered = [],
  } = Object.groupBy(changes, (each) => (each.isReordered ? 'reordered' : listsRules(each) ? 'lists' : 'keys'));
  const byHow = Object.groupBy(keys, ({ before, after }) => howOf(before !== undefined, after !== undefined));
  const nameOf = ({ at, after }: KeyChange) =>
    typeof after === 'boolean' || PERMISSION_ACTIONS.some((action) => action === after)
      ? `${keyName(at)}: ${after}`
      : keyName(at);
  const rulesIn = (rules: unknown) => (Array.isArray(rules) ? rules.map(String) : []);
  const onlyIn = (side: 'before' | 'after', other: 'before' | 'after') =>
    lists.flatMap((list) =>
      without(rulesIn(list[side]), rulesIn(list[other])).map((rule) => `${keyName(list.at)}: ${maskText(rule)}`),
    );
  return [
    ...HOWS.flatMap((how) => detailOn('key', how, byHow[how]?.map(nameOf) ?? [])),
    ...detailOn('rule', 'added', onlyIn('after', 'before')),
    ...detailOn('rule', 'removed', onlyIn('before', 'after')),
    ...(reordered.length > 0 ? [detail('rules reordered in', ...reordered.map(({ at }) => keyName(at)))] : []),
  ];
}

const asLines = (text: string) => (text === '' || text.endsWith('\n') ? text : `${text}\n`);

/** The result reads like "+3 −1 lines". */
export function countLines(before: string, after: string): string | undefined {
  const lines = diffTexts(asLines(before), asLines(after)).flatMap((hunk) => hunk.lines);
  const [added = 0, removed = 0] = ['+', '-'].map((sign) => lines.filter((line) => line[0] === sign).length);
  const counts = [added > 0 ? `+${added}` : [], removed > 0 ? `−${removed}` : []].flat();
  return counts.length > 0 ? `${counts.join(' ')} ${added + removed === 1 ? 'line' : 'lines'}` : undefined;
}

/** Front matter that does not parse has no keys to compare. */
export function changedFrontMatter(before: string, after: string): KeyChange[] {
  const [was, is] = [asMarkdown(before), asMarkdown(after)];
  return was.fault || is.fault ? [] : changedKeys(was.keys, is.keys);
}

/** The texts have plain line endings. Front matter is compared by its keys too. */
export function describeTexts(before: string, after: string): Detail[] {
  const lines = countLines(before, after);
  if (!lines) return [];
  const [was, is] = [asMarkdown(before), asMarkdown(after)];
  if (is.fault) return [detail(lines), ...(was.fault ? [] : [detail('its front matter no longer parses')])];
  if (was.fault) return [detail(lines), detail('its front matter parses again')];
  const keys = describeKeys(changedKeys(was.keys, is.keys));
  return keys.length > 0 && bodyOf(before) === bodyOf(after) ? keys : [detail(lines), ...keys];
}
