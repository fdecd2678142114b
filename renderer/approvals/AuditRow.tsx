import { ChevronRight, CircleDot, TriangleAlert } from 'lucide-react';
import { type KeyboardEvent, useId, useRef, useState, useTransition } from 'react';
import type { AuditItem, Caution } from '../../shared/audit.ts';
import { describeGates, isRuleList, needsName } from '../../shared/audit-text.ts';
import { isUnread } from '../../shared/audit-words.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { Button, ConsentButton } from '../components/Button.tsx';
import { APPROVAL_BADGES, type Badge } from '../components/badges.ts';
import { CollapsibleText, RevealedText, ShortenedText } from '../components/RevealedText.tsx';
import { PathLabel, StatusBadge } from '../components/Tags.tsx';
import { isChanged } from '../text/audit.ts';
import { countOf } from '../text/format.ts';
import { AuditDetail } from './AuditDetail.tsx';

const MAX_CAUTIONS = 3;
const LATE_BADGE: Badge = { label: 'Just now', icon: CircleDot, tone: 'info' };
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/** The rows come in pages, so only the document knows how many have been drawn. */
export const countUnreadRows = () => document.querySelectorAll('.audit-row:not([data-state="accepted"])').length;

function toggleBeside(toggle: HTMLElement | null, step: number): HTMLElement | undefined {
  const toggles = [...document.querySelectorAll<HTMLElement>('.audit-toggle')];
  return toggle ? toggles[toggles.indexOf(toggle) + step] : undefined;
}

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = STEPS[event.key];
  const next = step && toggleBeside(event.currentTarget, step);
  if (!next) return;
  event.preventDefault();
  next.focus();
}

function CautionLine({ message, script, line }: Caution) {
  return (
    <p className="audit-caution">
      <TriangleAlert role="img" aria-label="Caution" />
      <span>
        <ShortenedText text={message} />
        {script && (
          <>
            {' '}
            <code className="faint">
              <ShortenedText text={line ? `${script}:${line}` : script} />
            </code>
          </>
        )}
      </span>
    </p>
  );
}

interface AuditRowProps {
  workspaceId: string;
  item: AuditItem;
  /** The item appeared or changed while the list was on the screen. */
  isLate: boolean;
  startsOpen: boolean;
  onAccept: () => Promise<boolean>;
  onRevoke: () => void;
}

export function AuditRow({ workspaceId, item, isLate, startsOpen, onAccept, onRevoke }: AuditRowProps) {
  const { name, what, when, text, path, line, cautions, scripts, state } = item;
  const [isOpen, setOpen] = useState(startsOpen);
  const [isAccepting, startAccepting] = useTransition();
  const toggle = useRef<HTMLButtonElement>(null);
  const headline = useId();
  const Words = isOpen ? RevealedText : ShortenedText;
  const shownCautions = isOpen ? cautions : cautions.slice(0, MAX_CAUTIONS);

  /** The focus goes on to the next row's text and not to its button, so that a second Space accepts nothing. */
  async function accept() {
    const next = toggleBeside(toggle.current, 1) ?? toggleBeside(toggle.current, -1);
    if (await onAccept()) next?.focus({ preventScroll: true });
  }

  return (
    <div className="audit-row" data-state={state}>
      <div className="audit-head">
        <button
          ref={toggle}
          type="button"
          className="audit-toggle"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
          onKeyDown={moveFocus}
        >
          <ChevronRight className="faint" />
          <span id={headline}>
            <strong>{what}</strong> <Words text={when} />
            {needsName(item) && (
              <span className="faint">
                {' · '}
                <Words text={name} />
              </span>
            )}
          </span>
        </button>
        {isLate && <StatusBadge badge={LATE_BADGE} />}
        {isChanged(item) && <StatusBadge badge={APPROVAL_BADGES.changed} />}
      </div>
      {isUnread(item) ? (
        <ConsentButton aria-describedby={headline} onClick={() => isAccepting || startAccepting(accept)}>
          {isAccepting ? 'Accepting…' : 'Accept'}
        </ConsentButton>
      ) : (
        <Button aria-describedby={headline} onClick={onRevoke}>
          Revoke
        </Button>
      )}
      <div className="audit-body">
        <div className="audit-text code">
          {isOpen ? (
            <RevealedText text={text} />
          ) : (
            <CollapsibleText text={isRuleList(item) ? text.replaceAll('\n', ', ') : text} />
          )}
        </div>
        {shownCautions.map((caution, index) => (
          <CautionLine key={index} {...caution} />
        ))}
        {cautions.length > shownCautions.length && (
          <button type="button" className="text-button" onClick={() => setOpen(true)}>
            Show {countOf(cautions.length - shownCautions.length, 'more caution')}
          </button>
        )}
      </div>
      <div className="audit-facts">
        <span className="grow">
          {[...describeGates(item), ...(scripts.length > 0 ? [countOf(scripts.length, 'script')] : [])].join(' · ')}
        </span>
        <PathLabel path={revealInvisible(path)} line={line} />
      </div>
      {isOpen && <AuditDetail workspaceId={workspaceId} item={item} />}
    </div>
  );
}
