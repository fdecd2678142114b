// These functions say briefly how two texts or two sets of keys differ. They name keys and count lines, and show no
// value but a switch or a rule of permission.
import { unique, without } from '../base/collections.ts';
import { diffTexts } from '../formats/diff.ts';
import { bodyOf } from '../formats/front-matter.ts';
import { isMap } from '../formats/values.ts';
import { fingerprintOf } from '../protocol/fingerprint.ts';
import { maskText } from '../secrets/masking.ts';
import { asMarkdown } from '../tools/load/claude-code/front-matter.ts';
import { type Detail, detail, detailOn, HOWS, howOf } from './report.ts';

export interface KeyChange {
  at: string[];
  before: unknown;
  after: unknown;
}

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

/** An empty table is the same as none. */
export function changedKeys(before: unknown, after: unknown, at: string[] = []): KeyChange[] {
  const [was, is] = [before, after].map((value) =>
    value === undefined || isTable(value) ? new Map<string, unknown>(Object.entries(value ?? {})) : undefined,
  );
  if (!was || !is) return digestOf(before, at.at(-1)) === digestOf(after, at.at(-1)) ? [] : [{ at, before, after }];
  const keys = unique([...is.keys(), ...was.keys()]);
  return keys.flatMap((key) => changedKeys(was.get(key), is.get(key), [...at, key]));
}

const listsRules = ({ at, before = [], after = [] }: KeyChange) =>
  isRuleList(at.join('.'), before) && isRuleList(at.join('.'), after) && before.length + after.length > 0;

export function describeKeys(changes: readonly KeyChange[]): Detail[] {
  const { lists = [], keys = [] } = Object.groupBy(changes, (each) => (listsRules(each) ? 'lists' : 'keys'));
  const byHow = Object.groupBy(keys, ({ before, after }) => howOf(before !== undefined, after !== undefined));
  const nameOf = ({ at, after }: KeyChange) =>
    `${at.join('.') || '(the whole file)'}${typeof after === 'boolean' ? `: ${after}` : ''}`;
  const rulesIn = (rules: unknown) => (Array.isArray(rules) ? rules.map(String) : []);
  const onlyIn = (side: 'before' | 'after', other: 'before' | 'after') =>
    lists.flatMap((list) =>
      without(rulesIn(list[side]), rulesIn(list[other])).map((rule) => `${list.at.join('.')}: ${maskText(rule)}`),
    );
  return [
    ...HOWS.flatMap((how) => detailOn('key', how, byHow[how]?.map(nameOf) ?? [])),
    ...detailOn('rule', 'added', onlyIn('after', 'before')),
    ...detailOn('rule', 'removed', onlyIn('before', 'after')),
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
