import { CircleCheck, X } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { WaitingQuestions } from '../chat/WaitingQuestions.tsx';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { useIsWindowDimmed } from '../state/dialogs.ts';
import { useNavigation } from '../state/navigation.ts';
import { dismissToast, type Outcome, showOutcome, useToasts } from '../state/toasts.ts';
import './Toasts.css';

const OUTCOME_MS = 15_000;

function OutcomeToast({ outcome }: { outcome: Outcome }) {
  const toast = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const timer = setInterval(() => toast.current?.matches(':hover, :focus-within') || showOutcome(null), OUTCOME_MS);
    return () => clearInterval(timer);
  }, [outcome]);
  return (
    <div
      ref={toast}
      className="notice outcome"
      data-tone="good"
      data-has-actions={Boolean(outcome.actions)}
      role="status"
    >
      <CircleCheck className="toned" role="img" aria-label="Done" />
      <div className="notice-text">{outcome.message}</div>
      <div className="inline">
        {outcome.actions}
        <Button variant="quiet" icon={X} aria-label="Dismiss" onClick={() => showOutcome(null)} />
      </div>
    </div>
  );
}

export function Toasts() {
  const { messages, outcome } = useToasts();
  const isDimmed = useIsWindowDimmed();
  const isInChat = useNavigation(({ view }) => view === 'chat');
  return (
    <section
      className="toasts stack"
      data-over={isDimmed ? 'dialog' : isInChat ? 'chat' : undefined}
      aria-label="Notifications"
    >
      {messages.map((message) => (
        <Notice
          key={message}
          severity="error"
          actions={<Button variant="quiet" icon={X} aria-label="Dismiss" onClick={() => dismissToast(message)} />}
        >
          {message}
        </Notice>
      ))}
      <WaitingQuestions />
      {outcome && <OutcomeToast outcome={outcome} />}
    </section>
  );
}
