import { isDeepStrictEqual } from 'node:util';
import { visit } from 'jsonc-parser';
import { parse, TomlError } from 'smol-toml';
import { DotdeckError } from '../../shared/errors.ts';
import type { KeyPath } from '../formats/field.ts';
import { isMap } from '../formats/field.ts';
import { editJson, readJson } from '../formats/json-edit.ts';
import { setTomlValue, type TomlValue } from '../formats/toml-edit.ts';
import { outlineToml, startsWithPath } from '../formats/toml-outline.ts';

/** Sets the value at a path, or removes what is there for undefined. */
export interface Edit {
  at: string[];
  value?: unknown;
}

/** How a structured file is read, and changed in no more bytes than it must be. */
export interface Syntax {
  /** Throws `parse_error`. */
  parse(text: string): unknown;
  edit(text: string, edits: readonly Edit[]): string;
}

export const json: Syntax = { parse: readJson, edit: editJson };

/** The keys of the JSON object at a path whose values hold a comment. */
export function commentedKeys(text: string, at: readonly string[]): Set<string> {
  const found = new Set<string>();
  const open: (string | number)[][] = [];
  visit(text, {
    onObjectBegin: (_offset, _length, _line, _column, pathOf) => void open.push(pathOf()),
    onObjectEnd: () => open.pop(),
    onComment() {
      const path = open.at(-1) ?? [];
      if (path.length > at.length && startsWithPath(path, at)) found.add(String(path[at.length]));
    },
  });
  return found;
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

const editInTurn = (text: string, edits: readonly Edit[]) =>
  edits.reduce(
    (edited, { at, value }) => (value === undefined ? removeToml(edited, at) : setToml(edited, at, value)),
    text,
  );

/** Which table of the second level, such as one server's, a path lies in. */
const tableOf = (at: KeyPath) => JSON.stringify(at.slice(0, 2));

/**
 * Each edit parses the text that it is given, so a table that stands in one piece under its own headers is cut out and
 * edited alone. That keeps the time for many servers linear.
 */
function editToml(text: string, edits: readonly Edit[]): string {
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
  const standsAlone = ({ at }: Edit) =>
    at.length > 1 && !isScattered.has(at[0]) && (counts.get(tableOf(at))?.length ?? 0) < 2;
  const byTable = Map.groupBy(edits.filter(standsAlone), ({ at }) => tableOf(at));

  // The line before a piece gives its editor the file's line ending, and something to put a blank line after.
  const before = text.includes('\r\n') ? '#\r\n' : '#\n';
  const editPiece = (piece: string, own: Edit[] | undefined) =>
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

export const toml: Syntax = {
  parse(text) {
    try {
      return structuredClone(parse(text.replace(/^\ufeff/, '')));
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      // Past its first line the parser's message quotes the file, which may hold a key.
      const cause = error.message.split('\n', 1)[0]?.replace('Invalid TOML document: ', '');
      throw new DotdeckError('parse_error', `Line ${error.line}: This file is not valid TOML: ${cause}.`);
    }
  },
  edit: editToml,
};

export function valueAt(data: unknown, at: readonly string[]): unknown {
  return at.reduce((value, key) => (isMap(value) && Object.hasOwn(value, key) ? value[key] : undefined), data);
}

/** The texts in the list at a path; undefined where there is no list. */
export function listAt(data: unknown, at: readonly string[]): string[] | undefined {
  const list = valueAt(data, at);
  return Array.isArray(list) ? list.filter((item) => typeof item === 'string') : undefined;
}

/** What makes `current`, the map at `at`, agree with `wanted` in that map's keys and in `managed`. Its other keys stay. */
export function editsFor(current: unknown, at: string[], wanted: object, managed: Iterable<string>): Edit[] {
  if (!isMap(current)) return [{ at, value: wanted }];
  return [...new Set([...Object.keys(wanted), ...managed])].flatMap((key) => {
    const [before, after] = [valueAt(current, [key]), valueAt(wanted, [key])];
    if (isDeepStrictEqual(before, after)) return [];
    return isMap(before) && isMap(after)
      ? editsFor(before, [...at, key], after, Object.keys(before))
      : [{ at: [...at, key], value: after }];
  });
}
