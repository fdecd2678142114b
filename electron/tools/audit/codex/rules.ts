// A rules file is a Starlark program. Plain calls are read here, and a file that holds anything more is listed whole.
import path from 'node:path';
import { toPlainText } from '../../../formats/line-endings.ts';
import { positionsIn } from '../../../formats/positions.ts';
import { textsOf } from '../../load/values.ts';
import { type Command, EACH_COMMAND, type Place } from '../item.ts';
import { joinWords } from '../texts.ts';
import { gateOf, type Scope } from './gates.ts';

interface Token {
  source: string;
  offset: number;
  /** A string has its text here. An escape that is not a quote or a backslash stays as it was written. */
  text?: string;
}

type Value = string | Value[];

interface Call {
  name: string;
  offset: number;
  keys: Map<string, Value>;
}

/** The result is the offset after the string's closing quote, or undefined where it has none. */
function endOfString(text: string, start: number, quote: string): number | undefined {
  for (let at = start; at < text.length; at += text[at] === '\\' ? 2 : 1) {
    if (text.startsWith(quote, at)) return at + quote.length;
    if (quote.length === 1 && text[at] === '\n') return undefined;
  }
  return undefined;
}

function tokensOf(text: string): Token[] {
  const tokens: Token[] = [];
  const next = /#[^\r\n]*|"""|'''|\w+|\S/g;
  for (let match = next.exec(text); match; match = next.exec(text)) {
    const [source] = match;
    if (source.startsWith('#')) continue;
    const token: Token = { source, offset: match.index };
    tokens.push(token);
    if (!/^["']/.test(source)) continue;
    const end = endOfString(text, next.lastIndex, source);
    if (end === undefined) break;
    token.text = text.slice(next.lastIndex, end - source.length).replace(/\\(["'\\])/g, '$1');
    next.lastIndex = end;
  }
  return tokens;
}

const FUNCTIONS = ['prefix_rule', 'network_rule', 'host_executable'];

/** The result is undefined unless the file holds only calls whose arguments are named, and are texts or lists of them. */
function plainCalls(tokens: readonly Token[]): Call[] | undefined {
  let at = 0;
  const take = (source: string) => tokens[at]?.source === source && ++at > 0;
  /** The result says whether all the items up to the closing bracket were read. */
  function readUntil(bracket: string, readItem: () => boolean): boolean {
    while (!take(bracket)) if (!readItem() || !(take(',') || tokens[at]?.source === bracket)) return false;
    return true;
  }
  function readValue(depth: number): Value | undefined {
    if (depth > 2) return undefined;
    if (!take('[')) return tokens[at++]?.text;
    const items: Value[] = [];
    const isWhole = readUntil(']', () => {
      const item = readValue(depth + 1);
      return item !== undefined && items.push(item) > 0;
    });
    return isWhole ? items : undefined;
  }

  const calls: Call[] = [];
  for (let first = tokens[at++]; first; first = tokens[at++]) {
    const keys = new Map<string, Value>();
    const readKey = () => {
      const key = tokens[at++]?.source ?? '';
      const value = take('=') && !keys.has(key) ? readValue(0) : undefined;
      if (value !== undefined) keys.set(key, value);
      return value !== undefined;
    };
    if (!FUNCTIONS.includes(first.source) || !take('(') || !readUntil(')', readKey)) return undefined;
    calls.push({ name: first.source, offset: first.offset, keys });
  }
  return calls;
}

/** A rule that names no decision allows. `host_executable` only narrows what the others match. */
const isAllowing = ({ name, keys }: Call) =>
  name !== 'host_executable' && !['prompt', 'forbidden', 'deny'].some((each) => each === keys.get('decision'));

const patternOf = ({ keys }: Call) => [keys.get('pattern') ?? []].flat();

function ruleText(call: Call): string {
  if (call.name === 'network_rule') return `network: ${joinWords([call.keys.get('protocol'), call.keys.get('host')])}`;
  return joinWords(patternOf(call));
}

/** A rule lets the scripts that it names run, so they are covered too. */
const scriptsIn = (words: readonly string[]): Command[] =>
  [...new Set(words)].flatMap((word) => (/[./]/.test(word) ? { run: [word.includes('/') ? word : `./${word}`] } : []));

function describe(text: string) {
  const tokens = tokensOf(text);
  const calls = plainCalls(tokens)?.filter(isAllowing);
  if (!calls)
    return {
      offset: tokens[0]?.offset,
      what: 'Computes rules, which may let any command run outside the sandbox without a question',
      text: text.trim(),
      commands: scriptsIn(tokens.flatMap((token) => token.text ?? [])),
    };
  return {
    offset: calls[0]?.offset,
    what: 'Lets commands that start so run outside the sandbox without a question',
    text: calls.map(ruleText).join('\n'),
    commands: scriptsIn(calls.flatMap((call) => patternOf(call).flatMap(textsOf))),
  };
}

/** Codex reads no folder below `rules`. */
export function addRules(scope: Scope, place: Place, folder: string): void {
  const { search } = scope;
  for (const name of search.walk(place, path.join(folder, 'rules'), { depth: 1 })) {
    const file = name.endsWith('.rules') ? search.text(place, name) : undefined;
    if (!file) continue;
    const text = toPlainText(file.value);
    const { offset, ...described } = describe(text);
    if (offset === undefined) continue;
    search.add(file, {
      kind: 'allow-rule',
      name: 'rules',
      line: positionsIn(text)(offset).line,
      ...described,
      definition: described.text,
      timing: EACH_COMMAND,
      gate: gateOf(scope),
    });
  }
}
