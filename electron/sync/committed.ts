// This file asks the workspace's repository what its files said earlier.
import { hash } from 'node:crypto';
import path from 'node:path';
import { MAX_FILE_BYTES } from '../base/limits.ts';
import { toPlainText } from '../formats/line-endings.ts';
import { askGitSync } from '../processes/git.ts';

const TIME_LIMIT_MS = 5000;

/** Git gives a text this ID once it is committed with plain line endings. */
export const blobIdOf = (text: string) => hash('sha1', `blob ${Buffer.byteLength(text)}\0${text}`);

/** The result is undefined where there is no Git, no repository or no such object. */
export function readBlob(folder: string, name: string): string | undefined {
  const limits = { timeout: TIME_LIMIT_MS, maxBuffer: MAX_FILE_BYTES };
  const { status, stdout } = askGitSync(folder, ['cat-file', 'blob', name], limits);
  return status === 0 ? toPlainText(String(stdout)) : undefined;
}

/** The result is the file as it was this many commits ago. */
export const committedText = (file: string, age: number) =>
  readBlob(path.dirname(file), `HEAD~${age}:./${path.basename(file)}`);
