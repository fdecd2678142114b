// A Dotdeck that was killed leaves its child processes running, and its chats and runs marked as its own.
import type { Store } from '../store/store.ts';
import { confirmAlive } from './identity.ts';
import type { ProcessIdentity } from './liveness.ts';
import { endTree, markOf } from './tree.ts';

export function forgetTree(store: Store, { pid, started }: ProcessIdentity): void {
  store.run('DELETE FROM child_processes WHERE pid = ? AND started = ?', pid, started);
}

/** A process tree is an orphan if its owner died without ending it. */
export async function endOrphans(store: Store): Promise<void> {
  if (!store.exists) return;
  const rows = store.all<ProcessIdentity & { ownerPid: number; ownerStarted: string }>(
    'SELECT pid, started, owner_pid AS ownerPid, owner_started AS ownerStarted FROM child_processes',
  );
  const ended = await Promise.all(
    rows.map(async ({ ownerPid, ownerStarted, ...leader }) => {
      const owner = { pid: ownerPid, started: ownerStarted };
      if (await confirmAlive(owner)) return false;
      await endTree({ leader, mark: markOf(owner) });
      forgetTree(store, leader);
      return true;
    }),
  );
  // Another owner may have died meanwhile.
  if (ended.includes(true)) await endOrphans(store);
}

const OWNERS = `SELECT owner FROM sessions WHERE owner IS NOT NULL UNION SELECT owner FROM runs WHERE status = 'running'`;

/**
 * The promise settles once `isAlive` is sure of each process that holds a chat or a run, and never rejects. A short
 * program waits for it first, since it would otherwise end before Windows had told it that an id now belongs to a
 * stranger.
 */
export async function confirmOwners(store: Store, platform = process.platform, confirm = confirmAlive): Promise<void> {
  if (platform !== 'win32' || !store.exists) return;
  try {
    await Promise.allSettled(store.all<{ owner: string }>(OWNERS).map(({ owner }) => confirm(JSON.parse(owner))));
  } catch {
    // A database that cannot be used is reported by whatever needs it.
  }
}
