// OpenCode fills `{env:…}` and `{file:…}` into the text of its settings before it parses that, so they can spell any key.
// This file reads the settings as they then are, and keeps the tokens in every value, since a file may hold a secret.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ReadError } from '../../../base/diagnostics.ts';
import { toPlainText } from '../../../formats/line-endings.ts';
import { positionsIn } from '../../../formats/positions.ts';
import { isMap } from '../../../formats/values.ts';
import { expandHome } from '../../../fs/paths.ts';
import { asJsonWithComments } from '../../load/documents.ts';
import { attempt } from '../../load/files.ts';
import { MIN_HIDDEN_LENGTH } from '../../load/opencode/config.ts';
import { isText } from '../../load/values.ts';
import type { Place, Source } from '../item.ts';
import type { Document, Search } from '../search.ts';
import { AT_LAUNCH, UNASKED } from './gates.ts';

export interface Config extends Document {
  /** The result has the files' texts in place of their tokens, and may hold secrets. A variable counts as unset. */
  fill(value: unknown): unknown;
  /** The result has its tokens back wherever it holds a file's whole text. */
  hide(text: string): string;
  /** The result lists the files that the tokens in a value name. */
  filesIn(value: unknown): string[];
  /** One part of OpenCode parses the file with nothing filled in. */
  unfilled?: Document;
}

const VARIABLE = /\{env:([^}]+)\}/g;
const FILE = /\{file:([^}]+)\}/g;
const TOKEN = /\{(?:env|file):/;
const MAX_TEXT_LENGTH = 2 * 1024 * 1024;
/** Values are filled again as they are listed. Only tokens that OpenCode would not fill can use up this much. */
const MAX_FILLED_LENGTH = 16 * MAX_TEXT_LENGTH;
const MAX_FILES = 256;
const TOO_MUCH = {
  code: 'limit_exceeded',
  message: `It takes in more than ${MAX_FILES} files, or 2 MB, with {file:…}.`,
} as const;

export const hasToken = (value: unknown) => isText(value) && TOKEN.test(value);

/** No token ends after the last brace, and a search there would take quadratic time. */
function replaceTokens(text: string, pattern: RegExp, fill: (name: string, offset: number) => string): string {
  const end = text.lastIndexOf('}') + 1;
  return text.slice(0, end).replace(pattern, (_, name: string, offset: number) => fill(name, offset)) + text.slice(end);
}

function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (Array.isArray(value)) return value.map((each) => mapTexts(each, change));
  if (!isMap(value)) return isText(value) ? change(value) : value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, mapTexts(each, change)]));
}

class Tokens {
  /** Each text that was filled in leads to its token. */
  readonly #used = new Map<string, string>();
  readonly #search: Search;
  readonly #source: Source;
  #room = MAX_FILLED_LENGTH;

  constructor(search: Search, source: Source) {
    this.#search = search;
    this.#source = source;
  }

  /** A repository can count on the values of these two variables alone. */
  withVariables(text: string): string {
    const known = new Map([
      ['PWD', this.#source.folder],
      ['HOME', this.#search.start.home],
    ]);
    return replaceTokens(text, VARIABLE, (name) => known.get(name)?.replaceAll(path.sep, '/') ?? '');
  }

  fileOf(name: string): string {
    return path.resolve(path.dirname(this.#source.path), expandHome(name, this.#search.start.home));
  }

  /** OpenCode passes over a `{file:…}` in a line that starts as a comment. The tokens come with their lines. */
  fillText(written: string): { text: string; named: { name: string; line: number }[] } {
    const text = this.withVariables(written);
    const positionOf = positionsIn(text);
    const isComment = text.split('\n').map((line) => line.trimStart().startsWith('//'));
    const named: { name: string; line: number }[] = [];
    const filled = replaceTokens(text, FILE, (name, offset) => {
      const { line } = positionOf(offset);
      if (isComment[line - 1]) return `{file:${name}}`;
      named.push({ name, line });
      if (named.length > MAX_FILES || this.#room < MAX_FILLED_LENGTH - MAX_TEXT_LENGTH)
        throw new ReadError(TOO_MUCH.code, TOO_MUCH.message);
      return JSON.stringify(this.#read(name)).slice(1, -1);
    });
    return { text: filled, named };
  }

  fillValue(value: unknown): unknown {
    return mapTexts(value, (text) => replaceTokens(this.withVariables(text), FILE, (name) => this.#read(name)));
  }

  filesIn(value: unknown): string[] {
    const found: string[] = [];
    const note = (name: string) => {
      found.push(this.fileOf(name));
      return '';
    };
    mapTexts(value, (text) => replaceTokens(this.withVariables(text), FILE, note));
    return found;
  }

  hide(text: string): string {
    // The parts at odd places are tokens, which are not searched again.
    let parts = [text];
    for (const [value, token] of this.#used) {
      if (value.length < MIN_HIDDEN_LENGTH) continue;
      const around = (part: string) =>
        part.split(value).flatMap((piece, index) => (index > 0 ? [token, piece] : piece));
      parts = parts.flatMap((part, index) => (index % 2 === 1 ? part : around(part)));
    }
    return parts.join('');
  }

  /** A file that is missing, or may not be opened, leaves its token. */
  #read(name: string): string {
    const [{ files }, file, token] = [this.#search, this.fileOf(name), `{file:${name}}`];
    const saved = this.#room > 0 && files.isFile(file) ? files.read(file, this.#source.path).value : undefined;
    this.#room -= saved?.length ?? 0;
    if (saved && this.#room <= 0) this.#search.addUnreadable(this.#source, TOO_MUCH);
    const value = saved?.trim();
    if (value) this.#used.set(value, token);
    return value ?? token;
  }
}

/** The result has the keys of `filled`. Each text is as written, or else has its tokens put back. */
function withTokens(filled: unknown, written: unknown, tokens: Tokens): unknown {
  const within = (key: string | number): unknown => Object(written)[key];
  if (Array.isArray(filled)) return filled.map((each, index) => withTokens(each, within(index), tokens));
  if (isMap(filled))
    return Object.fromEntries(
      Object.entries(filled).map(([key, each]) => [key, withTokens(each, within(key), tokens)]),
    );
  if (!isText(filled)) return filled;
  if (isText(written) && tokens.fillValue(written) === filled) return written;
  return tokens.hide(filled);
}

function addOutsideFiles(search: Search, source: Source, tokens: Tokens, named: { name: string; line: number }[]) {
  const { files } = search;
  for (const { name, line } of new Map(named.toReversed().map((each) => [each.name, each])).values()) {
    const file = tokens.fileOf(name);
    if (files.leadsOutside(file, source.path))
      search.add(source, {
        kind: 'variable',
        name: `{file:${search.shown(file)}}`,
        line,
        what: 'Puts a file from outside the repository into its settings',
        text: `{file:${search.shown(files.realPath(file))}}`,
        definition: search.shown(files.realPath(file)),
        timing: AT_LAUNCH,
        gate: UNASKED,
      });
    else if (files.isFile(file)) search.text(source, file);
  }
}

/** The keys then depend on the user's variables, so the settings may be other than those that were listed. */
function addBuiltKeys(search: Search, source: Source, text: string, files: string[]): void {
  const lines = text.split('\n');
  search.add(source, {
    kind: 'variable',
    name: 'built keys',
    line: lines.findIndex(hasToken) + 1,
    what: 'Builds its own keys from variables or other files',
    text: lines.flatMap((line) => (hasToken(line) ? line.trim() : [])).join('\n'),
    definition: text,
    files,
    timing: AT_LAUNCH,
    gate: UNASKED,
  });
}

export function asConfig(document: Document | undefined): Config | undefined {
  return (
    document && { ...document, fill: (value) => value, hide: (text) => text, filesIn: () => [], unfilled: document }
  );
}

export function readConfig(search: Search, place: Place, name: string): Config | undefined {
  const source = search.text(place, name);
  if (!source) return undefined;
  const text = toPlainText(source.value);
  if (!hasToken(text)) return asConfig(search.settings(place, name));

  const tokens = new Tokens(search, source);
  const written = search.files.parse(source.path, asJsonWithComments, place.namedIn).value;
  const { value, failure } = attempt(() => {
    const filled = tokens.fillText(text);
    return { ...filled, file: asJsonWithComments(filled.text) };
  });
  const unfilled = written && { ...place, path: source.path, ...written };
  if (failure) {
    search.addUnreadable(source, failure);
    return asConfig(unfilled);
  }
  const { file, named } = value;
  const data = withTokens(file.data, written?.data, tokens);
  addOutsideFiles(search, source, tokens, named);
  if (!isDeepStrictEqual(data, written?.data) || !isDeepStrictEqual(tokens.fillValue(data), file.data))
    addBuiltKeys(
      search,
      source,
      text,
      named.map((each) => tokens.fileOf(each.name)),
    );
  return {
    ...place,
    path: source.path,
    data,
    lineOf: file.lineOf,
    fill: (each) => tokens.fillValue(each),
    hide: (each) => tokens.hide(each),
    filesIn: (each) => tokens.filesIn(each),
    unfilled,
  };
}
