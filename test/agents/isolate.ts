// The real agents run in a network namespace that has only loopback, so that they can reach nothing but the mock.
import { spawnSync } from 'node:child_process';
import os from 'node:os';

const INSIDE = 'DOTDECK_AGENTS_ISOLATED';

export function isIsolated(): boolean {
  if (!process.env[INSIDE]) return false;
  if (Object.keys(os.networkInterfaces()).join() !== 'lo') throw new Error('The network has more than loopback.');
  return true;
}

/** This program runs again, in such a namespace. The result is its exit status. */
export function restartIsolated(): number {
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin`, [INSIDE]: '1' };
  const flags = ['--net', ...(process.getuid?.() === 0 ? [] : ['--map-root-user'])];
  const inside = (...command: string[]) => [...flags, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...command];
  const trial = spawnSync('unshare', inside('true'), { env, encoding: 'utf8' });
  if (trial.status !== 0)
    throw new Error(
      'The agents run only without a network. That needs Linux, unshare (util-linux), ip (iproute2) and the right to ' +
        `make a namespace: ${trial.error?.message ?? trial.stderr.trim()}\nWith --replay, none of this is needed.`,
    );
  const again = inside(process.execPath, ...process.execArgv, ...process.argv.slice(1));
  return spawnSync('unshare', again, { env, stdio: 'inherit' }).status ?? 1;
}
