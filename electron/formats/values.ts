// Front matter, JSON and TOML are all read into these shapes.
import type { Position } from '../base/diagnostics.ts';

/** A value keeps every scalar as it was typed: `010` stays text until a reader asks for a number. */
export type Value = string | null | Value[] | { [key: string]: Value };

/** A field is one key of a front matter block or a JSON object. */
export interface Field extends Position {
  key: string;
  value: Value;
  /** The value has JSON's or TOML's own types here, where the format has them. */
  typed?: unknown;
  /**
   * YAML may end prose at a `#` that was probably meant as text, as in `Fix #12`. The whole of the prose is kept here.
   */
  uncut?: string;
  /** A map gives its own keys, with their places and repeats, where the format keeps them. */
  members?(): Field[];
}

export function isMap(value: unknown): value is { [key: string]: Value } {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** An item is one of several entries in a JSON or TOML file. */
export interface KeyedItem extends Position {
  spelling: string;
  /** The fields are null when the item's value is not an object. */
  fields: readonly Field[] | null;
}

export type KeyPath = readonly (string | number)[];

export function startsWithPath(whole: KeyPath, start: KeyPath): boolean {
  return start.every((key, index) => whole[index] === key);
}

/** A text is quoted wherever a space or a line break could make one argument look like two. */
export const quoteIfUnclear = (text: string) => (/^[^\s"]+$/.test(text) ? text : JSON.stringify(text));
