import { Component, type ReactNode, Suspense } from 'react';
import { VIEW_NAMES, type ViewId } from '../../shared/commands.ts';
import type { Workspace } from '../../shared/workspace.ts';
import { Failure, Loading } from '../components/Feedback.tsx';
import { ViewHeader } from '../components/Layout.tsx';
import { useNavigation } from '../state/navigation.ts';
import { useSnapshotReply } from '../state/workspace.ts';
import { FailureView } from './FailureView.tsx';
import { VIEWS } from './views.ts';

/** The boundary keeps a bug in one view from blanking the window. React offers this to classes only. */
class ViewBoundary extends Component<{ children: ReactNode }, { error: Error | null }> {
  override state: { error: Error | null } = { error: null };

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <Failure title="This view could not be shown" onRetry={() => this.setState({ error: null })}>
        {this.state.error.message}
      </Failure>
    );
  }
}

function ViewContent({ id, workspace }: { id: ViewId; workspace: Workspace }) {
  const view = VIEWS[id];
  const reply = useSnapshotReply();
  if ('Standalone' in view) return <view.Standalone workspace={workspace} />;
  if (reply?.ok && reply.value.summary) {
    return <view.Content workspace={workspace} snapshot={reply.value} summary={reply.value.summary} />;
  }
  const failure = reply && (reply.ok ? reply.value.failure : { message: reply.message, source: null });
  return (
    <>
      <ViewHeader title={VIEW_NAMES[id]} />
      {failure ? <FailureView workspace={workspace} failure={failure} /> : <Loading label="Reading the workspace" />}
    </>
  );
}

export function ActiveView({ workspace }: { workspace: Workspace }) {
  const { view, visit } = useNavigation();
  return (
    <ViewBoundary key={`${workspace.id}:${visit}`}>
      <Suspense fallback={<ViewHeader title={VIEW_NAMES[view]} />}>
        <ViewContent id={view} workspace={workspace} />
      </Suspense>
    </ViewBoundary>
  );
}
