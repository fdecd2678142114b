// Gemini CLI replaces each `@path` in an instruction file with that file's text.
import { positionsIn } from '../../../formats/positions.ts';

export interface Import {
  /** The path runs up to the next space, so it takes in any punctuation that follows it. */
  written: string;
  line: number;
}

/**
 * Gemini CLI takes for code whatever stands between two equal runs of backticks, even paragraphs apart. A run that has
 * no equal opens with as many of its backticks as can be closed. The result has the start and end of each stretch.
 */
export function codeIn(text: string): [start: number, end: number][] {
  const runs = [...text.matchAll(/`+/g)].map(({ 0: run, index }) => ({ start: index, end: index + run.length }));
  let longest = 0;
  const longestAfter = runs
    .toReversed()
    .map(({ start, end }) => {
      const before = longest;
      longest = Math.max(longest, end - start);
      return before;
    })
    .reverse();
  const stretches: [number, number][] = [];
  let done = 0;
  for (const [index, { start, end }] of runs.entries()) {
    for (let at = Math.max(start, done); at < end; at = done) {
      const length = Math.max(Math.min(end - at, longestAfter[index] ?? 0), (end - at) >> 1);
      if (length === 0) break;
      done = text.indexOf('`'.repeat(length), at + length) + length;
      stretches.push([at, done]);
    }
  }
  return stretches;
}

/** The result also holds what starts with `@~/`, which looks like an import and which Gemini CLI leaves as text. */
export function findImports(text: string): Import[] {
  const matches = [...text.matchAll(/(?<![^ \t\r\n])@((?:[A-Za-z./]|~\/)[^ \t\r\n]*)/g)];
  if (matches.length === 0) return [];
  const [code, positionOf] = [codeIn(text), positionsIn(text)];
  let next = 0;
  return matches.flatMap(({ 1: written = '', index }) => {
    while ((code[next]?.[1] ?? Infinity) <= index) next++;
    return (code[next]?.[0] ?? Infinity) <= index ? [] : { written, line: positionOf(index).line };
  });
}
