import type { TaskDefinition } from '../../shared/tasks.ts';
import { workspaceTextsHash } from '../protocol/tasks.ts';
import type { Activation, EntryApproval } from '../trust/activation.ts';
import type { WorkspaceHandle, WorkspaceList } from '../workspaces/workspace-list.ts';
import { type BlockReason, fault, pause } from './obstacle.ts';
import type { StoredSchedule } from './schedules.ts';
import {
  brokenDependencies,
  definitionOf,
  type LayerTasks,
  layerTasksOf,
  type SeenTask,
  whyUnseen,
} from './sighting.ts';

/** Whether a stored schedule may run, by what was last seen of the files and the approvals. */
export interface RunEligibility {
  place: WorkspaceHandle | undefined;
  seen: SeenTask | undefined;
  definition: TaskDefinition;
  grants: string[];
  /** Null when it may run. */
  obstacle: BlockReason | null;
}

const DELETED = pause('It was deleted.');

export const workspaceOf = ({ layer, scope }: Pick<StoredSchedule, 'layer' | 'scope'>) =>
  layer === 'workspace' ? scope : null;

/** The served workspaces that have a task with this ID. */
export function namesakes(taskId: string, places: WorkspaceList): { path: string; task: SeenTask }[] {
  return places.served().flatMap((served) => {
    const [{ path }, sighting] = [served, layerTasksOf(served)];
    const task = sighting.unread ? undefined : sighting.tasks.get(taskId);
    return path !== null && task ? [{ path, task }] : [];
  });
}

/** The version of a task that grants under the `allow` policy are given for. */
export const grantedVersion = ({ fingerprint, settings }: EntryApproval) => `${fingerprint} ${settings}`;

/** The version of a workspace that grants to a schedule of the user's own are given for. */
export const grantedTexts = ({ profileId }: TaskDefinition, { resolution: { entries, config } }: Activation) =>
  workspaceTextsHash(profileId, entries, config);

export const TEXTS_CHANGED = fault(
  'The workspace\'s instructions or agents have changed since its tools were granted. Look at them, then accept them in Tasks, or grant the tools again with "dotdeck tasks grant".',
);

function obstacleToOwn(schedule: StoredSchedule, activation: Activation): BlockReason | null {
  const { definition, grants, grantsFingerprint } = schedule;
  const isBound = grants.length > 0 && grantsFingerprint !== null;
  const hasChanged = isBound && grantsFingerprint !== grantedTexts(definition, activation);
  return brokenDependencies(activation)(definition.profileId) ?? (hasChanged ? TEXTS_CHANGED : null);
}

function grantsOf(schedule: StoredSchedule, seen: SeenTask | undefined): string[] {
  const approval = seen?.approval;
  if (approval?.policy === 'prompt') return approval.decision?.grants ?? [];
  const isBoundToVersion = schedule.origin === 'protocol' && schedule.layer === 'workspace';
  // Grants from before settings were recorded name the fingerprint alone.
  const versions: (string | null)[] = approval ? [grantedVersion(approval), approval.fingerprint] : [];
  return !isBoundToVersion || versions.includes(schedule.grantsFingerprint) ? schedule.grants : [];
}

function obstacleTo(
  schedule: StoredSchedule,
  sighting: LayerTasks,
  seen: SeenTask | undefined,
  places: WorkspaceList,
): BlockReason | null {
  if (schedule.origin === 'user')
    return sighting.failure ?? (sighting.activation ? obstacleToOwn(schedule, sighting.activation) : null);
  if (!seen) return whyUnseen(schedule, sighting) ?? DELETED;
  if (seen.obstacle || schedule.layer === 'workspace') return seen.obstacle;
  const shadow = namesakes(schedule.taskId, places).find(({ task }) => task.approval?.state === 'approved');
  if (shadow) return pause(`The approved task with its ID in ${shadow.path} replaces it.`);
  const isLoading = places.served().some(({ workspace }) => workspace.isLoading);
  return isLoading ? pause('A workspace that may replace it is still being read.') : null;
}

export function verdictOn(schedule: StoredSchedule, places: WorkspaceList, configuration: string): RunEligibility {
  const place = places.servedAt(workspaceOf(schedule));
  const seen =
    schedule.origin === 'protocol' && place && layerTasksOf(place).scope === schedule.scope
      ? layerTasksOf(place).tasks.get(schedule.taskId)
      : undefined;
  const foreign =
    schedule.configuration === configuration
      ? null
      : pause(
          `It runs only under the configuration that made it, ${schedule.configuration}. Resume it to move it here.`,
        );
  const own = place ? obstacleTo(schedule, layerTasksOf(place), seen, places) : pause('Its workspace is not open.');
  const obstacle = own ?? (schedule.isRetired ? DELETED : foreign);
  return {
    place,
    seen,
    definition: seen ? definitionOf(seen.entry) : schedule.definition,
    grants: grantsOf(schedule, seen),
    obstacle,
  };
}
