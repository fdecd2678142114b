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

/** One of several entries in a JSON or TOML file. */
export interface KeyedItem extends Position {
  spelling: string;
  /** Null when its value is not an object. */
  fields: readonly Field[] | null;
}

export type KeyPath = readonly (string | number)[];

export function startsWithPath(whole: KeyPath, start: KeyPath): boolean {
  return start.every((key, index) => whole[index] === key);
}
