import type { ProcessIdentity } from '../processes/liveness.ts';
import { readFact, writeFact } from '../store/scheduler-facts.ts';
import type { Store } from '../store/store.ts';

/** The schedulers of all processes tell each other these things through the database. */
export class SharedState {
  readonly #store: Store;
  readonly #isAlive: (process: ProcessIdentity) => boolean;

  constructor(store: Store, isAlive: (process: ProcessIdentity) => boolean) {
    this.#store = store;
    this.#isAlive = isAlive;
  }

  /** The version changes whenever another process has written to the database. */
  get version(): number {
    return this.#store.exists
      ? (this.#store.get<{ data_version: number }>('PRAGMA data_version')?.data_version ?? 0)
      : -1;
  }

  /** The check throws if the database cannot be written, and changes nothing. */
  assertWritable(): void {
    if (this.#store.exists) this.#store.run('DELETE FROM scheduler_facts WHERE 0');
  }

  get allPaused(): boolean {
    return readFact(this.#store, 'all-paused').length > 0;
  }

  set allPaused(paused: boolean) {
    writeFact(this.#store, 'all-paused', paused ? [''] : []);
  }

  /** The times of day were planned in this zone. */
  get timeZone(): string | undefined {
    return readFact(this.#store, 'time-zone')[0];
  }

  set timeZone(zone: string) {
    writeFact(this.#store, 'time-zone', [zone]);
  }

  /** Only the schedulers of one configuration count, since a scheduler of another runs none of its schedules. */
  hasLiveScheduler(configuration: string): boolean {
    return this.#liveSchedulers().some((value) => JSON.parse(value).configuration === configuration);
  }

  join(process: ProcessIdentity, configuration: string): void {
    writeFact(this.#store, 'scheduler', [...this.#liveSchedulers(), JSON.stringify({ process, configuration })]);
  }

  leave(process: ProcessIdentity, configuration: string): void {
    this.#store.run(
      "DELETE FROM scheduler_facts WHERE name = 'scheduler' AND value = ?",
      JSON.stringify({ process, configuration }),
    );
  }

  #liveSchedulers(): string[] {
    return readFact(this.#store, 'scheduler').filter((value) => this.#isAlive(JSON.parse(value).process));
  }
}
