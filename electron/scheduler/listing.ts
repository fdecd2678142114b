import { DotdeckError } from '../../shared/errors.ts';
import { compareText } from '../../shared/order.ts';
import { awaitsReview } from '../../shared/task-rules.ts';
import type { Task, TaskAction, TaskDefinition } from '../../shared/tasks.ts';
import { effective } from '../protocol/entry.ts';
import { scheduleKey } from '../workspaces/schedule-key.ts';
import type { WorkspaceHandle, WorkspaceList } from '../workspaces/workspace-list.ts';
import { planTask, profileOf } from './job.ts';
import { FAILURES_BEFORE_PAUSE, MAX_RUNS_AT_ONCE, type ScheduleStore } from './schedule-store.ts';
import type { StoredSchedule } from './schedules.ts';
import { definitionOf, type LayerTasks, layerTasksOf, type SeenTask } from './sighting.ts';
import { refusedSkills } from './skills.ts';
import { namesakes, TEXTS_CHANGED, verdictOn } from './verdict.ts';

export interface ListingContext {
  ledger: ScheduleStore;
  places: WorkspaceList;
  /** By key, why a due task could not be started here. */
  waiting: ReadonlyMap<string, { reason: string }>;
  /** By key, why a run cannot end by itself. */
  stuck: ReadonlyMap<string, string>;
  /** The keys of this process's own runs, which alone it can stop. */
  runningHere: ReadonlySet<string>;
}

const ALL_PAUSED = 'All tasks are paused. Turn Pause all off in the app, or run "dotdeck tasks resume --all".';
const NO_ROOM = `It is due, but suspended processes hold all ${MAX_RUNS_AT_ONCE} places for runs.`;
const HOLDS = { user: 'You paused it.', failures: `It failed ${FAILURES_BEFORE_PAUSE} times in a row.` };

function approvalOf(seen: SeenTask | undefined): Task['approval'] {
  const approval = seen?.approval;
  return approval?.policy === 'prompt'
    ? { kind: 'task', id: approval.entry.id, fingerprint: approval.fingerprint, state: approval.state }
    : null;
}

function noteOn(taskId: string, { path }: WorkspaceHandle, places: WorkspaceList): string | null {
  const disabled = namesakes(taskId, places).find(
    (each) => each.task.entry.state === 'disabled' && (path === null || path === each.path),
  );
  const global = places.servedAt(null);
  if (!disabled || !global || !layerTasksOf(global).tasks.has(taskId)) return null;
  return `It is disabled in ${disabled.path}, but the global task with this ID still runs: a workspace cannot switch off your own schedule.`;
}

/** A task that has no schedule, because it has never been both enabled and trusted. */
function unscheduled(seen: SeenTask, place: WorkspaceHandle, places: WorkspaceList): Task {
  const { layer, scope } = layerTasksOf(place);
  const { id, source } = seen.entry;
  const approval = approvalOf(seen);
  return {
    ...definitionOf(seen.entry),
    key: scheduleKey('protocol', layer, scope ?? '', id),
    id,
    origin: 'protocol',
    layer,
    workspace: place.path,
    path: source.path,
    state: awaitsReview(approval) ? 'pending' : 'paused',
    reason: seen.obstacle?.reason ?? null,
    note: noteOn(id, place, places),
    needsAttention: awaitsReview(approval) || seen.obstacle?.isFault === true,
    heldBy: null,
    actions: [],
    nextRunAt: null,
    grants: null,
    refusedSkills: [],
    approval,
    recent: [],
  };
}

/** Gives why this process could not run a task. Most tasks share their answer, so it is worked out once for each kind. */
function problemFinder(
  { activation }: LayerTasks,
  { services }: ScheduleStore,
): (definition: TaskDefinition, grants: string[]) => string | null {
  const known = new Map<string, string | null>();
  const presets = new Map(
    effective(activation?.entries ?? [], 'agent')
      .filter(({ source, id }) => source.layer !== 'explicit' && !activation?.resolution.config.profileIds.includes(id))
      .map(({ id, fields }) => [id, { preset: fields.modelPreset }]),
  );
  const find = (definition: TaskDefinition, grants: string[]) => {
    try {
      if (activation && !profileOf(definition, activation))
        planTask(definition, grants, activation, services.environment);
      return null;
    } catch (error) {
      if (error instanceof DotdeckError) return error.message;
      throw error;
    }
  };
  return (definition, grants) => {
    // Agents with one preset can all run if one can. A problem may name its agent, and so is not shared among them.
    const kind = JSON.stringify([definition.profileId, grants]);
    const model = JSON.stringify([presets.get(definition.profileId ?? '') ?? definition.profileId, grants]);
    if (known.get(model) === null) return null;
    const problem = known.get(kind) ?? find(definition, grants);
    known.set(problem === null ? model : kind, problem);
    return problem;
  };
}

/** One workspace's tasks, or the global layer's, by ID. */
export function listTasks(
  place: WorkspaceHandle,
  { ledger, places, waiting, stuck, runningHere }: ListingContext,
): Task[] {
  const { scope, unread, tasks: seenTasks } = layerTasksOf(place);
  const { allPaused } = ledger.registry;
  const problemWith = problemFinder(layerTasksOf(place), ledger);
  const schedules = ledger.schedules
    .in(place.path)
    .filter((each) => !each.isRetired && (each.origin === 'user' || each.scope === scope || unread));

  const describe = (schedule: StoredSchedule): Task => {
    const { key, taskId: id, origin, layer, path } = schedule;
    const { seen, definition, grants, obstacle } = verdictOn(schedule, places, ledger.configuration);
    const hold = schedule.heldBy ? HOLDS[schedule.heldBy] : allPaused ? ALL_PAUSED : null;
    const pause = obstacle?.reason ?? stuck.get(key) ?? hold;
    const isDue = schedule.wantsStartup || schedule.nextDueAt <= ledger.surroundings.now();
    const wait = isDue ? (stuck.size >= MAX_RUNS_AT_ONCE ? NO_ROOM : waiting.get(key)?.reason) : null;
    const problem = pause ? null : (problemWith(definition, grants) ?? wait ?? null);
    const heldBy = schedule.configuration === ledger.configuration ? schedule.heldBy : 'configuration';
    // Another configuration's, which is due and has no scheduler: it would wait for ever, and nobody would know.
    const isAbandoned =
      heldBy === 'configuration' &&
      isDue &&
      !schedule.heldBy &&
      !seen?.obstacle &&
      !allPaused &&
      !ledger.registry.hasLiveScheduler(schedule.configuration);
    const [approval, recent] = [approvalOf(seen), ledger.runs.recent(key)];
    const last = recent[0]?.status;
    const isTrusted = origin === 'user' || seen?.approval?.state === 'approved';
    const possible = {
      run: !obstacle && last !== 'running',
      stop: runningHere.has(key),
      pause: !heldBy,
      resume: heldBy !== null,
      accept: obstacle === TEXTS_CHANGED,
      remove: !seen,
    };
    return {
      ...definition,
      key,
      id,
      origin,
      layer,
      path,
      workspace: place.path,
      heldBy,
      approval,
      recent,
      state: pause ? 'paused' : 'scheduled',
      reason: pause ?? problem,
      note: origin === 'protocol' ? noteOn(id, place, places) : null,
      needsAttention:
        awaitsReview(approval) ||
        obstacle?.isFault ||
        heldBy === 'failures' ||
        isAbandoned ||
        stuck.has(key) ||
        problem !== null ||
        (!pause && (last === 'needs-attention' || last === 'failed')),
      actions: (Object.keys(possible) as TaskAction[]).filter((action) => possible[action]),
      nextRunAt: pause ? null : schedule.nextDueAt,
      grants: isTrusted ? grants : null,
      refusedSkills:
        isTrusted && last === 'needs-attention'
          ? refusedSkills({ schedule, approval: seen?.approval, grants }, ledger)
          : [],
    };
  };

  const scheduledIds = new Set(
    schedules.filter((each) => each.origin === 'protocol' && each.scope === scope).map(({ taskId }) => taskId),
  );
  const others = [...seenTasks.values()]
    .filter(({ entry }) => !scheduledIds.has(entry.id))
    .map((seen) => unscheduled(seen, place, places));
  return [...schedules.map(describe), ...others].sort((a, b) => compareText(a.id, b.id));
}
