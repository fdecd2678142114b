import type { ApprovalKind } from '../../shared/kinds.ts';
import type { TaskPolicy } from '../config/config.ts';
import { effective, type ResolvedEntry, type ResolvedEntryOf } from '../protocol/entry.ts';
import { agentLimits, fingerprintOf, presetInputs, serverInputs } from '../protocol/fingerprint.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { agentsOfTasks } from '../protocol/tasks.ts';
import type { Script } from './found-scripts.ts';
import { scriptsOfServer } from './server-scripts.ts';

/** An entry that may be used only as far as the user, or the task policy, allows. */
export interface ApprovableEntry {
  entry: Extract<ResolvedEntry, { kind: ApprovalKind }>;
  /** The real workspace or, for a global task, the real global root. */
  scope: string;
  fingerprint: string;
  /** Only tasks have any but `prompt`. */
  policy: TaskPolicy;
  /** For a server: the workspace's scripts and programs that its command line names. */
  scripts?: Script[];
  /** For a task: the hash of its time zone and of its agents' limits, which its fingerprint leaves out. */
  settings?: string;
}

export function globalScopeOf({ scan, config }: Resolution): string {
  return scan.roots.find(({ layer }) => layer === 'global')?.realPath ?? config.protocol.globalRoot;
}

/** The entry of a lower layer that would be in its place, in use or disabled, if this one were not there. */
export function displacedBy(entry: ResolvedEntry, { entries }: Resolution): ResolvedEntry | undefined {
  return entries.findLast(({ shadowedBy }) => shadowedBy === entry.key);
}

/** Whether a workspace's preset would send prompts or a key somewhere that the user did not choose. */
function redirectsPrompts(preset: ResolvedEntryOf<'model-preset'>, resolution: Resolution): boolean {
  const lower = displacedBy(preset, resolution);
  const otherwise =
    lower?.kind === 'model-preset' && lower.state === 'usable' ? lower.fields : resolution.config.lead.model;
  const { provider, baseUrl, credential } = preset.fields;
  return baseUrl !== null || credential !== null || provider !== otherwise.provider;
}

/** Reads the server's scripts as they are now. One that names none has the fingerprint of its settings alone. */
export function gateServer(entry: ResolvedEntryOf<'mcp-server'>, { config }: Resolution): ApprovableEntry {
  const scope = config.workspace ?? '';
  const scripts = scriptsOfServer(entry.fields, scope, config.userHome);
  const hashes = scripts.length > 0 && { scripts: scripts.map(({ name, hash }) => [name, hash]) };
  const fingerprint = fingerprintOf({ ...serverInputs(entry.fields), ...hashes, switchedOn: entry.switchedOn });
  return { entry, scope, policy: 'prompt', scripts, fingerprint };
}

function settingsOfTasks({ entries, config }: Resolution): (task: ResolvedEntryOf<'task'>) => string {
  const agentsOf = agentsOfTasks(entries, config);
  const known = new Map<unknown, string>();
  return (task) => {
    const agents = agentsOf(task);
    const limited = () =>
      agents.filter(({ fields }) => agentLimits(fields)).map(({ id, fields }) => [id, agentLimits(fields)]);
    const limits = known.get(agents) ?? fingerprintOf(Object.fromEntries(limited()));
    known.set(agents, limits);
    return fingerprintOf({ timezone: task.fields.timezone, limits });
  };
}

export function findGated(resolution: Resolution): ApprovableEntry[] {
  const { entries, config } = resolution;
  const scope = config.workspace ?? '';
  const fromWorkspace = entries.filter(({ source, kind }) => kind !== 'skill' && source.layer === 'workspace');

  const servers = effective(fromWorkspace, 'mcp-server').map((entry) => gateServer(entry, resolution));
  const presets = effective(fromWorkspace, 'model-preset')
    .filter((entry) => redirectsPrompts(entry, resolution))
    .map(
      (entry): ApprovableEntry => ({
        entry,
        scope,
        policy: 'prompt',
        fingerprint: fingerprintOf(presetInputs(entry.fields)),
      }),
    );
  const settingsOf = settingsOfTasks(resolution);
  // A global task counts even where it is shadowed, since it runs outside every workspace.
  const tasks = entries.flatMap((entry): ApprovableEntry[] => {
    if (entry.kind !== 'task' || entry.state !== 'usable' || entry.fields.fingerprint === null) return [];
    const task = { entry, fingerprint: entry.fields.fingerprint, settings: settingsOf(entry) };
    return entry.source.layer === 'workspace'
      ? [{ ...task, scope, policy: config.protocol.workspaceTaskTrust }]
      : [{ ...task, scope: globalScopeOf(resolution), policy: config.protocol.globalTaskTrust }];
  });
  return [...servers, ...presets, ...tasks];
}
