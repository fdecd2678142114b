// A rule's globs are written as a list, or as one text with commas between them.
import { isYamlSyntax } from './yaml.ts';

/** Each tool has its own key for a rule's globs. */
export const GLOB_KEYS = ['globs', 'paths', 'applyTo'];

export const unquoted = (text: string) => text.trim().replace(/^(["'])(.*)\1$/s, '$2');

/** A comma inside braces or brackets belongs to its pattern. */
export function splitPatterns(text: string): string[] {
  const patterns: string[] = [];
  let [depth, from] = [0, 0];
  for (const { 0: sign, index } of text.matchAll(/[{}[\],]/g)) {
    if (sign !== ',') depth = Math.max(depth + ('{['.includes(sign) ? 1 : -1), 0);
    else if (depth === 0) {
      patterns.push(text.slice(from, index));
      from = index + 1;
    }
  }
  return [...patterns, text.slice(from)].flatMap((pattern) => unquoted(pattern) || []);
}

/** Commas and line breaks both part the globs. */
export const splitGlobs = (text: string): string[] => text.split('\n').flatMap(splitPatterns);

export const matchesEveryFile = (glob: string) => /^(?:\.\/)?\*\*(?:\/\*{1,2})?$/.test(glob);

const countOf = (text: string, sign: string) => text.split(sign).length;

/** The result ends a sentence about the glob, and is undefined for a sound one. */
export function faultOfGlob(glob: string): string | undefined {
  if (/^(?:\/|~\/|[a-z]:[/\\])/i.test(glob)) return 'is an absolute path. Start it at the workspace, as in src/**';
  if (glob.split('/').includes('..')) return 'leaves the workspace. Start it at the workspace, as in src/**';
  if (/\\(?:\w|\*\*)/.test(glob)) return 'has a backslash between folders. Write / on every system';
  if (countOf(glob, '{') !== countOf(glob, '}')) return 'has a brace without its partner. Add it, or remove this one';
  if (glob.endsWith('/')) return 'names a folder, and no file. Add ** after the last slash';
  return undefined;
}

const GLOB_LINE = new RegExp(String.raw`^((?:${GLOB_KEYS.join('|')}):)(?:[ \t]+(.*))?$`, 'i');
/** YAML takes a value that starts so for an alias, a map, a tag or a list. */
const YAML_SIGN = /^[*{![]/;

const withoutComment = (value: string) => value.replace(/(?:^|\s)#(?:\s.*|$)/, '').trim();

function asYaml(written: string): string {
  const value = withoutComment(written);
  if (/^\[.*\]$/.test(value))
    return /[[,]\s*[*{!]/.test(value) ? JSON.stringify(splitPatterns(value.slice(1, -1))) : written;
  // A list that does not close here goes on below.
  if (value.startsWith('[') && countOf(value, '[') > countOf(value, ']')) return written;
  return YAML_SIGN.test(value) || (/^["']/.test(value) && !isYamlSyntax(value)) ? JSON.stringify(value) : written;
}

/** Cursor writes `globs: *.ts,docs/**`, which is not YAML. Such values are quoted, and every line stays where it was. */
export function quoteGlobs(block: string): string {
  let isInGlobs = false;
  const lines = block.split('\n').map((line) => {
    const [, key, value = ''] = GLOB_LINE.exec(line) ?? [];
    if (/^[^\s#-]/.test(line)) isInGlobs = key !== undefined && !withoutComment(value);
    if (key) return `${key} ${asYaml(value)}`;
    const [dash] = (isInGlobs && /^ *- +/.exec(line)) || [];
    return dash ? dash + asYaml(line.slice(dash.length)) : line;
  });
  return lines.join('\n');
}
