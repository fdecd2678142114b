// OpenCode reads the front matter of skills, agents and commands with gray-matter. After a failure it turns each value
// that holds a colon into a block of text, and tries once more.
import { legacyMapTag, load } from 'js-yaml';
import { pointOutInvisible, ReadError } from '../../../base/diagnostics.ts';
import { isMap } from '../../../formats/values.ts';
import { refusal } from '../documents.ts';
import { attempt, type Failure } from '../files.ts';
import { indentRunOn, OLDER_SCHEMA, parseForgiving, readPlainKeys, withinLimits } from '../front-matter.ts';
import type { Keys } from './newer-forms.ts';

export interface Markdown {
  data: Keys;
  /** The front matter is not YAML as it is written, for this reason. */
  fault?: Failure;
  /** `data` comes from the second try. With a fault and without this, OpenCode takes the whole file for plain text. */
  isRepaired?: boolean;
}

const SCHEMA = OLDER_SCHEMA.withTags(legacyMapTag);

/** OpenCode's older parser also passes over a tab that indents. */
function forgive(line: string, reason: string): string {
  const indented = indentRunOn(line, reason);
  return indented === line ? line.replace(/^( *)\t[ \t]*/, '$1') : indented;
}

/** The parser words the commonest slips as faults of indentation, and may quote a value. */
function explain(reason: string, line: string): string {
  if (reason === 'deficient indentation') return 'a bracket or quote never closes';
  if (reason.startsWith('bad indentation') && /^[\w-]+: /.test(line)) return 'this value needs quotes around it';
  return reason.replace(/ ["!].*/s, '');
}

function parseYaml(block: string): unknown {
  const { data, fault } = parseForgiving(block, (source) => load(source, { schema: SCHEMA }), forgive);
  if (!fault) return withinLimits(block, data);
  const lines = block.trimEnd().split('\n');
  const line = Math.min(fault.index + 1, lines.length);
  const cause = pointOutInvisible(/^[^:]*:?.?/.exec(lines[line - 1]?.trimEnd() ?? '')?.[0] ?? '');
  throw refusal(
    `The front matter is not valid YAML: ${explain(fault.reason, lines[fault.index] ?? '')}.${cause}`,
    line,
  );
}

/** A block that never closes runs to the end of the file. Its first line is what is left of the opening fence. */
function readKeys(text: string): Keys {
  if (!text.startsWith('---') || text[3] === '-') return {};
  if (/^---\r[^\n]/.test(text))
    throw refusal('Its lines end in a carriage return alone. Save it with LF or CRLF line endings.');
  const language = /^---(.*)/.exec(text)?.[1] ?? '';
  const end = text.indexOf('\n---', 3);
  const block = text.slice(3 + language.length, end < 0 ? undefined : end);
  if (block.split('\n').every((line) => /^\s*(#|$)/.test(line))) return {};
  if (!/^(ya?ml|json)?$/i.test(language.trim())) throw refusal('Text follows the "---" that opens the front matter.');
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

export function asMarkdown(saved: string): Markdown {
  const plain = readPlainKeys(saved);
  if (plain) return { data: plain.keys };
  const { value: data, failure: fault } = attempt(() => readKeys(saved.replace(/^\ufeff/, '')));
  if (!fault) return { data };
  if (fault.code === 'limit_exceeded') throw new ReadError(fault.code, fault.message);
  const repaired = withColonsAsText(saved);
  // gray-matter remembers a text before it parses it, so a second try at the same text finds no keys and no fault.
  if (repaired === saved) return { data: {}, fault };
  const second = attempt(() => readKeys(repaired));
  if (second.value) return { data: second.value, fault, isRepaired: true };
  throw refusal(fault.message, fault.line);
}
