// Both front ends reach skills from git through this file.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { count } from '../../shared/count.ts';
import type { WritableLayer } from '../../shared/editing.ts';
import type { InstalledSkill, OfferedSkills, SkillRequest } from '../../shared/skill-install.ts';
import { onlyPins } from '../../shared/skill-text.ts';
import { quote } from '../base/diagnostics.ts';
import { flatMapInSlices } from '../base/slices.ts';
import type { Plan, Step } from '../editing/plan/plan.ts';
import { agentsFolderOf } from '../editing/plan/scope.ts';
import { offeredBy, planAdd } from './add.ts';
import { rememberedChecks } from './checks.ts';
import { createSkillContext, lockedSkills, type SkillContext, type SkillInput } from './context.ts';
import { assertConfined } from './folders.ts';
import { planInstall } from './install.ts';
import { describeInstalled, examine } from './installed.ts';
import { planRemove } from './remove.ts';
import type { Sources } from './source/index.ts';

export type { SkillInput };

/** This uses neither the network nor git. It throws if the layer's lock cannot be read. */
export async function listInstalled(input: SkillInput, layer: WritableLayer): Promise<InstalledSkill[]> {
  const context = createSkillContext(input, layer);
  const checkOf = rememberedChecks(context);
  return flatMapInSlices(lockedSkills(context), (locked) => [
    describeInstalled(context, examine(context, locked), checkOf(locked)),
  ]);
}

/** Each skill's source is asked, and the answers are remembered for `listInstalled`. */
export async function checkForUpdates(
  input: SkillInput,
  layer: WritableLayer,
  names: readonly string[] | undefined,
  sources: Sources,
): Promise<InstalledSkill[]> {
  return (await import('./outdated.ts')).findUpdates(createSkillContext(input, layer), names, sources);
}

export async function offeredSkills(
  input: SkillInput,
  layer: WritableLayer,
  source: { source: string; ref?: string },
  sources: Sources,
): Promise<OfferedSkills> {
  return offeredBy(createSkillContext(input, layer), source, sources);
}

const VERBS = { add: 'Add', update: 'Update', install: 'Restore', remove: 'Remove' };

function titleOf({ type }: SkillRequest, { reviews }: SkillContext): string {
  const changed = reviews.filter(({ action }) => !['none', 'refused', 'conflict'].includes(action));
  const named = changed.length > 0 ? changed : reviews;
  const [only] = named.length === 1 ? named : [];
  return `${onlyPins(changed) ? 'Pin' : VERBS[type]} ${only ? `the skill ${quote(only.name)}` : count(named.length, 'skill')}`;
}

async function finish(context: SkillContext, request: SkillRequest): Promise<Plan> {
  const { input, builder, lock, reviews, written } = context;
  const own = new Set(builder.steps().map((step) => step.path));
  lock.save();
  // A key that a source drops was never the user's, and the journal keeps all that is replaced.
  const plan = builder.toPlan(titleOf(request, context), { savesSecrets: false });
  const needsLinks = reviews.some(({ action }) =>
    request.type === 'update' ? action === 'restore' : action !== 'refused',
  );
  const overwrite = request.type === 'add' && request.overwrite === true;
  const linked = needsLinks
    ? await (await import('./links.ts')).withLinks(context, plan.steps, overwrite)
    : { steps: plan.steps, notes: [] };
  const steps = linked.steps.map((step): Step => (own.has(step.path) ? { ...step, isCopy: true } : step));
  const changed = [...written].map(([path, files]) => ({ path, ...files }));
  const findings =
    changed.length > 0 ? await (await import('./review.ts')).findingsOf(input, context.layer, steps, changed) : [];
  const byPath = new Map(changed.map(({ path }, index) => [path, findings[index]]));
  const skills = reviews.map((review) => ({
    ...review,
    findings: (review.action !== 'refused' && byPath.get(review.path)) || null,
  }));
  return { ...plan, steps, notes: [...new Set([...plan.notes, ...linked.notes])], skills };
}

async function addSteps(context: SkillContext, request: SkillRequest, sources: Sources): Promise<void> {
  switch (request.type) {
    case 'add':
      return planAdd(context, request, sources);
    case 'install':
      return planInstall(context, request, sources);
    case 'remove':
      return planRemove(context, request.names);
    case 'update':
      return (await import('./update.ts')).planUpdate(context, request, sources);
  }
}

export async function planSkills(input: SkillInput, request: SkillRequest, sources: Sources): Promise<Plan> {
  agentsFolderOf(input.resolution, request.layer);
  const context = createSkillContext(input, request.layer);
  assertConfined(context);
  // An add nearly always needs this code, which loads once Git has started and while it works.
  const loading =
    request.type === 'add' && nextTurn().then(() => Promise.allSettled([import('./links.ts'), import('./review.ts')]));
  await addSteps(context, request, sources).finally(() => loading);
  return finish(context, request);
}
