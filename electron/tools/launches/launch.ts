// A launch is what a tool would start, or connect to, for one server or hook. Its texts are as written, and may hold secrets.

import type { Source } from '../../../shared/diagnostics.ts';
import type { DoctorTool, MissingPlace } from '../../../shared/doctor.ts';
import type { LoadingToolId } from '../../../shared/loading.ts';
import type { Variables } from '../../fs/paths.ts';
import { commandOf, valueText } from '../audit/texts.ts';
import type { Files } from '../load/files.ts';
import type { LoadedEntry, Start } from '../load/loader.ts';
import { pairsAt } from '../load/values.ts';

/** This character stands for a value that is known only once the tool runs, since no path or variable can hold it. */
export const UNKNOWN = '\0';

export interface Launch {
  tool: DoctorTool;
  entry: NonNullable<MissingPlace['entry']>;
  source: Source;
  /** The result is the place at which the entry has this text, where that is not `source` itself. */
  locate?(text: string): Source | undefined;
  /** A text is a line for a shell, and a list is a program with its arguments. */
  run?: string | readonly string[];
  /** The program starts in this folder, or in `cwd` from there. */
  folder: string;
  cwd?: string;
  /** The program gets these variables too. */
  env?: Readonly<Record<string, string>>;
  /** The tool finds its references to variables by this pattern, whose groups are the name, any default, and a name in another form. */
  references?: RegExp;
  /** It also fills them into these texts, such as an address or a header. */
  texts?: readonly string[];
  /** It reads the variables of these names. */
  names?: readonly string[];
  /** It reads these files, such as an `envFile`. A relative path starts at `folder`. */
  files?: readonly string[];
  /** The tool sets these variables, whatever the user's are. */
  provided?: Variables;
  /** It sets these where the user has not. */
  defaults?: Variables;
  /** It gives these to the program, but may not have them yet when it fills in the references. */
  late?: Variables;
  /** Of the user's variables, it hands on only these. The entry's `key` is where to name another. */
  passes?: { names: readonly string[]; key: string };
  /** Where no shell reads the command, a leading `~` is not the home. */
  keepsTilde?: boolean;
  /** The program gets further variables from a file that is not read here. */
  hasMoreVariables?: boolean;
  /** The tool is not known to send the hook's event. */
  isUnsent?: boolean;
}

/** A tool starts here, with these entries. */
export interface Loading {
  tool: LoadingToolId;
  entries: readonly LoadedEntry[];
  files: Files;
  /** The loader read through these, which so have the text of each skill, command and agent. */
  inspected: Files;
  start: Start;
  sourceOf(entry: Pick<LoadedEntry, 'path' | 'line' | 'layer'>): Source;
}

/** The result is a program with its arguments, which no shell reads. */
export function programOf(command: unknown, args: unknown): string[] | undefined {
  const run = commandOf(command, args)?.run;
  return run === undefined ? undefined : [run].flat();
}

export const variablesAt = (data: unknown, key: string): Record<string, string> =>
  Object.fromEntries(pairsAt(data, [key]).map(([name, value]) => [name, valueText(value)]));

export const unknownVariables = (names: string): Variables =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, UNKNOWN]));

export const asLines = (saved: string) => saved.split(/\r\n?|\n/);

/** An entry is not this long, so the text is not looked for further on. */
const MAX_LINES = 300;

/** The result is the first line, from `line` on, that has the text as it is or as JSON writes it. */
export function lineWith(lines: readonly string[] | undefined, text: string, line = 1): number | undefined {
  const spellings = [text, JSON.stringify(text).slice(1, -1)];
  const near = lines?.slice(line - 1, line - 1 + MAX_LINES) ?? [];
  const index = near.findIndex((each) => spellings.some((word) => each.includes(word)));
  return index < 0 ? undefined : line + index;
}
