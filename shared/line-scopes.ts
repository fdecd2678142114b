// A line's scope is the entry or section that it belongs to. A merge uses it to tell similar entries apart.
import { type Node, parseTree } from 'jsonc-parser';

const NAMING_KEYS = ['id', 'name'];

export const isJson = (path: string) => /\.jsonc?$/i.test(path);

/** An object in a list has no key, and its position changes, so it goes by its ID or name. */
function labelOf({ parent, children = [] }: Node): unknown {
  if (parent?.type === 'property') return parent.children?.[0]?.value;
  const valueAt = (key: string) => children.find((each) => each.children?.[0]?.value === key)?.children?.[1]?.value;
  return NAMING_KEYS.map(valueAt).find((value) => value !== undefined);
}

function jsonScopes(lines: readonly string[]): string[] {
  const scopes = lines.map(() => '');
  let offset = 0;
  const starts = lines.map((line) => {
    const start = offset + line.length - line.trimStart().length;
    offset += line.length + 1;
    return start;
  });
  let next = 0;
  const fillUpTo = (end: number, scope: string) => {
    while ((starts[next] ?? end) < end) scopes[next++] = scope;
  };
  function visit(node: Node, outer: string): void {
    const scope = node.type === 'property' ? outer : `${outer}/${JSON.stringify(labelOf(node))}`;
    fillUpTo(node.offset, outer);
    for (const child of node.children ?? []) if (child.children) visit(child, scope);
    fillUpTo(node.offset + node.length, scope);
  }
  const root = parseTree(lines.join('\n'), [], { allowTrailingComma: true });
  if (root) visit(root, '');
  return scopes;
}

function sectionsOf(lines: readonly string[], heading: RegExp): string[][] {
  const sections: string[][] = [[]];
  for (const line of lines) {
    if (heading.test(line)) sections.push([]);
    sections.at(-1)?.push(line);
  }
  return sections;
}

function tomlScopes(lines: readonly string[]): string[] {
  let element = { table: '', name: '' };
  return sectionsOf(lines, /^\s*\[[^=,]+\]\s*(#.*)?$/).flatMap((section) => {
    const [, brackets, table = ''] = /^\s*(\[+)\s*([^\]]*?)\s*\]/.exec(section[0] ?? '') ?? [];
    if (brackets === '[[') element = { table, name: section.find((line) => /^\s*(id|name)\s*=/.test(line)) ?? '' };
    const isInElement = `${table}.`.startsWith(`${element.table}.`);
    return section.map(() => `${table} ${isInElement ? element.name : ''}`);
  });
}

function repeatedLines(texts: readonly (readonly string[])[]): Set<string> {
  const groups = texts.flatMap((lines) => [...Map.groupBy(lines, (line) => line)]);
  return new Set(groups.flatMap(([line, { length }]) => (length > 1 ? [line] : [])));
}

/** The returned function gives the scope of each line of any one of these versions of a file. */
export function scopeFinder(
  path: string,
  versions: readonly (readonly string[])[],
): (lines: readonly string[]) => string[] {
  if (isJson(path)) return jsonScopes;
  if (/\.toml$/i.test(path)) return tomlScopes;
  // A line of prose means the same under a reworded heading, so only one that is repeated needs its heading.
  const repeated = repeatedLines(versions);
  return (lines) =>
    sectionsOf(lines, /^#{1,6}\s/).flatMap((section, index) =>
      section.map((line) => (index > 0 && repeated.has(line) ? (section[0] ?? '') : '')),
    );
}
