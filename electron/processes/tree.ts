import { type ChildProcess, execFile, spawnSync } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { confirmAlive, isAlive, isSameProcess, type ProcessFacts, readProcesses } from './identity.ts';
import type { ProcessIdentity } from './liveness.ts';
import { systemProgram } from './windows-programs.ts';

/**
 * Descendants inherit this variable, which is all that gives one away once it has left the group and lost its parent.
 */
export const TREE_VARIABLE = 'DOTDECK_PROCESS_TREE';

/** A tree is recorded under this id until its leader has started, and only its mark can then give it away. */
export const NO_LEADER = -1;

const GRACE_MS = 600;
const KILL_MS = 400;
const POLL_MS = 20;

export interface Tree {
  leader: ProcessIdentity;
  /** The value of `TREE_VARIABLE` begins with this in the tree's processes. */
  mark: string;
  /**
   * The leader's handle is here only while its owner watches it. After a gap, its id may have become a stranger's, or
   * their group's.
   */
  child?: ChildProcess;
}

/** The marks of all of one owner's trees begin with this. */
export function markOf({ pid, started }: ProcessIdentity): string {
  return `${pid}/${started}/`;
}

function membersOf({ leader, mark, child }: Tree, known: readonly ProcessIdentity[] = []): ProcessFacts[] {
  const all = readProcesses().filter(({ isZombie, pid }) => !isZombie && pid !== process.pid);
  const certain = all.filter(
    (each) =>
      [leader, ...known].some((one) => isSameProcess(one, each)) || each.hasVariable(`${TREE_VARIABLE}=${mark}`),
  );
  const isReused = all.some(({ pid, started }) => pid === leader.pid && started !== leader.started);
  const ownsGroup = !isReused && (child !== undefined || certain.some(({ group }) => group === leader.pid));
  const members = new Set([...certain, ...all.filter(({ group }) => ownsGroup && group === leader.pid)]);
  // A set's loop also visits what is added during it.
  for (const { pid } of members) for (const each of all) if (each.parent === pid) members.add(each);
  return [...members];
}

function signalAll(members: readonly ProcessIdentity[], signal: NodeJS.Signals): void {
  for (const { pid } of members) {
    try {
      process.kill(pid, signal);
    } catch {
      // The process ended meanwhile, or now runs as another user.
    }
  }
}

const taskkillArguments = ({ leader }: Tree) => ['/pid', `${leader.pid}`, '/T', '/F'];

/** Windows gives no id out again while a handle to its process is open, as Node's is until it reports the exit. */
const isHeld = ({ child }: Tree) => child?.exitCode === null && child.signalCode === null;

/** A watched tree is killed with no grace period and no waiting. */
export function killTree(tree: Tree): void {
  if (process.platform !== 'win32') signalAll(membersOf(tree), 'SIGKILL');
  else if (isHeld(tree)) spawnSync(systemProgram('taskkill'), taskkillArguments(tree), { windowsHide: true });
}

async function endWindowsTree(tree: Tree): Promise<void> {
  if (tree.leader.pid === NO_LEADER) return;
  if (!(tree.child ? isHeld(tree) : await confirmAlive(tree.leader))) return;
  // taskkill fails for a process that has ended meanwhile.
  await new Promise((done) =>
    execFile(systemProgram('taskkill'), taskkillArguments(tree), { windowsHide: true }, done),
  );
}

/** Every process of a tree is asked to end, and then killed. That takes about a second at most. */
export async function endTree(tree: Tree): Promise<void> {
  if (process.platform === 'win32') return endWindowsTree(tree);
  const graceEnds = performance.now() + GRACE_MS;
  let members = membersOf(tree);
  if (members.length === 0) return;
  signalAll(members, 'SIGTERM');
  while (performance.now() < graceEnds && members.some(isAlive)) await delay(POLL_MS);
  // The members are looked up anew each time, since a process may start another as it goes.
  do {
    members = membersOf(tree, members);
    signalAll(members, 'SIGKILL');
    if (members.length > 0) await delay(POLL_MS);
  } while (members.length > 0 && performance.now() < graceEnds + KILL_MS);
}
