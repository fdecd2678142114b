import { DotdeckError, messageOf } from '../../shared/errors.ts';
import type { TaskRun } from '../../shared/tasks.ts';
import type { WorkspaceList } from '../workspaces/workspace-list.ts';
import { workspaceOf } from './eligibility.ts';
import type { Execute } from './execute.ts';
import type { Job } from './job.ts';
import { prepareJob } from './job.ts';
import { NO_OUTCOME, type RunOutcome } from './runs.ts';
import type { ScheduleStore } from './schedule-store.ts';
import type { StoredSchedule } from './schedules.ts';
import { SLEPT, watchForSleep } from './timing.ts';

interface ActiveRun {
  job: Job;
  /** The run was claimed in this generation of the database. */
  generation: number;
  stop: AbortController;
  /** If the machine slept during the run, a broken connection is not the run's fault. */
  slept: boolean;
  ended: Promise<TaskRun>;
}

export interface StartedRun {
  run: TaskRun;
  ended: Promise<TaskRun>;
}

/** This class holds the process's own runs, from the last look at the files to the record of how each ended. */
export class ActiveRuns {
  readonly #scheduleStore: ScheduleStore;
  readonly #workspaces: WorkspaceList;
  readonly #execute: Execute;
  readonly #onEnd: (run: TaskRun) => void;
  /** The map is keyed by the schedule's key. */
  readonly #active = new Map<string, ActiveRun>();
  /**
   * These endings could not be stored yet. Their runs would otherwise stay "running" for as long as this process lives.
   */
  readonly #unrecorded = new Map<TaskRun, RunOutcome>();
  #isClosed = false;

  constructor(
    scheduleStore: ScheduleStore,
    workspaces: WorkspaceList,
    execute: Execute,
    onEnd: (run: TaskRun) => void,
  ) {
    this.#scheduleStore = scheduleStore;
    this.#workspaces = workspaces;
    this.#execute = execute;
    this.#onEnd = onEnd;
  }

  get running(): StoredSchedule[] {
    return [...this.#active.values()].map(({ job }) => job.schedule);
  }

  /**
   * The files and approvals are read again, and the task runs if `claim` then gets it a run. A `DotdeckError` says why
   * the task may not, or cannot, run here.
   */
  async start(
    stale: StoredSchedule,
    claim: (schedule: StoredSchedule) => TaskRun | undefined,
  ): Promise<StartedRun | undefined> {
    const { store } = this.#scheduleStore.services;
    const { generation } = store;
    const toJob = await prepareJob(stale, this.#scheduleStore, this.#workspaces);
    const job = this.#isClosed || store.generation !== generation ? undefined : toJob();
    const run = job && claim(job.schedule);
    return job && run && { run, ended: this.#perform(job, run) };
  }

  stop(key: string, reason = new DotdeckError('stopped', 'You stopped it.')): Promise<unknown> | undefined {
    this.#active.get(key)?.stop.abort(reason);
    return this.#active.get(key)?.ended;
  }

  /** A run whose claim is in another database is ended, since nothing keeps a second from starting beside it. */
  async stopStranded(): Promise<void> {
    const { generation } = this.#scheduleStore.services.store;
    const reason = new DotdeckError('stopped', 'The database was moved away or replaced during this run.');
    const stranded = [...this.#active].filter(([, active]) => active.generation !== generation);
    await Promise.all(stranded.map(([key]) => this.stop(key, reason)));
  }

  /** A run ends when its approval is withdrawn. An edit alone ends none, because a run keeps what it started with. */
  stopRevoked(): void {
    void this.stopStranded();
    for (const [key, { job }] of this.#active) {
      const { approval, schedule } = job;
      const protocol = this.#workspaces.servedAt(workspaceOf(schedule))?.workspace.state.activation?.resolution.config
        .protocol;
      const policy = schedule.layer === 'global' ? protocol?.globalTaskTrust : protocol?.workspaceTaskTrust;
      const isApproved = () =>
        this.#scheduleStore.services.decisions
          .in(schedule.scope)
          .some(
            ({ kind, id, approvedFingerprint }) => kind === 'task' && id === schedule.taskId && approvedFingerprint,
          );
      const isWithdrawn =
        approval && (policy === 'deny' || ((policy ?? approval.policy) === 'prompt' && !isApproved()));
      if (isWithdrawn) void this.stop(key, new DotdeckError('revoked', 'Its approval was withdrawn.'));
    }
  }

  noteSleep(): void {
    for (const active of this.#active.values()) active.slept = true;
  }

  recordEndings(): void {
    for (const [run, outcome] of this.#unrecorded) {
      const recorded = this.#scheduleStore.finish(run, outcome);
      this.#unrecorded.delete(run);
      this.#onEnd(recorded);
    }
  }

  async idle(): Promise<void> {
    await Promise.all([...this.#active.values()].map(({ ended }) => ended));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(
      [...this.#active.keys()].map((key) =>
        this.stop(key, new DotdeckError('quit', 'Dotdeck quit before this run ended.')),
      ),
    );
  }

  #perform(job: Job, run: TaskRun): Promise<TaskRun> {
    const stop = new AbortController();
    const hasSlept = watchForSleep(this.#scheduleStore.system.now);
    const ended = this.#execute(job, run, this.#scheduleStore, stop.signal)
      .catch(
        (error): RunOutcome => ({
          ...NO_OUTCOME,
          status: 'failed',
          message: this.#scheduleStore.services.environment.redactor.text(messageOf(error)),
        }),
      )
      .then((outcome) => {
        const isSleepsFault = (hasSlept() || active.slept) && outcome.status === 'failed';
        const final: RunOutcome = isSleepsFault
          ? { ...outcome, status: 'interrupted', message: `${SLEPT} ${outcome.message}` }
          : outcome;
        this.#active.delete(run.taskKey);
        this.#unrecorded.set(run, final);
        try {
          this.recordEndings();
        } catch (error) {
          // The next tick tries again.
          if (!(error instanceof DotdeckError)) throw error;
        }
        return { ...run, ...final, finishedAt: this.#scheduleStore.system.now() };
      });
    const active: ActiveRun = {
      job,
      generation: this.#scheduleStore.services.store.generation,
      stop,
      slept: false,
      ended,
    };
    this.#active.set(run.taskKey, active);
    return ended;
  }
}
