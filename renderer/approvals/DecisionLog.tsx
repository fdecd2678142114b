import type { DecisionRecord } from '../../shared/approvals.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { Notice } from '../components/Feedback.tsx';
import { Section } from '../components/Layout.tsx';
import { PagedList } from '../components/PagedList.tsx';
import { approvalName } from '../snapshot/approvals.ts';
import { useReply } from '../state/queries.ts';

const VERBS: Record<DecisionRecord['action'], string> = {
  approve: 'Approved',
  accept: 'Accepted',
  deny: 'Denied',
  revoke: 'Revoked',
  grant: 'Set the tools of',
};
const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function DecisionLog({ workspaceId }: { workspaceId: string }) {
  const reply = useReply('trust.log', { workspaceId });
  if (!reply || (reply.ok && reply.value.length === 0)) return null;
  return (
    <Section title="Past decisions">
      {reply.ok ? (
        <PagedList rows={reply.value}>
          {(record) => (
            <>
              <span className="grow" title={revealInvisible(record.scope)}>
                <strong>{VERBS[record.action]}</strong>{' '}
                {record.kind === 'audit'
                  ? `${record.id} run by other tools`
                  : approvalName({ ...record, kind: record.kind })}
                <span className="faint">
                  {record.grants.length > 0 && `, with ${revealInvisible(record.grants.join(', '))},`} from the{' '}
                  {record.via}
                </span>
              </span>
              <code className="faint" title={record.fingerprint ?? undefined}>
                {record.fingerprint?.slice(0, 8)}
              </code>
              <time className="number" dateTime={new Date(record.at).toISOString()}>
                {TIME.format(record.at)}
              </time>
            </>
          )}
        </PagedList>
      ) : (
        <Notice severity="error">{reply.message}</Notice>
      )}
    </Section>
  );
}
