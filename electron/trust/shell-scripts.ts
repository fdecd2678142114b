// An approval of a shell line also covers the workspace's scripts that it runs. The audit's search finds them.
import path from 'node:path';
import type { Config } from '../config/config.ts';
import { maskText } from '../secrets/masking.ts';
import { CoveredScripts } from './audit/scripts/covered-scripts.ts';
import type { Script } from './found-scripts.ts';
import { type Fact, fact } from './kinds/approval-rules.ts';

/** A line is a text for a shell, or a program and its arguments. */
export type ShellLine = string | readonly string[];

/**
 * The result lists the scripts as they are now, sorted by name: those that the lines name when they start in the
 * workspace, and those that these run in turn. Nothing is read when there are no lines.
 */
export function scriptsOfShellLines(
  lines: readonly ShellLine[],
  { workspace, userHome }: Pick<Config, 'workspace' | 'userHome'>,
): Script[] {
  if (workspace === null || lines.length === 0) return [];
  const source = { folder: workspace, path: path.join(workspace, '.agents', 'hooks.json') };
  return new CoveredScripts({ root: workspace, home: userHome, isGlobal: false })
    .of([{ source, commands: lines.map((run) => ({ run })) }])
    .map(({ name, hash, realPath, text, note }) => ({ name, hash, text: realPath ? note : (text ?? note) }));
}

/** A fingerprint covers this much of the scripts. */
export const scriptHashes = (scripts: readonly Script[]) => scripts.map(({ name, hash }) => [name, hash]);

export const scriptFacts = (scripts: readonly Script[], masked: boolean): Fact[] =>
  scripts.flatMap(({ name, text }) => fact(`Script ${name}`, masked ? maskText(text) : text));

/** The note tells the user how far an approval of shell lines reaches. */
export function noteOnShellScripts(scripts: readonly Script[]): string {
  return scripts.length > 0
    ? 'An approval covers the scripts listed here, but not installed or downloaded packages, a script whose name is worked out as it runs, or anything outside the workspace. Those can change without a new question.'
    : 'No script of the workspace was found in these commands. An approval does not cover installed or downloaded packages, or the files that a command finds by itself.';
}
