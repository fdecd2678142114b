import matter from 'gray-matter';
import { ReadError, type Report } from '../base/diagnostics.ts';
import { MAX_FRONT_MATTER_BYTES } from '../base/limits.ts';
import { fold } from './names.ts';
import { readPlainFrontMatter } from './plain-front-matter.ts';
import { positionsIn } from './positions.ts';
import type { Field } from './values.ts';
import { parseYamlFields, type YamlField } from './yaml.ts';
import { type LooseValue, PROSE_KEYS, quoteDotAgentsTexts, quoteLooseValues } from './yaml-repair.ts';

export interface Document {
  fields: Field[];
  body: string;
}

const OPENING_FENCE = /^(\s*\n)?---(?!-)[ \t]*(.*)/;
const CLOSING_FENCE = /^\n---+[ \t]*(\n|$)/;
/** A flag or a number, which no `#` can be part of. */
const NOT_TEXT = /^(true|false|yes|no|on|off|[\d.]+)$/i;
const QUOTE = { fix: 'Quote the value' };
/** `#12` is probably meant as text, where `# why` is probably meant as a comment. */
const looksLikeText = (comment: string) => /^\s*#\S/.test(comment);
/** The same on the key's own line, where quotes around the rest of the line keep it. */
const TEXT_AFTER_HASH = /^[^:]*:(?![ \t]+[&!])(?:(?![ \t]#).)*[ \t]#\S/;

// gray-matter only finds the fences here. Its own engines would run `---js` as code, so none is left in place.
const skip = () => ({});
const NO_ENGINES = { engines: { yaml: skip, json: skip, js: skip, javascript: skip } };

/** Cuts a Markdown file at its fences. Throws a `ReadError`. */
export function splitFrontMatter(text: string): { block: string; firstLine: number; body: string } {
  const [opening, blankLines = '', language = ''] = OPENING_FENCE.exec(text) ?? [];
  if (opening === undefined) return { block: '', firstLine: 1, body: text.trim() };

  const fence = { line: blankLines.split('\n').length, column: 1 };
  if (!/^(ya?ml)?$/i.test(language.trim())) {
    throw new ReadError('parse_error', 'Only YAML front matter is read. Leave nothing after the opening "---".', fence);
  }
  const closeAt = text.indexOf('\n---', opening.length);
  if (closeAt === -1) {
    throw new ReadError(
      'parse_error',
      'The front matter never closes. End it with a line that holds only "---".',
      fence,
    );
  }
  const [closing] = CLOSING_FENCE.exec(text.slice(closeAt)) ?? [];
  if (closing === undefined) {
    const message = 'A line that starts with "---" closes the front matter. Move the text after it to another line.';
    throw new ReadError('parse_error', message, positionsIn(text)(closeAt + 1));
  }
  const block = matter(`---${text.slice(opening.length, closeAt)}\n---`, NO_ENGINES).matter;
  return { block: block.slice(1), firstLine: fence.line + 1, body: text.slice(closeAt + closing.length).trim() };
}

/** The text after the front matter; all of it where the fences are broken. */
export function bodyOf(text: string): string {
  try {
    return splitFrontMatter(text).body;
  } catch {
    return text;
  }
}

function parseLeniently(written: string, firstLine: number, report: Report): YamlField[] {
  const { block, notYaml } = quoteDotAgentsTexts(written);
  const warn = ({ key, lineIndex, column }: LooseValue) => {
    const message = `The value of "${key}" is not valid YAML. Dotdeck reads it as text, but other tools will drop this file. Put the value in quotes.`;
    // DotAgents takes off the quotes, but would keep the backslashes that escape what is inside them.
    const needsEscapes = notYaml.length > 0 && /["\\]/.test(written.split('\n')[lineIndex] ?? '');
    const at = { line: firstLine + lineIndex, column };
    report.add('warning', 'frontmatter_not_yaml', message, at, needsEscapes ? undefined : QUOTE);
  };
  notYaml.forEach(warn);
  try {
    return parseYamlFields(block, firstLine);
  } catch (error) {
    if (!(error instanceof ReadError) || error.code !== 'parse_error') throw error;
    const mended = quoteLooseValues(block);
    if (mended.quoted.length === 0) throw error;
    const fields = parseYamlFields(mended.block, firstLine);
    mended.quoted.forEach(warn);
    return fields;
  }
}

/** Warns where a comment may have cut a value short. `line` is the key's own. */
function checkComments({ comments, ...field }: YamlField, line: string, report: Report): Field {
  const { key, value } = field;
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

/** The full reading, which `parseDocument` skips for plain front matter. Throws a `ReadError`. */
export function parseYamlDocument(text: string, report: Report): Document {
  const { block, firstLine, body } = splitFrontMatter(text);
  if (Buffer.byteLength(block) > MAX_FRONT_MATTER_BYTES) {
    throw new ReadError('limit_exceeded', 'The front matter is larger than 64 KiB. Move long text into the body.');
  }
  const lines = block.split('\n');
  const fields = parseLeniently(block, firstLine, report).map((field) =>
    checkComments(field, lines[field.line - firstLine] ?? '', report),
  );
  return { fields, body };
}

/** Reads a Markdown file with optional front matter. Throws a `ReadError`. */
export function parseDocument(text: string, report: Report): Document {
  const plain = readPlainFrontMatter(text);
  return plain ? { fields: plain.fields, body: text.slice(plain.bodyStart).trim() } : parseYamlDocument(text, report);
}
