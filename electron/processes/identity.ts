import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import type { Liveness, ProcessIdentity } from './liveness.ts';
import { windowsLiveness } from './windows-liveness.ts';

export interface ProcessFacts extends ProcessIdentity {
  parent: number;
  group: number;
  isZombie: boolean;
  /** The process was stopped by a signal, as by Ctrl-Z, or by a debugger. */
  isSuspended: boolean;
  /** The test looks at the `NAME=value` of each variable that the process was started with. */
  hasVariable(beginning: string): boolean;
}

/** The text is empty for a process that has gone, or that is another user's. */
function readProc(name: string): string {
  try {
    return readFileSync(`/proc/${name}`, 'latin1');
  } catch {
    return '';
  }
}

let bootId: string | undefined;

function fromProc(pid?: number): ProcessFacts[] {
  bootId ??= readProc('sys/kernel/random/boot_id').trim();
  const pids = pid === undefined ? readdirSync('/proc').map(Number).filter(Boolean) : [pid];
  return pids.flatMap((each) => {
    const stat = readProc(`${each}/stat`);
    // The program's name comes first, in brackets, and may hold brackets and spaces itself.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const [state, parent, group] = fields;
    if (!stat) return [];
    return {
      pid: each,
      started: `${bootId}/${fields[19]}`,
      parent: Number(parent),
      group: Number(group),
      isZombie: state === 'Z' || state === 'X',
      isSuspended: state === 'T' || state === 't',
      hasVariable: (beginning: string) => `\0${readProc(`${each}/environ`)}`.includes(`\0${beginning}`),
    };
  });
}

/** A program that cannot run throws, since no answer would make every process look dead. */
function outputOf(command: string, args: string[], env?: NodeJS.ProcessEnv): string {
  const { stdout, error } = spawnSync(command, args, { encoding: 'utf8', env, maxBuffer: 2 ** 26 });
  if (error) throw error;
  return stdout;
}

function fromPs(pid?: number): ProcessFacts[] {
  const which = pid === undefined ? ['-ax'] : ['-p', String(pid)];
  const columns = ['pid', 'ppid', 'pgid', 'stat', 'lstart', 'command'].flatMap((name) => ['-o', `${name}=`]);
  const listing = outputOf('/bin/ps', [...which, '-Eww', ...columns], { LC_ALL: 'C', TZ: 'UTC' });
  return [...listing.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\S+) +(\w+ \w+ +\d+ [\d:]+ \d+)(.*)$/gm)].map(
    ([, id, parent, group, state = '', start, commandAndVariables = '']) => ({
      pid: Number(id),
      started: String(Date.parse(`${start} UTC`)),
      parent: Number(parent),
      group: Number(group),
      isZombie: state.startsWith('Z'),
      isSuspended: state.startsWith('T'),
      hasVariable: (beginning) => commandAndVariables.includes(` ${beginning}`),
    }),
  );
}

/** Without a `pid`, every process is listed. Windows has no such list. */
export function readProcesses(pid?: number): ProcessFacts[] {
  return process.platform === 'linux' ? fromProc(pid) : fromPs(pid);
}

const isListed = (identity: ProcessIdentity) =>
  readProcesses(identity.pid).some((found) => isSameProcess(found, identity) && !found.isZombie);

const posixLiveness: Liveness = {
  identityOf: (pid) => ({ pid, started: readProcesses(pid)[0]?.started ?? '' }),
  isAlive: isListed,
  confirmAlive: async (identity) => isListed(identity),
};

const liveness = process.platform === 'win32' ? windowsLiveness() : posixLiveness;

export const { identityOf } = liveness;

let own: ProcessIdentity | undefined;

export function ownIdentity(): ProcessIdentity {
  own ??= identityOf(process.pid);
  return own;
}

export function isSameProcess(a: ProcessIdentity, b: ProcessIdentity): boolean {
  return a.pid === b.pid && a.started === b.started;
}

export function isAlive(identity: ProcessIdentity): boolean {
  return identity.pid === process.pid ? isSameProcess(identity, ownIdentity()) : liveness.isAlive(identity);
}

export async function confirmAlive(identity: ProcessIdentity): Promise<boolean> {
  return identity.pid === process.pid ? isSameProcess(identity, ownIdentity()) : liveness.confirmAlive(identity);
}

export function isSuspended(identity: ProcessIdentity): boolean {
  // Windows has no job control.
  if (process.platform === 'win32' || identity.pid === process.pid) return false;
  return readProcesses(identity.pid).some((found) => isSameProcess(found, identity) && found.isSuspended);
}
