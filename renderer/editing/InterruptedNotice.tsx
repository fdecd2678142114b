import { useState } from 'react';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { bridge, succeeded } from '../state/bridge.ts';
import { proposeEdit, useProposal } from '../state/plans.ts';
import { useLastReply } from '../state/request.ts';
import { useSnapshot } from '../state/workspace.ts';

/** Points out the changes that a crash or a kill left half made, until each is undone or dismissed. */
export function InterruptedNotice({ workspaceId }: { workspaceId: string }) {
  const [dismissals, setDismissals] = useState(0);
  const sequence = useSnapshot()?.sequence;
  const isProposing = useProposal(Boolean);
  const reply = useLastReply('plan.cutShort', { workspaceId }, `${sequence} ${isProposing} ${dismissals}`);

  async function dismiss(journalId: string) {
    if (succeeded(await bridge.request('plan.dismiss', { workspaceId, journalId }))) setDismissals(dismissals + 1);
  }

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
