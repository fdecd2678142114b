import { CircleCheck, X } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { WaitingQuestions } from '../chat/WaitingQuestions.tsx';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { useIsWindowDimmed } from '../state/dialogs.ts';
import { useNavigation } from '../state/navigation.ts';
import { dismissError, type Success, showSuccess, useToasts } from '../state/toasts.ts';
import './Toasts.css';

const SUCCESS_MS = 15_000;

function SuccessToast({ success }: { success: Success }) {
  const toast = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const timer = setInterval(() => toast.current?.matches(':hover, :focus-within') || showSuccess(null), SUCCESS_MS);
    return () => clearInterval(timer);
  }, [success]);
  return (
    <div
      ref={toast}
      className="notice success"
      data-tone="good"
      data-has-actions={Boolean(success.actions)}
      role="status"
    >
      <CircleCheck className="toned" role="img" aria-label="Done" />
      <div className="notice-text">{success.message}</div>
      <div className="inline">
        {success.actions}
        <Button variant="quiet" icon={X} aria-label="Dismiss" onClick={() => showSuccess(null)} />
      </div>
    </div>
  );
}

export function Toasts() {
  const { errors, success } = useToasts();
  const isDimmed = useIsWindowDimmed();
  const isInChat = useNavigation(({ view }) => view === 'chat');
  return (
    <section
      className="toasts stack"
      data-over={isDimmed ? 'dialog' : isInChat ? 'chat' : undefined}
      aria-label="Notifications"
    >
      {errors.map((message) => (
        <Notice
          key={message}
          severity="error"
          actions={<Button variant="quiet" icon={X} aria-label="Dismiss" onClick={() => dismissError(message)} />}
        >
          {message}
        </Notice>
      ))}
      <WaitingQuestions />
      {success && <SuccessToast success={success} />}
    </section>
  );
}
