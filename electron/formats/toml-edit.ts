import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'smol-toml';
import { type AST, getStaticTOMLValue } from 'toml-eslint-parser';
import { lineStart, splice } from './text-edit.ts';
import { type Container, type OutlineItem, outlineToml, readToml } from './toml.ts';
import { isMap, type KeyPath, startsWithPath } from './values.ts';

export type TomlValue = string | number | boolean | string[];
type Pair = Extract<OutlineItem, { type: 'pair' }>;

/** A comma, which is the group, and a comment may follow an array's item on its line. */
const REST_OF_LINE = /^([ \t]*,)?[ \t]*(?:#[^\r\n]*)?(?=\r?\n)/;

/** This much space puts an item on a new line in the same column as the given one. */
const indentOfItem = (text: string, { range: [start] }: AST.TOMLContentNode) =>
  text.slice(lineStart(text, start), start).replace(/\S/g, ' ');

export function formatValue(value: TomlValue): string {
  if (Array.isArray(value)) return `[${value.map(formatValue).join(', ')}]`;
  return stringify({ v: value }).slice('v = '.length).trim();
}

function formatKey(keys: readonly string[]): string {
  return keys.map((key) => (/^[\w-]+$/.test(key) ? key : formatValue(key))).join('.');
}

/** The range goes, and so does its line if nothing else stands there. */
function cut(text: string, [start, end]: readonly [number, number]): string {
  const from = lineStart(text, start);
  const rest = /^[ \t]*(\r?\n|$)/.exec(text.slice(end))?.[0];
  if (rest !== undefined && !text.slice(from, start).trim()) return splice(text, from, end + rest.length);
  return splice(text, start, end + (/^[ \t]*/.exec(text.slice(end))?.[0].length ?? 0));
}

/** An item of an inline table or an array goes with its comma. */
function cutItem(text: string, [start, end]: readonly [number, number]): string {
  const commaAfter = /^\s*,/.exec(text.slice(end))?.[0];
  if (commaAfter) return cut(text, [start, end + commaAfter.length]);
  const commaBefore = /,[ \t]*$/.exec(text.slice(0, start))?.[0];
  return commaBefore ? splice(text, start - commaBefore.length, end) : cut(text, [start, end]);
}

function appendItem(text: string, node: AST.TOMLArray, added: string, eol: string): string {
  const last = node.elements.at(-1);
  if (!last) return splice(text, node.range[0] + 1, node.range[0] + 1, added);
  const end = last.range[1];
  const [restOfLine, comma] = REST_OF_LINE.exec(text.slice(end)) ?? [];
  if (restOfLine === undefined) return splice(text, end, end, `, ${added}`);
  const line = `${comma ? '' : ','}${restOfLine}${eol}${indentOfItem(text, last)}${added}${comma ? ',' : ''}`;
  return splice(text, end, end + restOfLine.length, line);
}

/**
 * An item that has a line to itself owns that line's comment and the lines of comments right above it. Any other item
 * gives undefined.
 */
function linesOfItem(text: string, { range: [start, end] }: AST.TOMLContentNode) {
  const [rest, comma = ''] = REST_OF_LINE.exec(text.slice(end)) ?? [];
  if (rest === undefined || text.slice(lineStart(text, start), start).trim()) return undefined;
  let from = lineStart(text, start);
  while (/^[ \t]*#/.test(text.slice(lineStart(text, from - 1), from))) from = lineStart(text, from - 1);
  const [head, comment] = [text.slice(from, end), rest.slice(comma.length)];
  return { from, to: end + rest.length, head, comment, hasComma: comma !== '' };
}

/** The comment on the item's own line goes with it, since it would otherwise describe another. */
function removeItem(text: string, item: AST.TOMLContentNode): string {
  const [start, end] = item.range;
  const lines = linesOfItem(text, item);
  if (lines && (lines.hasComma || /^(\s|#.*\n)*\]/.test(text.slice(end).replaceAll('\r', ''))))
    return cut(text, [start, lines.to]);
  // The comma may stand on a later line, past a comment.
  const comma = /^(?:\s|#[^\n]*\n)*,/.exec(text.slice(end))?.[0];
  return comma?.includes('#')
    ? cut(splice(text, end + comma.length - 1, end + comma.length), item.range)
    : cutItem(text, item.range);
}

/** The items' comments are exchanged too, where each has a line to itself. `first` must stand before `second`. */
function swapItems(text: string, first: AST.TOMLContentNode, second: AST.TOMLContentNode): string {
  const [a, b] = [linesOfItem(text, first), linesOfItem(text, second)];
  if (!a || !b)
    return splice(
      splice(text, ...second.range, text.slice(...first.range)),
      ...first.range,
      text.slice(...second.range),
    );
  const lower = splice(text, b.from, b.to, a.head + (b.hasComma ? ',' : '') + a.comment);
  return splice(lower, a.from, a.to, b.head + (a.hasComma ? ',' : '') + b.comment);
}

/** Each call takes the array one step towards `wanted`. An item that stays keeps its text and its comments. */
function stepArray(text: string, node: AST.TOMLArray, wanted: string[], eol: string): string {
  const values = node.elements.map((item) => getStaticTOMLValue(item));
  const index = node.elements.findIndex((_, at) => values[at] !== wanted[at]);
  const [item, value] = [node.elements[index], wanted[index === -1 ? values.length : index]];
  if (!item) return appendItem(text, node, formatValue(value ?? ''), eol);
  if (value === undefined) return removeItem(text, item);

  const isKept = wanted.slice(index).some((each) => each === values[index]);
  const later = node.elements[values.indexOf(value, index)];
  if (later) return isKept ? swapItems(text, item, later) : removeItem(text, item);
  if (!isKept) return splice(text, ...item.range, formatValue(value));
  const lines = linesOfItem(text, item);
  return lines
    ? splice(text, lines.from, lines.from, `${indentOfItem(text, item)}${formatValue(value)},${eol}`)
    : splice(text, item.range[0], item.range[0], `${formatValue(value)}, `);
}

function insertInto(text: string, table: Container, assignment: string, eol: string): string {
  const last = table.body.findLast((node) => node.type === 'TOMLKeyValue');
  if (table.type === 'TOMLInlineTable') {
    return last
      ? splice(text, last.range[1], last.range[1], `, ${assignment}`)
      : splice(text, table.range[0] + 1, table.range[0] + 1, ` ${assignment} `);
  }
  const after = last?.range[1] ?? table.range[0];
  const lineEnd = after + text.slice(after).search(/\r?\n|$/);
  const indent = last ? text.slice(last.range[0] - last.loc.start.column, last.range[0]) : '';
  return splice(text, lineEnd, lineEnd, eol + indent + assignment);
}

function insert(text: string, outline: OutlineItem[], at: readonly string[], value: TomlValue, eol: string): string {
  const tables = outline.flatMap((item) => (item.type === 'table' && startsWithPath(at, item.at) ? [item] : []));
  const table = tables.reduce((deepest, item) => (item.at.length > deepest.at.length ? item : deepest));
  const hasDottedSibling = outline.some(
    (item) => item.type === 'pair' && item.parent === table.node && item.at[0] === at[0],
  );
  // The keys of the top level must come before any table.
  if (at.length === 1 && !table.node.body.some((node) => node.type === 'TOMLKeyValue'))
    return `${formatKey(at)} = ${formatValue(value)}${eol}${text.trim() ? eol : ''}${text}`;
  if (at.length === 1 || table.at.length > 0 || hasDottedSibling) {
    return insertInto(text, table.node, `${formatKey(at.slice(table.at.length))} = ${formatValue(value)}`, eol);
  }
  const gap = text.trim() ? (text.endsWith('\n') ? eol : eol + eol) : '';
  return `${text}${gap}[${formatKey(at.slice(0, -1))}]${eol}${formatKey(at.slice(-1))} = ${formatValue(value)}${eol}`;
}

/** Null removes the key. No other byte of the text changes. */
export function setTomlValue(text: string, at: readonly string[], value: TomlValue | null): string {
  if (text.startsWith('\ufeff')) return `\ufeff${setTomlValue(text.slice(1), at, value)}`;
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const outline = outlineToml(text);
  const pair = outline.find((item): item is Pair => item.type === 'pair' && isDeepStrictEqual(item.at, at));
  if (!pair) return value === null ? text : insert(text, outline, at, value, eol);
  if (value === null)
    return pair.parent.type === 'TOMLInlineTable' ? cutItem(text, pair.node.range) : cut(text, pair.node.range);

  const current = pair.node.value;
  if (isDeepStrictEqual(getStaticTOMLValue(current), value)) return text;
  if (current.type === 'TOMLArray' && Array.isArray(value))
    return setTomlValue(stepArray(text, current, value, eol), at, value);
  return splice(text, ...current.range, formatValue(value));
}

/** An edit sets the value at a path. With no value, it removes what is there. */
export interface TomlEdit {
  at: string[];
  value?: unknown;
}

function setToml(text: string, at: string[], value: unknown): string {
  if (!isMap(value)) return setTomlValue(text, at, value as TomlValue);
  return Object.entries(value).reduce((edited, [key, item]) => setToml(edited, [...at, key], item), text);
}

function removeToml(text: string, at: string[]): string {
  const within = outlineToml(text).filter((item) => startsWithPath(item.at, at));
  const pair = within.find((item) => item.type === 'pair' && item.at.every((key) => typeof key === 'string'));
  if (pair) return removeToml(setTomlValue(text, pair.at.map(String), null), at);
  const [start, end] = within[0]?.node.range ?? [];
  if (start === undefined) return text;
  const above = text.slice(0, start).replace(/(?<=\n)\r?\n$/, '');
  return removeToml(above + text.slice(end).replace(/^[ \t]*\r?\n/, ''), at);
}

/** The path ends with the table's index in its list. Comments below its last key stay. */
export function removeTomlTable(text: string, at: KeyPath): string {
  if (text.startsWith('\ufeff')) return `\ufeff${removeTomlTable(text.slice(1), at)}`;
  const node = outlineToml(text).find((item) => item.type === 'table' && isDeepStrictEqual(item.at, at))?.node;
  if (node?.type !== 'TOMLTable') return node ? cutItem(text, node.range) : text;
  const above = text.slice(0, node.range[0]).replace(/(?<=\n)\r?\n$/, '');
  return above + text.slice(node.range[1]).replace(/^[ \t]*(?:#.*)?\r?\n/, '');
}

const editInTurn = (text: string, edits: readonly TomlEdit[]) =>
  edits.reduce(
    (edited, { at, value }) => (value === undefined ? removeToml(edited, at) : setToml(edited, at, value)),
    text,
  );

/** A path lies in one table of the second level, such as one server's. */
const tableOf = (at: KeyPath) => JSON.stringify(at.slice(0, 2));

/**
 * Each edit parses the text that it is given, so a table that stands in one piece under its own headers is cut out and
 * edited alone. That keeps the time for many servers linear.
 */
export function editToml(text: string, edits: readonly TomlEdit[]): string {
  if (text.startsWith('\ufeff')) return `\ufeff${editToml(text.slice(1), edits)}`;
  const pieces: { table: string; end: number }[] = [];
  const outline = outlineToml(text);
  for (const { at, node } of outline) {
    if (node.type !== 'TOMLTable' && node.type !== 'TOMLTopLevelTable') continue;
    const last = at.length === 0 ? node.body.findLast(({ type }) => type === 'TOMLKeyValue') : node;
    const end = last ? text.indexOf('\n', last.range[1]) + 1 || text.length : 0;
    if (pieces.at(-1)?.table === tableOf(at)) pieces.pop();
    pieces.push({ table: tableOf(at), end });
  }
  const counts = Map.groupBy(pieces, ({ table }) => table);
  // A dotted key or an inline table above may hold any part of a table.
  const isScattered = new Set(
    outline.flatMap((item) => {
      const depth = item.type === 'pair' ? item.at.length - item.node.key.keys.length : 2;
      return depth < 2 ? [item.at[0]] : [];
    }),
  );
  const standsAlone = ({ at }: TomlEdit) =>
    at.length > 1 && !isScattered.has(at[0]) && (counts.get(tableOf(at))?.length ?? 0) < 2;
  const byTable = Map.groupBy(edits.filter(standsAlone), ({ at }) => tableOf(at));

  // The line before a piece gives its editor the file's line ending, and something to put a blank line after.
  const before = text.includes('\r\n') ? '#\r\n' : '#\n';
  const editPiece = (piece: string, own: TomlEdit[] | undefined) =>
    own ? editInTurn(before + piece, own).slice(before.length) : piece;
  const kept = pieces.map(({ table, end }, index) =>
    editPiece(text.slice(pieces[index - 1]?.end ?? 0, end), byTable.get(table)),
  );
  const old = kept.join('') + text.slice(pieces.at(-1)?.end ?? 0);
  const added = [...byTable].map(([table, own]) => (counts.has(table) ? '' : editPiece('', own))).join('');
  const gap = added && old.trim() && !old.endsWith('\n') ? before.slice(1) : '';
  return editInTurn(
    old + gap + (old.trim() ? added : added.trimStart()),
    edits.filter((edit) => !standsAlone(edit)),
  );
}

/** An undefined value removes its key. A new key goes first, since the keys of the top level must come before any table. */
export function setTopLevelKeys(text: string, keys: Readonly<Record<string, unknown>>): string {
  const present = Object(readToml(text));
  const added = Object.entries(keys).filter(([key, value]) => value !== undefined && !Object.hasOwn(present, key));
  const head = added.length > 0 ? `${stringify(Object.fromEntries(added)).trimEnd()}\n` : '';
  const hasOnlyPlainValues = added.every(([, value]) => !isMap(value));
  if (text === '' && hasOnlyPlainValues) return head;
  return editToml(
    head + text,
    Object.entries(keys).map(([key, value]) => ({ at: [key], value })),
  );
}
