import { ChevronRight, CircleDot } from 'lucide-react';
import { type KeyboardEvent, useId, useRef, useState, useTransition } from 'react';
import type { AuditItem } from '../../shared/audit.ts';
import { isUnread } from '../../shared/audit-words.ts';
import { AuditFacts, AuditHeadline, AuditText, CautionLine } from '../components/AuditParts.tsx';
import { Button, ConsentButton } from '../components/Button.tsx';
import { APPROVAL_BADGES, type Badge } from '../components/badges.ts';
import { StatusBadge } from '../components/Tags.tsx';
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
  const { cautions, state } = item;
  const [isOpen, setOpen] = useState(startsOpen);
  const [isAccepting, startAccepting] = useTransition();
  const toggle = useRef<HTMLButtonElement>(null);
  const headline = useId();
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
            <AuditHeadline item={item} isWhole={isOpen} />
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
        <AuditText item={item} isWhole={isOpen} />
        {shownCautions.map((caution, index) => (
          <CautionLine key={index} {...caution} />
        ))}
        {cautions.length > shownCautions.length && (
          <button type="button" className="text-button" onClick={() => setOpen(true)}>
            Show {countOf(cautions.length - shownCautions.length, 'more caution')}
          </button>
        )}
      </div>
      <AuditFacts item={item} path={item.path} />
      {isOpen && <AuditDetail workspaceId={workspaceId} item={item} />}
    </div>
  );
}
