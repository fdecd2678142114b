// This file says which files travel with a repository.
import { gitIgnoreTest, repositoryOf } from './git-ignore.ts';
import { trackedNames } from './git-index.ts';
import { relativeWithSlashes } from './paths.ts';

export interface RepositoryFiles {
  /** A folder is tracked through the files in it. */
  isTracked(file: string): boolean;
  /** The repository's own rules keep the file out of it. The user's rules do not count, since they differ by machine. */
  isIgnored(file: string, isFolder?: boolean): boolean;
}

function withFolders(names: readonly string[]): Set<string> {
  const all = new Set<string>();
  for (const name of names)
    for (let at = name; at && !all.has(at); at = at.slice(0, Math.max(at.lastIndexOf('/'), 0))) all.add(at);
  return all;
}

/** Nothing is read until it is asked for. */
export function repositoryFilesOf(folder: string, root = repositoryOf(folder) ?? folder): RepositoryFiles {
  const below = `${root}/`;
  let tracked: Set<string> | undefined;
  let matchesRules: ReturnType<typeof gitIgnoreTest> | undefined;
  function isTracked(file: string): boolean {
    tracked ??= withFolders(trackedNames(root) ?? []);
    // A listing asks about every file, and nearly all are found by the end of their path.
    return (
      (file.startsWith(below) && tracked.has(file.slice(below.length))) || tracked.has(relativeWithSlashes(root, file))
    );
  }
  return {
    isTracked,
    isIgnored(file, isFolder) {
      matchesRules ??= gitIgnoreTest(root, null, root);
      return matchesRules(file, isFolder) && !isTracked(file);
    },
  };
}
