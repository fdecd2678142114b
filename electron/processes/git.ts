// This file is the one way to ask Git about a repository. A clone's settings can name programs, so only commands that
// read objects, references or the index may go through it, and none that looks at the working tree's files.
import { createHash } from 'node:crypto';
import os from 'node:os';
import path from 'node:path';
import { systemCode } from '../../shared/errors.ts';
import type { Variables } from '../fs/paths.ts';

export interface GitAnswer {
  /** The status is null where Git did not start, or was ended. */
  status: number | null;
  stdout: Buffer;
  stderr: string;
  /** The system gave this code, which is `ENOENT` where there is no Git. */
  errorCode?: string;
}

const MAX_OUTPUT_BYTES = 2 ** 30;
const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\noid sha256:([\da-f]{64})\nsize \d+\n$/;
/** With these, Git starts no pager, monitor or hook. */
export const INERT_OPTIONS = [
  '--no-pager',
  '--no-replace-objects',
  '--no-optional-locks',
  ...['-c', 'core.fsmonitor=', '-c', `core.hooksPath=${os.devNull}`],
];

/** A hook's `GIT_DIR` or `GIT_INDEX_FILE` would name other files than the folder's. The user's settings still count. */
const isKept = ([name]: [string, unknown]) => !/^GIT_(?!CONFIG_)/i.test(name);

const optionsFor = (folder: string, env: Variables = process.env) => ({
  // Windows looks for a program in the current folder first.
  cwd: path.parse(folder).root,
  // Git would fetch a missing object with a program of the clone's choice, so no transport is allowed.
  env: {
    ...Object.fromEntries(Object.entries(env).filter(isKept)),
    GIT_ALLOW_PROTOCOL: 'none',
    GIT_NO_LAZY_FETCH: '1',
    GIT_ATTR_NOSYSTEM: '1',
  },
  encoding: 'buffer' as const,
  maxBuffer: MAX_OUTPUT_BYTES,
  windowsHide: true,
});

// Few commands ask Git, and this module takes several milliseconds to load.
const processes = () => process.getBuiltinModule('node:child_process');

export function askGitSync(
  folder: string,
  args: readonly string[],
  more: { input?: Buffer; timeout?: number; maxBuffer?: number } = {},
): GitAnswer {
  const all = ['-C', folder, ...INERT_OPTIONS, ...args];
  const { status, stdout, stderr, error } = processes().spawnSync('git', all, { ...optionsFor(folder), ...more });
  const errorCode = systemCode(error);
  return { status: error ? null : status, stdout: stdout ?? Buffer.alloc(0), stderr: String(stderr ?? ''), errorCode };
}

export function askGit(
  folder: string,
  args: readonly string[],
  { env, input, ...more }: { env?: Variables; input?: string; signal?: AbortSignal; maxBuffer?: number } = {},
): Promise<GitAnswer> {
  return new Promise((resolve) => {
    const all = ['-C', folder, ...INERT_OPTIONS, ...args];
    const { stdin } = processes().execFile(
      'git',
      all,
      { ...optionsFor(folder, env), ...more },
      (error, stdout, stderr) => {
        const status = !error ? 0 : typeof error.code === 'number' ? error.code : null;
        resolve({ status, stdout, stderr: String(stderr), errorCode: systemCode(error) });
      },
    );
    // Writing to a Git that has gone fails, and its status already says so.
    stdin?.on('error', () => {}).end(input);
  });
}

/** The result is each whole blob in the output of `cat-file --batch`, with its ID. */
export function* batchBlobs(stdout: Buffer): Generator<[id: string, bytes: Buffer]> {
  for (let at = 0, end = stdout.indexOf('\n'); end !== -1; end = stdout.indexOf('\n', at)) {
    const [id = '', type, size] = stdout.toString('latin1', at, end).split(' ');
    at = end + 1 + (size === undefined ? 0 : Number(size) + 1);
    if (type === 'blob' && at <= stdout.length) yield [id, stdout.subarray(end + 1, at - 1)];
  }
}

/** Git would give an object of this type and content this ID. */
export function objectIdOf(type: 'blob' | 'tree', bytes: Buffer, algorithm: 'sha1' | 'sha256' = 'sha1'): string {
  return createHash(algorithm).update(`${type} ${bytes.length}\0`).update(bytes).digest('hex');
}

/** Git LFS keeps a pointer in place of a file. The result is the SHA-256 of the file that these bytes point to. */
export function lfsPointerOf(bytes: Buffer): string | undefined {
  return bytes.length < 200 ? LFS_POINTER.exec(String(bytes))?.[1] : undefined;
}
