import { setTimeout } from 'node:timers/promises';
import { DotdeckError } from '../../shared/errors.ts';
import type { WorkspaceList } from '../workspaces/workspace-list.ts';
import type { ActiveRuns } from './active-runs.ts';
import { eligibilityOf } from './eligibility.ts';
import { MAX_RUNS_AT_ONCE, type ScheduleStore } from './schedule-store.ts';
import type { StoredSchedule } from './schedules.ts';

export interface WaitingTask {
  key: string;
  id: string;
  reason: string;
}

interface DispatcherOptions {
  scheduleStore: ScheduleStore;
  workspaces: WorkspaceList;
  activeRuns: ActiveRuns;
  onChange(): void;
  onWaiting(task: WaitingTask): void;
}

const RETRY_WAITING_MS = 30_000;
const SLOT_POLL_MS = 100;

/** The dispatcher picks the schedules that are due, and starts them while there is room. */
export class Dispatcher {
  /** The map says, by key, why a due task could not be started here. */
  readonly waiting = new Map<string, { reason: string; since: number }>();
  readonly #options: DispatcherOptions;
  /**
   * These tasks are overdue and may not run. They can stay so for months, and are not checked again until something
   * changes.
   */
  readonly #blocked = new Set<string>();

  constructor(options: DispatcherOptions) {
    this.#options = options;
  }

  recheckBlocked(): void {
    this.#blocked.clear();
  }

  /** The tasks that have `runOnStartup` are marked as wanting a run, unless a scheduler is already alive. */
  requestStartupRuns(): void {
    const { scheduleStore, workspaces } = this.#options;
    const { schedules, sharedState, configuration } = scheduleStore;
    if (sharedState.hasLiveScheduler(configuration)) return;
    for (const schedule of workspaces.served().flatMap(({ path }) => schedules.in(path))) {
      const { definition, blockedBy } = eligibilityOf(schedule, workspaces, configuration);
      const wantsStartup = definition.runOnStartup && !blockedBy && !schedule.heldBy && !sharedState.allPaused;
      if (schedule.configuration === configuration && wantsStartup !== schedule.wantsStartup)
        schedules.update(schedule.key, { wantsStartup });
    }
  }

  /** The promise settles once the runs have started, with the keys of the tasks that found no room. */
  async startDue(withStartup: boolean, among?: ReadonlySet<string>): Promise<string[]> {
    const { schedules, runs, sharedState, configuration, system } = this.#options.scheduleStore;
    const keys = schedules
      .dueKeys(configuration, system.now(), withStartup)
      .filter((key) => !this.#blocked.has(key) && (among?.has(key) ?? true));
    if (keys.length === 0 || sharedState.allPaused) return [];
    const withoutRoom: string[] = [];
    let running = runs.running();
    for (const key of keys) {
      if (running.some((run) => run.key === key) || this.#hasJustTried(key)) continue;
      const hasRoom = running.length < MAX_RUNS_AT_ONCE;
      const hasStarted = hasRoom && (await this.#start(key, withStartup));
      if (hasRoom) running = runs.running();
      // Another process may have taken the last slot while the files were read.
      if (!hasStarted && running.length >= MAX_RUNS_AT_ONCE) withoutRoom.push(key);
    }
    return withoutRoom;
  }

  /** Each task that is due now runs once, and waits for room if this or another process has taken it all. */
  async drain(withStartup: boolean, isClosed: () => boolean): Promise<void> {
    let left = await this.startDue(withStartup);
    while (left.some((key) => this.#unblocked(key))) {
      await setTimeout(SLOT_POLL_MS);
      if (isClosed()) break;
      this.#options.scheduleStore.recover();
      left = await this.startDue(withStartup, new Set(left));
    }
    await this.#options.activeRuns.idle();
  }

  #hasJustTried(key: string): boolean {
    const since = this.waiting.get(key)?.since;
    return since !== undefined && Math.abs(this.#options.scheduleStore.system.now() - since) < RETRY_WAITING_MS;
  }

  /** The result is undefined if the schedule is gone or may not run. */
  #unblocked(key: string): StoredSchedule | undefined {
    const { workspaces, scheduleStore } = this.#options;
    const schedule = scheduleStore.schedules.get(key);
    if (schedule && !eligibilityOf(schedule, workspaces, scheduleStore.configuration).blockedBy) return schedule;
    this.#blocked.add(key);
    return undefined;
  }

  /** The result is true if the run started. */
  async #start(key: string, withStartup: boolean): Promise<boolean> {
    const { scheduleStore, activeRuns, onChange, onWaiting } = this.#options;
    const schedule = this.#unblocked(key);
    if (!schedule) return false;
    try {
      const started = await activeRuns.start(schedule, () => scheduleStore.claimDue(key, withStartup));
      this.waiting.delete(key);
      onChange();
      return started !== undefined;
    } catch (error) {
      if (!(error instanceof Error) || (error instanceof DotdeckError && error.code === 'store')) throw error;
      // A task that the files have just paused says so itself, and goes on as soon as they allow.
      if (!this.#unblocked(key)) return false;
      const [reason, before] = [
        scheduleStore.services.environment.redactor.text(error.message),
        this.waiting.get(key)?.reason,
      ];
      this.waiting.set(key, { reason, since: scheduleStore.system.now() });
      if (reason !== before) {
        onWaiting({ key, id: schedule.taskId, reason });
        onChange();
      }
      return false;
    }
  }
}
