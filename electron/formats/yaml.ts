import {
  constructFromEvents,
  EVENT_ID,
  type Event,
  FAILSAFE_SCHEMA,
  getScalarValue,
  nullCoreTag,
  parseEvents,
  SCALAR_STYLE,
  YAMLException,
} from 'js-yaml';
import { pointOutInvisible, ReadError } from '../base/diagnostics.ts';
import { MAX_FRONT_MATTER_BYTES, MAX_NESTING } from '../base/limits.ts';
import { positionsIn } from './positions.ts';
import { type Field, isMap, type Value } from './values.ts';

/** Scalars stay as typed; only `null`, `~` and nothing at all mean something else. */
const SCHEMA = FAILSAFE_SCHEMA.withTags(nullCoreTag);

const UNSPACED_KEY = /^[\w-]+:(?=[^ \t\n])/m;
const FALSELY_SPACED_KEY = /^[\w-]+:(?=[^\P{Zs} ]|\p{Cf})/mu;

export interface YamlField extends Field {
  /** These comments end the field's unquoted texts. Each has the space before it. */
  comments: string[];
}

const tooDeep = () => new ReadError('limit_exceeded', 'The front matter is nested more than 64 deep. Flatten it.');

/** The walk sees the value as if its aliases were written out, and stops at the first limit passed. */
export function checkExpansion(root: unknown): void {
  let bytes = 0;
  const visit = (value: unknown, depth: number) => {
    bytes += typeof value === 'string' ? Buffer.byteLength(value) || 1 : 1;
    if (bytes > MAX_FRONT_MATTER_BYTES) {
      throw new ReadError(
        'limit_exceeded',
        'The front matter is larger than 64 KiB once its aliases expand. Shorten it.',
      );
    }
    if (typeof value !== 'object' || value === null) return;
    if (depth > MAX_NESTING) throw tooDeep();
    for (const child of Array.isArray(value) ? value : Object.entries(value).flat()) visit(child, depth + 1);
  };
  visit(root, 1);
}

/** The comment includes any lines like `#12` that are indented below it as if the text went on. */
function commentAt(block: string, offset: number, keyIndent: number): string {
  const comment = new RegExp(String.raw`:?((?:[ \t]+#.*|[ \t]*)(?:\n {${keyIndent + 1},}#\S.*)*)`, 'y');
  comment.lastIndex = offset;
  return comment.exec(block)?.[1]?.trimEnd() ?? '';
}

/** The map gives each top-level key's offset, and the comments that end the unquoted texts in its value. */
function locateKeys(block: string, events: Event[]): Map<string, { offset: number; comments: string[] }> {
  const keys = new Map<string, { offset: number; comments: string[] }>();
  let key = { end: 0, indent: 0, comments: [] as string[] };
  let [depth, topLevelNodes] = [0, 0];
  for (const event of events) {
    const isKey = depth === 2 && event.type !== EVENT_ID.POP && topLevelNodes++ % 2 === 0;
    if (event.type === EVENT_ID.POP) depth -= 1;
    else if (event.type !== EVENT_ID.SCALAR && event.type !== EVENT_ID.ALIAS) depth += 1;
    if (event.type !== EVENT_ID.SCALAR) continue;
    if (isKey) {
      const offset = Math.max(event.valueStart, 0);
      key = { end: event.valueEnd, indent: offset - block.lastIndexOf('\n', offset) - 1, comments: [] };
      keys.set(getScalarValue(block, event), { offset, comments: key.comments });
    } else if (event.style === SCALAR_STYLE.PLAIN && (depth === 2 || block.charAt(event.valueEnd) !== ':')) {
      // An empty value has no place of its own, so its comment is looked for after the key.
      const end = depth === 2 ? Math.max(event.valueEnd, key.end) : event.valueEnd;
      const comment = end < 0 ? '' : commentAt(block, end, key.indent);
      if (comment) key.comments.push(depth === 2 ? comment : comment.replace(/\n.*/gs, ''));
    }
  }
  return keys;
}

/**
 * The block starts on the file's line `firstLine`. One that is not a YAML map, or passes a limit, throws a `ReadError`.
 */
export function parseYamlFields(block: string, firstLine: number): YamlField[] {
  const positionOf = positionsIn(block, firstLine);
  const checkSpacing = (pattern: RegExp) => {
    const key = pattern.exec(block);
    if (!key) return;
    const end = key.index + key[0].length;
    const message = `This key needs an ordinary space after its colon.${pointOutInvisible(block.charAt(end))}`;
    throw new ReadError('parse_error', message, positionOf(end));
  };
  // YAML would take the line for text or, if a second colon follows, for another key.
  checkSpacing(FALSELY_SPACED_KEY);
  try {
    // The parser's own limit only guards the stack; `checkExpansion` applies the exact one.
    const events = parseEvents(block, { maxDepth: MAX_NESTING * 2 });
    const [data = null, ...more] = constructFromEvents(events, { source: block, schema: SCHEMA }) as Value[];
    if (data === null && more.length === 0) return [];
    checkExpansion(data);
    if (!isMap(data) || more.length > 0) {
      const message =
        'The front matter is not a set of keys. Write it as "key: value" lines, with a space after the colon.';
      throw new ReadError('parse_error', message, positionOf(0));
    }
    const keys = locateKeys(block, events);
    return Object.entries(data).map(([key, value]) => {
      const { offset = 0, comments = [] } = keys.get(key) ?? {};
      const { line, column } = positionOf(offset);
      return { key, value, line, column, comments };
    });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    if (error.reason.includes('maxDepth')) throw tooDeep();
    // YAML notices this slip only on the next line, and words it as something else.
    checkSpacing(UNSPACED_KEY);
    const at = positionOf(error.mark?.position ?? 0);
    const nearby = block.split('\n').slice(Math.max(at.line - firstLine - 1, 0), at.line - firstLine + 1);
    const cause = pointOutInvisible(nearby.map((line) => /^[^:]*:?./.exec(line)?.[0] ?? '').join(''));
    const message = `The front matter is not valid YAML: ${error.reason}. Check this line's indentation, quotes and brackets.${cause}`;
    throw new ReadError('parse_error', message, at);
  }
}

export function isYamlSyntax(text: string): boolean {
  try {
    parseEvents(text, {});
    return true;
  } catch {
    return false;
  }
}
