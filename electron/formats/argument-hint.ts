import type { Repair } from './front-matter.ts';

/** A hint such as `[a] [b]` is not YAML, and `[a]` would be a list. One that goes on below its line is left to YAML. */
const UNQUOTED_HINT = /^(argument[-_]?hint:[ \t]+)([[{].*)$(?!\n[ \t]+\S)/gim;

export const quoteArgumentHint: Repair = (block) =>
  block.replace(UNQUOTED_HINT, (_, key: string, hint: string) => key + JSON.stringify(hint.trim()));
