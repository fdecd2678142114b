import { type KeyboardEvent, type MouseEvent, useId, useState } from 'react';
import { describeGrant, type ItemOf, type Verdict } from '../../shared/chat.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { Select } from '../components/Inputs.tsx';
import { SourceLink } from '../components/SourceLink.tsx';
import { request } from '../state/bridge.ts';
import { ToolCall } from '../transcript/ToolCall.tsx';
import { describeTool } from '../transcript/tool-badges.ts';
import type { SessionRef } from './store.ts';
import '../components/Question.css';
import './PermissionQuestion.css';

interface PermissionQuestionProps {
  session: SessionRef;
  item: ItemOf<'tool'>;
  /** The asker is a delegate, or undefined when the agent itself asks. */
  asker: string | undefined;
  /** The count covers all the tool calls that are asking, this one included. */
  count: number;
}

function ignoreEnter(event: KeyboardEvent) {
  if (event.key === 'Enter') event.preventDefault();
}

/** The question stands below the transcript, where no scrolling, folded card or new output can move or hide it. */
export function PermissionQuestion({ session, item, asker, count }: PermissionQuestionProps) {
  const { caution = null, grants = [], reason } = item.question ?? {};
  const [picked, setPicked] = useState(grants[0] ?? '');
  const [typed, setTyped] = useState('');
  const [refusal, setRefusal] = useState<string | null>(null);
  const headingId = useId();
  const { icon: Icon, action } = describeTool(item.tool);
  const grant = picked || typed.trim();
  const covered = grant ? revealInvisible(describeGrant(grant)) : 'it';

  const answer = (verdict: Verdict) => ({
    onKeyDown: verdict.allow === 'never' ? undefined : ignoreEnter,
    async onClick(event: MouseEvent) {
      // The second half of a double click would answer the next question unseen.
      if (event.detail > 1) return;
      const reply = await request('chat.decide', { ...session, itemId: item.id, verdict });
      if (!reply.ok) setRefusal(reply.message);
    },
  });

  return (
    <section className="question stack" aria-labelledby={headingId}>
      <div className="inline">
        <Icon className="toned" data-tone="warning" />
        <h2 id={headingId} className="grow">
          <span role="status">{revealInvisible(`${asker ?? 'The agent'} wants to ${action}`)}</span>
        </h2>
        {item.source && <SourceLink source={item.source} />}
        {count > 1 && <span className="number">1 of {count}</span>}
      </div>
      {caution && <Notice severity="warning">{revealInvisible(caution)}</Notice>}
      {reason && <Notice severity="info">{revealInvisible(reason)}</Notice>}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <div className="question-call stack" tabIndex={0}>
        {item.diff && <p className="code">{revealInvisible(item.subject)}</p>}
        <ToolCall item={item} />
      </div>
      {refusal && <Notice severity="error">{refusal}</Notice>}
      <div className="inline wrap question-answers">
        <Button variant="primary" {...answer({ allow: 'once' })}>
          Allow once
        </Button>
        <Button {...answer({ allow: 'never' })}>Deny</Button>
        {grants.length > 0 && (
          <div className="inline wrap question-grant">
            <span className="faint">From now on:</span>
            <Select
              aria-label="What to allow from now on"
              value={picked}
              options={[
                ...grants.map((value) => ({ value, label: revealInvisible(value) })),
                { value: '', label: 'Other…' },
              ]}
              onChange={setPicked}
            />
            {picked === '' && (
              <input
                className="input code"
                aria-label="Grant"
                placeholder="shell(git diff *)"
                value={typed}
                onChange={(event) => setTyped(event.target.value)}
              />
            )}
            <div className="inline wrap">
              <Button disabled={!grant} {...answer({ allow: 'session', grant })}>
                <span className="truncate">Allow {covered} for this session</span>
              </Button>
              <Button disabled={!grant} {...answer({ allow: 'workspace', grant })}>
                <span className="truncate">Always allow {covered} here</span>
              </Button>
            </div>
          </div>
        )}
      </div>
    </section>
  );
}
