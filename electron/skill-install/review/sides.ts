// A side is one state of the disk, and the skills that are asked about in it.
import path from 'node:path';
import type { WritableLayer } from '../../../shared/editing.ts';
import type { Step } from '../../editing/plan/plan.ts';
import { type DiskBeneath, diskBeneath, overlayOf } from '../../editing/preview/overlay.ts';
import { resolveAfter } from '../../editing/preview/resolve-after.ts';
import { isInside } from '../../fs/confinement.ts';
import { relativeWithSlashes } from '../../fs/paths.ts';
import type { Overlay } from '../../fs/read.ts';
import type { RepositoryListing } from '../../inspection/list-repository.ts';
import { type InspectOptions, inspectOptionsOf, startOf } from '../../inspection/options.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import type { SyncInput } from '../../sync/context.ts';
import { isAgentName } from '../../tools/load/agent-names.ts';
import { Files } from '../../tools/load/files.ts';
import { pathVariablesOf } from '../../tools/registry.ts';
import type { SkillFiles } from '../skill-files.ts';
import type { ChangedSkill } from './files.ts';

export interface Side {
  layer: WritableLayer;
  steps: readonly Step[];
  disk: DiskBeneath;
  resolution: Resolution;
  /** The tools start in the workspace, and the repository's listing has the skills alone. */
  options: InspectOptions & { overlay: Overlay };
  files: Files;
  /** The keys are the skills' real folders, and the values the paths by which the caller knows them. */
  folders: ReadonlyMap<string, string>;
  skills: Skills;
  /** The result is the path of the skill in which this file really lies. */
  skillOf(file: string, seenBy?: Files): string | undefined;
}

type Skills = readonly (readonly [folder: string, files: SkillFiles])[];

/** Listing the whole repository would take time in proportion to it, and tell nothing about the skills. */
function listingOf(root: string, skills: Skills): RepositoryListing {
  const files: string[] = [];
  const agentFolders = new Set<string>();
  for (const [folder, contents] of skills) {
    if (!isInside(folder, root)) continue;
    const prefix = relativeWithSlashes(root, folder);
    for (const name of contents.keys()) files.push(`${prefix}/${name}`);
  }
  for (const name of files) {
    const parts = name.split('/');
    for (const [index, part] of parts.entries())
      if (isAgentName(part)) agentFolders.add(path.join(root, ...parts.slice(0, index)));
  }
  // With no folders, the audit does not read Git's index either.
  return { files, folders: [], agentFolders: [...agentFolders].sort(), gaps: [] };
}

function sideOf(
  common: Pick<Side, 'layer' | 'disk'> & { options: InspectOptions },
  resolution: Resolution,
  steps: readonly Step[],
  skills: Skills,
): Side {
  const overlay = overlayOf(steps, common.disk);
  const { repository, trustedRoots } = startOf(common.options);
  const files = new Files({ repository, trustedRoots, overlay });
  const real = skills.map(([folder, contents]) => [files.realPath(folder), contents] as const);
  const folders = new Map(skills.map(([folder]) => [files.realPath(folder), folder]));
  function skillOf(file: string, seenBy = files): string | undefined {
    for (let at = seenBy.realPath(file); at !== path.dirname(at); at = path.dirname(at))
      if (folders.has(at)) return folders.get(at);
  }
  const options = { ...common.options, overlay, list: (root: string) => listingOf(root, real) };
  return {
    ...common,
    steps,
    resolution,
    options,
    files,
    folders,
    skills,
    skillOf,
  };
}

/** There is no side before the plan where all the skills are new. */
export async function sidesOf(
  { resolution, env, lookUp, within }: SyncInput,
  layer: WritableLayer,
  steps: readonly Step[],
  skills: readonly ChangedSkill[],
): Promise<{ before?: Side; after: Side }> {
  const own = inspectOptionsOf(resolution.config, { ...env, ...pathVariablesOf(lookUp) });
  const common = { layer, disk: diskBeneath(), options: { ...own, within, shared: new Map() } };
  const was: Skills = skills.flatMap(({ path: folder, before }) => (before ? [[folder, before]] : []));
  const is: Skills = skills.map(({ path: folder, after }) => [folder, after]);
  return {
    before: was.length > 0 ? sideOf(common, resolution, [], was) : undefined,
    after: sideOf(common, await resolveAfter(resolution, steps, { cwd: own.cwd }), steps, is),
  };
}
