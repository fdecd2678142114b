import { CircleX } from 'lucide-react';
import type { Failure, Workspace } from '../../shared/workspace.ts';
import { Button } from '../components/Button.tsx';
import { EmptyState, Notice } from '../components/Feedback.tsx';
import { FileBar, SourceView } from '../components/SourceView.tsx';
import { closeWorkspace } from '../state/app.ts';
import { showMissingWorkspaces } from '../state/dialogs.ts';
import { useMissingWorkspaces } from '../state/missing.ts';
import { useSource } from '../state/source.ts';
import { reloadWorkspace } from '../state/workspace.ts';

function FailingFile({ failure, path, line }: { failure: Failure; path: string; line: number }) {
  return (
    <>
      <Notice severity="error">
        <strong>The configuration cannot be used.</strong> {failure.message}
      </Notice>
      <SourceView source={useSource(path)} path={path} line={line} />
      <FileBar path={path} line={line} />
    </>
  );
}

export function FailureView({ workspace, failure }: { workspace: Workspace; failure: Failure }) {
  const reply = useMissingWorkspaces();
  const isMissing = reply?.ok && reply.value.some(({ path }) => path === workspace.path);
  if (failure.source) return <FailingFile failure={failure} {...failure.source} />;
  return (
    <EmptyState
      icon={CircleX}
      title="This workspace cannot be read"
      actions={
        <>
          {isMissing && (
            <Button variant="primary" onClick={showMissingWorkspaces}>
              Re-link or forget…
            </Button>
          )}
          <Button onClick={reloadWorkspace}>Try again</Button>
          {workspace.path && <Button onClick={() => closeWorkspace(workspace.id)}>Close workspace</Button>}
        </>
      }
    >
      {failure.message}
    </EmptyState>
  );
}
