// Claude Code reads the front matter of rules, skills, commands and sub-agents in one way, which forgives some bad YAML.
import { load, YAMLException } from 'js-yaml';
import { isMap } from '../../../formats/values.ts';
import { readPlainKeys, withinLimits } from '../front-matter.ts';

export interface Markdown {
  /** Front matter that does not parse has no keys. */
  keys: Record<string, unknown>;
  /** The block is the text between the dashes. */
  block?: string;
  body: string;
  /** The body starts on this line of the file. */
  bodyLine: number;
  /** This is the size of the file. */
  bytes: number;
  fault?: { line: number; message: string };
}

/** Three dashes end the block wherever they stand, even within a line. */
const BLOCK = /^(---\s*\n)(.*?)---\s*/s;
const PAIR = /^([A-Za-z_-]+):[ \t]+(.+)$/gm;
const NEEDS_QUOTES = /[{}[\]*&#!|>%@`]|: /;
/** In a file with CRLF line endings, one such value stops the second try. */
const UNCLEAR = /\s#|^[&|>"']|^\*[\w-]+$|^\[.*[^\]\s]\s*$|^\{[^}]*$/;

const countLines = (text: string) => text.split('\n').length;

function parse(block: string): { data?: unknown; error?: YAMLException } {
  try {
    // With `json`, the last of two equal keys wins.
    return { data: /^[ \t]*[^\s#]/m.test(block) ? load(block, { json: true }) : {} };
  } catch (error) {
    return { error: error instanceof YAMLException ? error : new YAMLException('it is nested too deeply') };
  }
}

/** Claude Code tries a second time, with quotes round each top-level value that holds YAML's own signs. */
function withQuotes(block: string, hasCrlf: boolean): string {
  let isClear = true;
  const quoted = block.replace(PAIR, (line, key: string, value: string) => {
    const isWhole = /^(["']).*\1$/.test(value) || (/^\[.*\]$/.test(value) && Array.isArray(parse(value).data));
    if (isWhole || !NEEDS_QUOTES.test(value)) return line;
    if (hasCrlf && UNCLEAR.test(value)) isClear = false;
    return `${key}: ${JSON.stringify(value)}`;
  });
  return (isClear ? quoted : block).replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
}

export function asMarkdown(saved: string): Markdown {
  const text = saved.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
  const bytes = Buffer.byteLength(saved);
  const [whole, opening = '', block] = (text.includes('---', 3) && BLOCK.exec(text)) || [];
  if (whole === undefined || block === undefined) return { keys: {}, body: text, bodyLine: 1, bytes };
  const parts = { block, body: text.slice(whole.length), bodyLine: countLines(whole), bytes };

  const plain = readPlainKeys(text);
  if (plain?.bodyStart === opening.length + block.length + 4) return { ...parts, keys: plain.keys };

  const first = parse(block);
  const { data, error } = first.error ? parse(withQuotes(block, saved.includes('\r\n'))) : first;
  if (!error) return { ...parts, keys: isMap(data) ? withinLimits(block, data) : {} };
  const line = countLines(opening) + Math.min(error.mark?.line ?? 0, countLines(block.trimEnd()) - 1);
  const message = block.endsWith('\n')
    ? `its front matter is not valid YAML (${error.reason})`
    : 'the "---" within a line ends its front matter early';
  return { ...parts, keys: {}, fault: { line, message } };
}

/** Claude Code skips a larger file of each kind. */
const MAX_BYTES = { skill: 1_000_000, command: 2 ** 20, agent: 2 ** 20 };

export const isTooLarge = ({ bytes }: Markdown, kind: keyof typeof MAX_BYTES) => bytes > MAX_BYTES[kind];

/** Front matter and variables say yes in the same words. */
export const isOn = (value: unknown) => typeof value !== 'object' && /^(true|yes|on|1)$/i.test(String(value).trim());
export const isOff = (value: unknown) => typeof value !== 'object' && /^(false|no|off|0)$/i.test(String(value).trim());

export function textOf(value: unknown): string | undefined {
  return (['string', 'number', 'boolean'].includes(typeof value) && String(value).trim()) || undefined;
}

/** The patterns are read like the lines of a `.gitignore`. The result is undefined where they narrow nothing. */
export function patternsOf(value: unknown): string[] | undefined {
  const patterns = [value]
    .flat(2)
    .flatMap((item) => (typeof item === 'string' ? (item.match(/(?:\{[^{}]*\}|[^,])+/g) ?? []) : []))
    .map((pattern) => pattern.trim())
    .filter((pattern) => pattern !== '' && pattern !== '/**');
  return patterns.every((pattern) => /^\*\*(\/\*\*)?$/.test(pattern)) ? undefined : patterns;
}
