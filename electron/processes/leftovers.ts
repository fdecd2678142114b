import type { Store } from '../store/store.ts';
import { confirmAlive } from './identity.ts';
import type { ProcessIdentity } from './liveness.ts';
import { endTree, markOf } from './tree.ts';

export function forgetTree(store: Store, { pid, started }: ProcessIdentity): void {
  store.run('DELETE FROM child_processes WHERE pid = ? AND started = ?', pid, started);
}

/** Ends the trees whose owner died without ending them. */
export async function endLeftovers(store: Store): Promise<void> {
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
  if (ended.includes(true)) await endLeftovers(store);
}
