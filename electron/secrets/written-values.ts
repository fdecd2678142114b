// This file finds the values in a settings file of any common format. It is no parser, because the file may be broken,
// cut short or of an unknown format, and its secrets must be found all the same.

/** `name` is the key or flag that names the value. */
export interface WrittenValue {
  name: string;
  /** The text is without its quotes and escapes. */
  text: string;
  /** The result is where an offset in `text` lies in the file. */
  offsetOf(at: number): number;
}

const QUOTED = /"([^"\\\n]*(?:\\.[^"\\\n]*)*)("?)|'([^'\n]*)'/g;
const ESCAPE = /\\u([\da-f]{4})|\\(.)/gis;
const CHARACTER = new RegExp(String.raw`${ESCAPE.source}|[^\\]`, 'gis');
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };
/**
 * A line may start with `NAME=`, `name = ` or `name: `, also in a list, in a comment or after `export`, or with
 * `.netrc`'s `password `.
 */
const LINE_START =
  /^\s*(?:[#;]+ *)?(- +)?(?:export +)?(?:([\w.-]+)[ \t]*(?:=|:(?=\s|$))[ \t]*|(?:(?:machine|login|account) +\S+ +|default +)*(password)[ \t]+(?=\S+(?: +(?:login|account) +\S+)*\s*$))?/;
/** `.pgpass`, and XML such as Maven's settings, have values in the middle of a line. */
const NAMED_IN_LINE = /^\s*[\w.*-]+:(?:\d+|\*):[^\s:]+:[^\s:]+:(\S+)$|<([\w.-]+)>([^<>]+)<\//dg;
const CODE = /^[A-Za-z_][\w.]*[([].*[)\]][;,]?$|\s(?:[|&]|\$\()/;

export const flagIn = (argument: unknown) =>
  typeof argument === 'string' && /^--?[\w.-]+$/.test(argument) ? argument : '';

function unescaped(name: string, written: string, start: number): WrittenValue {
  const text = written.replace(ESCAPE, (_, code: string, letter: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[letter] ?? letter),
  );
  // Few values hold a secret, and only those are asked for an offset.
  let offsets: number[] | undefined;
  function offsetOf(at: number): number {
    offsets ??= Array.from(written.matchAll(CHARACTER), ({ index }) => index);
    return start + (offsets[at] ?? written.length);
  }
  return { name, text, offsetOf };
}

const verbatim = (name: string, text: string, start: number): WrittenValue => ({
  name,
  text,
  offsetOf: (at) => start + at,
});

function* quotedValues(source: string): Generator<WrittenValue> {
  let [previous, previousEnd, isDefined, name] = ['', 0, false, ''];
  for (const { 0: all, 1: escapable, 3: literal = '', index } of source.matchAll(QUOTED)) {
    const between = source.slice(previousEnd, index).trim();
    const bareKey = /(?<![\w.-])([\w.-]+)\s*[:=]$/.exec(between.slice(-200))?.[1];
    // PHP writes `'key' => 'value'` and `define('KEY', 'value')`.
    const followsKey = /^(?:[:=]|=>)$/.test(between) || (isDefined && between === ',');
    isDefined = between.endsWith('define(');
    // Three quotes read as an empty text and the start of another, which keeps the name.
    const isTripleQuoted = previous === '' && index === previousEnd;
    if (!isTripleQuoted) name = followsKey ? previous : (bareKey ?? flagIn(previous));
    const written = escapable ?? literal;
    const value = (escapable?.includes('\\') ? unescaped : verbatim)(name, written, index + 1);
    [previous, previousEnd] = [value.text, index + all.length];
    const isKey = /^\s*[:=]/.test(source.slice(previousEnd, previousEnd + 40));
    if (!isKey) yield value;
  }
}

function* unquotedValues(source: string): Generator<WrittenValue> {
  /** The line before may leave a name to this one: a flag in a list, or the key of a block of text. */
  let carried = '';
  for (const { 0: line, index } of source.matchAll(/[^\r\n]+/g)) {
    const [lead = '', dash, key, netrcKey] = LINE_START.exec(line) ?? [];
    const rest = line.slice(lead.length);
    const text = (netrcKey ? (rest.split(/\s/, 1)[0] ?? '') : (rest.split(/\s#/, 1)[0] ?? '')).trimEnd();
    const name = key ?? netrcKey ?? carried;
    const opensBlock = /^(?:[|>][+-]?|"""|''')$/.test(text);
    carried = opensBlock ? name : dash ? flagIn(text) : '';
    if (opensBlock || /^["']|^[[{].*["']/.test(text)) continue;
    yield verbatim(CODE.test(text) || /^[[{]/.test(text) ? '' : name, text, index + lead.length);
    for (const match of /[:<]/.test(line) ? line.matchAll(NAMED_IN_LINE) : []) {
      const [start = 0] = match.indices?.[1] ?? match.indices?.[3] ?? [];
      yield verbatim(match[2] ?? 'password', match[1] ?? match[3] ?? '', index + start);
    }
  }
}

/** The values come in no order. A stretch of the file may come twice, as a quoted text and as part of its line. */
export function* writtenValues(source: string): Generator<WrittenValue> {
  yield* quotedValues(source);
  yield* unquotedValues(source);
}
