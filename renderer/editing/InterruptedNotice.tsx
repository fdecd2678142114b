import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { perform } from '../state/bridge.ts';
import { proposeEdit } from '../state/plans.ts';
import { useReply } from '../state/queries.ts';

/** A notice points out each change that a crash or a kill left half made, until it is undone or dismissed. */
export function InterruptedNotice({ workspaceId }: { workspaceId: string }) {
  const reply = useReply('plan.incomplete', { workspaceId }, { keepsPrevious: true });
  const dismiss = (journalId: string) => perform('plan.dismiss', { workspaceId, journalId });

  return (reply?.ok ? reply.value : []).map(({ id, title }) => (
    <Notice
      key={id}
      severity="warning"
      actions={
        <>
          <Button onClick={() => proposeEdit({ type: 'undo', journalId: id }, workspaceId)}>Undo…</Button>
          <Button variant="quiet" onClick={() => dismiss(id)}>
            Leave as it is
          </Button>
        </>
      }
    >
      <strong>“{title}” was cut short.</strong> Some of its files may be changed, and others not.
    </Notice>
  ));
}
