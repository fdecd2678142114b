// This is the fast path. A property test holds it to the YAML parser.
import { MAX_FRONT_MATTER_BYTES } from '../base/limits.ts';
import type { Field, Value } from './values.ts';

// These ranges hold no control, space-like or non-character code point, whose meaning in YAML depends on where it
// stands.
const BEYOND_ASCII = String.raw`\u00a1-\u167f\u2010-\u2027\u3001-\ud7ff`;
const KEY = String.raw`([A-Za-z][\w-]{0,99}):`;
/** An unquoted value starts with a letter or digit, and holds no comment and no colon that starts a mapping. */
const UNQUOTED = `([A-Za-z0-9](?:[ !"$-9;-~${BEYOND_ASCII}]|:(?=[!-~]))*)`;
/** A quoted value holds no escape. */
const QUOTED = String.raw`"([ !#-[\]-~${BEYOND_ASCII}]*)"|'([ -&(-~${BEYOND_ASCII}]*)'`;
const TEXT_LINE = `[!-~${BEYOND_ASCII}][ -~${BEYOND_ASCII}]*`;

const PAIR = new RegExp(String.raw`${KEY} +(?:${UNQUOTED}|${QUOTED})\n`, 'y');
/** A block is a key above lines of one indentation, which are a `>` or `|` text, or else a map. */
const BLOCK = new RegExp(String.raw`${KEY}(?: +([>|])(-?))?\n( +)(${TEXT_LINE}(?:\n\4${TEXT_LINE})*)\n`, 'y');

const NULL_WORDS = new Set(['null', 'Null', 'NULL']);
// A character of these forms takes at most three bytes.
const SURELY_WITHIN_LIMIT = MAX_FRONT_MATTER_BYTES / 3;

interface Item {
  key: string;
  value: Value;
  lineCount: number;
  end: number;
}

function readPair(text: string, start: number): Item | undefined {
  PAIR.lastIndex = start;
  const match = PAIR.exec(text);
  const unquoted = match?.[2]?.trimEnd();
  if (!match?.[1] || (unquoted && NULL_WORDS.has(unquoted))) return undefined;
  return { key: match[1], value: unquoted ?? match[3] ?? match[4] ?? '', lineCount: 1, end: PAIR.lastIndex };
}

function readBlock(text: string, start: number): Item | undefined {
  BLOCK.lastIndex = start;
  const [whole, key, style, strips, indent, block] = BLOCK.exec(text) ?? [];
  if (!whole || !key || !block) return undefined;
  const lines = block.split(`\n${indent}`);
  const place = { lineCount: lines.length + 1, end: start + whole.length };
  if (style) return { key, value: lines.join(style === '>' ? ' ' : '\n') + (strips ? '' : '\n'), ...place };
  const pairs = `${lines.join('\n')}\n`;
  const members = readFields(pairs, 0, pairs.length);
  return members && { key, value: Object.fromEntries(members.map((each) => [each.key, each.value])), ...place };
}

function readFields(text: string, start: number, end: number, firstLine = 1): Field[] | undefined {
  const fields: Field[] = [];
  for (let at = start, line = firstLine; at < end; ) {
    const item = readPair(text, at) ?? readBlock(text, at);
    if (!item || NULL_WORDS.has(item.key) || fields.some(({ key }) => key === item.key)) return undefined;
    fields.push({ key: item.key, value: item.value, line, column: 1 });
    line += item.lineCount;
    at = item.end;
  }
  return fields;
}

/**
 * Nearly all skills keep to a few forms of front matter, and this reads those several times faster than the YAML
 * parser. The result is undefined for anything else.
 */
export function readPlainFrontMatter(text: string): { fields: Field[]; bodyStart: number } | undefined {
  if (!text.startsWith('---\n')) return undefined;
  const end = text.indexOf('\n---\n', 3) + 1;
  if (end === 0 || end > SURELY_WITHIN_LIMIT) return undefined;
  // A slice keeps the whole file in memory for as long as any value cut from it lives. Joining makes a copy.
  const fields = readFields(`${text.slice(0, end)}---`, 4, end, 2);
  return fields && { fields, bodyStart: end + 4 };
}

/** A name or a simple sentence needs no quotes, and so no YAML writer. A short word might read as a flag or as null. */
export const isPlainScalar = (value: unknown): value is string =>
  typeof value === 'string' && /^(?![a-z]{1,5}$)[a-z][\w ,.()/'-]*(?<! )$/i.test(value);

/** A whole YAML file may keep to the same few forms. The result is undefined for any other. */
export function readPlainYaml(text: string): Field[] | undefined {
  const lines = `${text.trimEnd()}\n`;
  return lines.length > SURELY_WITHIN_LIMIT ? undefined : readFields(lines, 0, lines.length);
}
