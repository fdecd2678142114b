import { DotdeckError } from '../../../shared/errors.ts';
import type { EntryApproval } from '../../trust/activation.ts';
import { applyPlan } from './apply.ts';
import { Journal } from './journal.ts';
import type { Plan } from './plan.ts';

export function awaitingApproval({ needsApproval }: Plan, approvals: readonly EntryApproval[]): Plan['needsApproval'] {
  const approved = approvals.filter(({ state }) => state === 'approved');
  return needsApproval.filter(
    ({ kind, id, fingerprint }) =>
      !approved.some((item) => item.entry.kind === kind && item.entry.id === id && item.fingerprint === fingerprint),
  );
}

/** Applies a plan that the user has seen. `approvals` must be fresh: nothing gets round an approval by being moved. */
export function commitPlan(
  plan: Plan,
  { home, approvals, create }: { home: string; approvals: readonly EntryApproval[]; create: boolean },
): string | null {
  const [waiting] = awaitingApproval(plan, approvals);
  if (waiting)
    throw new DotdeckError(
      'needs_approval',
      `The ${waiting.kind} "${waiting.id}" must be approved before it can go into the global layer.`,
    );
  return applyPlan(plan, new Journal(home), { create });
}
