import type { PlanView } from '../../shared/editing.ts';
import { reverseTitle } from '../../shared/editing.ts';
import type { Summary } from '../../shared/workspace.ts';
import { Button } from '../components/Button.tsx';
import { approvalName, waitingIn } from '../snapshot/approvals.ts';
import { useApp } from '../state/app.ts';
import { proposeEdit } from '../state/plans.ts';
import { review } from '../state/review.ts';
import { showSuccess } from '../state/toasts.ts';
import { useSnapshot } from '../state/workspace.ts';
import { countOf } from '../text/format.ts';

interface Applied {
  workspaceId: string;
  plan: PlanView;
  journalId: string;
  before: Summary | null | undefined;
}

/** The button that takes back the change with this title has this label. */
export const undoLabel = (title: string) => `${reverseTitle(title).split(':', 1)}…`;

/** The buttons follow the snapshot, which may learn of the write only after the toast is up. */
function NextSteps({ workspaceId, plan, journalId, before }: Applied) {
  const summary = useSnapshot()?.summary;
  const isActive = useApp(({ activeId }) => activeId === workspaceId);
  const waitedBefore = new Set(waitingIn(before).map(({ key, fingerprint }) => key + fingerprint));
  const waiting = waitingIn(summary).filter(({ key, fingerprint }) => !waitedBefore.has(key + fingerprint));
  const [first] = waiting;
  return (
    <>
      {isActive && first && (
        <Button variant="primary" onClick={() => review(waiting, workspaceId)}>
          Review {waiting.length > 1 ? countOf(waiting.length, 'item') : approvalName(first)}…
        </Button>
      )}
      <Button onClick={() => proposeEdit({ type: 'undo', journalId }, workspaceId)}>{undoLabel(plan.title)}</Button>
    </>
  );
}

export function announceApplied(applied: Applied): void {
  const message = applied.plan.title.replace(/^(?:(Undo|Redo): )?/, (_, verb?: string) =>
    verb ? `${applied.plan.isPartial ? `Partly ${verb.toLowerCase()}` : verb}ne: ` : 'Applied: ',
  );
  showSuccess({ message, actions: <NextSteps {...applied} /> });
}
