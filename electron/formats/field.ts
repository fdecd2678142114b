import type { Position } from '../base/diagnostics.ts';

/** A value with every scalar kept as typed: `010` stays text until a reader asks for a number. */
export type Value = string | null | Value[] | { [key: string]: Value };

/** One key of a front matter block or a JSON object. */
export interface Field extends Position {
  key: string;
  value: Value;
  /** The value with JSON's or TOML's own types, where the format has them. */
  typed?: unknown;
  /** For prose that YAML ends at a `#` which was probably meant as text, as in `Fix #12`: the whole of it. */
  uncut?: string;
  /** A map's own keys, with their places and repeats, where the format keeps them. */
  members?(): Field[];
}

export function isMap(value: unknown): value is { [key: string]: Value } {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Keys and keywords match in any letter case, with or without `-` and `_`. */
export function fold(word: string): string {
  return /^[a-z]*$/.test(word) ? word : word.trim().toLowerCase().replace(/[-_]/g, '');
}

const knownWords = new Map<string, string>();

/** `fold` for the few names that the code itself spells, which are asked for in every file. */
export function foldKnown(name: string): string {
  let folded = knownWords.get(name);
  if (folded === undefined) {
    folded = fold(name);
    knownWords.set(name, folded);
  }
  return folded;
}

/** Turns offsets in `text` into positions. `firstLine` is the file's line on which `text` starts. */
export function positionsIn(text: string, firstLine = 1): (offset: number) => Position {
  const starts = [0];
  for (let end = text.indexOf('\n'); end !== -1; end = text.indexOf('\n', end + 1)) starts.push(end + 1);
  return (offset) => {
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: firstLine + low, column: offset - (starts[low] ?? 0) + 1 };
  };
}

/** One of several entries in a JSON or TOML file. */
export interface KeyedItem extends Position {
  spelling: string;
  /** Null when its value is not an object. */
  fields: readonly Field[] | null;
}

export function normalizeId(spelling: string): string {
  return spelling.trim().toLowerCase().normalize('NFC');
}

export type KeyPath = readonly (string | number)[];
