import { ChevronRight, type LucideIcon } from 'lucide-react';
import { type ReactNode, use, useLayoutEffect, useRef } from 'react';
import { RowContext } from './row-context.ts';
import './Card.css';

interface CardProps {
  id: number;
  icon: LucideIcon;
  title: string;
  subject: string;
  aside?: ReactNode;
  /** The starting state holds until the reader opens or closes the card. */
  startsOpen?: boolean;
  children: ReactNode;
}

/** A card is one line of a transcript, which opens to show more. */
export function Card({ id, icon: Icon, title, subject, aside, startsOpen = false, children }: CardProps) {
  const { toggled, toggle } = use(RowContext);
  const isOpen = toggled[id] ?? startsOpen;
  function flip(card: HTMLElement | null) {
    toggle(id, !isOpen);
    if (!isOpen) requestAnimationFrame(() => card?.scrollIntoView({ block: 'nearest' }));
  }
  return (
    <div className="card item-card">
      <button
        type="button"
        className="item-card-head"
        aria-expanded={isOpen}
        onClick={(event) => flip(event.currentTarget.parentElement)}
      >
        <Icon className="faint" />
        <strong className="truncate">{title}</strong>
        <span className="code faint truncate grow">{subject}</span>
        {aside}
        <ChevronRight className="faint chevron" />
      </button>
      {isOpen && <div className="item-card-body stack">{children}</div>}
    </div>
  );
}

interface ExcerptProps {
  label: string;
  /** The excerpt stays at its end as it grows, unless the reader has scrolled up. */
  follows?: boolean;
  children: ReactNode;
}

/** An excerpt shows text exactly as it is, and scrolls when that is long. */
export function Excerpt({ label, follows = false, children }: ExcerptProps) {
  const text = useRef<HTMLPreElement>(null);
  const lastHeight = useRef(0);
  useLayoutEffect(() => {
    if (!follows || !text.current) return;
    const { scrollTop, clientHeight, scrollHeight } = text.current;
    if (scrollTop + clientHeight >= Math.min(lastHeight.current, scrollHeight) - 8)
      text.current.scrollTop = scrollHeight;
    lastHeight.current = scrollHeight;
  });
  return (
    <figure className="excerpt">
      <figcaption className="number">{label}</figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <pre ref={text} tabIndex={0}>
        {children}
      </pre>
    </figure>
  );
}
