// Skills are listed, and a plan for them is made, in one layer, on the context that is made here.
import path from 'node:path';
import type { WritableLayer } from '../../shared/editing.ts';
import { DotdeckError } from '../../shared/errors.ts';
import type { SkillReview } from '../../shared/skill-review.ts';
import { unique } from '../base/collections.ts';
import { quote } from '../base/diagnostics.ts';
import { PlanBuilder } from '../editing/plan/plan-builder.ts';
import { scopeOf } from '../editing/plan/scope.ts';
import { rootsForLock, SkillLock } from '../editing/skill-lock.ts';
import { type RepositoryFiles, repositoryFilesOf } from '../fs/repository-files.ts';
import type { SyncInput } from '../sync/index.ts';
import { toolScopeOf, toolsIn } from '../tools/registry.ts';
import { folderNameOf, type LockedSkill, lockPlaceOf } from '../tools/skills-lock.ts';
import type { SkillFiles } from './skill-files.ts';
import { shownOrigin } from './source/address.ts';

/** A local source is named from `cwd`. */
export type SkillInput = SyncInput & { cwd: string };

export interface SkillContext {
  input: SkillInput;
  layer: WritableLayer;
  builder: PlanBuilder;
  lock: SkillLock;
  /** A local source in the lock is named from this folder. */
  lockFolder: string;
  repository: RepositoryFiles;
  /** This is the layer's `.agents/skills`, which need not exist. */
  folder: string;
  /** The other tools keep skills of their own, or links, in these real folders. */
  toolFolders: string[];
  /** Each skill that the plan is about has one. Its findings are filled in when the plan is finished. */
  reviews: SkillReview[];
  /** The plan writes files into these skills, which are listed by their folders. */
  written: Map<string, { before: SkillFiles | null; after: SkillFiles }>;
}

/** The function throws if the layer's lock cannot be read. */
export function createSkillContext(input: SkillInput, layer: WritableLayer): SkillContext {
  const { resolution, lookUp } = input;
  const { config, scan } = resolution;
  const root = scan.roots.find((each) => each.layer === layer);
  const place = lockPlaceOf(config, layer, lookUp);
  if (!root || !place) throw new DotdeckError('refused', 'No workspace is open.');
  const folder = path.join(root.path, 'skills');
  const named = Object.values(toolsIn(toolScopeOf(config, layer, lookUp))).flatMap(({ paths }) => paths.skills ?? []);
  const toolFolders = unique(named).flatMap((each) => {
    const real = PlanBuilder.targetOf(each);
    // A repository's link must not make one of its other folders pass for a tool's.
    return each !== folder && (layer === 'global' || real === each) ? real : [];
  });
  const more = layer === 'global' ? [...rootsForLock(place), PlanBuilder.targetOf(folder), ...toolFolders] : [];
  const workspace = layer === 'global' ? null : config.workspace;
  const builder = new PlanBuilder({ ...scopeOf(resolution, [layer], more), workspace });
  const [lock, lockFolder] = [new SkillLock(builder, place), path.dirname(place.file)];
  const repository = repositoryFilesOf(lockFolder);
  return { input, layer, builder, lock, lockFolder, repository, folder, toolFolders, reviews: [], written: new Map() };
}

/** A name is the lock's, or that of the skill's folder. With no names, the result is every skill of the lock. */
export function lockedSkills({ lock }: SkillContext, names?: readonly string[]): LockedSkill[] {
  if (!names) return lock.skills.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  return unique(
    names.map((name) => {
      const found =
        lock.skills.find((skill) => skill.name === name) ??
        lock.skills.find(({ folderName }) => folderName === folderNameOf(name));
      if (!found) throw new DotdeckError('not_found', `${lock.place.file} has no skill ${quote(name)}.`);
      return found;
    }),
  );
}

/** The result is the message of a failure that concerns one skill. Anything else is thrown again. */
export function reasonFor(error: unknown): string {
  if (error instanceof DotdeckError && error.code !== 'cancelled') return error.message;
  throw error;
}

export type Outcome = Pick<SkillReview, 'action'> & Partial<SkillReview>;

/** The review is added to the context. Whatever `fields` leaves out is as the lock has it. */
export function addReview(
  { reviews }: SkillContext,
  { name, path, entry }: Pick<LockedSkill, 'name' | 'entry'> & { path: string },
  fields: Outcome,
): SkillReview {
  const commit = entry.commit ?? null;
  const review: SkillReview = {
    name,
    path,
    realPath: PlanBuilder.targetOf(path),
    source: shownOrigin(entry),
    ref: entry.ref ?? null,
    commit,
    previousCommit: commit,
    notes: [],
    leftOut: [],
    conflicts: [],
    findings: null,
    ...fields,
  };
  reviews.push(review);
  return review;
}
