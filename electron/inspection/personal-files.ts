// Some of a tool's files lie in a repository and are still one person's. They decide nothing for a team.
import path from 'node:path';
import { trackedNames } from '../fs/git-index.ts';
import { relativeWithSlashes } from '../fs/paths.ts';
import { PERSONAL_NAMES } from '../tools/claude-code.ts';

/** The test takes real paths. Such a file counts as the team's once Git tracks it, since every clone then has it. */
export function personalFileTest(root: string): (file: string) => boolean {
  let tracked: string[] | undefined;
  return (file) => {
    if (!PERSONAL_NAMES.includes(path.basename(file))) return false;
    tracked ??= trackedNames(root) ?? [];
    return !tracked.includes(relativeWithSlashes(root, file));
  };
}
