import type { ProcessIdentity } from '../processes/liveness.ts';
import type { Store } from '../store/store.ts';

type Name = 'scheduler' | 'open-workspace' | 'all-paused' | 'time-zone';

/** What the schedulers of all processes tell each other. */
export class Registry {
  readonly #store: Store;
  readonly #isAlive: (process: ProcessIdentity) => boolean;

  constructor(store: Store, isAlive: (process: ProcessIdentity) => boolean) {
    this.#store = store;
    this.#isAlive = isAlive;
  }

  /** Changes whenever another process has written to the database. */
  get version(): number {
    return this.#store.exists
      ? (this.#store.get<{ data_version: number }>('PRAGMA data_version')?.data_version ?? 0)
      : -1;
  }

  /** Throws if the database cannot be written. It changes nothing. */
  assertWritable(): void {
    if (this.#store.exists) this.#store.run('DELETE FROM scheduler_facts WHERE 0');
  }

  get allPaused(): boolean {
    return this.#values('all-paused').length > 0;
  }

  set allPaused(paused: boolean) {
    this.#replace('all-paused', paused ? [''] : []);
  }

  /** The zone in which the times of day were planned. */
  get timeZone(): string | undefined {
    return this.#values('time-zone')[0];
  }

  set timeZone(zone: string) {
    this.#replace('time-zone', [zone]);
  }

  /** Those open in the app, if it has this configuration: another's policy might run what the app would ask about. */
  openWorkspaces(configuration: string): string[] {
    const open = this.#values('open-workspace').map((value) => JSON.parse(value));
    return open.filter((each) => each.configuration === configuration).map(({ path }) => path);
  }

  setOpenWorkspaces(paths: string[], configuration: string): void {
    this.#replace(
      'open-workspace',
      paths.map((path) => JSON.stringify({ path, configuration })),
    );
  }

  /** Those of one configuration, since one of another runs none of its schedules. */
  hasLiveScheduler(configuration: string): boolean {
    return this.#liveSchedulers().some((value) => JSON.parse(value).configuration === configuration);
  }

  join(process: ProcessIdentity, configuration: string): void {
    this.#replace('scheduler', [...this.#liveSchedulers(), JSON.stringify({ process, configuration })]);
  }

  leave(process: ProcessIdentity, configuration: string): void {
    this.#store.run(
      "DELETE FROM scheduler_facts WHERE name = 'scheduler' AND value = ?",
      JSON.stringify({ process, configuration }),
    );
  }

  #liveSchedulers(): string[] {
    return this.#values('scheduler').filter((value) => this.#isAlive(JSON.parse(value).process));
  }

  #values(name: Name): string[] {
    const sql = 'SELECT value FROM scheduler_facts WHERE name = ?';
    return this.#store.exists ? this.#store.all<{ value: string }>(sql, name).map(({ value }) => value) : [];
  }

  #replace(name: Name, values: string[]): void {
    const current = this.#values(name);
    if (current.length === values.length && values.every((value) => current.includes(value))) return;
    this.#store.writeDurably(() => {
      this.#store.run('DELETE FROM scheduler_facts WHERE name = ?', name);
      for (const value of values) this.#store.run('INSERT OR IGNORE INTO scheduler_facts VALUES (?, ?)', name, value);
    });
  }
}
