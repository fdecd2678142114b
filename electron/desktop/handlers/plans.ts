import type { PlanView } from '../../../shared/editing.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import { findCutShort } from '../../editing/plan/incomplete.ts';
import type { Plan } from '../../editing/plan/plan.ts';
import type { Baseline } from '../../editing/preview/preview.ts';
import type { WorkspaceState } from '../../workspaces/workspace.ts';
import type { Context, HandlersOf } from './context.ts';

const MAX_OFFERED = 20;
const offered = new Map<string, Plan>();

/** Keeps a plan for `plan.apply`, so that what is written is what was shown, and gives the view of it. */
export async function offerPlan(plan: Plan): Promise<PlanView> {
  offered.set(plan.id, plan);
  for (const id of [...offered.keys()].slice(0, -MAX_OFFERED)) offered.delete(id);
  return (await import('../../editing/plan/view.ts')).viewOf(plan);
}

/** Reads the files again. A configuration that does not load is no failure here: an edit may be about to mend it. */
export async function freshState({ workspaces }: Context, workspaceId: string): Promise<WorkspaceState> {
  const workspace = workspaces.get(workspaceId);
  await Promise.allSettled([workspace.refresh()]);
  return workspace.state;
}

export function baselineOf({ workspaces }: Context, workspaceId: string, { activation }: WorkspaceState): Baseline {
  const overrides = { cwd: process.cwd(), servesManyWorkspaces: true, ...workspaces.optionsOf(workspaceId) };
  return { resolution: activation?.resolution, overrides };
}

/** Offers a plan with its effects. The view asks only for the approvals that are still missing. */
export async function offerWithEffects(
  context: Context,
  plan: Plan,
  workspaceId: string,
  state: WorkspaceState,
): Promise<PlanView> {
  const { withEffects } = await import('../../editing/preview/preview.ts');
  const { awaitingApproval } = await import('../../editing/plan/commit.ts');
  const view = await offerPlan(await withEffects(plan, baselineOf(context, workspaceId, state)));
  return { ...view, needsApproval: awaitingApproval(plan, state.activation?.approvals ?? []) };
}

export function planHandlers({ host, workspaces }: Context): HandlersOf<'plan'> {
  return {
    async 'plan.apply'({ workspaceId, planId, create }) {
      const plan = offered.get(planId);
      if (!plan) throw new DotdeckError('stale', 'That change is no longer on offer. Make it again.');
      const { commitPlan } = await import('../../editing/plan/commit.ts');
      const activation = plan.needsApproval.length > 0 ? await workspaces.get(workspaceId).refresh() : undefined;
      const journalId = commitPlan(plan, { home: host.services.home, approvals: activation?.approvals ?? [], create });
      offered.delete(planId);
      await host.refresh();
      return journalId;
    },
    async 'plan.journal'({ workspaceId }) {
      const { Journal } = await import('../../editing/plan/journal.ts');
      const globalRoot = workspaces.get(workspaceId).state.activation?.resolution.config.protocol.globalRoot;
      return new Journal(host.services.home).list(workspaces.pathOf(workspaceId), globalRoot);
    },
    'plan.cutShort': () => findCutShort(host.services.home),
    async 'plan.dismiss'({ journalId }) {
      const { Journal } = await import('../../editing/plan/journal.ts');
      new Journal(host.services.home).dismiss(journalId);
    },
  };
}
