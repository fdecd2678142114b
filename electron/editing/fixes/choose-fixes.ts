// This file decides which fixes `check --fix` makes together. `check` counts by the same rule, so the file stays light.
import fs from 'node:fs';
import type { Diagnostic } from '../../../shared/diagnostics.ts';
import { mayChangeMeaning } from '../../../shared/fix-rules.ts';
import type { Config } from '../../config/config.ts';
import { isInside, isInsideAny } from '../../fs/confinement.ts';

export interface FixChoice {
  together: Diagnostic[];
  /** These fixes can change the meaning, or take a key out of a file that Git ignores. */
  oneAtATime: Diagnostic[];
  /** These fixes are the ones of `oneAtATime` that lie in a file that Git ignores. */
  ignored: Diagnostic[];
  /** These fixes would be among `together`, but lie in the user's own files. */
  outside: Diagnostic[];
}

/** The result is undefined for a file that may not be written, where no fix can be made. */
function writablePathOf(file: string): string | undefined {
  try {
    fs.accessSync(file, fs.constants.W_OK);
    return fs.realpathSync.native(file);
  } catch {
    return undefined;
  }
}

/** A repository does not share a file that Git ignores, so a key in it may well be meant to stay there. */
export async function secretsInIgnoredFiles(config: Config, problems: readonly Diagnostic[]): Promise<Diagnostic[]> {
  const secrets = problems.filter(({ code }) => code === 'literal_secret');
  if (secrets.length === 0 || !config.workspace) return [];
  const isIgnored = (await import('../../fs/git-ignore.ts')).gitIgnoreTest(config.workspace, config.userHome);
  const byFile = Map.groupBy(secrets, ({ source }) => source.path);
  return [...byFile].flatMap(([file, own]) => (isIgnored(writablePathOf(file) ?? file) ? own : []));
}

export async function chooseFixes(
  config: Config,
  diagnostics: readonly Diagnostic[],
  { global = false } = {},
): Promise<FixChoice> {
  const fixable = diagnostics.filter(({ fix }) => fix);
  const choice: FixChoice = {
    together: [],
    oneAtATime: [],
    ignored: await secretsInIgnoredFiles(config, fixable),
    outside: [],
  };
  if (fixable.length === 0) return choice;
  const realPaths = (...folders: (string | null)[]) =>
    folders.flatMap((at) => (at && fs.existsSync(at) ? fs.realpathSync.native(at) : []));
  const { workspace, protocol, home } = config;
  const own = realPaths(workspace, protocol.workspaceRoot);
  // The global layer and Dotdeck's home may lie inside the workspace, and a workspace's link may lead into either.
  const users = realPaths(protocol.globalRoot, home).filter((at) => !workspace || !isInside(workspace, at));
  const ignored = new Set(choice.ignored);
  for (const [file, problems] of Map.groupBy(fixable, ({ source }) => source.path)) {
    const real = writablePathOf(file);
    if (!real) continue;
    const isOwn = isInsideAny(real, own) && !isInsideAny(real, users);
    for (const problem of problems) {
      if (mayChangeMeaning(problem) || ignored.has(problem)) choice.oneAtATime.push(problem);
      else choice[global || (isOwn && problem.source.layer !== 'global') ? 'together' : 'outside'].push(problem);
    }
  }
  return choice;
}
