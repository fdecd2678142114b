// This file asks the workspace's repository what it holds: which files travel with it, and what they said earlier.
import { hash } from 'node:crypto';
import path from 'node:path';
import { MAX_FILE_BYTES } from '../base/limits.ts';
import { toPlainText } from '../formats/line-endings.ts';
import { gitIgnoreTest, repositoryOf } from '../fs/git-ignore.ts';
import { trackedNames } from '../fs/git-index.ts';
import { relativeWithSlashes } from '../fs/paths.ts';

const TIME_LIMIT_MS = 5000;

/** Git gives a text this ID once it is committed with plain line endings. */
export const blobIdOf = (text: string) => hash('sha1', `blob ${Buffer.byteLength(text)}\0${text}`);

/** The result is undefined where there is no Git, no repository or no such object. */
export function readBlob(folder: string, name: string): string | undefined {
  // Few plans ask Git, and this module takes several milliseconds to load.
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  // A clone's settings could make Git fetch a missing object with a program of their choice, so no transport is allowed.
  const { status, stdout } = spawnSync('git', ['-C', folder, '--no-replace-objects', 'cat-file', 'blob', name], {
    cwd: path.parse(folder).root,
    env: { PATH: process.env.PATH, GIT_ALLOW_PROTOCOL: 'none', GIT_NO_LAZY_FETCH: '1' },
    encoding: 'utf8',
    timeout: TIME_LIMIT_MS,
    maxBuffer: MAX_FILE_BYTES,
    windowsHide: true,
  });
  return status === 0 ? toPlainText(stdout) : undefined;
}

/** The result is the file as it was this many commits ago. */
export const committedText = (file: string, age: number) =>
  readBlob(path.dirname(file), `HEAD~${age}:./${path.basename(file)}`);

export interface RepositoryFiles {
  isTracked(file: string): boolean;
  /** The repository's own rules keep the file out of it. The user's rules do not count, since they differ by machine. */
  isIgnored(file: string): boolean;
}

/** Nothing is read until it is asked for. */
export function repositoryFilesOf(folder: string): RepositoryFiles {
  const root = repositoryOf(folder) ?? folder;
  let tracked: Set<string> | undefined;
  let matchesRules: ReturnType<typeof gitIgnoreTest> | undefined;
  function isTracked(file: string): boolean {
    // A skill's folder is tracked through the files in it.
    tracked ??= new Set(trackedNames(root)?.flatMap((name) => [name, path.posix.dirname(name)]));
    return tracked.has(relativeWithSlashes(root, file));
  }
  return {
    isTracked,
    isIgnored(file) {
      matchesRules ??= gitIgnoreTest(root, null);
      return matchesRules(file) && !isTracked(file);
    },
  };
}
