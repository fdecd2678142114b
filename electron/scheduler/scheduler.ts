import { EventEmitter } from 'node:events';
import { messageOf } from '../../shared/errors.ts';
import type { Task, TaskRun } from '../../shared/tasks.ts';
import { isAlive, isSameProcess, ownIdentity } from '../processes/identity.ts';
import { endOrphans } from '../processes/orphans.ts';
import type { Services } from '../workspaces/services.ts';
import type { ServeOptions, WorkspaceHandle, WorkspaceList } from '../workspaces/workspace-list.ts';
import { ActiveRuns } from './active-runs.ts';
import { Dispatcher, type WaitingTask } from './dispatcher.ts';
import { layerTasksOf } from './eligibility.ts';
import { type Execute, runAgentOn } from './execute.ts';
import { listTasks } from './listing.ts';
import { reconcile } from './reconcile.ts';
import { ScheduleStore, type SystemContext } from './schedule-store.ts';
import { SLEEP_GAP_MS } from './timing.ts';

export interface SchedulerOptions extends Pick<ServeOptions, 'optionsOf'> {
  services: Services;
  workspaces: WorkspaceList;
  /** Names the configuration file. */
  configuration: string;
  /** Real paths to serve in any case. */
  paths?: string[];
  /** Whether it also serves the workspaces that are open in the app, or hold an approval or one of the user's schedules. */
  servesKnownWorkspaces: boolean;
  system?: SystemContext;
  execute?: Execute;
}

interface Events {
  /** Something that `list` would show may have changed. */
  change: [];
  ended: [run: TaskRun];
  /** A task is due, and this process cannot run it. Told once for each reason. */
  waiting: [task: WaitingTask];
  /** The database cannot be used. Told once for each message. */
  problem: [message: string];
}

/** It looks at the clock this often and sets no long timer, which neither sleep nor a yearly interval can upset. */
const TICK_MS = 1000;
/** For what causes no event: a disk that is mounted again, and a new time zone. */
const RECHECK_MS = 60_000;

/** Keeps schedules equal to the trusted tasks, and runs what is due. Any number of processes may each have one. */
export class Scheduler extends EventEmitter<Events> {
  readonly scheduleStore: ScheduleStore;
  readonly workspaces: WorkspaceList;
  readonly activeRuns: ActiveRuns;
  readonly #options: SchedulerOptions;
  readonly #dispatcher: Dispatcher;
  #timer: NodeJS.Timeout | undefined;
  #ticking: Promise<unknown> = Promise.resolve();
  #lastTick: number | undefined;
  #lastRecheck = 0;
  #lastWrites = '';
  /** The generations of the database that it has joined, and that its workspaces were last judged by. */
  #joined = 0;
  #refreshedIn = 0;
  /** A new object each time it is met, so that a tick can tell whether it met one. */
  #problem: { message: string } | undefined;
  #phase: 'idle' | 'started' | 'closed' = 'idle';
  readonly #onListChange = () => void this.#followList().catch((error) => this.#report(error));

  constructor(options: SchedulerOptions) {
    super();
    this.#options = options;
    this.scheduleStore = new ScheduleStore(
      options.services,
      options.configuration,
      options.system ?? { now: Date.now, self: ownIdentity(), isAlive },
    );
    this.workspaces = options.workspaces.on('served', (served) => this.#follow(served));
    this.activeRuns = new ActiveRuns(this.scheduleStore, this.workspaces, options.execute ?? runAgentOn, (run) => {
      // Its workspace may have been served only for this run's sake.
      this.#lastWrites = '';
      this.emit('ended', run);
      this.emit('change');
    });
    this.#dispatcher = new Dispatcher({
      scheduleStore: this.scheduleStore,
      workspaces: this.workspaces,
      activeRuns: this.activeRuns,
      onChange: () => this.emit('change'),
      onWaiting: (task) => this.emit('waiting', task),
    });
    // Whatever the list shows differently may also have freed a task.
    this.on('change', () => this.#dispatcher.recheckBlocked());
  }

  /** Opens the workspaces that it serves, and reconciles them. It runs nothing. */
  async load(): Promise<void> {
    if (this.#isClosed) return;
    const { paths = [], servesKnownWorkspaces, configuration, optionsOf } = this.#options;
    const busy = this.activeRuns.running.filter(({ layer }) => layer === 'workspace').map(({ scope }) => scope);
    const knownTo = servesKnownWorkspaces ? configuration : null;
    await this.workspaces.serve({ paths: [...paths, ...busy], knownTo, optionsOf });
    if (!this.#isClosed) await this.#recover();
  }

  /** A tick notices only other processes' writes, so this process calls this when it has changed what is to be served. */
  async reload(): Promise<void> {
    await this.load();
    this.emit('change');
  }

  /** Goes on until `close`. With `ticks` false, the caller calls `tick` itself. */
  async start(ticks = true): Promise<void> {
    this.workspaces.off('change', this.#onListChange).on('change', this.#onListChange);
    this.workspaces.publishOpen(this.scheduleStore.configuration);
    await this.load();
    if (this.#phase !== 'idle') return;
    this.scheduleStore.services.store.writeDurably(() => {
      this.#dispatcher.requestStartupRuns();
      this.scheduleStore.sharedState.join(this.scheduleStore.system.self, this.scheduleStore.configuration);
    });
    this.#joined = this.scheduleStore.services.store.generation;
    this.scheduleStore.followTimeZone();
    this.#phase = 'started';
    // A variable that seemed to be missing may come with the login shell.
    void this.scheduleStore.services.environment.ready.then(() => this.#isClosed || this.emit('change'));
    const loop = async () => {
      await this.tick();
      if (this.#phase === 'started') this.#timer = setTimeout(loop, TICK_MS);
    };
    if (ticks) void loop();
  }

  /** Runs what is due now, and returns when all of that has ended. Throws if the database cannot be used. */
  async runOnce(isStartup: boolean): Promise<void> {
    await this.load();
    const { store } = this.scheduleStore.services;
    if (this.#isClosed) return;
    this.scheduleStore.sharedState.assertWritable();
    this.scheduleStore.followTimeZone();
    if (isStartup && store.exists) store.writeDurably(() => this.#dispatcher.requestStartupRuns());
    await this.#dispatcher.drain(isStartup, () => this.#isClosed);
    this.activeRuns.recordEndings();
  }

  /** Follows what other processes did, and starts what is due. Returns once those runs have started. */
  tick(): Promise<unknown> {
    this.#ticking = this.#ticking.catch(() => {}).then(() => this.#tick().catch((error) => this.#report(error)));
    return this.#ticking;
  }

  /** After sleep, when watch events may have been lost. */
  async wake(): Promise<void> {
    this.activeRuns.noteSleep();
    await this.workspaces.refreshServed();
  }

  get allPaused(): boolean {
    return this.scheduleStore.sharedState.allPaused;
  }

  /** One workspace's tasks and then the global ones; with no argument, all that it serves. */
  list(workspace?: string | null): Task[] {
    const context = {
      scheduleStore: this.scheduleStore,
      workspaces: this.workspaces,
      waiting: this.#dispatcher.waiting,
      stuck: this.scheduleStore.stuckRuns(),
      runningHere: new Set(this.activeRuns.running.map(({ key }) => key)),
    };
    const listed = this.workspaces
      .served()
      .filter(({ path }) => workspace === undefined || path === null || path === workspace);
    return listed.toReversed().flatMap((served) => listTasks(served, context));
  }

  async close(): Promise<void> {
    const wasStarted = this.#phase === 'started';
    this.#phase = 'closed';
    clearTimeout(this.#timer);
    this.workspaces.off('change', this.#onListChange);
    await Promise.all([this.activeRuns.close(), this.#ticking]);
    await this.workspaces.stopServing();
    try {
      if (wasStarted)
        this.scheduleStore.sharedState.leave(this.scheduleStore.system.self, this.scheduleStore.configuration);
    } catch (error) {
      this.#report(error);
    }
  }

  get #isClosed(): boolean {
    return this.#phase === 'closed';
  }

  async #followList(): Promise<void> {
    this.workspaces.publishOpen(this.scheduleStore.configuration);
    await this.reload();
  }

  #follow(served: WorkspaceHandle): void {
    const { path, workspace } = served;
    let lastRead = workspace.state.activation?.resolution;
    served.listen('change', () => {
      const before = lastRead;
      lastRead = workspace.state.activation?.resolution;
      this.#reconcile(served, lastRead !== before);
    });
    // A workspace that the window has had open for a while will report no change.
    void workspace.loaded().then(() => this.workspaces.servedAt(path) === served && this.#reconcile(served, true));
  }

  /** `isReread` is false when only a decision has changed, so the files may have moved on since they were read. */
  #reconcile(served: WorkspaceHandle, isReread: boolean): void {
    try {
      this.activeRuns.stopRevoked();
      reconcile(this.scheduleStore, served, isReread);
    } catch (error) {
      this.#report(error);
    }
    this.emit('change');
  }

  async #recover(): Promise<void> {
    if (!this.scheduleStore.recover()) return;
    this.emit('change');
    await endOrphans(this.scheduleStore.services.store);
  }

  /** Starts afresh in a database that has replaced the one in use. It joins only once there is one. */
  async #followDatabase(): Promise<void> {
    const { sharedState, services, system, configuration } = this.scheduleStore;
    const { generation } = services.store;
    if (generation === this.#joined) return;
    await this.activeRuns.stopStranded();
    if (generation !== this.#refreshedIn) await this.workspaces.refreshServed();
    this.#refreshedIn = generation;
    if (this.#isClosed || !services.store.exists) return;
    const active = this.activeRuns.running.map(({ key }) => key);
    this.scheduleStore.adoptDatabase(({ key, owner }) => isSameProcess(owner, system.self) && !active.includes(key));
    if (this.#phase === 'started') sharedState.join(system.self, configuration);
    this.workspaces.publishOpen(configuration);
    this.scheduleStore.followTimeZone();
    this.#joined = generation;
  }

  async #tick(): Promise<void> {
    if (this.#isClosed) return;
    const { sharedState, schedules, services, system } = this.scheduleStore;
    const [now, lastTick, problem] = [system.now(), this.#lastTick, this.#problem];
    await this.#followDatabase();
    this.#lastTick = now;
    // After a problem, this makes up for a reconcile that the database refused.
    const hasMissedEvents = problem !== undefined || now - (lastTick ?? now) > SLEEP_GAP_MS;
    if (hasMissedEvents || Math.abs(now - this.#lastRecheck) > RECHECK_MS) {
      this.#lastRecheck = now;
      await this.workspaces.refreshServed(
        (served) => hasMissedEvents || (layerTasksOf(served).unread !== null && schedules.in(served.path).length > 0),
      );
      if (this.scheduleStore.followTimeZone()) this.emit('change');
    }
    this.activeRuns.recordEndings();

    const stuck = [...this.scheduleStore.stuckRuns().keys()];
    const writes = [services.store.generation, sharedState.version, services.decisions.sequence, ...stuck].join();
    if (writes !== this.#lastWrites) {
      await this.load();
      this.#lastWrites = writes;
      this.emit('change');
    } else await this.#recover();
    await this.#dispatcher.startDue(true);
    if (this.#problem === problem) this.#problem = undefined;
  }

  /** While the database cannot be used nothing runs, and the scheduler waits for it to come back. */
  #report(error: unknown): void {
    const message = messageOf(error);
    if (message !== this.#problem?.message) this.emit('problem', message);
    this.#problem = { message };
  }
}
