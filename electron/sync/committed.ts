// This file asks the workspace's repository what its files said earlier.
import { hash } from 'node:crypto';
import path from 'node:path';
import { MAX_FILE_BYTES } from '../base/limits.ts';
import { toPlainText } from '../formats/line-endings.ts';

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
