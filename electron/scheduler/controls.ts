import { isDeepStrictEqual } from 'node:util';
import type { Item, ModelContext } from '../../shared/chat.ts';
import { DotdeckError } from '../../shared/errors.ts';
import type { Task, TaskDefinition, TaskRun } from '../../shared/tasks.ts';
import { pickRunner } from '../agent/pick-runner.ts';
import { setupFor } from '../agent/setup.ts';
import { runInSlices } from '../base/slices.ts';
import { parseGrant } from '../trust/grants.ts';
import { type SkillRecord, toRecord, versionsIn } from '../trust/task-skills.ts';
import { idForName } from '../workspaces/schedule-key.ts';
import type { Started } from './active-runs.ts';
import { profileOf } from './job.ts';
import { checkDefinition } from './own-schedule.ts';
import { createSchedule, redefine } from './reconcile.ts';
import type { Scheduler } from './scheduler.ts';
import type { StoredSchedule } from './schedules.ts';
import { layerTasksOf } from './sighting.ts';
import { grantedTexts, grantedVersion, verdictOn } from './verdict.ts';

function runToEnd<Result>(steps: Iterator<unknown, Result>): Result {
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}

/** What a user can do to tasks. Each names one by its key. */
export class TaskControls {
  readonly #scheduler: Scheduler;

  constructor(scheduler: Scheduler) {
    this.#scheduler = scheduler;
  }

  /** The result holds the workspace's tasks and then the global ones, once the scheduler has read them. */
  async listIn(workspace: string | null): Promise<Task[]> {
    await this.#scheduler.load();
    return this.#scheduler.list(workspace);
  }

  /** Also while it is held; never while it is unapproved, disabled or broken. */
  async run(key: string): Promise<Started> {
    const { ledger, runner } = this.#scheduler;
    ledger.recover();
    const started = await runner.start(this.#find(key), (schedule) => ledger.claimNow(schedule));
    if (!started) throw new DotdeckError('refused', 'The task changed just as it was to start. Try again.');
    this.#scheduler.emit('change');
    return started;
  }

  async stop(key: string): Promise<void> {
    const ended = this.#scheduler.runner.stop(key);
    if (!ended) throw new DotdeckError('refused', 'This process is not running that task.');
    await ended;
  }

  pause(key: string): void {
    this.#write(() =>
      this.#scheduler.ledger.schedules.update(this.#find(key).key, { heldBy: 'user', wantsStartup: false }),
    );
  }

  /** A run of another process goes on, since only its own process can stop it. */
  async pauseAndStop(tasks: readonly Task[]): Promise<void> {
    for (const { key, actions } of tasks) if (actions.includes('pause')) this.pause(key);
    await Promise.all(tasks.map(({ key }) => this.#scheduler.runner.stop(key)));
  }

  /** What was missed during the pause is not made up for. A schedule of another configuration moves to this one. */
  resume(key: string): void {
    const { ledger } = this.#scheduler;
    this.#write(() => {
      const schedule = this.#find(key);
      const wasMissed = schedule.heldBy !== null && schedule.nextDueAt <= ledger.surroundings.now();
      ledger.schedules.update(key, {
        heldBy: null,
        failures: 0,
        configuration: ledger.configuration,
        ...(wasMissed && ledger.plan(schedule)),
      });
    });
  }

  /** Its history is kept. A task whose file comes back is scheduled again. */
  remove(key: string): void {
    const { ledger, places, runner } = this.#scheduler;
    if (verdictOn(this.#find(key), places, ledger.configuration).seen)
      throw new DotdeckError('refused', "Delete or disable the task's file instead.");
    this.#write(() => ledger.schedules.update(key, { isRetired: true }));
    void runner.stop(key);
  }

  pauseAll(paused: boolean): void {
    this.#write(() => {
      this.#scheduler.ledger.registry.allPaused = paused;
    });
  }

  /** Replaces the tools that it may use unattended. For a task that needs no approval, it accepts the workspace as it is. */
  async setGrants(key: string, written: readonly string[]): Promise<void> {
    const { ledger, places } = this.#scheduler;
    const { decisions, onDecision } = ledger.services;
    const grants = [...new Set(written.map(parseGrant))];
    const schedule = this.#find(key);
    const { seen, place, definition } = verdictOn(schedule, places, ledger.configuration);
    const approval = seen?.approval;
    if (schedule.origin === 'protocol' && approval?.state !== 'approved')
      throw new DotdeckError('refused', 'Only a task that is enabled and approved can be granted tools.');
    let skills: SkillRecord = {};
    let grantsFingerprint = approval ? grantedVersion(approval) : null;
    if (approval?.policy !== 'prompt' && grants.length > 0 && place?.path) {
      const own = await place.workspace.refresh();
      grantsFingerprint ??= grantedTexts(definition, own);
      const { resolution } = await place.workspace.underProfile(profileOf(definition, own)).refresh();
      skills = toRecord(await runInSlices(versionsIn(resolution)), ledger.services.environment.redactor);
    }
    this.#write(() => {
      if (approval?.policy === 'prompt') decisions.setGrants(approval, grants);
      else {
        ledger.schedules.update(key, { grants, grantsFingerprint });
        ledger.schedules.setSkills(key, skills);
      }
      decisions.log({
        action: 'grant',
        scope: schedule.scope,
        kind: 'task',
        id: schedule.taskId,
        fingerprint: approval?.fingerprint ?? null,
        grants,
      });
    });
    await onDecision();
  }

  /** Keeps its tools, for the workspace as it is now. */
  accept(key: string): Promise<void> {
    const { ledger, places } = this.#scheduler;
    return this.setGrants(key, verdictOn(this.#find(key), places, ledger.configuration).grants);
  }

  /** Makes a schedule of the user's own or, with a key, changes one. Gives its key. */
  save(workspace: string | null, key: string | null, written: TaskDefinition, grants: readonly string[]): string {
    const { ledger, places } = this.#scheduler;
    const { redactor } = ledger.services.environment;
    const definition = redactor.value(checkDefinition(written));
    if (redactor.holdsSecret(written.prompt))
      throw new DotdeckError(
        'refused',
        'The prompt holds a secret, which would be neither stored nor sent to the model. Give it to an MCP server through a variable.',
      );
    const checkedGrants = [...new Set(grants.map(parseGrant))];
    const stored = key === null ? undefined : this.#find(key);
    if (stored?.origin === 'protocol')
      throw new DotdeckError('refused', 'This task is defined by its file. Edit that.');
    const place = places.servedAt(stored?.layer === 'global' ? null : workspace);
    const activation = place?.workspace.state.activation;
    if (activation && !profileOf(definition, activation))
      pickRunner().selectModel(setupFor(activation, definition.profileId), activation, ledger.services.environment);
    // An edit that leaves the tools and the profile alone accepts no change in the workspace.
    const isAsGranted =
      stored?.definition.profileId === definition.profileId &&
      isDeepStrictEqual(stored.grants.toSorted(), checkedGrants.toSorted());
    const accepted =
      !isAsGranted && checkedGrants.length > 0 && place?.path && activation
        ? { texts: grantedTexts(definition, activation), skills: runToEnd(versionsIn(activation.resolution)) }
        : undefined;

    return this.#write(() => {
      const taken = [
        ...ledger.schedules.in(workspace).map(({ taskId }) => taskId),
        ...(place ? layerTasksOf(place).tasks.keys() : []),
      ];
      const identity = {
        origin: 'user',
        layer: workspace ? 'workspace' : 'global',
        scope: workspace ?? '',
        path: null,
      } as const;
      const saved =
        stored?.key ?? createSchedule(ledger, { ...identity, taskId: idForName(definition.name, taken) }, definition);
      if (stored) redefine(ledger, stored, definition, null);
      ledger.schedules.update(saved, { grants: checkedGrants, ...(accepted && { grantsFingerprint: accepted.texts }) });
      if (accepted) ledger.schedules.setSkills(saved, toRecord(accepted.skills, redactor));
      return saved;
    });
  }

  /** Latest first: of the workspace's tasks and the global ones that `select` picks, deleted ones too. */
  history(workspace: string | null, select: (schedule: StoredSchedule) => boolean = () => true): TaskRun[] {
    const { schedules, runs } = this.#scheduler.ledger;
    const all = [...new Set([workspace, null])].flatMap((path) => schedules.in(path));
    return runs.history(all.filter(select).map(({ key }) => key));
  }

  transcript(runId: number): { items: Item[]; contexts: Record<string, ModelContext> } {
    const { ledger } = this.#scheduler;
    const { items } = ledger.transcriptOf(runId);
    const contextIds = items.flatMap((item) => (item.type === 'answer' ? [item.contextId] : []));
    return { items, contexts: ledger.runs.contexts(ledger.runs.sessionOf(runId), contextIds) };
  }

  #find(key: string): StoredSchedule {
    const schedule = this.#scheduler.ledger.schedules.get(key);
    if (schedule && !schedule.isRetired) return schedule;
    const reason = this.#scheduler.list().find((task) => task.key === key)?.reason;
    throw new DotdeckError('refused', `This task has no schedule. ${reason ?? 'It was deleted.'}`);
  }

  #write<T>(work: () => T): T {
    const result = this.#scheduler.ledger.services.store.writeDurably(work);
    this.#scheduler.emit('change');
    return result;
  }
}
