import { DotdeckError } from '../../shared/errors.ts';
import { endOrphans } from '../processes/orphans.ts';
import type { WorkspaceList } from '../workspaces/workspace-list.ts';
import { assertCoveredBy, type Job, planTask, profileOf } from './job.ts';
import type { ScheduleStore } from './schedule-store.ts';
import type { StoredSchedule } from './schedules.ts';
import { guardSkills } from './skills.ts';
import { verdictOn, workspaceOf } from './verdict.ts';

function check(key: string, ledger: ScheduleStore, places: WorkspaceList) {
  const schedule = ledger.schedules.get(key);
  const verdict = schedule && verdictOn(schedule, places, ledger.configuration);
  const activation = verdict?.place?.workspace.state.activation;
  if (!schedule || !verdict?.place || !activation || verdict.obstacle)
    throw new DotdeckError('refused', verdict?.obstacle?.reason ?? 'It has no schedule.');
  return { ...verdict, schedule, place: verdict.place, activation };
}

/**
 * Reads the files and approvals again. The function that it gives makes the last check with nothing awaited, so that
 * what is checked is what is claimed; it gives no job if the task changed meanwhile. Either throws a `DotdeckError` that
 * says why the task may not, or cannot, run here.
 */
export async function prepareJob(
  stale: StoredSchedule,
  ledger: ScheduleStore,
  places: WorkspaceList,
): Promise<() => Job | undefined> {
  const { environment } = ledger.services;
  await environment.ready;
  // Whether a global task is shadowed depends on the workspaces.
  if (stale.layer === 'global') await places.refreshServed(({ path }) => path !== null);
  await places.refreshServed(({ path }) => path === workspaceOf(stale));
  const first = check(stale.key, ledger, places);
  const stage = first.place.workspace.underProfile(profileOf(first.definition, first.activation));
  const underProfile = stage === first.place.workspace ? undefined : await stage.refresh();
  // The task's last run may have lost its owner, and left a command running.
  await endOrphans(ledger.services.store);

  return () => {
    const { schedule, definition, grants, seen, activation: approved } = check(stale.key, ledger, places);
    if (definition.profileId !== first.definition.profileId) return undefined;
    if (underProfile && seen) assertCoveredBy(approved, underProfile);
    const activation = underProfile ?? approved;
    const plan = planTask(definition, grants, activation, environment);
    const task = { schedule, grants, approval: seen?.approval };
    return { ...task, definition, stage, activation, ...guardSkills(task, plan, ledger) };
  };
}
