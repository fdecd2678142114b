import { isDeepStrictEqual } from 'node:util';
import { DotdeckError } from '../../shared/errors.ts';
import type { TaskDefinition } from '../../shared/tasks.ts';
import { pickRunner } from '../agent/pick-runner.ts';
import { type AgentSetup, setupFor } from '../agent/setup.ts';
import { effective, type ResolvedEntryOf } from '../protocol/entry.ts';
import { expandableTexts } from '../protocol/kinds/index.ts';
import { PROMPT_KINDS } from '../protocol/kinds/prompt.ts';
import { type Environment, MissingEnvironment } from '../secrets/environment.ts';
import type { Activation, EntryApproval } from '../trust/activation.ts';
import type { Workspace } from '../workspaces/workspace.ts';
import type { StoredSchedule } from './schedules.ts';

/** All that one run needs, fixed at the moment of its claim. */
export interface Job {
  schedule: StoredSchedule;
  definition: TaskDefinition;
  grants: string[];
  /** The verdict that lets it run; absent for one of the user's own. */
  approval: EntryApproval | undefined;
  stage: Workspace;
  activation: Activation;
  plan: AgentSetup;
  /** Null if the run may load this skill as it is now; otherwise the reason why not. */
  checkSkill(skill: ResolvedEntryOf<'skill'>): Promise<string | null>;
}

/** The profile that `profileId` names; null when it names an agent, or nothing. */
export function profileOf({ profileId }: TaskDefinition, { resolution }: Activation): string | null {
  return profileId !== null && resolution.config.profileIds.includes(profileId) ? profileId : null;
}

/** Throws a `DotdeckError` that says why this process cannot run the task, as when it lacks a variable. */
export function planTask(
  definition: TaskDefinition,
  grants: string[],
  activation: Activation,
  environment: Environment,
): AgentSetup {
  const plan = setupFor(activation, profileOf(definition, activation) ? null : definition.profileId);
  pickRunner().assertReady(plan, activation, environment);
  const granted = effective(activation.entries, 'mcp-server').filter(({ id }) =>
    grants.some((grant) => grant.startsWith(`${id}.`)),
  );
  const missing = environment.missing(granted.flatMap(expandableTexts));
  if (missing.length > 0) throw new MissingEnvironment(missing);
  return plan;
}

/** A profile reads the workspace again, by its own settings. It may not bring in text that the approval did not cover. */
export function assertCoveredBy(approved: Activation, underProfile: Activation): void {
  const textsOf = ({ entries }: Activation) =>
    [...PROMPT_KINDS, 'agent' as const]
      .flatMap((kind) => effective(entries, kind))
      .filter(({ source }) => source.layer === 'workspace');
  const covered = textsOf(approved);
  const extra = textsOf(underProfile).find(
    ({ id, fields }) => !covered.some((other) => other.id === id && isDeepStrictEqual(other.fields, fields)),
  );
  if (extra)
    throw new DotdeckError('refused', `Its profile would add ${extra.source.path}, which its approval does not cover.`);
}
