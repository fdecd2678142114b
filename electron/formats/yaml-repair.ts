// People and DotAgents write front matter that is not quite YAML. These functions quote its values so that it parses.
import { fold } from './names.ts';
import { isYamlSyntax } from './yaml.ts';

const KEY_LINE = /^( *)([\w.-]+):(?:[ \t]+(\S.*)|[ \t]*)$/;
const BLOCK_SCALAR = /^[|>][-+\d]{0,2}\s*(#.*)?$/;
const NESTED_LINE = /^\s*(-\s|[\w.-]+:(\s|$))/;
const CLOSERS: Record<string, string> = { '[': ']', '{': '}', '"': '"', "'": "'" };

/** The values of these folded keys are sentences, in which any `#` or colon may be text. */
export const PROSE_KEYS = new Set([
  ...['name', 'displayname', 'title', 'description', 'summary'],
  ...['content', 'guidelines', 'whentouse', 'argumenthint'],
]);
const LONG_KEYS = ['description', 'summary', 'content', 'guidelines', 'whentouse'];
/** A line with such a folded key is never taken for text, or a limit could vanish into a description. */
const SETTING =
  /tool|server|permission|mode|skill|hook|connection|^(id|kind|role|name|title|description|tags|colou?r|enabled|disabled?|readonly|schedule|timezone|tz|policy|features|importance|capabilities)$/;
/** This pattern matches a limit that lacks its colon. */
const BROKEN_LIMIT = /^([\w-]*[tT]ools|permission\w*|readonly|enabled|disabled?)[ \t]*[ =;]/;
const LABELS = new Set([
  ...['user', 'human', 'assistant', 'example', 'examples', 'commentary'],
  ...['note', 'important', 'warning', 'usage'],
]);
const TAG = /<(\/?)([a-z][\w-]*)(?: [^<>]*)?>/gi;

export interface QuotedValue {
  key: string;
  /** The index counts from 0, in the block. */
  lineIndex: number;
  lineCount: number;
  column: number;
}

/** A list or quote that never closes is a slip, not plain text; quoting it would hide that. */
function isUnclosed(value: string): boolean {
  const closer = CLOSERS[value.charAt(0)];
  return closer !== undefined && !value.includes(closer, 1);
}

/** The map leads from each line that opens a tag such as `<example>` to the line that closes it. */
function taggedBlocks(lines: readonly string[]): Map<number, number> {
  const [ends, open] = [new Map<number, number>(), new Map<string, number>()];
  for (const [index, line] of lines.entries()) {
    for (const [, closes, name = ''] of line.matchAll(TAG)) {
      const start = open.get(name);
      if (closes && start !== undefined) ends.set(start, index);
      if (closes) open.delete(name);
      else open.set(name, index);
    }
  }
  return ends;
}

/** A line below some prose may start the next key, or be a mere label such as `Context:` or `user:`. */
function startsKey(line: string, depth: number): boolean {
  const [, indent = '', key] = /^(\s*)["']?([\w.\p{Cf}-]+)["']?\s*:/u.exec(line) ?? [];
  if (key === undefined) return BROKEN_LIMIT.test(line);
  if (SETTING.test(fold(key))) return true;
  const isLabel = /^[A-Z](?:[a-z]+|[A-Z]+)$/.test(key) || LABELS.has(fold(key)) || /^\s*https?:/.test(line);
  return indent.length <= depth && !isLabel;
}

/** Prose may go on below its key, indented or not. The result is the index of its last line. */
function endOfProse(lines: readonly string[], start: number, depth: number, blocks: Map<number, number>): number {
  let end = start;
  for (let index = start, blockEnd = start; index < lines.length; index += 1) {
    const line = lines[index] ?? '';
    if (index > blockEnd && startsKey(line, depth)) break;
    blockEnd = Math.max(blockEnd, blocks.get(index) ?? 0);
    if (line.trim() && !line.startsWith('#')) end = index;
  }
  return end;
}

/** YAML must take these lines, and no label may stand twice as if it were a key. */
function areYaml(lines: readonly string[]): boolean {
  const keys = lines.flatMap((line) => /^[\w-]+(?=:)/.exec(line)?.[0] ?? []);
  return new Set(keys).size === keys.length && isYamlSyntax(lines.join('\n'));
}

/** Text of several lines keeps its line breaks. */
function joinProse(first: string, rest: readonly string[]): string {
  const text = [BLOCK_SCALAR.test(first) ? '' : first, ...rest]
    .map((line) => line.trim())
    .join('\n')
    .trim();
  return /^(["'])(.*)\1$/s.exec(text)?.[2] ?? text;
}

/** Each `key: value` whose value YAML rejects is quoted, and every line stays where it was. */
export function quoteInvalidValues(block: string): { block: string; quoted: QuotedValue[] } {
  const lines = block.split('\n');
  const anchors = new Set(block.match(/(?<=\s&)\S+/g));
  const blocks = taggedBlocks(lines);
  const quoted: QuotedValue[] = [];

  for (let index = 0; index < lines.length; index += 1) {
    const [line, indent = '', key = '', first = ''] = KEY_LINE.exec(lines[index] ?? '') ?? [];
    if (line === undefined || /^(#|&\S+\s*$)/.test(first)) continue;
    const start = index;
    const quote = (value: string, end: number) => {
      lines.fill('', start, end + 1)[start] = `${indent}${key}: ${JSON.stringify(value)}`;
      quoted.push({ key, lineIndex: start, lineCount: end - start + 1, column: line.length - first.length + 1 });
      index = end;
    };

    const end = LONG_KEYS.includes(fold(key)) ? endOfProse(lines, start, indent.length, blocks) : start;
    const below = lines.slice(start + 1, end + 1);
    const isIndented = (next?: string) => next !== undefined && (!next.trim() || next.search(/\S/) > indent.length);
    const isWrapped = first && below.every((next) => isIndented(next) && !NESTED_LINE.test(next));
    const areKeys = () => areYaml([line, ...below]) || areYaml([`${indent}${key}: text`, ...below]);
    if (below.length > 0 && !isWrapped && !areKeys()) {
      const text = joinProse(first, below);
      if (!isUnclosed(text)) quote(text, end);
      continue;
    }
    if (!first) continue;

    while (isIndented(lines[index + 1])) index += 1;
    const rest = lines.slice(start + 1, index + 1);
    if (BLOCK_SCALAR.test(first) || rest.some((next) => NESTED_LINE.test(next))) continue;
    const value = [first, ...rest]
      .map((part) => part.trim())
      .filter(Boolean)
      .join(' ');
    const isStrayAlias = value.startsWith('*') && !anchors.has(value.slice(1));
    if (isUnclosed(value) || (!isStrayAlias && isYamlSyntax([line, ...rest].join('\n')))) continue;
    quote(value, start + rest.findLastIndex((next) => next.trim()) + 1);
  }
  return { block: lines.join('\n'), quoted };
}

// DotAgents does not write YAML: a value is the rest of its line, whatever that holds.

/** These values are comma-separated, unless a person has written a list. */
const LIST_KEYS = ['tags', 'references'];
const TEXT_KEYS = ['group', 'series', 'filePath'];

const isNote = (block: string) => /^(kind: note|context: (auto|search-only)) *$/m.test(block);
const isStamped = (block: string) => /^kind: (agent|skill)$/m.test(block) && /^updatedAt: \d+$/m.test(block);
/** A task has no stamp, but DotAgents always writes these keys, and sorts them. */
const TASK_NAME =
  /^(enabled: \w+\nid: .+\nintervalMinutes: .+\nkind: task\n(?:last\w+: .+\n)*name: )(\S.*)$(?!\n\s+\S)/m;

/** A name that YAML reads as text keeps that reading, since a task's approval covers its name. */
function quoteTaskName(block: string): string {
  return block.replace(TASK_NAME, (whole, before: string, name: string) =>
    /^[^[{]/.test(name) && isYamlSyntax(`name: ${name}`) ? whole : before + JSON.stringify(name.trimEnd()),
  );
}

/**
 * The texts of a note, or of an agent, a skill or a task that DotAgents has saved, are quoted, and every line stays
 * where it was. `notYaml` holds those of a skill that other tools, which read the same file, cannot parse.
 */
export function quoteDotAgentsTexts(block: string): { block: string; notYaml: QuotedValue[] } {
  const notYaml: QuotedValue[] = [];
  if (!isNote(block) && !isStamped(block)) return { block: quoteTaskName(block), notYaml };
  const isSkill = /^kind: skill$/m.test(block);
  const lines = block.split('\n').map((line, lineIndex, all) => {
    const [, key = '', value] = /^(\w+): +(\S.*)$/.exec(line.trimEnd()) ?? [];
    // DotAgents never goes on to a second line, so that is a person's YAML.
    if (value === undefined || /^\s+\S/.test(all[lineIndex + 1] ?? '')) return line;
    const isList = LIST_KEYS.includes(key);
    if (isList ? /^\[.*\]$/.test(value) : !PROSE_KEYS.has(fold(key)) && !TEXT_KEYS.includes(key)) return line;
    const inner = /^(["'])(.*)\1$/.exec(value)?.[2];
    const isYaml = isYamlSyntax(line);
    if (inner !== undefined && isYaml) return line;
    if (isSkill && !isYaml) notYaml.push({ key, lineIndex, lineCount: 1, column: line.indexOf(value, key.length) + 1 });
    return `${key}: ${JSON.stringify(inner ?? value)}`;
  });
  return { block: lines.join('\n'), notYaml };
}
