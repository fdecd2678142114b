// This is the one editor of Markdown files with front matter. It changes the lines of the keys that it is given and no
// other byte, and reads each result again before it returns it.

import { isDeepStrictEqual } from 'node:util';
import { dump } from 'js-yaml';
import { DotdeckError } from '../../shared/errors.ts';
import { Report } from '../base/diagnostics.ts';
import { type Document, parseDocument, splitFrontMatter, withFrontMatter } from './front-matter.ts';
import { quoteGlobs } from './globs.ts';
import { toPlainText } from './line-endings.ts';
import { fold } from './names.ts';
import { isPlainScalar } from './plain-front-matter.ts';
import type { Field, Value } from './values.ts';

export type FrontMatterValue = string | number | boolean | readonly string[] | { [key: string]: FrontMatterValue };

/** Null and undefined remove the key. */
export type FrontMatterChanges = Readonly<Record<string, FrontMatterValue | null | undefined>>;

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'(?!')`;
const BRACKETED = String.raw`[[{](?:${QUOTED}|[^"'#])*[\]}]`;
/** The groups are the key with its colon, the gap, and any comment after the value. */
const KEY_LINE = new RegExp(
  String.raw`^( *(?:(?:${QUOTED})[ \t]*|[^\s:][^:]*):)(?:([ \t]+)(?!#)(?:${QUOTED}|${BRACKETED}|\S.*?))??([ \t]+#.*|[ \t]*)$`,
  's',
);

const withNewlines = (text: string) => text.replace(/\r\n?/g, '\n');
const endingOf = (line = '') => /\r\n?$|\n$/.exec(line)?.[0];
/** Each line keeps its own ending, so that a file with mixed endings is put together as it was. */
const splitLines = (text: string) => text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? ([] as string[]);
const indentOf = (line = '') => /^ */.exec(line)?.[0] ?? '';

/**
 * The text may have a byte order mark and any line endings, as it was saved. One that does not parse throws a
 * `ReadError`.
 */
export function readDocument(text: string): Document {
  const [plain, report] = [toPlainText(text), new Report({ layer: 'global', path: '' })];
  // A rule may have a list of unquoted globs, which its reader takes.
  return report.attempt(() => parseDocument(plain, report)) ?? parseDocument(plain, report, quoteGlobs);
}

/** The reader gives a value back with every scalar as text. */
function asRead(value: FrontMatterValue): Value {
  if (typeof value !== 'object') return String(value);
  if (Array.isArray(value)) return [...value];
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, asRead(member)]));
}

/** `inline` goes after the key's colon, and the lines of `below` go under it. */
function formatValue(value: FrontMatterValue, asBlockList: boolean): { inline: string; below: string[] } {
  if (isPlainScalar(value)) return { inline: value, below: [] };
  const isFlowList = Array.isArray(value) && !asBlockList;
  const format = (forceQuotes: boolean) =>
    dump(
      { key: value },
      {
        lineWidth: -1,
        noRefs: true,
        ...(forceQuotes && { forceQuotes, quoteStyle: 'double' }),
        ...(isFlowList && { flowLevel: 1 }),
      },
    )
      .slice('key:'.length, -1)
      .split('\n');
  // In double quotes, text of several lines takes one, and so cannot hold a fence or swallow the comment below it.
  const [inline = '', ...below] = format(isFlowList || JSON.stringify(value).includes('\\n'));
  return { inline: inline.replace(/^ /, ''), below };
}

/** The result is an index among the lines, or undefined for a file without front matter. */
function closingFence(lines: string[]): number | undefined {
  const { firstLine } = splitFrontMatter(withNewlines(lines.join('')));
  return firstLine === 1
    ? undefined
    : lines.findIndex((line, index) => index >= firstLine - 1 && line.startsWith('---'));
}

/** The result replaces a key's lines. Both are without their line endings. */
function replacementOf(old: string[], value: FrontMatterValue | null, isCut = false): string[] {
  const [, name = '', gap = ' ', after = ''] = KEY_LINE.exec(old[0] ?? '') ?? [];
  const indent = indentOf(name);
  // In `Fix #7`, what YAML takes for a comment is the end of the old text, and goes with it.
  const comment = isCut ? '' : after;
  if (value === null) return comment.trim() ? [indent + comment.trim()] : [];
  const { inline, below } = formatValue(value, /^\s*- /.test(old[1] ?? ''));
  return [name + (inline && gap + inline) + comment, ...below.map((line) => indent + line)];
}

function newBlock(key: string, value: FrontMatterValue | null): string {
  return withFrontMatter({ [key]: value }, '', (name, each) => replacementOf([`${name}:`], each).join('\n'));
}

function rewriteKey(text: string, fields: Field[], key: string, value: FrontMatterValue | null): string {
  const lines = splitLines(text);
  const close = closingFence(lines);
  if (close === undefined) return newBlock(key, value).replaceAll('\n', endingOf(lines[0]) ?? '\n') + text;
  const starts = fields.map(({ line }) => line - 1).sort((a, b) => a - b);
  const targets = fields.filter((field) => fold(field.key) === fold(key));
  if (targets.length === 0) {
    const added = replacementOf([`${indentOf(lines[starts[0] ?? close])}${key}:`], value);
    lines.splice(close, 0, ...added.map((line) => line + endingOf(lines[close - 1])));
  }
  for (const target of targets.sort((a, b) => b.line - a.line)) {
    const start = target.line - 1;
    const depth = indentOf(lines[start]).length;
    const isSpare = (line = '') => !line.trim() || (line.trimStart().startsWith('#') && indentOf(line).length <= depth);
    let end = starts.find((other) => other > start) ?? close;
    while (end > start + 1 && isSpare(lines[end - 1])) end -= 1;
    const old = lines.slice(start, end).map((line) => line.replace(/[\r\n]+$/, ''));
    lines.splice(
      start,
      end - start,
      ...replacementOf(old, value, target.uncut !== undefined).map((line) => line + endingOf(lines[start])),
    );
  }
  return lines.join('');
}

/** The blank lines around the old body stay. */
function rewriteBody(text: string, body: string): string {
  const lines = splitLines(text);
  const headLength = (closingFence(lines) ?? -1) + 1;
  const ending = endingOf(lines[headLength]) ?? endingOf(lines[0]) ?? '\n';
  // A body that opens with a rule would be taken for front matter.
  const fences = body.startsWith('---') ? withFrontMatter({}).replaceAll('\n', ending) : '';
  const head = lines.slice(0, headLength).join('') || fences;
  if (!body) return head;
  const old = lines.slice(headLength).join('');
  const before = old.trim() ? (/^\s*[\r\n]/.exec(old)?.[0] ?? '') : head && ending;
  const after = old.trim() ? old.slice(old.trimEnd().length) : ending;
  return head + (head && !endingOf(head) ? ending : '') + before + body.replaceAll('\n', ending) + after;
}

/** The result is undefined where the edit has broken the file. */
function readAgain(text: string): Document | undefined {
  return new Report({ layer: 'global', path: '' }).attempt(() => readDocument(text));
}

const pairsOf = (fields: Field[]) => fields.map(({ key, value }) => [key, value]);

function setKey(text: string, key: string, value: FrontMatterValue | null): string {
  const isTarget = (field: Field) => fold(field.key) === fold(key);
  const isSet = ({ fields }: Document) => {
    const found = fields.filter(isTarget);
    if (value === null) return found.length === 0;
    return found.length > 0 && found.every((field) => !field.uncut && isDeepStrictEqual(field.value, asRead(value)));
  };
  const restOf = ({ fields, body }: Document) => [body, pairsOf(fields.filter((field) => !isTarget(field)))];

  const before = readDocument(text);
  // To other tools `"true"` is text, so a flag or a number is written even where it reads the same here.
  if (isSet(before) && typeof value !== 'boolean' && typeof value !== 'number') return text;
  const result = rewriteKey(text, before.fields, key, value);
  const after = readAgain(result);
  if (after && isSet(after) && isDeepStrictEqual(restOf(before), restOf(after))) return result;
  throw new DotdeckError('refused', `"${key}" cannot be changed here without touching other keys. Edit the text.`);
}

function setBody(text: string, body: string): string {
  const before = readDocument(text);
  if (before.body === body) return text;
  const result = rewriteBody(text, body);
  const after = readAgain(result);
  if (after?.body === body && isDeepStrictEqual(pairsOf(before.fields), pairsOf(after.fields))) return result;
  throw new DotdeckError(
    'refused',
    'The body cannot be changed here without touching the front matter. Edit the text.',
  );
}

/** A new file is written whole, and read once. The result is undefined where it does not read as it was meant. */
function newFile(changes: FrontMatterChanges, body: string): string | undefined {
  const pairs = Object.entries(changes).flatMap(([key, value]) =>
    value === null || value === undefined ? [] : [[key, value] as const],
  );
  const keys = Object.keys(changes);
  if (pairs.length === 0 || new Set(keys.map(fold)).size < keys.length) return undefined;
  const lines = pairs.flatMap(([key, value]) => replacementOf([`${key}:`], value));
  const text = `---\n${lines.join('\n')}\n---\n${body && `\n${body}\n`}`;
  const read = readAgain(text);
  const meant = pairs.map(([key, value]) => [key, asRead(value)]);
  const isWhole = read?.body === body && read.fields.every(({ uncut }) => !uncut);
  return isWhole && isDeepStrictEqual(pairsOf(read.fields), meant) ? text : undefined;
}

/**
 * An edit sets or removes top-level keys, each in whatever spelling the file has, and sets the body if one is given. An
 * empty `text` gives a new file. A `text` that does not parse throws a `ReadError`, and an edit that would change
 * anything else throws a `DotdeckError`.
 */
export function editFrontMatter(text: string, changes: FrontMatterChanges, body?: string): string {
  const written = text === '' ? newFile(changes, withNewlines(body ?? '').trim()) : undefined;
  if (written !== undefined) return written;
  const mark = text.startsWith('\ufeff') ? '\ufeff' : '';
  let edited = text.slice(mark.length);
  for (const [key, value] of Object.entries(changes)) edited = setKey(edited, key, value ?? null);
  return mark + (body === undefined ? edited : setBody(edited, withNewlines(body).trim()));
}
