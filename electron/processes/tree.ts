import { spawnSync } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { isAlive, isSameProcess, type ProcessFacts, type ProcessIdentity, readProcesses } from './identity.ts';
import { systemProgram } from './system-programs.ts';

/** Descendants inherit it, which is all that gives one away once it has left the group and lost its parent. */
export const TREE_VARIABLE = 'DOTDECK_PROCESS_TREE';

const GRACE_MS = 600;
const KILL_MS = 400;
const POLL_MS = 20;

export interface Tree {
  leader: ProcessIdentity;
  /** How the value of `TREE_VARIABLE` begins in its processes. */
  mark: string;
  /** True while its owner watches it. After a gap, the leader's id may have become a stranger's group's. */
  isWatched: boolean;
}

/** How the marks of all of one owner's trees begin. */
export function markOf({ pid, started }: ProcessIdentity): string {
  return `${pid}/${started}/`;
}

function membersOf({ leader, mark, isWatched }: Tree, known: readonly ProcessIdentity[] = []): ProcessFacts[] {
  const all = readProcesses().filter(({ isZombie, pid }) => !isZombie && pid !== process.pid);
  const certain = all.filter(
    (each) =>
      [leader, ...known].some((one) => isSameProcess(one, each)) || each.hasVariable(`${TREE_VARIABLE}=${mark}`),
  );
  const isReused = all.some(({ pid, started }) => pid === leader.pid && started !== leader.started);
  const ownsGroup = !isReused && (isWatched || certain.some(({ group }) => group === leader.pid));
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
      // It ended meanwhile, or now runs as another user.
    }
  }
}

/** Ends a tree with no grace and no waiting. */
export function killTree(tree: Tree): void {
  if (process.platform !== 'win32') signalAll(membersOf(tree), 'SIGKILL');
  else if (isAlive(tree.leader))
    spawnSync(systemProgram('taskkill'), ['/pid', `${tree.leader.pid}`, '/T', '/F'], { windowsHide: true });
}

/** Asks every process of a tree to end, then makes it. Takes about a second at most. */
export async function endTree(tree: Tree): Promise<void> {
  if (process.platform === 'win32') return killTree(tree);
  const graceEnds = performance.now() + GRACE_MS;
  let members = membersOf(tree);
  if (members.length === 0) return;
  signalAll(members, 'SIGTERM');
  while (performance.now() < graceEnds && members.some(isAlive)) await delay(POLL_MS);
  // Looked up anew each time, since a process may start another as it goes.
  do {
    members = membersOf(tree, members);
    signalAll(members, 'SIGKILL');
    if (members.length > 0) await delay(POLL_MS);
  } while (members.length > 0 && performance.now() < graceEnds + KILL_MS);
}
