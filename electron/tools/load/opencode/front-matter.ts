// OpenCode reads the front matter of skills, agents and commands with gray-matter. After a failure it turns each value
// that holds a colon into a block of text, and tries once more.
import { CORE_SCHEMA, legacyMapTag, load, mergeTag, timestampTag, YAMLException } from 'js-yaml';
import { pointOutInvisible, ReadError } from '../../../base/diagnostics.ts';
import { readPlainFrontMatter } from '../../../formats/plain-front-matter.ts';
import { isMap } from '../../../formats/values.ts';
import { attempt, type Failure } from '../files.ts';
import type { Keys } from './newer-forms.ts';

export interface Markdown {
  data: Keys;
  /** The front matter is not YAML as it is written, for this reason. */
  fault?: Failure;
  /** `data` comes from the second try. With a fault and without this, OpenCode takes the whole file for plain text. */
  isRepaired?: boolean;
}

const SCHEMA = CORE_SCHEMA.withTags(legacyMapTag, mergeTag, timestampTag);
const MAX_FORGIVEN_LINES = 100;

/** OpenCode's older parser passes over a tab that indents, and lets a quote or bracket go on at any indentation. */
function forgiven(line: string, reason: string): string {
  if (reason === 'deficient indentation') return line && `        ${line}`;
  return line.replace(/^( *)\t[ \t]*/, '$1');
}

/** The parser words the commonest slips as faults of indentation, and may quote a value. */
function explain(reason: string, line: string): string {
  if (reason === 'deficient indentation') return 'a bracket or quote never closes';
  if (reason.startsWith('bad indentation') && /^[\w-]+: /.test(line)) return 'this value needs quotes around it';
  return reason.replace(/ ["!].*/s, '');
}

function parseYaml(block: string, triesLeft = MAX_FORGIVEN_LINES): unknown {
  try {
    return load(block, { schema: SCHEMA });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const index = error.mark?.line ?? 0;
    const lines = block.split('\n');
    const [written = ''] = lines.slice(index);
    const changed = forgiven(written, error.reason);
    if (changed !== written && triesLeft > 0) return parseYaml(lines.with(index, changed).join('\n'), triesLeft - 1);
    const line = Math.min(index + 1, block.trimEnd().split('\n').length);
    const cause = pointOutInvisible(/^[^:]*:?.?/.exec(lines[line - 1]?.trimEnd() ?? '')?.[0] ?? '');
    const message = `The front matter is not valid YAML: ${explain(error.reason, written)}.${cause}`;
    throw new ReadError('parse_error', message, { line, column: 1 });
  }
}

/** A block that never closes runs to the end of the file. Its first line is what is left of the opening fence. */
function readKeys(text: string): Keys {
  if (!text.startsWith('---') || text[3] === '-') return {};
  if (/^---\r[^\n]/.test(text))
    throw new ReadError(
      'parse_error',
      'Its lines end in a carriage return alone. Save it with LF or CRLF line endings.',
    );
  const language = /^---(.*)/.exec(text)?.[1] ?? '';
  const end = text.indexOf('\n---', 3);
  const block = text.slice(3 + language.length, end < 0 ? undefined : end);
  if (block.split('\n').every((line) => /^\s*(#|$)/.test(line))) return {};
  if (!/^(ya?ml|json)?$/i.test(language.trim()))
    throw new ReadError('parse_error', 'Text follows the "---" that opens the front matter.');
  const data = parseYaml(`${block}\n`);
  return isMap(data) ? data : {};
}

function withColonsAsText(saved: string): string {
  const block = /^---\r?\n(.*?)\r?\n---/s.exec(saved)?.[1];
  if (block === undefined) return saved;
  const lines = block.split(/\r?\n/).map((line) => {
    const [, key, rest = ''] = /^([A-Za-z_]\w*)\s*:(.*)$/.exec(line) ?? [];
    const value = rest.trim();
    return value.includes(':') && !/^["']/.test(value) ? `${key}: |-\n  ${value}` : line;
  });
  return saved.replace(block, () => lines.join('\n'));
}

/** The fast reader leaves every value as text, which is right unless YAML would see a number, a date or a flag. */
const isSurelyText = (value: unknown): boolean =>
  isMap(value) ? Object.values(value).every(isSurelyText) : !/^(\d|(true|false)$)/i.test(String(value));

export function asMarkdown(saved: string): Markdown {
  const plain = readPlainFrontMatter(saved)?.fields;
  if (plain?.every(({ value }) => isSurelyText(value)))
    return { data: Object.fromEntries(plain.map(({ key, value }) => [key, value])) };
  const { value: data, failure: fault } = attempt(() => readKeys(saved.replace(/^\ufeff/, '')));
  if (!fault) return { data };
  const repaired = withColonsAsText(saved);
  // gray-matter remembers a text before it parses it, so a second try at the same text finds no keys and no fault.
  if (repaired === saved) return { data: {}, fault };
  const second = attempt(() => readKeys(repaired));
  if (second.value) return { data: second.value, fault, isRepaired: true };
  throw new ReadError('parse_error', fault.message, { line: fault.line ?? 1, column: 1 });
}

/** The result is the line of a top-level key of the front matter, or else 1. */
export function lineOfKey(saved: string | undefined, key: string | undefined): number {
  const index = saved?.split('\n', 1000).findIndex((line) => line.startsWith(`${key}:`)) ?? 0;
  return Math.max(index, 0) + 1;
}
