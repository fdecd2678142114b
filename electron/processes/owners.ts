import type { Store } from '../store/store.ts';
import { confirmAlive } from './identity.ts';

const OWNERS = `SELECT owner FROM sessions WHERE owner IS NOT NULL UNION SELECT owner FROM runs WHERE status = 'running'`;

/**
 * Waits until `isAlive` is sure of each process that holds a chat or a run. A short program calls it first, since it
 * would end before Windows had told it that an id now belongs to a stranger. It never rejects.
 */
export async function confirmOwners(store: Store, platform = process.platform, confirm = confirmAlive): Promise<void> {
  if (platform !== 'win32' || !store.exists) return;
  try {
    await Promise.allSettled(store.all<{ owner: string }>(OWNERS).map(({ owner }) => confirm(JSON.parse(owner))));
  } catch {
    // A database that cannot be used is reported by whatever needs it.
  }
}
