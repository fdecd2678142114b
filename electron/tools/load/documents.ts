// These parsers are for `Files.parse`. Each takes a text as it was saved, and throws a `ReadError` that has the line.
import { type ParseError, parseTree } from 'jsonc-parser';
import { ParseError as TomlOutlineError } from 'toml-eslint-parser';
import { ReadError } from '../../base/diagnostics.ts';
import { MAX_NESTING } from '../../base/limits.ts';
import { type JsonMember, parseJson } from '../../formats/json.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { positionsIn } from '../../formats/positions.ts';
import { outlineToml, parseToml } from '../../formats/toml.ts';

/** A settings file has its values, and knows where each key is written. */
export interface SettingsFile {
  /** An empty file has no data. */
  data: unknown;
  /** A key that is not written gets the line of the nearest one above it that is. */
  lineOf(...at: string[]): number;
}

/** A parser throws this where the tool would refuse the file. */
export function refusal(message: string, line = 1): ReadError {
  return new ReadError('parse_error', message, { line, column: 1 });
}

export const hasByteOrderMark = (saved: string) => saved.startsWith('\ufeff');

/** The JSON may have comments and trailing commas. */
export function asJsonWithComments(saved: string): SettingsFile {
  const root = parseJson(toPlainText(saved));
  // Listing an object's members copies them, so a file of many servers lists them only once.
  const listed = new Map<JsonMember, Map<string, JsonMember>>();
  function memberOf(parent: JsonMember, name: string): JsonMember {
    const members = listed.get(parent) ?? new Map(parent.members().map((each) => [each.key, each]));
    listed.set(parent, members);
    return members.get(name) ?? parent;
  }
  return {
    data: root?.typed,
    lineOf: (...at) => (root ? at.reduce(memberOf, root).line : 1),
  };
}

/** A tool that uses `JSON.parse` refuses comments and trailing commas. */
export function asJson(saved: string): SettingsFile {
  const file = asJsonWithComments(saved);
  const text = toPlainText(saved);
  const errors: ParseError[] = [];
  parseTree(text, errors, { disallowComments: true, allowEmptyContent: true });
  if (!errors[0]) return file;
  const message = 'This file must be plain JSON, with no comment and no comma before a closing bracket.';
  throw new ReadError('parse_error', message, positionsIn(text)(errors[0].offset));
}

/** One dotted key can nest a table deeper than any walk of it could go. */
function checkNesting(value: unknown, depth = 1): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth > MAX_NESTING) throw new ReadError('limit_exceeded', 'This TOML is nested more than 64 deep. Flatten it.');
  for (const child of Object.values(value)) checkNesting(child, depth + 1);
}

/** The map gives the line on which each path of keys first stands. It is empty if the two parsers disagree. */
function linesOfKeys(text: string): Map<string, number> {
  const lines = new Map<string, number>();
  try {
    for (const { at, node } of outlineToml(text).reverse())
      for (let length = 0; length <= at.length; length += 1)
        lines.set(at.slice(0, length).join('\0'), node.loc.start.line);
  } catch (error) {
    // The outline's parser runs out of stack on a very long text value.
    if (!(error instanceof TomlOutlineError || error instanceof RangeError)) throw error;
  }
  return lines;
}

export function asToml(saved: string): SettingsFile {
  const text = toPlainText(saved);
  const data = parseToml(text);
  checkNesting(data);
  let lines: Map<string, number> | undefined;
  function lineOf(...at: string[]): number {
    lines ??= linesOfKeys(text);
    return lines.get(at.join('\0')) ?? (at.length > 0 ? lineOf(...at.slice(0, -1)) : 1);
  }
  return { data: structuredClone(data), lineOf };
}
