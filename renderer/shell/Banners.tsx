import type { ViewId } from '../../shared/commands.ts';
import { describeStored } from '../../shared/explain.ts';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { InterruptedNotice } from '../editing/InterruptedNotice.tsx';
import { useApp } from '../state/app.ts';
import { showMissingWorkspaces } from '../state/dialogs.ts';
import { useMissingWorkspaces } from '../state/missing.ts';
import { showView, useNavigation } from '../state/navigation.ts';
import { proposeEdit } from '../state/plans.ts';
import { useSnapshot } from '../state/workspace.ts';
import { shortenPath } from '../text/paths.ts';
import { MissedNotices } from './MissedNotices.tsx';

const VIEWS_OF_STORED_DATA: ViewId[] = ['overview', 'chat', 'tasks', 'knowledge'];

function MovedNotice() {
  const reply = useMissingWorkspaces();
  const userHome = useApp((app) => app.userHome);
  // A folder that was deleted for good must not hold the top of every view.
  const isRelevant = useNavigation(({ view }) => VIEWS_OF_STORED_DATA.includes(view));
  const [likely, ...others] = reply?.ok ? reply.value.filter(({ isLikely }) => isLikely) : [];
  if (!likely || !isRelevant) return null;
  return (
    <Notice severity="info" actions={<Button onClick={showMissingWorkspaces}>Re-link or forget…</Button>}>
      <strong>Was this folder moved or renamed?</strong>{' '}
      {others.length > 0
        ? `${others.length + 1} folders with the same name or parent are missing.`
        : `${shortenPath(likely.path, userHome, null)} is missing, and has ${describeStored(likely)}.`}
    </Notice>
  );
}

export function Banners({ workspaceId }: { workspaceId: string }) {
  const summary = useSnapshot()?.summary;
  if (!summary) return null;
  return (
    <>
      <MissedNotices />
      <InterruptedNotice workspaceId={workspaceId} />
      <MovedNotice />
      {!summary.protocolEnabled && (
        <Notice
          severity="warning"
          actions={<Button onClick={() => proposeEdit({ type: 'turnProtocolOn' }, workspaceId)}>Turn on…</Button>}
        >
          <strong>The .agents protocol is off.</strong> Nothing in a .agents folder is read.
        </Notice>
      )}
      {summary.strictFailure && (
        <Notice severity="error" actions={<Button onClick={() => showView('problems')}>Show problems</Button>}>
          <strong>Strict resolution failed.</strong> Nothing runs until every error is fixed.
        </Notice>
      )}
    </>
  );
}
