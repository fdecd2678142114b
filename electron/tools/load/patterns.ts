// A pattern in a repository's file becomes a regular expression, which may not compile, or may backtrack for hours.
import { runInTime } from '../../base/time-limit.ts';
import type { Files } from './files.ts';

const MAX_MATCH_MS = 1000;
const MAX_TOTAL_MS = 5000;
const MAX_QUICK_PATTERNS = 100;
const TOO_SLOW = 'A pattern in this file may take too long to match, so Dotdeck took it to match nothing.';

/** All the patterns of one inspection share the time. */
const spentMs = new WeakMap<Files, number>();

/** The time limit costs a thread for each match, which nearly all patterns can do without. */
const isQuick = (pattern: string) =>
  pattern.length < 200 && !pattern.includes('(') && (pattern.match(/\*+|[+?{]/g)?.length ?? 0) <= 2;

/**
 * The result keeps the names that match. `compile` makes the test from `patterns`, which are written in the file
 * `source`. If they take too long, that file is named among the things that were not examined.
 */
export function patternFilter(
  files: Files,
  source: string,
  patterns: readonly string[],
  compile: () => (name: string) => boolean,
): (names: readonly string[]) => string[] {
  let test: ((name: string) => boolean) | undefined;
  function filter(names: readonly string[]): string[] {
    try {
      test ??= compile();
      return names.filter((name) => test?.(name));
    } catch {
      test = () => false;
      return [];
    }
  }
  if (patterns.length <= MAX_QUICK_PATTERNS && patterns.every(isQuick)) return filter;
  return (names) => {
    const [spent, began] = [spentMs.get(files) ?? 0, performance.now()];
    const result = spent < MAX_TOTAL_MS ? runInTime(MAX_MATCH_MS, () => filter(names)) : undefined;
    spentMs.set(files, result ? spent + performance.now() - began : MAX_TOTAL_MS);
    if (!result) files.unreadable.set(source, { code: 'limit_exceeded', message: TOO_SLOW });
    return result?.value ?? [];
  };
}
