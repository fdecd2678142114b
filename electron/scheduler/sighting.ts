// What the files and the approvals say of one layer's tasks. Nothing here touches the database.

import path from 'node:path';
import type { TaskDefinition } from '../../shared/tasks.ts';
import { isInside } from '../fs/confinement.ts';
import type { ParsedEntryOf, ResolvedEntryOf } from '../protocol/entry.ts';
import { type Activation, type EntryApproval, whyWithheld } from '../trust/activation.ts';
import { globalScopeOf } from '../trust/kinds/task.ts';
import type { WorkspaceState } from '../workspaces/workspace.ts';
import type { WorkspaceHandle } from '../workspaces/workspace-list.ts';
import { type BlockReason, fault, pause } from './obstacle.ts';
import type { StoredSchedule } from './schedules.ts';

export interface SeenTask {
  entry: ResolvedEntryOf<'task'>;
  /** Absent when it is disabled or invalid. */
  approval: EntryApproval | undefined;
  /** Null when it may run. */
  obstacle: BlockReason | null;
}

export interface LayerTasks {
  layer: StoredSchedule['layer'];
  /** Null when not even that is known. */
  scope: string | null;
  activation: Activation | undefined;
  /** Why nothing at all can run here, the user's own schedules included. */
  failure: BlockReason | null;
  /** Why the layer's tasks were not read, in which case none of them runs and none is retired. */
  unread: BlockReason | null;
  tasks: Map<string, SeenTask>;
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

/** Gives why a task with this `profileId` must wait for a broken file: it would run without a tool or a limit that it was meant to have. */
export function brokenDependencies({ resolution }: Activation): (profileId: string | null) => BlockReason | null {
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

function ownObstacle(
  { state, source }: ResolvedEntryOf<'task'>,
  approval: EntryApproval | undefined,
  { resolution }: Activation,
): BlockReason | null {
  if (approval) return approval.state === 'approved' ? null : pause(whyWithheld(approval));
  if (state === 'disabled') return pause('It is disabled in its file.');
  const error = resolution.diagnostics.find((each) => each.severity === 'error' && each.source.path === source.path);
  return fault(`Its file has an error. ${error?.message ?? ''}`.trim());
}

function failureOf(workspace: string | null, { resolution, storeProblem }: Activation): BlockReason | null {
  if (resolution.config.workspace !== workspace)
    return fault(`Its folder now leads to ${resolution.config.workspace}.`);
  if (storeProblem) return fault(storeProblem);
  return resolution.strictFailure ? fault('Strictness is on and the files have an error.') : null;
}

/** `workspace` is null for the global layer, whose standing must be of no workspace. */
function readLayerTasks(workspace: string | null, { activation, error }: WorkspaceState): LayerTasks {
  const layer = workspace === null ? 'global' : 'workspace';
  const tasks = new Map<string, SeenTask>();
  if (!activation) {
    const failure = fault(error.message);
    return { layer, scope: workspace, activation, failure, unread: failure, tasks };
  }

  const { resolution } = activation;
  const failure = failureOf(workspace, activation);
  const unread = failure ?? ROOT_STATES[resolution.scan.roots.find((root) => root.layer === layer)?.state ?? 'missing'];
  const verdicts = new Map(activation.approvals.map((item) => [item.entry.key, item]));
  const brokenFor = brokenDependencies(activation);

  for (const entry of resolution.entries) {
    if (entry.kind !== 'task' || entry.source.layer !== layer || (entry.state === 'invalid' && tasks.has(entry.id)))
      continue;
    const approval = verdicts.get(entry.key);
    tasks.set(entry.id, {
      entry,
      approval,
      obstacle: unread ?? ownObstacle(entry, approval, activation) ?? brokenFor(entry.fields.profileId),
    });
  }
  return { layer, scope: workspace ?? globalScopeOf(resolution), activation, failure, unread, tasks };
}

const tasksByState = new WeakMap<WorkspaceState, LayerTasks>();

/** The tasks are worked out once for each state of the workspace, so they are never older than it is. */
export function layerTasksOf({ path, workspace: { state } }: WorkspaceHandle): LayerTasks {
  const tasks = tasksByState.get(state) ?? readLayerTasks(path, state);
  tasksByState.set(state, tasks);
  return tasks;
}

/** Why a stored task that was not seen may still be there; null when it has really been deleted. */
export function whyUnseen({ scope, path: file }: StoredSchedule, sighting: LayerTasks): BlockReason | null {
  if (sighting.unread) return sighting.unread;
  if (scope !== sighting.scope) return pause(`Its folder, ${scope}, is no longer the one that is read.`);
  // Under another profile, or in a single command, a workspace's tasks can be read from another folder.
  const root = sighting.activation?.resolution.scan.roots.find(({ layer }) => layer === 'workspace');
  if (root && file && !isInside(file, root.path)) return pause(`Its file is outside ${root.path}, which is read now.`);
  const error = sighting.activation?.resolution.diagnostics.find(
    ({ severity, source }) => severity === 'error' && file && isInside(file, source.path),
  );
  return error ? fault(`${error.source.path} has an error.`) : null;
}
