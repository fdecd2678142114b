import { isDeepStrictEqual } from 'node:util';
import type { TaskDefinition } from '../../shared/tasks.ts';
import { scheduleKey } from '../workspaces/schedule-key.ts';
import type { WorkspaceHandle } from '../workspaces/workspace-list.ts';
import { definitionOf, type FileTask, layerTasksOf, whyNotFound } from './eligibility.ts';
import type { ScheduleStore } from './schedule-store.ts';
import type { StoredSchedule } from './schedules.ts';

type Identity = Pick<StoredSchedule, 'origin' | 'layer' | 'scope' | 'taskId' | 'path'>;

export function createSchedule(
  scheduleStore: ScheduleStore,
  identity: Identity,
  definition: TaskDefinition,
  wantsStartup = false,
): string {
  const key = scheduleKey(identity.origin, identity.layer, identity.scope, identity.taskId);
  const fresh = {
    isRetired: false,
    heldBy: null,
    failures: 0,
    grants: [],
    grantsFingerprint: null,
    lastSuccessAt: null,
  };
  const schedule = {
    ...identity,
    ...fresh,
    key,
    definition,
    wantsStartup,
    configuration: scheduleStore.configuration,
    ...scheduleStore.plan({ key, definition }),
  };
  scheduleStore.schedules.insert(schedule);
  scheduleStore.runs.ensureSession(schedule, schedule.plannedAt);
  return key;
}

/**
 * The schedule is updated in place. Its next time stays unless the timing has changed, or that time passed while the
 * task was deleted: a change of branch, or an editor that saves by replacing, takes a file away only for a while.
 */
export function redefine(
  scheduleStore: ScheduleStore,
  stored: StoredSchedule,
  definition: TaskDefinition,
  path: string | null,
): void {
  const timingOf = ({ schedule, intervalMinutes, timezone }: TaskDefinition) => ({
    schedule,
    intervalMinutes,
    timezone,
  });
  const wasMissed = stored.isRetired && stored.nextDueAt <= scheduleStore.system.now();
  const keepsTime = !wasMissed && isDeepStrictEqual(timingOf(stored.definition), timingOf(definition));
  const wantsStartup = stored.wantsStartup && definition.runOnStartup;
  const changes = { definition, path, wantsStartup, isRetired: false, configuration: scheduleStore.configuration };
  scheduleStore.schedules.update(stored.key, {
    ...changes,
    ...(!keepsTime && scheduleStore.plan({ key: stored.key, definition })),
  });
}

/** The writes would make a layer's schedules equal to its trusted tasks. */
function findWrites(scheduleStore: ScheduleStore, served: WorkspaceHandle, isReread: boolean): (() => void)[] {
  const layerTasks = layerTasksOf(served);
  const { layer, scope, whyNotRead, tasks } = layerTasks;
  if (whyNotRead || scope === null) return [];
  const stored = new Map(
    scheduleStore.schedules
      .in(served.path)
      .filter((each) => each.origin === 'protocol' && each.scope === scope)
      .map((each) => [each.taskId, each]),
  );
  const writes: (() => void)[] = [];

  const keep = ({ entry, approval, blockedBy }: FileTask, schedule: StoredSchedule | undefined) => {
    const definition = scheduleStore.services.environment.redactor.value({ ...definitionOf(entry), prompt: '' });
    const { path } = entry.source;
    if (!schedule) {
      // Only a first approval starts a task at once; a task that merely appears does not.
      const isFirstApproval = () =>
        definition.runOnStartup &&
        approval?.policy === 'prompt' &&
        !blockedBy &&
        scheduleStore.sharedState.hasLiveScheduler(scheduleStore.configuration);
      writes.push(() =>
        createSchedule(
          scheduleStore,
          { origin: 'protocol', layer, scope, taskId: entry.id, path },
          definition,
          isFirstApproval(),
        ),
      );
    } else if (schedule.isRetired || schedule.path !== path || !isDeepStrictEqual(schedule.definition, definition)) {
      writes.push(() => redefine(scheduleStore, schedule, definition, path));
    }
  };

  for (const [id, task] of tasks) {
    const schedule = stored.get(id);
    if (schedule && !schedule.isRetired && schedule.configuration !== scheduleStore.configuration) continue;
    if (task.approval?.state === 'approved' && (isReread || task.approval.policy === 'prompt')) keep(task, schedule);
    if (isReread && task.blockedBy && schedule?.wantsStartup)
      writes.push(() => scheduleStore.schedules.update(schedule.key, { wantsStartup: false }));
  }
  for (const [id, schedule] of stored) {
    const isDeleted =
      isReread &&
      !tasks.has(id) &&
      !schedule.isRetired &&
      schedule.configuration === scheduleStore.configuration &&
      whyNotFound(schedule, layerTasks) === null;
    if (isDeleted)
      writes.push(() => scheduleStore.schedules.update(schedule.key, { isRetired: true, wantsStartup: false }));
  }
  return writes;
}

/**
 * Reconciling makes a layer's schedules equal to its trusted tasks. Unchanged files cause no write. An old reading
 * stores only what an approval vouches for, so that it cannot undo the work of a process that has seen newer files.
 */
export function reconcile(scheduleStore: ScheduleStore, served: WorkspaceHandle, isReread: boolean): void {
  if (findWrites(scheduleStore, served, isReread).length === 0) return;
  // The writes are worked out again under the lock, since another process may be doing the same.
  scheduleStore.services.store.write(() => {
    for (const write of findWrites(scheduleStore, served, isReread)) write();
  });
}
