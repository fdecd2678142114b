import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const inRoot = (...names) => path.join(root, ...names);
export const isRootUser = process.getuid?.() === 0;

/** The message explains such a failure in full, so it is printed without a stack. */
export class SetupError extends Error {}

export function say(message) {
  console.error(`dotdeck: ${message}`);
}

/** The program runs in the project's folder and on this terminal. The result is its exit status. */
export function run(program, args, options = {}) {
  const { error, status } = spawnSync(program, args, { cwd: root, stdio: 'inherit', ...options });
  if (error) throw new SetupError(`Could not start ${program}: ${error.message}`);
  return status ?? 1;
}

export function runOrFail(program, args, options) {
  const status = run(program, args, options);
  if (status !== 0) throw new SetupError(`\`${[program, ...args].join(' ')}\` failed with status ${status}.`);
}

export function isInstalled(program) {
  return spawnSync('sh', ['-c', 'command -v "$0"', program]).status === 0;
}
