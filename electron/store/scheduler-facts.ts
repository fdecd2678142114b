// Processes tell each other a few facts through the database. Each fact is a name with a set of values.
import type { Store } from './store.ts';

type FactName = 'scheduler' | 'open-workspace' | 'all-paused' | 'time-zone';

export function readFact(store: Store, name: FactName): string[] {
  const sql = 'SELECT value FROM scheduler_facts WHERE name = ?';
  return store.exists ? store.all<{ value: string }>(sql, name).map(({ value }) => value) : [];
}

/** Values that are already stored cause no write. */
export function writeFact(store: Store, name: FactName, values: string[]): void {
  const current = readFact(store, name);
  if (current.length === values.length && values.every((value) => current.includes(value))) return;
  store.writeDurably(() => {
    store.run('DELETE FROM scheduler_facts WHERE name = ?', name);
    for (const value of values) store.run('INSERT OR IGNORE INTO scheduler_facts VALUES (?, ?)', name, value);
  });
}
