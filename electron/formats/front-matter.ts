// This file splits, reads and writes front matter. `front-matter-edit.ts` changes it in a file that has some.
import matter from 'gray-matter';
import { ReadError, type Report } from '../base/diagnostics.ts';
import { MAX_FRONT_MATTER_BYTES } from '../base/limits.ts';
import { fold } from './names.ts';
import { readPlainFrontMatter } from './plain-front-matter.ts';
import { positionsIn } from './positions.ts';
import type { Field } from './values.ts';
import { parseYamlFields, type YamlField } from './yaml.ts';
import { PROSE_KEYS, type QuotedValue, quoteDotAgentsTexts, quoteInvalidValues } from './yaml-repair.ts';

export interface Document {
  fields: Field[];
  body: string;
}

/** A kind may have values that people write in a way that is not YAML. A repair quotes them, and moves no line. */
export type Repair = (block: string) => string;

const OPENING_FENCE = /^(\s*\n)?---(?!-)([^\n]*)/;
const CLOSING_FENCE = /^\n---(-*)[ \t]*(?:\n|$)/;
/** No `#` can be part of a flag or a number. */
const NOT_TEXT = /^(true|false|yes|no|on|off|[\d.]+)$/i;
const QUOTE = { fix: 'Quote the value' };
/** `#12` is probably meant as text, where `# why` is probably meant as a comment. */
const looksLikeText = (comment: string) => /^\s*#\S/.test(comment);
/** This pattern finds such text on the key's own line, where quotes around the rest of the line would keep it. */
const TEXT_AFTER_HASH = /^[^:]*:(?![ \t]+[&!])(?:(?![ \t]#).)*[ \t]#\S/;

function refuseCode(): never {
  throw new Error('Front matter is never run as code.');
}

/**
 * gray-matter would run a block that opens with `---js`. It is never shown an opening line that names a language, and
 * its engines for code are replaced as well. Its YAML engine reads nothing, because `yaml.ts` also needs positions.
 */
const ENGINES = { js: refuseCode, javascript: refuseCode, yaml: { parse: () => ({}) } };

/** Nearly every block closes within this many characters. */
const HEAD_LENGTH = 1024;

/** gray-matter splits a text that opens with a bare `---`. The block that it gives starts with a newline. */
function splitAtFences(text: string): { matter: string; content: string } {
  // It encodes all that it is given into a buffer, which for a long body costs more than the split. So it first gets
  // the text up to a blank line, and then a longer start. Either is enough if some of the body is in it.
  const start = text.slice(0, HEAD_LENGTH);
  for (const head of [start.slice(0, start.indexOf('\n\n', 3) + 2), start]) {
    if (head.length < '---\n---'.length) continue;
    const split = matter(head, { engines: ENGINES });
    if (split.content) return { matter: split.matter, content: text.slice(head.length - split.content.length) };
  }
  // Its search for comments takes seconds over 40,000 blank lines, so a marker breaks up each long run of them.
  const marker = crypto.randomUUID();
  const whole = matter(text.replace(/\s{64}(?=\s)/g, `$&${marker}`), { engines: ENGINES });
  return { matter: whole.matter.replaceAll(marker, ''), content: whole.content.replaceAll(marker, '') };
}

/**
 * A Markdown file is cut at its fences, and `firstLine` is the line on which the block starts. Broken fences throw a
 * `ReadError`.
 */
export function splitFrontMatter(text: string): { block: string; firstLine: number; body: string } {
  const [opening, blankLines = '', language = ''] = OPENING_FENCE.exec(text) ?? [];
  if (opening === undefined) return { block: '', firstLine: 1, body: text.trim() };

  const fence = { line: blankLines.split('\n').length, column: 1 };
  if (!/^(ya?ml)?$/i.test(language.trim())) {
    throw new ReadError('parse_error', 'Only YAML front matter is read. Leave nothing after the opening "---".', fence);
  }
  const { matter: block, content } = splitAtFences(opening === '---' ? text : `---${text.slice(opening.length)}`);

  // gray-matter accepts a block that never closes, and takes any line that starts with `---` for the closing fence.
  const closeAt = opening.length + block.length;
  if (closeAt === text.length) {
    const message = 'The front matter never closes. End it with a line that holds only "---".';
    throw new ReadError('parse_error', message, fence);
  }
  const [, extraDashes] = CLOSING_FENCE.exec(text.slice(closeAt)) ?? [];
  if (extraDashes === undefined) {
    const message = 'A line that starts with "---" closes the front matter. Move the text after it to another line.';
    throw new ReadError('parse_error', message, positionsIn(text)(closeAt + 1));
  }
  return {
    // Joining copies the block, so that a value does not keep the whole file in memory.
    block: `${block}\n`.slice(1, -1),
    firstLine: fence.line + 1,
    body: content.slice(extraDashes.length).trim(),
  };
}

/** JSON is also YAML, and puts any value on one line. */
const formatAsJson = (key: string, value: unknown) => `${key}: ${JSON.stringify(value)}`;

/**
 * The result is a new block of front matter above the body. `format` writes one key as YAML, and an undefined value is
 * left out.
 */
export function withFrontMatter<Value>(
  keys: Readonly<Record<string, Value | undefined>>,
  body = '',
  format: (key: string, value: Value) => string = formatAsJson,
): string {
  const linesOf = (data: object) =>
    Object.entries(data).flatMap(([key, value]) => (value === undefined ? [] : format(key, value)));
  // gray-matter trims the block, which would cut a value that ends in a wide space. A comment shields the end.
  const yaml = { ...ENGINES.yaml, stringify: (data: object) => [...linesOf(data), '#'].join('\n') };
  // Given a string, `stringify` would first read it as a file, and take a body that opens with `---` for front matter.
  const written = matter.stringify({ content: body }, keys, { engines: { ...ENGINES, yaml } });
  // The comment goes again, and so does the newline that gray-matter adds to a body that lacks one.
  return written.replace('\n#\n---\n', '\n---\n').slice(0, body.endsWith('\n') ? undefined : -1);
}

/** The body is the text after the front matter, or all of the text where the fences are broken. */
export function bodyOf(text: string): string {
  try {
    return splitFrontMatter(text).body;
  } catch {
    return text;
  }
}

function parseLeniently(written: string, firstLine: number, report: Report): YamlField[] {
  const { block, notYaml } = quoteDotAgentsTexts(written);
  // Most tools are as lenient as Dotdeck. One that is present and refuses the file gives a warning of its own.
  const cost = /skill\.md$/i.test(report.path)
    ? 'a strict reader, such as Copilot CLI, refuses the skill'
    : 'a program that takes only YAML cannot';
  const warn = ({ key, lineIndex, column }: QuotedValue) => {
    const message = `The value of "${key}" is not valid YAML. Dotdeck reads it as text, but ${cost}. Put the value in quotes.`;
    // DotAgents takes off the quotes, but would keep the backslashes that escape what is inside them.
    const needsEscapes = notYaml.length > 0 && /["\\]/.test(written.split('\n')[lineIndex] ?? '');
    const at = { line: firstLine + lineIndex, column };
    report.add('warning', 'frontmatter_not_yaml', message, at, { ...(!needsEscapes && QUOTE), isMinor: true });
  };
  notYaml.forEach(warn);
  try {
    return parseYamlFields(block, firstLine);
  } catch (error) {
    if (!(error instanceof ReadError) || error.code !== 'parse_error') throw error;
    const repaired = quoteInvalidValues(block);
    if (repaired.quoted.length === 0) throw error;
    const fields = parseYamlFields(repaired.block, firstLine);
    repaired.quoted.forEach(warn);
    return fields;
  }
}

/** A comment that may have cut a value short gets a warning. `line` is the key's own line. */
function checkComments(parsed: YamlField, line: string, report: Report): Field {
  const { key, value, comments } = parsed;
  const field = { key, value, line: parsed.line, column: parsed.column };
  const [comment] = comments;
  if (comment === undefined) return field;
  const cut = `" #" starts a YAML comment, so "${key}" ends there. Put the value in quotes to keep all of it`;
  if (PROSE_KEYS.has(fold(key)) && (typeof value === 'string' || value === null)) {
    const canQuote = TEXT_AFTER_HASH.test(line) && line.includes(value ?? '') && !comment.includes('\n');
    report.add('warning', 'truncated_value', `${cut}.`, field, canQuote ? QUOTE : undefined);
    return looksLikeText(comment)
      ? { ...field, uncut: ((value ?? '') + comment.replace(/\s*\n\s*/g, ' ')).trim() }
      : field;
  }
  // Quotes are no quick fix here: taken into a list of denied tools, a comment would undo the denial.
  if (comments.some(looksLikeText) && !(typeof value === 'string' && NOT_TEXT.test(value)))
    report.add('warning', 'truncated_value', `${cut}, or a space after the # if it is a comment.`, field);
  return field;
}

/** This is the full reading, which `parseDocument` skips for plain front matter. A fault throws a `ReadError`. */
export function parseYamlDocument(text: string, report: Report, repair?: Repair): Document {
  const { block, firstLine, body } = splitFrontMatter(text);
  if (Buffer.byteLength(block) > MAX_FRONT_MATTER_BYTES) {
    throw new ReadError('limit_exceeded', 'The front matter is larger than 64 KiB. Move long text into the body.');
  }
  const lines = block.split('\n');
  const fields = parseLeniently(repair?.(block) ?? block, firstLine, report).map((field) =>
    checkComments(field, lines[field.line - firstLine] ?? '', report),
  );
  return { fields, body };
}

/** A Markdown file need not have front matter. Front matter that cannot be read throws a `ReadError`. */
export function parseDocument(text: string, report: Report, repair?: Repair): Document {
  const plain = readPlainFrontMatter(text);
  return plain
    ? { fields: plain.fields, body: text.slice(plain.bodyStart).trim() }
    : parseYamlDocument(text, report, repair);
}
