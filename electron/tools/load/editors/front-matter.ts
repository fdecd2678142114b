// Cursor and VS Code take front matter that is not quite YAML, such as `globs: *.ts`. So each key is read by itself, and
// one that YAML refuses is taken as it is written.
import { splitPatterns, unquoted } from '../../../formats/globs.ts';
import { toPlainText } from '../../../formats/line-endings.ts';
import { readPlainFrontMatter } from '../../../formats/plain-front-matter.ts';
import { isMap, type Value } from '../../../formats/values.ts';
import { parseYamlFields } from '../../../formats/yaml.ts';
import { attempt } from '../files.ts';

interface Key {
  line: number;
  /** Most keys are never asked for, and so are never parsed. */
  read(): Value;
}

const FENCE = /^---\s*$/;
const KEY = /^["']?([\w-]+)["']?[ \t]*:(.*)$/;

function readValue(first: string, below: readonly string[]): Value {
  // Most lists are of simple texts in quotes, and need no parser.
  const items = first === '' ? below.map((line) => /^ {2}- "([ !#-[\]-~]*)"$/.exec(line)?.[1]) : [];
  if (items.length > 0 && items.every((item) => item !== undefined)) return items;
  const parsed = attempt(() => parseYamlFields([`key: ${first}`, ...below].join('\n'), 1)).value?.[0];
  if (parsed && !isMap(parsed.value)) return parsed.value;
  const lines = [first, ...below].flatMap((line) => line.replace(/(^|\s)#(\s.*|$)/, '').trim() || []);
  if (lines.every((line) => line.startsWith('- '))) return lines.map((line) => unquoted(line.slice(2)));
  const text = lines.join(' ');
  return /^\[[^[\]]*\]$/.test(text) ? splitPatterns(text.slice(1, -1)) : text;
}

export class FrontMatter {
  /** The front matter runs to the end of the file. */
  readonly isUnclosed: boolean;
  readonly #keys: ReadonlyMap<string, Key>;

  constructor(keys: ReadonlyMap<string, Key>, isUnclosed = false) {
    this.#keys = keys;
    this.isUnclosed = isUnclosed;
  }

  lineOf(key: string): number | undefined {
    return this.#keys.get(key)?.line;
  }

  /** An empty text counts as none. */
  text(key: string): string | undefined {
    const value = this.#keys.get(key)?.read();
    return (typeof value === 'string' && value.trim()) || undefined;
  }

  isTrue(key: string): boolean {
    return this.text(key) === 'true';
  }

  /** The patterns may be a list, or one text with commas between them. */
  patterns(key: string): string[] {
    return [this.#keys.get(key)?.read()]
      .flat()
      .flatMap((item) => (typeof item === 'string' ? splitPatterns(item) : []));
  }
}

/** This parser is for `Files.parse`, and refuses nothing. Of a repeated key, the first counts. */
export function asFrontMatter(saved: string): FrontMatter {
  const plain = readPlainFrontMatter(saved);
  if (plain)
    return new FrontMatter(new Map(plain.fields.map(({ key, line, value }) => [key, { line, read: () => value }])));
  const keys = new Map<string, Key>();
  if (!/^\uFEFF?---/.test(saved)) return new FrontMatter(keys);
  const lines = toPlainText(saved).split('\n');
  if (!FENCE.test(lines[0] ?? '')) return new FrontMatter(keys);
  const end = lines.findIndex((line, index) => index > 0 && FENCE.test(line));
  let rest: string[] = [];
  for (const [index, line] of lines.slice(1, end === -1 ? undefined : end).entries()) {
    const [, key, first = ''] = KEY.exec(line) ?? [];
    if (key === undefined) {
      if (/^(\s|- |\]|$)/.test(line)) rest.push(line);
      continue;
    }
    const below: string[] = [];
    rest = below;
    let value: Value | undefined;
    const read = () => {
      value ??= readValue(first.trim(), below);
      return value;
    };
    if (!keys.has(key)) keys.set(key, { line: index + 2, read });
  }
  return new FrontMatter(keys, end === -1);
}
