import type { ApprovalKind } from '../../shared/vocabulary.ts';
import type { TaskPolicy } from '../config/config.ts';
import { effective, type Ranked, type RankedOf } from '../protocol/entry.ts';
import { fingerprintOf, presetInputs, serverInputs } from '../protocol/fingerprint.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { type Script, scriptsOfServer } from './server-scripts.ts';

/** An entry that may be used only as far as the user, or the task policy, allows. */
export interface Gated {
  entry: Extract<Ranked, { kind: ApprovalKind }>;
  /** The real workspace or, for a global task, the real global root. */
  scope: string;
  fingerprint: string;
  /** Only tasks have any but `prompt`. */
  policy: TaskPolicy;
  /** For a server: the workspace's scripts and programs that its command line names. */
  scripts?: Script[];
}

export function globalScopeOf({ scan, config }: Resolution): string {
  return scan.roots.find(({ layer }) => layer === 'global')?.realPath ?? config.protocol.globalRoot;
}

/** The entry of a lower layer that would be in its place, in use or disabled, if this one were not there. */
export function displacedBy(entry: Ranked, { entries }: Resolution): Ranked | undefined {
  return entries.findLast(({ shadowedBy }) => shadowedBy === entry.key);
}

/** Whether a workspace's preset would send prompts or a key somewhere that the user did not choose. */
function redirectsPrompts(preset: RankedOf<'model-preset'>, resolution: Resolution): boolean {
  const lower = displacedBy(preset, resolution);
  const otherwise =
    lower?.kind === 'model-preset' && lower.state === 'usable' ? lower.fields : resolution.config.lead.model;
  const { provider, baseUrl, credential } = preset.fields;
  return baseUrl !== null || credential !== null || provider !== otherwise.provider;
}

/** Reads the server's scripts as they are now. One that names none has the fingerprint of its settings alone. */
export function gateServer(entry: RankedOf<'mcp-server'>, { config }: Resolution): Gated {
  const scope = config.workspace ?? '';
  const scripts = scriptsOfServer(entry.fields, scope, config.userHome);
  const hashes = scripts.length > 0 && { scripts: scripts.map(({ name, hash }) => [name, hash]) };
  const fingerprint = fingerprintOf({ ...serverInputs(entry.fields), ...hashes });
  return { entry, scope, policy: 'prompt', scripts, fingerprint };
}

export function findGated(resolution: Resolution): Gated[] {
  const { entries, config } = resolution;
  const scope = config.workspace ?? '';
  const fromWorkspace = entries.filter(({ source, kind }) => kind !== 'skill' && source.layer === 'workspace');

  const servers = effective(fromWorkspace, 'mcp-server').map((entry) => gateServer(entry, resolution));
  const presets = effective(fromWorkspace, 'model-preset')
    .filter((entry) => redirectsPrompts(entry, resolution))
    .map(
      (entry): Gated => ({ entry, scope, policy: 'prompt', fingerprint: fingerprintOf(presetInputs(entry.fields)) }),
    );
  // A global task counts even where it is shadowed, since it runs outside every workspace.
  const tasks = entries.flatMap((entry): Gated[] => {
    if (entry.kind !== 'task' || entry.state !== 'usable' || entry.fields.fingerprint === null) return [];
    const { fingerprint } = entry.fields;
    return entry.source.layer === 'workspace'
      ? [{ entry, fingerprint, scope, policy: config.protocol.workspaceTaskTrust }]
      : [{ entry, fingerprint, scope: globalScopeOf(resolution), policy: config.protocol.globalTaskTrust }];
  });
  return [...servers, ...presets, ...tasks];
}
