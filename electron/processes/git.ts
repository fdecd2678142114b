// This file is the one way to ask Git about a repository. A clone's settings can name programs, so only commands that
// read objects, references or the index may go through it, and none that looks at the working tree's files.
import path from 'node:path';
import { systemCode } from '../../shared/errors.ts';

export interface GitAnswer {
  /** The status is null where Git did not start, or was ended. */
  status: number | null;
  stdout: Buffer;
  stderr: string;
  /** The system gave this code, which is `ENOENT` where there is no Git. */
  errorCode?: string;
}

const MAX_OUTPUT_BYTES = 2 ** 30;
const OPTIONS = ['--no-pager', '--no-replace-objects', '--no-optional-locks', '-c', 'core.fsmonitor='];

/** A hook's `GIT_DIR` or `GIT_INDEX_FILE` would name other files than the folder's. The user's settings still count. */
const isKept = ([name]: [string, unknown]) => !/^GIT_(?!CONFIG_)/i.test(name);

const optionsFor = (folder: string) => ({
  // Windows looks for a program in the current folder first.
  cwd: path.parse(folder).root,
  // Git would fetch a missing object with a program of the clone's choice, so no transport is allowed.
  env: {
    ...Object.fromEntries(Object.entries(process.env).filter(isKept)),
    GIT_ALLOW_PROTOCOL: 'none',
    GIT_NO_LAZY_FETCH: '1',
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
  const all = ['-C', folder, ...OPTIONS, ...args];
  const { status, stdout, stderr, error } = processes().spawnSync('git', all, { ...optionsFor(folder), ...more });
  const errorCode = systemCode(error);
  return { status: error ? null : status, stdout: stdout ?? Buffer.alloc(0), stderr: String(stderr ?? ''), errorCode };
}

export function askGit(folder: string, args: readonly string[]): Promise<GitAnswer> {
  return new Promise((resolve) => {
    processes().execFile('git', ['-C', folder, ...OPTIONS, ...args], optionsFor(folder), (error, stdout, stderr) => {
      const status = !error ? 0 : typeof error.code === 'number' ? error.code : null;
      resolve({ status, stdout, stderr: String(stderr), errorCode: systemCode(error) });
    });
  });
}
