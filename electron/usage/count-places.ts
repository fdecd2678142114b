// A record names folders and files as its tool saw them. This file says where they really are.
import fs from 'node:fs';
import path from 'node:path';
import { memoize } from '../base/collections.ts';
import { isInside } from '../fs/confinement.ts';
import { realPathOf } from '../fs/follow-links.ts';
import { expandPath } from '../fs/paths.ts';
import { readText } from '../fs/read.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import { sharedGitFolderOf } from '../tools/load/worktrees.ts';

export interface Places {
  /** A path in another worktree of the repository is given as the same path in this one. */
  realOf(absolute: string): string;
  /** A relative path starts at the session's folder. The result is undefined where that is not known. */
  fileOf(written: string, cwd: string | null): string | undefined;
}

/** A repository with no worktree has no record of them, and one that cannot be read names none. */
function orNone(list: () => string[]): string[] {
  try {
    return list();
  } catch {
    return [];
  }
}

/** A worktree counts only if it names the repository in turn. The deepest comes first, since one may lie in another. */
function checkoutsOf({ start: { gitRoot }, files }: Inspection): string[] {
  if (!gitRoot) return [];
  const shared = sharedGitFolderOf(files, gitRoot) ?? path.join(gitRoot, '.git');
  const linked = orNone(() => fs.readdirSync(path.join(shared, 'worktrees'))).flatMap((name) =>
    orNone(() => {
      const record = path.join(shared, 'worktrees', name);
      const dotGit = path.resolve(record, readText(path.join(record, 'gitdir')).text.trim());
      const named = path.resolve(path.dirname(dotGit), readText(dotGit).text.replace('gitdir:', '').trim());
      return realPathOf(named) === record ? [realPathOf(path.dirname(dotGit)) ?? path.dirname(dotGit)] : [];
    }),
  );
  const main = path.basename(shared) === '.git' ? [path.dirname(shared)] : [];
  return [gitRoot, ...main, ...linked].sort((one, other) => other.length - one.length);
}

export function placesOf(inspection: Inspection): Places {
  const { gitRoot, home } = inspection.start;
  const checkouts = checkoutsOf(inspection);
  const realOf = memoize((absolute: string) => {
    // To look up a share's path would reach the machine that a record names.
    const real = (/^[\\/]{2}/.test(absolute) ? null : realPathOf(absolute)) ?? absolute;
    const checkout = checkouts.find((each) => isInside(real, each));
    return checkout && gitRoot ? path.join(gitRoot, path.relative(checkout, real)) : real;
  });
  return {
    realOf,
    fileOf(written, cwd) {
      const name = written.replace(/^\$\{?HOME\}?(?=[\\/])/, '~');
      const isRooted = path.isAbsolute(name) || name.startsWith('~');
      return isRooted || cwd ? realOf(expandPath(name, cwd ?? home, home)) : undefined;
    },
  };
}
