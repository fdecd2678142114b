import { revealInvisible } from '../../shared/invisible.ts';
import { summarizeEntry } from '../../shared/kinds.ts';
import type { Snapshot } from '../../shared/workspace.ts';
import { Button } from '../components/Button.tsx';
import { EntryProblems } from '../components/EntryProblems.tsx';
import { Notice } from '../components/Feedback.tsx';
import { ReviewButton } from '../components/ReviewButton.tsx';
import { FileBar } from '../components/SourceView.tsx';
import { LayerTag, StatusBadge } from '../components/Tags.tsx';
import { showView } from '../state/navigation.ts';
import { Controls } from './Controls.tsx';
import type { ServerRow } from './rows.ts';
import { ServerTabs } from './ServerTabs.tsx';

interface ServerPaneProps {
  workspaceId: string;
  snapshot: Snapshot;
  server: ServerRow;
}

/** The first line gives the cause; the rest is usually the server's own output, and long. */
function Message({ text }: { text: string }) {
  const [cause, ...rest] = text.split('\n');
  if (rest.length === 0) return text;
  return (
    <details>
      <summary>{cause}</summary>
      <pre>{rest.join('\n')}</pre>
    </details>
  );
}

export function ServerPane({ workspaceId, snapshot, server }: ServerPaneProps) {
  const { entry, badge, message, status, approval } = server;
  const command = revealInvisible(summarizeEntry(entry));
  const remedy = approval ? (
    <ReviewButton item={approval} />
  ) : (
    status?.state === 'missing-environment' && (
      <Button onClick={() => showView('settings', { section: 'variables' })}>Set in Settings</Button>
    )
  );

  return (
    <>
      <div className="detail-head server-head">
        <div className="inline">
          <div className="grow">
            <h2 className="truncate">{revealInvisible(entry.spelling)}</h2>
            <div className="inline wrap entry-facts">
              <StatusBadge badge={badge} />
              <LayerTag layer={entry.source.layer} />
              {status?.identity && <span className="faint truncate">{status.identity}</span>}
            </div>
          </div>
          {status && <Controls workspaceId={workspaceId} status={status} />}
        </div>
        {command && (
          <code className="faint truncate" title={command}>
            {command}
          </code>
        )}
        {entry.fields.description && <p>{entry.fields.description}</p>}
        {message && (
          <Notice severity={badge.tone === 'error' || badge.tone === 'warning' ? badge.tone : 'info'} actions={remedy}>
            <Message text={message} />
          </Notice>
        )}
        <EntryProblems entry={entry} entries={snapshot.entries} diagnostics={snapshot.diagnostics} />
      </div>
      {status ? <ServerTabs workspaceId={workspaceId} status={status} /> : <div className="grow" />}
      <FileBar path={entry.source.path} line={entry.source.line} />
    </>
  );
}
