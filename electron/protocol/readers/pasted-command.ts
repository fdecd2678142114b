import { existsSync } from 'node:fs';
import { DotdeckError } from '../../../shared/errors.ts';
import { expandPath } from '../../fs/paths.ts';

export interface CommandLine {
  command: string;
  args: string[];
  env: Record<string, string>;
}

// A backslash escapes only a space or a quote, since it also parts the folders of a Windows path.
const WORD = /(?:"(?:\\"|[^"])*"|'[^']*'|“[^”]*”|\$\{[^}]*\}|\\[ "']|[^\s"'“])+|["'“]/g;
const QUOTED = /"((?:\\"|[^"])*)"|'([^']*)'|“([^”]*)”|\\([ "'])/g;
/**
 * A word is tested without its quoted parts. A lone `&`, `|` or `;` inside a word is more likely part of an address.
 */
const OPERATOR = /^(?:[&|<]$|\d?>)|&&|\|\||;$/;
/** This mark continues a command on the next line, unless it stands in quotes. */
const CONTINUATION = /("(?:\\"|[^"])*"|'[^']*')|\s[\\`^]\s/g;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

const refuse = (message: string) => new DotdeckError('invalid_value', message);
const unquote = (word: string) =>
  word.replace(
    QUOTED,
    (_all, double?: string, ...others) => double?.replaceAll('\\"', '"') ?? others.slice(0, 3).join(''),
  );

/** The line may start with a program's path that has spaces and no quotes. */
function spacedProgram(line: string, folder: string, userHome: string): string | undefined {
  const starts = [...line.matchAll(/\s|$/g)].slice(1).map(({ index }) => line.slice(0, index));
  const isFile = (start: string) => /[/\\]/.test(start) && existsSync(expandPath(start, folder, userHome));
  const onWindows = /^[a-z]:\\(?:(?! -| [a-z]:\\)[^"])*?\.(?:exe|cmd|bat)(?=\s|$)/i.exec(line)?.[0];
  return starts.findLast(isFile) ?? onWindows;
}

/** A pasted command is split in the way that a shell would split it. A relative path starts at `folder`. */
export function splitCommandLine(pasted: string, folder: string, userHome: string): CommandLine {
  // A prompt may have been copied with it.
  const line = pasted.replace(/^\$\s+/, '').replace(CONTINUATION, (_all, quoted?: string) => quoted ?? ' ');
  const program = spacedProgram(line, folder, userHome);
  const all: string[] = line.slice(program?.length).match(WORD) ?? [];
  const written = all.includes('#') ? all.slice(0, all.indexOf('#')) : all;
  if (written.some((word) => /^["'“]$/.test(word))) throw refuse('Command has a quote that is not closed.');
  if (written.some((word) => OPERATOR.test(word.replace(QUOTED, '_'))))
    throw refuse('No shell runs Command, so &&, ;, | and > do not work in it. Write it as: sh -c "…"');
  const words = [...(program ? [program] : []), ...written.map(unquote)];
  const start = words.findIndex((word) => !ASSIGNMENT.test(word));
  if (start < 0) throw refuse('Command names no program.');
  const env = words.slice(0, start).map((word) => ASSIGNMENT.exec(word)?.slice(1) ?? []);
  return { command: words[start] ?? '', args: words.slice(start + 1), env: Object.fromEntries(env) };
}
