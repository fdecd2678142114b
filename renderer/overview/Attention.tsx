import { revealInvisible } from '../../shared/invisible.ts';
import { countProblems } from '../../shared/problem-groups.ts';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { Section } from '../components/Layout.tsx';
import { ModelProblem } from '../components/ProviderOffers.tsx';
import { ReviewButton } from '../components/ReviewButton.tsx';
import { approvalName, waitingIn } from '../snapshot/approvals.ts';
import { pressingProblems } from '../snapshot/problems.ts';
import { showView } from '../state/navigation.ts';
import { useReply } from '../state/queries.ts';
import { review } from '../state/review.ts';
import type { ViewProps } from '../state/workspace.ts';
import { capitalize, countOf } from '../text/format.ts';
import './Attention.css';

const MAX_WAITING = 4;

export function Attention({ workspace, snapshot, summary }: ViewProps) {
  const counts = countProblems(pressingProblems(snapshot.diagnostics));
  const [worst] = counts;
  const waiting = waitingIn(summary);
  const unlisted = waiting.length - MAX_WAITING;
  const listed = useReply('variables.list', { workspaceId: workspace.id });
  const unset = listed?.ok ? listed.value.variables.filter(({ origin, isOptional }) => !origin && !isOptional) : [];
  if (!worst && !summary.modelProblem && !summary.storeProblem && waiting.length + unset.length === 0) return null;

  return (
    <Section title="Waiting for you">
      <div className="card divided attention">
        {summary.storeProblem && <Notice severity="error">{summary.storeProblem}</Notice>}
        {worst && (
          <Notice severity={worst.severity} actions={<Button onClick={() => showView('problems')}>Review</Button>}>
            <strong>{counts.map(({ text }) => text).join(' and ')}</strong> in the files that were read.
          </Notice>
        )}
        {waiting.slice(0, MAX_WAITING).map((item) => (
          <Notice key={item.key} severity="warning" actions={<ReviewButton item={item} />}>
            <strong>{capitalize(approvalName(item))}:</strong>{' '}
            {summary.withheld.find(({ key }) => key === item.key)?.reason}
          </Notice>
        ))}
        {unlisted > 0 && (
          <Notice severity="warning" actions={<Button onClick={() => review(waiting)}>Review all…</Button>}>
            <strong>{countOf(unlisted, 'more item')}</strong> to approve or deny.
          </Notice>
        )}
        {unset.length > 0 && (
          <Notice
            severity="warning"
            actions={<Button onClick={() => showView('settings', { section: 'variables' })}>Set variables</Button>}
          >
            <strong>Not set:</strong>{' '}
            {revealInvisible(unset.map(({ name, neededBy }) => `${name} (${neededBy.join(', ')})`).join(', '))}.
          </Notice>
        )}
        <ModelProblem workspace={workspace} summary={summary} />
      </div>
    </Section>
  );
}
