import type { TaskDefinition } from '../../shared/tasks.ts';
import type { Store } from '../store/store.ts';
import type { SkillRecord } from '../trust/task-skills.ts';

/**
 * A schedule is what lasts of a task. Whether it may run is never stored: each process reads that from the files and
 * the approvals.
 */
export interface StoredSchedule {
  key: string;
  origin: 'protocol' | 'user';
  layer: 'global' | 'workspace';
  /**
   * The scope is the real path of the workspace or of the global root. It is empty for a global schedule of the user's
   * own.
   */
  scope: string;
  taskId: string;
  /** Only the configuration that made the schedule may run it. */
  configuration: string;
  path: string | null;
  /** A protocol task's prompt stays in its file, and is empty here. */
  definition: TaskDefinition;
  isRetired: boolean;
  heldBy: 'user' | 'failures' | null;
  failures: number;
  nextDueAt: number;
  /** `nextDueAt` was worked out at this time. */
  plannedAt: number;
  wantsStartup: boolean;
  /**
   * These grants are for a task that no approval holds grants for. In a workspace they count only at
   * `grantsFingerprint`.
   */
  grants: string[];
  grantsFingerprint: string | null;
  lastSuccessAt: number | null;
}

const COLUMNS = {
  key: 'key',
  origin: 'origin',
  layer: 'layer',
  scope: 'scope',
  taskId: 'task_id',
  configuration: 'configuration',
  path: 'path',
  definition: 'definition',
  isRetired: 'is_retired',
  heldBy: 'held_by',
  failures: 'failures',
  nextDueAt: 'next_due_at',
  plannedAt: 'planned_at',
  wantsStartup: 'wants_startup',
  grants: 'grants',
  grantsFingerprint: 'grants_fingerprint',
  lastSuccessAt: 'last_success_at',
} satisfies Record<keyof StoredSchedule, string>;

const SELECT = `SELECT ${Object.entries(COLUMNS)
  .map(([name, column]) => `${column} AS ${name}`)
  .join(', ')} FROM schedules`;

type Row = Omit<StoredSchedule, 'definition' | 'grants'> & { definition: string; grants: string };

function fromRow(row: Row): StoredSchedule {
  const { definition, grants, isRetired, wantsStartup } = row;
  return {
    ...row,
    definition: JSON.parse(definition),
    grants: JSON.parse(grants),
    isRetired: Boolean(isRetired),
    wantsStartup: Boolean(wantsStartup),
  };
}

function toColumns(values: Partial<StoredSchedule>): { names: string[]; parameters: (string | number | null)[] } {
  const pairs = Object.entries(values) as [keyof StoredSchedule, StoredSchedule[keyof StoredSchedule]][];
  return {
    names: pairs.map(([name]) => COLUMNS[name]),
    parameters: pairs.map(([, value]) =>
      typeof value === 'boolean' ? Number(value) : typeof value === 'object' && value ? JSON.stringify(value) : value,
    ),
  };
}

export class Schedules {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  get(key: string): StoredSchedule | undefined {
    return this.#select('WHERE key = ?', key)[0];
  }

  /** The result holds a workspace's schedules, or for null the global ones. Retired schedules are included. */
  in(workspace: string | null): StoredSchedule[] {
    return workspace === null
      ? this.#select("WHERE layer = 'global'")
      : this.#select("WHERE layer = 'workspace' AND scope = ?", workspace);
  }

  /** The keys are of the schedules that are due or wait for a start-up run, longest overdue first. */
  dueKeys(configuration: string, now: number, withStartup: boolean): string[] {
    const sql = `SELECT key FROM schedules WHERE configuration = ? AND NOT is_retired AND held_by IS NULL
      AND (next_due_at <= ? OR (wants_startup AND ?)) ORDER BY next_due_at`;
    return this.#store.exists
      ? this.#store.all<{ key: string }>(sql, configuration, now, Number(withStartup)).map(({ key }) => key)
      : [];
  }

  plannedAfter(configuration: string, time: number): StoredSchedule[] {
    return this.#select('WHERE planned_at > ? AND configuration = ? AND NOT is_retired', time, configuration);
  }

  /** These schedules run at times of day in the machine's own zone. */
  inLocalTime(): StoredSchedule[] {
    return this.#select("WHERE definition ->> 'schedule' IS NOT NULL AND definition ->> 'timezone' IS NULL");
  }

  /** Nothing happens if another process has just made the schedule. */
  insert(schedule: StoredSchedule): void {
    const { names, parameters } = toColumns(schedule);
    this.#store.run(
      `INSERT OR IGNORE INTO schedules (${names.join(', ')}) VALUES (${names.map(() => '?').join(', ')})`,
      ...parameters,
    );
  }

  update(key: string, changes: Partial<StoredSchedule>): void {
    const { names, parameters } = toColumns(changes);
    this.#store.run(
      `UPDATE schedules SET ${names.map((name) => `${name} = ?`).join(', ')} WHERE key = ?`,
      ...parameters,
      key,
    );
  }

  /** The record holds the workspace's skills as they were when the schedule's `grants` were set. */
  skills(key: string): SkillRecord {
    const row = this.#store.get<{ skills: string | null }>('SELECT skills FROM schedules WHERE key = ?', key);
    return JSON.parse(row?.skills ?? '{}');
  }

  setSkills(key: string, record: SkillRecord): void {
    this.#store.run('UPDATE schedules SET skills = ? WHERE key = ?', JSON.stringify(record), key);
  }

  #select(where: string, ...parameters: (string | number)[]): StoredSchedule[] {
    return this.#store.exists ? this.#store.all<Row>(`${SELECT} ${where}`, ...parameters).map(fromRow) : [];
  }
}
