import { useState } from 'react';
import { describeStored } from '../../shared/explain.ts';
import type { Reply } from '../../shared/ipc.ts';
import { moveDrafts } from '../chat/store.ts';
import { Button } from '../components/Button.tsx';
import { Confirm } from '../components/Confirm.tsx';
import { LoadingOrError, Notice } from '../components/Feedback.tsx';
import { FormDialog } from '../components/FormDialog.tsx';
import { PagedList } from '../components/PagedList.tsx';
import { useActiveWorkspace, useApp } from '../state/app.ts';
import { request } from '../state/bridge.ts';
import { useMissingWorkspaces } from '../state/missing.ts';
import { showView, useNavigation } from '../state/navigation.ts';
import { showSuccess } from '../state/toasts.ts';
import { shortenPath } from '../text/paths.ts';
import './MissingWorkspaces.css';

export function MissingWorkspaces({ onClose }: { onClose: () => void }) {
  const workspace = useActiveWorkspace();
  const userHome = useApp((app) => app.userHome);
  const reply = useMissingWorkspaces();
  const [problem, setProblem] = useState<string>();
  const missing = reply?.ok ? reply.value.toSorted((a, b) => Number(b.isLikely) - Number(a.isLikely)) : [];
  const here = workspace?.path && !missing.some(({ path }) => path === workspace.path) ? workspace : undefined;

  /** A re-link answers with the new workspace's ID, or with null if the user cancelled the choice of a folder. */
  async function settle(path: string, pending: Promise<Reply<unknown>>, message: string) {
    const answer = await pending;
    setProblem(answer.ok ? undefined : answer.message);
    if (!answer.ok || answer.value === null) return;
    const movedTo = typeof answer.value === 'string' ? answer.value : null;
    moveDrafts(path, movedTo);
    if (movedTo !== null || missing.length === 1) onClose();
    showSuccess({ message });
    // The view starts afresh, and so reads the database again.
    showView(useNavigation.getState().view);
  }

  const relink = (path: string, workspaceId: string | null) =>
    settle(path, request('workspace.relink', { path, workspaceId }), 'Re-linked. Approvals and tool grants ask again.');

  const footer = (
    <>
      {problem && <Notice severity="error">{problem}</Notice>}
      <div className="inline">
        <Button onClick={onClose}>Close</Button>
      </div>
    </>
  );
  return (
    <FormDialog title="Missing folders" onClose={onClose} onSubmit={onClose} footer={footer}>
      <p className="faint">
        If a folder was moved or renamed, re-link it: its chats, knowledge, schedules and history move, and its
        approvals and tool grants ask again. One on a disk that is not mounted needs nothing.
      </p>
      {!reply?.ok ? (
        <LoadingOrError reply={reply} />
      ) : missing.length === 0 ? (
        <p>No workspace folder is missing.</p>
      ) : (
        <PagedList rows={missing}>
          {(stored) => {
            const shown = shortenPath(stored.path, userHome, null);
            const forget = () =>
              settle(stored.path, request('workspace.forget', { path: stored.path }), `Forgot ${shown}.`);
            return (
              <>
                <span className="missing-folder grow">
                  <strong className="path truncate" title={stored.path}>
                    <bdi dir="ltr">{shown}</bdi>
                  </strong>
                  <span className="faint">{describeStored(stored)}</span>
                </span>
                {here && (
                  <Button variant={stored.isLikely ? 'primary' : 'plain'} onClick={() => relink(stored.path, here.id)}>
                    Re-link to {here.name}
                  </Button>
                )}
                <Button onClick={() => relink(stored.path, null)}>Choose its folder…</Button>
                <Confirm
                  trigger={<Button>Forget…</Button>}
                  title={`Forget ${shown}?`}
                  action="Forget"
                  onConfirm={forget}
                >
                  <p>This erases its {describeStored(stored)}, and cannot be undone.</p>
                </Confirm>
              </>
            );
          }}
        </PagedList>
      )}
    </FormDialog>
  );
}
