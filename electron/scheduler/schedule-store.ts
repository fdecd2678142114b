import { DotdeckError } from '../../shared/errors.ts';
import type { TaskRun } from '../../shared/tasks.ts';
import { Transcript } from '../agent/sessions/transcript.ts';
import { isSuspended } from '../processes/identity.ts';
import type { ProcessIdentity } from '../processes/liveness.ts';
import type { Services } from '../workspaces/services.ts';
import { NO_OUTCOME, type RunningRun, type RunOutcome, Runs } from './runs.ts';
import { Schedules, type StoredSchedule } from './schedules.ts';
import { SharedState } from './shared-state.ts';
import { DAY, inThisZone, isClockSetBack, MINUTE, nextDue, readTimeZone } from './timing.ts';

export const MAX_RUNS_AT_ONCE = 3;
export const FAILURES_BEFORE_PAUSE = 3;
/** After waking, the network is often still down when a task catches up. */
const OFFLINE_RETRY_MINUTES = [2, 10, 30];

/** The scheduler learns the time, and which processes are alive, only through this, so that a test can control both. */
export interface SystemContext {
  now(): number;
  self: ProcessIdentity;
  isAlive(process: ProcessIdentity): boolean;
}

/**
 * This class holds all that the scheduler stores, and the transactions that keep two processes from running one
 * occurrence.
 */
export class ScheduleStore {
  readonly schedules: Schedules;
  readonly runs: Runs;
  readonly sharedState: SharedState;
  readonly services: Services;
  readonly configuration: string;
  readonly system: SystemContext;
  #timeZone: string | undefined;
  /** The map holds, by key, the latest occurrence that this process has run. */
  readonly #lastClaimed = new Map<string, number>();

  constructor(services: Services, configuration: string, system: SystemContext) {
    this.services = services;
    this.configuration = configuration;
    this.system = system;
    this.schedules = new Schedules(services.store);
    this.runs = new Runs(services.store);
    this.sharedState = new SharedState(services.store, system.isAlive);
  }

  /** The plan names the next time from now on that has not had its run. */
  plan(
    { key, definition }: Pick<StoredSchedule, 'key' | 'definition'>,
    lastDue?: number,
  ): Pick<StoredSchedule, 'nextDueAt' | 'plannedAt'> {
    const plannedAt = this.system.now();
    let nextDueAt = nextDue(definition, plannedAt, lastDue);
    while (this.runs.hasRun(key, nextDueAt))
      nextDueAt = definition.schedule ? nextDue(definition, nextDueAt) : nextDueAt + 1;
    return { nextDueAt, plannedAt };
  }

  /**
   * The claim takes the occurrence that is due. It gives undefined if there is none, another process has it, or enough
   * are running.
   */
  claimDue(key: string, withStartup: boolean): TaskRun | undefined {
    return this.services.store.writeDurably(() => {
      const [schedule, now, running] = [this.schedules.get(key), this.system.now(), this.runs.running()];
      if (
        !schedule ||
        schedule.isRetired ||
        schedule.heldBy ||
        schedule.configuration !== this.configuration ||
        this.sharedState.allPaused
      )
        return undefined;
      const isDue = schedule.nextDueAt <= now;
      if (!isDue && !(withStartup && schedule.wantsStartup)) return undefined;
      if (running.length >= MAX_RUNS_AT_ONCE || running.some((run) => run.key === key)) return undefined;

      const occurrence = isDue
        ? ({ trigger: 'schedule', dueAt: schedule.nextDueAt } as const)
        : ({ trigger: 'startup', dueAt: now } as const);
      const run = this.runs.begin(schedule, { ...occurrence, startedAt: now }, this.system.self);
      this.schedules.update(key, { wantsStartup: false, ...(isDue && this.plan(schedule, schedule.nextDueAt)) });
      if (isDue) this.#lastClaimed.set(key, schedule.nextDueAt);
      return run;
    });
  }

  /** A run that the user asked for leaves the schedule as it is. */
  claimNow(schedule: StoredSchedule): TaskRun {
    return this.services.store.writeDurably(() => {
      const running = this.runs.running();
      if (running.some(({ key }) => key === schedule.key))
        throw new DotdeckError('busy', this.stuckRuns().get(schedule.key) ?? 'This task is already running.');
      if (running.length >= MAX_RUNS_AT_ONCE)
        throw new DotdeckError(
          'busy',
          `${MAX_RUNS_AT_ONCE} tasks are running, which is the limit. Try again when one has ended.`,
        );
      const now = this.system.now();
      return this.runs.begin(schedule, { trigger: 'manual', dueAt: now, startedAt: now }, this.system.self);
    });
  }

  finish(run: TaskRun, outcome: RunOutcome): TaskRun {
    if (!this.runs.holds(run)) return { ...run, ...outcome, finishedAt: this.system.now() };
    return this.services.store.writeDurably(() => {
      const schedule = this.schedules.get(run.taskKey);
      if (this.runs.finish(run.id, outcome, this.system.now()) && schedule) {
        const changes = this.#changesAfter(schedule, run, outcome);
        if (changes) this.schedules.update(schedule.key, changes);
        this.runs.prune(schedule.key);
      }
      return this.runs.get(run.id);
    });
  }

  transcriptOf(runId: number): Transcript {
    const { store, environment } = this.services;
    return new Transcript({ store, redactor: environment.redactor, sessionId: this.runs.sessionOf(runId), runId });
  }

  /** The map says, by key, why a run that holds its task cannot end by itself. */
  stuckRuns(): Map<string, string> {
    const stuck = this.runs.running().filter(({ owner }) => isSuspended(owner));
    return new Map(
      stuck.map(({ key, owner }) => [
        key,
        `Its run is held by process ${owner.pid}, which is suspended. Continue that process, as with "fg", or end it.`,
      ]),
    );
  }

  /**
   * A database that has replaced the one in use, such as a backup, is brought in line with what this process has done.
   */
  adoptDatabase(isAbandoned: (run: RunningRun) => boolean): void {
    this.#timeZone = undefined;
    if (!this.services.store.exists) return;
    this.services.store.write(() => {
      this.#interrupt(this.runs.running().filter(isAbandoned));
      for (const [key, dueAt] of this.#lastClaimed) {
        const schedule = this.schedules.get(key);
        if (schedule && schedule.nextDueAt <= dueAt) this.schedules.update(key, this.plan(schedule, dueAt));
      }
    });
  }

  /**
   * Recovery ends the runs of processes that have died, and follows a clock that was set back. The result is true if it
   * changed anything.
   */
  recover(): boolean {
    const { store } = this.services;
    const now = this.system.now();
    const orphans = this.runs.running().filter(({ owner }) => !this.system.isAlive(owner));
    const plannedInTheFuture = () =>
      this.schedules
        .plannedAfter(this.configuration, now + MINUTE)
        .filter(({ definition, plannedAt }) => isClockSetBack(definition, plannedAt, now));
    if (orphans.length === 0 && plannedInTheFuture().length === 0) return false;
    store.write(() => {
      this.#interrupt(orphans);
      for (const schedule of plannedInTheFuture()) {
        const { key, definition, plannedAt, lastSuccessAt } = schedule;
        // After a small step the same hours come round again. After a large one, the clock had been wrong.
        if (definition.schedule && plannedAt - now > DAY) this.runs.voidAfter(key, now);
        this.schedules.update(key, {
          ...this.plan(schedule),
          lastSuccessAt: lastSuccessAt && Math.min(lastSuccessAt, now),
        });
      }
    });
    return true;
  }

  /**
   * The planned times of day move when the machine's zone has changed, and the result is then true. Only a change that
   * this process sees counts, so that two processes with different `TZ` values do not move them back and forth.
   */
  followTimeZone(): boolean {
    const { store } = this.services;
    const zone = readTimeZone();
    if (zone === this.#timeZone || !store.exists) return false;
    const planned = this.sharedState.timeZone;
    if (zone !== planned)
      store.write(() => {
        for (const { key, definition, nextDueAt, plannedAt } of planned ? this.schedules.inLocalTime() : []) {
          const moved = inThisZone(definition, nextDueAt, plannedAt);
          if (!this.runs.hasRun(key, moved)) this.schedules.update(key, { nextDueAt: moved });
        }
        this.sharedState.timeZone = zone;
      });
    this.#timeZone = zone;
    return true;
  }

  #interrupt(orphans: RunningRun[]): void {
    const outcome = { ...NO_OUTCOME, status: 'interrupted', message: 'Dotdeck ended before this run did.' } as const;
    for (const { id, key } of orphans) {
      if (this.runs.finish(id, outcome, this.system.now())) this.transcriptOf(id).settle();
      this.runs.prune(key);
    }
  }

  #changesAfter(
    schedule: StoredSchedule,
    run: TaskRun,
    { status, usage }: RunOutcome,
  ): Partial<StoredSchedule> | undefined {
    const now = this.system.now();
    if (status === 'succeeded' || status === 'needs-attention') {
      // As when the user resumes it, what was missed during the hold is not made up for.
      const released = schedule.heldBy === 'failures' && {
        heldBy: null,
        ...(schedule.nextDueAt <= now && this.plan(schedule)),
      };
      return { failures: 0, ...released, ...(status === 'succeeded' && { lastSuccessAt: run.startedAt }) };
    }
    if (status === 'failed') {
      const failures = schedule.failures + 1;
      return { failures, heldBy: schedule.heldBy ?? (failures >= FAILURES_BEFORE_PAUSE ? 'failures' : null) };
    }
    // Only a run that never reached its model is tried again, so nothing can happen twice.
    const didNothing = usage.outputTokens === 0 && !this.transcriptOf(run.id).items.some(({ type }) => type === 'tool');
    if (status !== 'offline' || run.trigger === 'manual' || !didNothing) return undefined;
    const tries = [...this.runs.recent(schedule.key), undefined].findIndex((each) => each?.status !== 'offline');
    const retryAt = now + (OFFLINE_RETRY_MINUTES[tries - 1] ?? Number.POSITIVE_INFINITY) * MINUTE;
    return retryAt < schedule.nextDueAt && !this.runs.hasRun(schedule.key, retryAt)
      ? { nextDueAt: retryAt, plannedAt: now }
      : undefined;
  }
}
