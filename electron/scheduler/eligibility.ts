// This file decides whether a task's files and approvals, as they were last read, let it run and, if not, why. It never
// touches the database, so pauses and free slots are left to the schedule store and the dispatcher.

import path from 'node:path';
import { explainMachineSwitch } from '../../shared/explain.ts';
import type { TaskDefinition } from '../../shared/tasks.ts';
import { isInside } from '../fs/confinement.ts';
import type { ParsedEntryOf, ResolvedEntryOf } from '../protocol/entry.ts';
import { workspaceTextsHash } from '../protocol/task-fingerprint.ts';
import { type Activation, type EntryApproval, whyWithheld } from '../trust/activation.ts';
import { globalScopeOf } from '../trust/kinds/task.ts';
import type { WorkspaceState } from '../workspaces/workspace.ts';
import type { WorkspaceHandle, WorkspaceList } from '../workspaces/workspace-list.ts';
import type { StoredSchedule } from './schedules.ts';

export interface BlockReason {
  reason: string;
  /** Something is broken, which the user did not choose and must fix. */
  isFault: boolean;
}

const fault = (reason: string): BlockReason => ({ reason, isFault: true });
const pause = (reason: string): BlockReason => ({ reason, isFault: false });

export interface FileTask {
  entry: ResolvedEntryOf<'task'>;
  /** A task that is disabled or invalid has no approval. */
  approval: EntryApproval | undefined;
  /** The reason is null when the task may run. */
  blockedBy: BlockReason | null;
}

export interface LayerTasks {
  layer: StoredSchedule['layer'];
  /** The scope is null when the global layer could not be read far enough to know it. */
  scope: string | null;
  activation: Activation | undefined;
  /** A failure keeps everything here from running, the user's own schedules included. */
  failure: BlockReason | null;
  /** This says why the layer's tasks were not read, in which case none of them runs and none is retired. */
  whyNotRead: BlockReason | null;
  tasks: Map<string, FileTask>;
}

const ROOT_STATES = {
  off: pause('Its .agents folder is switched off.'),
  missing: pause('Its .agents folder is not there.'),
  refused: fault('Its .agents folder cannot be read.'),
  'same-as-global': pause('Its .agents folder is the global one.'),
  read: null,
};

export function definitionOf({ fields: { fingerprint: _, ...definition } }: ParsedEntryOf<'task'>): TaskDefinition {
  return definition;
}

/**
 * The function that is returned says why a task with this `profileId` must wait for a broken file: the task would run
 * without a tool or a limit that it was meant to have.
 */
function brokenDependencies({ resolution }: Activation): (profileId: string | null) => BlockReason | null {
  const { entries, diagnostics, config } = resolution;
  const isServerFile = (file: string) => path.basename(file).toLowerCase() === 'mcp.json';
  const servers = diagnostics.find(
    ({ severity, code, source }) =>
      severity === 'error' && code !== 'unsupported_transport' && isServerFile(source.path),
  );
  const agents = entries.filter(({ kind, status }) => kind === 'agent' && status === 'invalid');
  return (profileId) => {
    const mayDelegate = config.delegation || config.profileIds.includes(profileId ?? '');
    const broken = servers ?? agents.find(({ id }) => mayDelegate || id === profileId);
    return broken ? fault(`It could use ${broken.source.path}, which has an error.`) : null;
  };
}

function whyFileBlocks(
  { state, source, disabledBy }: ResolvedEntryOf<'task'>,
  approval: EntryApproval | undefined,
  { resolution }: Activation,
): BlockReason | null {
  if (approval) return approval.state === 'approved' ? null : pause(whyWithheld(approval));
  if (state === 'disabled') return pause(disabledBy ? explainMachineSwitch(disabledBy) : 'It is disabled in its file.');
  const error = resolution.diagnostics.find((each) => each.severity === 'error' && each.source.path === source.path);
  return fault(`Its file has an error. ${error?.message ?? ''}`.trim());
}

function failureOf(workspace: string | null, { resolution, storeProblem }: Activation): BlockReason | null {
  if (resolution.config.workspace !== workspace)
    return fault(`Its folder now leads to ${resolution.config.workspace}.`);
  if (storeProblem) return fault(storeProblem);
  return resolution.strictFailure ? fault('Strictness is on and the files have an error.') : null;
}

/** `workspace` is null for the global layer, whose state must have been read with no workspace. */
function readLayerTasks(workspace: string | null, { activation, error }: WorkspaceState): LayerTasks {
  const layer = workspace === null ? 'global' : 'workspace';
  const tasks = new Map<string, FileTask>();
  if (!activation) {
    const failure = fault(error.message);
    return { layer, scope: workspace, activation, failure, whyNotRead: failure, tasks };
  }

  const { resolution } = activation;
  const failure = failureOf(workspace, activation);
  const whyNotRead =
    failure ?? ROOT_STATES[resolution.scan.roots.find((root) => root.layer === layer)?.state ?? 'missing'];
  const approvals = new Map(activation.approvals.map((item) => [item.entry.key, item]));
  const brokenFor = brokenDependencies(activation);

  for (const entry of resolution.entries) {
    if (entry.kind !== 'task' || entry.source.layer !== layer || (entry.state === 'invalid' && tasks.has(entry.id)))
      continue;
    const approval = approvals.get(entry.key);
    tasks.set(entry.id, {
      entry,
      approval,
      blockedBy: whyNotRead ?? whyFileBlocks(entry, approval, activation) ?? brokenFor(entry.fields.profileId),
    });
  }
  return { layer, scope: workspace ?? globalScopeOf(resolution), activation, failure, whyNotRead, tasks };
}

const tasksByState = new WeakMap<WorkspaceState, LayerTasks>();

/** The tasks are worked out once for each state of the workspace, so they are never older than it is. */
export function layerTasksOf({ path, workspace: { state } }: WorkspaceHandle): LayerTasks {
  const tasks = tasksByState.get(state) ?? readLayerTasks(path, state);
  tasksByState.set(state, tasks);
  return tasks;
}

/**
 * A stored task that was not found may still be there, and the result says why. It is null when the task has really
 * been deleted.
 */
export function whyNotFound({ scope, path: file }: StoredSchedule, layerTasks: LayerTasks): BlockReason | null {
  if (layerTasks.whyNotRead) return layerTasks.whyNotRead;
  if (scope !== layerTasks.scope) return pause(`Its folder, ${scope}, is no longer the one that is read.`);
  // Under another profile, or in a single command, a workspace's tasks can be read from another folder.
  const root = layerTasks.activation?.resolution.scan.roots.find(({ layer }) => layer === 'workspace');
  if (root && file && !isInside(file, root.path)) return pause(`Its file is outside ${root.path}, which is read now.`);
  const error = layerTasks.activation?.resolution.diagnostics.find(
    ({ severity, source }) => severity === 'error' && file && isInside(file, source.path),
  );
  return error ? fault(`${error.source.path} has an error.`) : null;
}

/** An eligibility says whether a stored schedule may run, by what was last read of the files and the approvals. */
export interface RunEligibility {
  served: WorkspaceHandle | undefined;
  fileTask: FileTask | undefined;
  definition: TaskDefinition;
  grants: string[];
  /** The reason is null when the schedule may run. */
  blockedBy: BlockReason | null;
}

const DELETED = pause('It was deleted.');

export const workspaceOf = ({ layer, scope }: Pick<StoredSchedule, 'layer' | 'scope'>) =>
  layer === 'workspace' ? scope : null;

/** The search covers the served workspaces, and not the global layer. */
export function workspaceTasksWithId(taskId: string, workspaces: WorkspaceList): { path: string; task: FileTask }[] {
  return workspaces.served().flatMap((served) => {
    const { whyNotRead, tasks } = layerTasksOf(served);
    const task = whyNotRead ? undefined : tasks.get(taskId);
    return served.path !== null && task ? [{ path: served.path, task }] : [];
  });
}

/** Under the `allow` policy, grants are given for this version of a task. */
export const taskVersion = ({ fingerprint, settings }: EntryApproval) => `${fingerprint} ${settings}`;

/** Grants to a schedule of the user's own are given for this version of its workspace. */
export const workspaceTextsVersion = (definition: TaskDefinition, { resolution: { entries, config } }: Activation) =>
  workspaceTextsHash(definition, entries, config);

export const TEXTS_CHANGED = fault(
  'The workspace\'s rules, commands, instructions or agents have changed since its tools were granted. Look at them, then accept them in Tasks, or grant the tools again with "dotdeck tasks grant".',
);

function whyUserScheduleIsBlocked(schedule: StoredSchedule, activation: Activation): BlockReason | null {
  const { definition, grants, grantsFingerprint } = schedule;
  const isBound = grants.length > 0 && grantsFingerprint !== null;
  const hasChanged = isBound && grantsFingerprint !== workspaceTextsVersion(definition, activation);
  return brokenDependencies(activation)(definition.profileId) ?? (hasChanged ? TEXTS_CHANGED : null);
}

function grantsOf(schedule: StoredSchedule, fileTask: FileTask | undefined): string[] {
  const approval = fileTask?.approval;
  if (approval?.policy === 'prompt') return approval.decision?.grants ?? [];
  const isBoundToVersion = schedule.origin === 'protocol' && schedule.layer === 'workspace';
  // Grants from before settings were recorded name the fingerprint alone.
  const versions: (string | null)[] = approval ? [taskVersion(approval), approval.fingerprint] : [];
  return !isBoundToVersion || versions.includes(schedule.grantsFingerprint) ? schedule.grants : [];
}

function whyBlocked(
  schedule: StoredSchedule,
  layerTasks: LayerTasks,
  fileTask: FileTask | undefined,
  workspaces: WorkspaceList,
): BlockReason | null {
  if (schedule.origin === 'user')
    return (
      layerTasks.failure ?? (layerTasks.activation ? whyUserScheduleIsBlocked(schedule, layerTasks.activation) : null)
    );
  if (!fileTask) return whyNotFound(schedule, layerTasks) ?? DELETED;
  if (fileTask.blockedBy || schedule.layer === 'workspace') return fileTask.blockedBy;
  const shadow = workspaceTasksWithId(schedule.taskId, workspaces).find(
    ({ task }) => task.approval?.state === 'approved',
  );
  if (shadow) return pause(`The approved task with its ID in ${shadow.path} replaces it.`);
  const isLoading = workspaces.served().some(({ workspace }) => workspace.isLoading);
  return isLoading ? pause('A workspace that may replace it is still being read.') : null;
}

export function eligibilityOf(
  schedule: StoredSchedule,
  workspaces: WorkspaceList,
  configuration: string,
): RunEligibility {
  const served = workspaces.servedAt(workspaceOf(schedule));
  const fileTask =
    schedule.origin === 'protocol' && served && layerTasksOf(served).scope === schedule.scope
      ? layerTasksOf(served).tasks.get(schedule.taskId)
      : undefined;
  const foreign =
    schedule.configuration === configuration
      ? null
      : pause(
          `It runs only under the configuration that made it, ${schedule.configuration}. Resume it to move it here.`,
        );
  const own = served
    ? whyBlocked(schedule, layerTasksOf(served), fileTask, workspaces)
    : pause('Its workspace is not open.');
  const blockedBy = own ?? (schedule.isRetired ? DELETED : foreign);
  return {
    served,
    fileTask,
    definition: fileTask ? definitionOf(fileTask.entry) : schedule.definition,
    grants: grantsOf(schedule, fileTask),
    blockedBy,
  };
}
