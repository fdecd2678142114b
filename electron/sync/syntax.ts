import { isDeepStrictEqual } from 'node:util';
import { readJson } from '../formats/json.ts';
import { editJson } from '../formats/json-edit.ts';
import { readToml } from '../formats/toml.ts';
import { editToml } from '../formats/toml-edit.ts';
import { isMap } from '../formats/values.ts';

/** Sets the value at a path, or removes what is there for undefined. */
export interface Edit {
  at: string[];
  value?: unknown;
}

/** How a structured file is read, and changed in no more bytes than it must be. */
export interface Syntax {
  /** Throws `parse_error`. */
  parse(text: string): unknown;
  edit(text: string, edits: readonly Edit[]): string;
}

export const json: Syntax = { parse: readJson, edit: editJson };

export const toml: Syntax = { parse: readToml, edit: editToml };

export function valueAt(data: unknown, at: readonly string[]): unknown {
  return at.reduce((value, key) => (isMap(value) && Object.hasOwn(value, key) ? value[key] : undefined), data);
}

/** The texts in the list at a path; undefined where there is no list. */
export function listAt(data: unknown, at: readonly string[]): string[] | undefined {
  const list = valueAt(data, at);
  return Array.isArray(list) ? list.filter((item) => typeof item === 'string') : undefined;
}

/** What makes `current`, the map at `at`, agree with `wanted` in that map's keys and in `managed`. Its other keys stay. */
export function editsFor(current: unknown, at: string[], wanted: object, managed: Iterable<string>): Edit[] {
  if (!isMap(current)) return [{ at, value: wanted }];
  return [...new Set([...Object.keys(wanted), ...managed])].flatMap((key) => {
    const [before, after] = [valueAt(current, [key]), valueAt(wanted, [key])];
    if (isDeepStrictEqual(before, after)) return [];
    return isMap(before) && isMap(after)
      ? editsFor(before, [...at, key], after, Object.keys(before))
      : [{ at: [...at, key], value: after }];
  });
}
