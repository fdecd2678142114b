import { ShieldCheck } from 'lucide-react';
import { useMemo } from 'react';
import type { ApprovalItem } from '../../shared/approvals.ts';
import { capitalize } from '../../shared/count.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { APPROVAL_KINDS, KINDS, summarizeEntry } from '../../shared/kinds.ts';
import type { Entry } from '../../shared/manifest.ts';
import { awaitsReview } from '../../shared/task-rules.ts';
import { LAYERS } from '../../shared/vocabulary.ts';
import { Button } from '../components/Button.tsx';
import { APPROVAL_BADGES } from '../components/badges.ts';
import { Confirm } from '../components/Confirm.tsx';
import { Notice } from '../components/Feedback.tsx';
import { KIND_ICONS } from '../components/kind-icons.ts';
import { Page, Section, ViewHeader } from '../components/Layout.tsx';
import { NoEntries } from '../components/NoEntries.tsx';
import { PagedList } from '../components/PagedList.tsx';
import { ReviewButton } from '../components/ReviewButton.tsx';
import { LayerTag, StatusBadge } from '../components/Tags.tsx';
import { approvalName, waitingIn } from '../snapshot/approvals.ts';
import { perform } from '../state/bridge.ts';
import { review } from '../state/review.ts';
import type { ViewProps } from '../state/workspace.ts';
import { formatNumber } from '../text/format.ts';
import { AuditGroup } from './AuditGroup.tsx';
import { DecisionLog } from './DecisionLog.tsx';
import { PolicyNotice } from './PolicyNotice.tsx';
import './ApprovalsView.css';

const GROUPS: Record<string, (item: ApprovalItem) => boolean> = {
  'Waiting for you': awaitsReview,
  Approved: ({ state }) => state === 'approved',
  Denied: ({ state }) => state === 'denied',
};

function ItemRow({ item, entry, onRevoke }: { item: ApprovalItem; entry: Entry | undefined; onRevoke: () => void }) {
  const Icon = KIND_ICONS[item.kind];
  const badge = APPROVAL_BADGES[item.state];
  return (
    <>
      <Icon className="faint" />
      <div className="grow">
        <div className="truncate">
          <strong>{revealInvisible(item.id)}</strong>
        </div>
        <div className="approval-summary truncate">
          {capitalize(KINDS[item.kind].noun)}
          {entry && ` · ${revealInvisible(summarizeEntry(entry))}`}
        </div>
      </div>
      <LayerTag layer={item.source.layer} />
      <StatusBadge badge={item.deniedByPolicy ? { ...badge, label: 'Denied by policy' } : badge} />
      {item.state !== 'pending' && !item.deniedByPolicy && (
        <Confirm
          trigger={<Button aria-label={`Revoke ${approvalName(item)}`}>Revoke…</Button>}
          title={`Revoke your decision on ${approvalName(item)}?`}
          action="Revoke"
          onConfirm={onRevoke}
        >
          <p>Whatever it is running stops, and it waits for your approval again.</p>
        </Confirm>
      )}
      <ReviewButton item={item} />
    </>
  );
}

export default function ApprovalsView({ workspace, snapshot, summary }: ViewProps) {
  const { approvals, storeProblem } = summary;
  const waiting = waitingIn(summary);
  const entries = useMemo(() => new Map(snapshot.entries.map((entry) => [entry.key, entry])), [snapshot.entries]);
  const revoke = (item?: ApprovalItem) => perform('trust.revoke', { workspaceId: workspace.id, item });

  return (
    <>
      <ViewHeader title="Approvals">
        <span className="grow" />
        <Confirm
          trigger={<Button variant="quiet">Revoke all…</Button>}
          title={`Revoke every decision in ${workspace.name}?`}
          action="Revoke all"
          onConfirm={() => revoke()}
        >
          <p>Its servers stop, its tasks pause, and all that you approved or denied here waits for you again.</p>
          <p>What you accepted under Run by other tools counts as unread again. That stops none of it.</p>
        </Confirm>
        {waiting.length > 1 && (
          <Button variant="primary" onClick={() => review(waiting)}>
            Review all {formatNumber(waiting.length)}…
          </Button>
        )}
      </ViewHeader>
      <Page>
        {storeProblem && (
          <Notice severity="error">
            <strong>Decisions cannot be read, so nothing counts as approved.</strong> {storeProblem}
          </Notice>
        )}
        <div className="approval-group">
          <Section title="Run by Dotdeck">
            {approvals.length === 0 && (
              <NoEntries kinds={APPROVAL_KINDS} icon={ShieldCheck} title="Dotdeck itself has nothing to ask you about.">
                The MCP servers, hooks, shell lines, tasks and model endpoints in a workspace's <code>.agents</code>{' '}
                wait here, and Dotdeck uses none until you approve it.
              </NoEntries>
            )}
            {Object.entries(GROUPS).map(([title, belongs]) => {
              const items = approvals.filter(belongs);
              const barred = LAYERS.filter((layer) =>
                items.some((one) => one.deniedByPolicy && one.source.layer === layer),
              );
              return (
                items.length > 0 && (
                  <Section key={title} title={title} heading="h3">
                    {barred.map((layer) => (
                      <PolicyNotice key={layer} layer={layer} />
                    ))}
                    <PagedList rows={items}>
                      {(item) => (
                        <ItemRow
                          key={item.key}
                          item={item}
                          entry={entries.get(item.key)}
                          onRevoke={() => revoke(item)}
                        />
                      )}
                    </PagedList>
                  </Section>
                )
              );
            })}
          </Section>
        </div>
        <AuditGroup workspaceId={workspace.id} />
        {!storeProblem && <DecisionLog workspaceId={workspace.id} />}
      </Page>
    </>
  );
}
