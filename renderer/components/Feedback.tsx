import { CircleX, LoaderCircle, type LucideIcon, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Severity } from '../../shared/vocabulary.ts';
import { Button } from './Button.tsx';
import { SeverityIcon } from './Tags.tsx';
import './Feedback.css';

interface Message {
  children: ReactNode;
  actions?: ReactNode;
}

export function EmptyState({ icon: Icon, title, children, actions }: Message & { icon: LucideIcon; title: string }) {
  return (
    <div className="empty-state">
      <span className="empty-state-icon">
        <Icon />
      </span>
      <h2>{title}</h2>
      <p>{children}</p>
      {actions && <div className="inline wrap">{actions}</div>}
    </div>
  );
}

export function NoMatch({ children, onClear }: { children: ReactNode; onClear: () => void }) {
  return (
    <EmptyState icon={SearchX} title="Nothing matches" actions={<Button onClick={onClear}>Clear filters</Button>}>
      {children}
    </EmptyState>
  );
}

export function Failure({ title, children, actions, onRetry }: Message & { title: string; onRetry?: () => void }) {
  const buttons = (onRetry || actions) && (
    <>
      {onRetry && <Button onClick={onRetry}>Try again</Button>}
      {actions}
    </>
  );
  return (
    <EmptyState icon={CircleX} title={title} actions={buttons}>
      {children}
    </EmptyState>
  );
}

export function Loading({ label = 'Loading' }: { label?: string }) {
  return (
    <div className="loading" role="status">
      <LoaderCircle />
      {label}…
    </div>
  );
}

export function Notice({ severity, children, actions }: Message & { severity: Severity }) {
  return (
    <div className="notice" data-tone={severity} role={severity === 'error' ? 'alert' : 'status'}>
      <SeverityIcon severity={severity} />
      <div className="notice-text">{children}</div>
      {actions && <div className="inline wrap">{actions}</div>}
    </div>
  );
}

/** A part of a view shows this while its request is on its way, or to say why the request failed. */
export function LoadingOrError({ reply }: { reply: { message: string } | null }) {
  return reply ? <Notice severity="error">{reply.message}</Notice> : <Loading />;
}
