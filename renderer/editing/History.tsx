import { History as HistoryIcon, TriangleAlert, Undo2 } from 'lucide-react';
import { type JournalRecord, reverseTitle } from '../../shared/editing.ts';
import { Button } from '../components/Button.tsx';
import type { Badge } from '../components/badges.ts';
import { EmptyState, Failure, Loading } from '../components/Feedback.tsx';
import { Page } from '../components/Layout.tsx';
import { PagedList } from '../components/PagedList.tsx';
import { Sheet } from '../components/Sheet.tsx';
import { PathLabel, StatusBadge } from '../components/Tags.tsx';
import { useApp, useShortPath } from '../state/app.ts';
import { closePanel } from '../state/editing.ts';
import { proposeEdit } from '../state/plans.ts';
import { useReply } from '../state/queries.ts';
import { formatNumber } from '../text/format.ts';
import { undoLabel } from './AppliedToast.tsx';

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
const STATE_BADGES: Partial<Record<JournalRecord['state'], Badge>> = {
  incomplete: { label: 'Cut short', icon: TriangleAlert, tone: 'warning' },
  'partly-undone': { label: 'Partly undone', icon: Undo2, tone: 'neutral' },
  undone: { label: 'Undone', icon: Undo2, tone: 'neutral' },
};

interface ChangeProps {
  record: JournalRecord;
  workspaceId: string;
  onUndo: () => void;
}

function Change({ record: { title, at, state, paths, workspace }, workspaceId, onUndo }: ChangeProps) {
  const shorten = useShortPath();
  const here = useApp(({ open }) => open.find(({ id }) => id === workspaceId)?.path);
  const badge = STATE_BADGES[state];
  return (
    <>
      <div className="grow">
        <p className="truncate" title={title}>
          {title}
          {workspace && workspace !== here && <span className="faint"> · made in {shorten(workspace)}</span>}
        </p>
        <div className="inline">
          <time className="number">{TIME.format(at)}</time>
          {paths[0] && <PathLabel path={paths[0]} />}
          {paths.length > 1 && <span className="number">and {formatNumber(paths.length - 1)} more</span>}
        </div>
      </div>
      {badge && <StatusBadge badge={badge} />}
      {state !== 'undone' && (
        <Button aria-label={reverseTitle(title)} onClick={onUndo}>
          {undoLabel(title)}
        </Button>
      )}
    </>
  );
}

export default function History({ workspaceId }: { workspaceId: string }) {
  const journal = useReply('plan.journal', { workspaceId });
  const undo = ({ id }: JournalRecord) => proposeEdit({ type: 'undo', journalId: id }, workspaceId);

  return (
    <Sheet title="History of changes" onClose={closePanel}>
      {!journal ? (
        <Loading />
      ) : !journal.ok ? (
        <Failure title="The history cannot be read">{journal.message}</Failure>
      ) : journal.value.length === 0 ? (
        <EmptyState icon={HistoryIcon} title="No changes yet">
          Each change that Dotdeck makes to your files is listed here, and can be undone.
        </EmptyState>
      ) : (
        <Page>
          <PagedList rows={journal.value}>
            {(record) => <Change record={record} workspaceId={workspaceId} onUndo={() => undo(record)} />}
          </PagedList>
        </Page>
      )}
    </Sheet>
  );
}
