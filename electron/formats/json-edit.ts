// These edits to JSON with comments change no other byte. The parser's own `modify` reformats lines and drops comments.

import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { createScanner, findNodeAtLocation, getNodeValue, type Node, parseTree } from 'jsonc-parser';
import { DotdeckError } from '../../shared/errors.ts';
import { readJson, readJsonTree } from './json.ts';
import { indentAt, replaceSpans, type TextRange } from './text-edit.ts';
import type { KeyPath } from './values.ts';

/** An edit sets the value at these keys. With no value, it removes what is there. */
export interface JsonEdit {
  at: KeyPath;
  value?: unknown;
}

/** `text` takes the place of the range. */
interface Replacement extends TextRange {
  text: string;
}

/** New values take their layout from the document. */
interface Document {
  text: string;
  eol: string;
  indentUnit: string;
  /** This marker stands where a member was removed, until the space around it has been closed up. */
  gap: string;
}

const endOf = (node: Node) => node.offset + node.length;
const valueNode = (member: Node) => (member.type === 'property' ? (member.children?.[1] ?? member) : member);

function startsLine(text: string, offset: number): boolean {
  let start = offset;
  while (/[ \t\ufeff]/.test(text.charAt(start - 1))) start--;
  return start === 0 || text[start - 1] === '\n';
}

/** The value runs over several lines that start at `indent`, or takes one line when that is null. */
function format({ eol, indentUnit }: Document, value: unknown, indent: string | null): string {
  if (indent === null) return JSON.stringify(value, null, 1).replace(/\n */g, ' ');
  return JSON.stringify(value, null, indentUnit).replaceAll('\n', eol + indent);
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

const insertion = (offset: number, text: string): Replacement => ({ start: offset, end: offset, text });
const replacing = (node: Node, text: string): Replacement => ({ start: node.offset, end: endOf(node), text });

function append(document: Document, parent: Node, members: [key: string, value: unknown][]): Replacement[] {
  const { text, eol } = document;
  const written = (indent: string | null) =>
    members.map(
      ([key, value]) => (parent.type === 'object' ? `${JSON.stringify(key)}: ` : '') + format(document, value, indent),
    );
  const last = parent.children?.at(-1);
  if (last && !startsLine(text, last.offset)) return [insertion(endOf(last), `, ${written(null).join(', ')}`)];

  const outer = indentAt(text, parent.offset);
  const indent = last ? indentAt(text, last.offset) : outer + document.indentUnit;
  const lines = eol + indent + written(indent).join(`,${eol}${indent}`);
  // New members go after any comments, so that each comment stays beside what it speaks of.
  const close = endOf(parent) - 1;
  const end = text.slice(0, close).trimEnd().length;
  if (!last) return [insertion(end, startsLine(text, close) ? lines : lines + eol + outer)];
  if (commaAfter(text, last) !== undefined) return [insertion(end, `${lines},`)];
  return [insertion(endOf(last), ','), insertion(end, lines)];
}

function remove({ text, gap }: Document, parent: Node, removed: ReadonlySet<Node>): Replacement[] {
  const members = parent.children ?? [];
  const withoutComma = (member: Node | undefined): Replacement[] => {
    const comma = member && commaAfter(text, member);
    return comma === undefined ? [] : [{ start: comma, end: comma + 1, text: '' }];
  };
  const last = members.at(-1);
  const losesEnd = last && removed.has(last) && commaAfter(text, last) === undefined;
  return [
    ...[...removed].flatMap((member) => [replacing(member, gap), ...withoutComma(member)]),
    ...(losesEnd ? withoutComma(members.findLast((member) => !removed.has(member))) : []),
  ];
}

/** A gap takes its line with it if nothing else stands there. */
function closeGaps(text: string, gap: string): string {
  const gaps = `${gap}(?:[ \\t]*${gap})*`;
  return text
    .replace(new RegExp(`^[ \\t]*${gaps}[ \\t]*\\r?\\n`, 'gm'), '')
    .replace(new RegExp(`^([ \\t]*)${gaps}[ \\t]*`, 'gm'), '$1')
    .replace(new RegExp(`[ \\t]*${gap}`, 'g'), '');
}

/** The edits are applied to a plain value that lies `depth` keys down. The result is undefined when they leave none. */
function valueAfter(value: unknown, edits: readonly JsonEdit[], depth: number): unknown {
  const whole = edits.findLastIndex(({ at }) => at.length === depth);
  const start = whole === -1 ? value : edits[whole]?.value;
  const inner = edits.slice(whole + 1).map((edit) => ({ ...edit, at: edit.at.slice(depth) }));
  if (start !== undefined && start !== null)
    return inner.length > 0 ? readJson(editJson(JSON.stringify(start), inner)) : start;
  return inner.some((edit) => edit.value !== undefined) ? readJson(editJson('{}', inner)) : start;
}

const groupByKey = (edits: readonly JsonEdit[], depth: number) => Map.groupBy(edits, ({ at }) => String(at[depth]));

/** `waiting` gains the edits that need the text as these replacements leave it. */
function replacementsIn(
  document: Document,
  node: Node,
  edits: readonly JsonEdit[],
  depth: number,
  waiting: JsonEdit[],
): Replacement[] {
  const { text } = document;
  if (node.type === 'null' || edits.some(({ at }) => at.length === depth)) {
    const present = structuredClone(getNodeValue(node));
    const wanted = valueAfter(present, edits, depth);
    if (wanted === undefined || isDeepStrictEqual(present, wanted)) return [];
    const isOneLine = Boolean(node.children?.length) && !text.slice(node.offset, endOf(node)).includes('\n');
    const indent = isOneLine || typeof wanted !== 'object' ? null : indentAt(text, node.offset);
    return [replacing(node, format(document, wanted, indent))];
  }
  const fits = ({ at }: JsonEdit) => node.type === 'object' || (node.type === 'array' && typeof at[depth] === 'number');
  const misfit = edits.find((edit) => edit.value !== undefined && !fits(edit));
  if (misfit) {
    const name = depth === 0 ? 'The top level' : `"${misfit.at.slice(0, depth).join('.')}"`;
    throw new DotdeckError('invalid_value', `${name} must be an object, so that it can hold "${misfit.at[depth]}".`);
  }

  const members = Map.groupBy(node.children ?? [], (member, index) =>
    String(node.type === 'array' ? index : member.children?.[0]?.value),
  );
  const removed = new Set<Node>();
  const added: [string, unknown][] = [];
  const inside = [...groupByKey(edits.filter(fits), depth)].flatMap(([key, group]) => {
    const repeats = members.get(key) ?? [];
    const member = repeats.at(-1);
    const isWhole = !member || group.some(({ at }) => at.length === depth + 1);
    const value = isWhole ? valueAfter(undefined, group, depth + 1) : undefined;
    if (isWhole && value === undefined) for (const repeat of repeats) removed.add(repeat);
    else if (!member) added.push([key, value]);
    else return replacementsIn(document, valueNode(member), group, depth + 1, waiting);
    return [];
  });
  if (removed.size === 0) return added.length > 0 ? [...inside, ...append(document, node, added)] : inside;
  // Where new members go depends on which of the old ones stay.
  const parent = edits[0]?.at.slice(0, depth) ?? [];
  for (const [key, value] of added) waiting.push({ at: [...parent, node.type === 'array' ? Number(key) : key], value });
  return [...inside, ...remove(document, node, removed)];
}

/**
 * Many edits take a time that grows with the text and their number, not with the product of the two. Objects on the way
 * to a value are made, and of two edits to one place the later wins. An index is that of the text as given, and one
 * past the end of a list appends. A removed key goes with its repeats, and the comments around it stay.
 */
export function editJson(text: string, edits: readonly JsonEdit[]): string {
  if (edits.length === 0) return text;
  const root = readJsonTree(text);
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const document = { text, eol, indentUnit: /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ', gap: randomUUID() };
  if (!root) {
    const value = valueAfter(undefined, edits, 0);
    if (value === undefined) return text;
    return text + (text.trim() && !text.endsWith('\n') ? eol : '') + format(document, value, '') + eol;
  }
  const waiting: JsonEdit[] = [];
  const replacements = replacementsIn(document, root, edits, 0, waiting).sort(
    (a, b) => a.start - b.start || a.end - b.end,
  );
  const edited = replaceSpans(text, replacements, (replacement) => replacement.text);
  return editJson(edited.includes(document.gap) ? closeGaps(edited, document.gap) : edited, waiting);
}

export const setJsonValue = (text: string, at: KeyPath, value: unknown) => editJson(text, [{ at, value }]);

/** A value's source is its text as written, comments and all, less the indentation of its line. */
export function sourceAt(text: string, at: KeyPath): string {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const { offset = 0, length = 0 } = (root && findNodeAtLocation(root, [...at])) ?? {};
  return text.slice(offset, offset + length).replaceAll(`\n${indentAt(text, offset)}`, '\n');
}

/** `source` is a text that `sourceAt` gave, and goes in as it is written. */
export function setJsonSource(text: string, at: KeyPath, source: string): string {
  const marker = randomUUID();
  const marked = setJsonValue(text, at, marker);
  const indent = indentAt(marked, marked.indexOf(marker));
  return marked.replace(`"${marker}"`, () => source.replaceAll('\n', `\n${indent}`));
}
