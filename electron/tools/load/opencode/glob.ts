// OpenCode finds the files of its `instructions` setting with the `glob` package. This file searches as that does.
import path from 'node:path';
import picomatch from 'picomatch';
import { matchesWildcard } from '../../../formats/wildcard.ts';
import type { Files } from '../files.ts';

const MAX_FOLDERS = 50_000;
const MAX_ALTERNATIVES = 256;
const MAX_PATTERN_LENGTH = 4096;
/** A regular expression with more repeats than this can backtrack for a very long time. */
const MAX_REPEATS = 3;

const EXTENDED = /[?*+@!]\(/;
const hasWildcard = (part: string) => /[*?]|\[.+\]|\{\w+\.\.\w+\}/.test(part) || EXTENDED.test(part);

export interface Search {
  /** The search started from this file's setting. */
  namedIn: string | undefined;
  found: Set<string>;
  /** OpenCode would search these folders, and Dotdeck did not. */
  unsearched: Set<string>;
}

/** The innermost braces go first. A pattern that is too long, or has too many alternatives, gives none. */
export function expandBraces(pattern: string): string[] {
  if (pattern.length > MAX_PATTERN_LENGTH) return [];
  const all = new Set([pattern]);
  const done: string[] = [];
  for (const each of all) {
    if (all.size > MAX_ALTERNATIVES) return [];
    const [braces, choices] = /\{([^{},]*,[^{}]*)\}/.exec(each) ?? [];
    if (!braces || !choices) done.push(each);
    else for (const choice of choices.split(',')) all.add(each.replace(braces, () => choice));
  }
  return done;
}

/** A repeated group is quick only if its choices are plain words that start differently. */
function isSlow(part: string): boolean {
  const groups = [...part.matchAll(/[*+]\(([^)]*)/g)].map(([, choices = '']) => choices.split('|'));
  const isPlain = (choices: string[]) =>
    choices.every((each) => /^[\w.-]+$/.test(each)) && new Set(choices.map(([first]) => first)).size === choices.length;
  return !groups.every(isPlain) || (part.match(/[*+]|[?@!]\(/g)?.length ?? 0) > MAX_REPEATS;
}

function matcherOf(part: string, dot: boolean): ((name: string) => boolean) | undefined {
  if (!/[[\\{]/.test(part) && !EXTENDED.test(part))
    return (name) => (dot || !name.startsWith('.') || part.startsWith('.')) && matchesWildcard(part, name);
  if (part.length > 1000 || isSlow(part)) return undefined;
  const escaped = EXTENDED.test(part) ? part : part.replace(/(?<!\\)[()]/g, '\\$&');
  return picomatch(escaped, { dot, nonegate: true, posix: true });
}

/**
 * `**` enters neither `node_modules` nor `.git`, though OpenCode's does. The matches are sorted, where OpenCode takes them
 * as the disk lists them.
 */
export function glob(files: Files, folder: string, pattern: string, dot: boolean, search: Search): void {
  const matches: string[] = [];
  const alternatives = expandBraces(pattern);
  if (alternatives.length === 0) search.unsearched.add(folder);
  for (const alternative of alternatives) {
    const parts = alternative.split(/\/+/);
    if (parts.at(-1) === '**') parts.push('*');
    const matchers = parts.map((part) => (hasWildcard(part) ? matcherOf(part, dot) : null));
    const visited = new Set<string>();

    const visit = (at: string, index: number): void => {
      const [part, matcher] = [parts[index], matchers[index]];
      if (part === undefined) return void (files.isFile(at) && matches.push(at));
      if (!files.isFolder(at) || visited.has(`${index}/${at}`)) return;
      visited.add(`${index}/${at}`);
      if (matcher === null) return void visit(path.join(at, part.replace(/\\(.)/g, '$1')), index + 1);
      if (!matcher || visited.size > MAX_FOLDERS || files.leadsOutside(at, search.namedIn))
        return void search.unsearched.add(at);
      if (part === '**') visit(at, index + 1);
      for (const name of files.list(at, search.namedIn)) {
        if (!matcher(name)) continue;
        const child = path.join(at, name);
        if (part !== '**') visit(child, index + 1);
        else if (name === 'node_modules' || name === '.git' || !files.isFolder(child)) continue;
        else if (!files.isLink(child)) visit(child, index);
        // `**` goes one step through a link, unless the pattern starts with it.
        else if (index > 0) visit(child, index + 1);
      }
    };
    visit(folder, 0);
  }
  for (const file of matches.sort()) search.found.add(file);
}
