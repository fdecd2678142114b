import { ArrowUp, Square } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useId, useMemo, useRef, useState } from 'react';
import { KINDS, summarizeEntry } from '../../shared/kinds.ts';
import type { Entry, EntryOf } from '../../shared/manifest.ts';
import { Button } from '../components/Button.tsx';
import { LayerTag } from '../components/Tags.tsx';
import { sendDraft, setDraft, useChatState } from './store.ts';
import '../components/Menu.css';
import './Composer.css';

const MAX_COMPLETIONS = 50;

/** Where several have one name, the first of these kinds is the one that is used. */
const KINDS_BY_RANK = ['skill', 'command', 'rule'] as const;
type Invocable = EntryOf<'skill'> | EntryOf<'command'> | EntryOf<'rule'>;

function invocables(entries: readonly Entry[]): Invocable[] {
  const inEffect = KINDS_BY_RANK.flatMap((kind) =>
    entries.filter((entry): entry is Invocable => entry.kind === kind && entry.status === 'effective'),
  ).filter((entry) => entry.kind !== 'rule' || entry.fields.trigger === 'manual');
  return [...Map.groupBy(inEffect, ({ id }) => id).values()].flatMap(([first]) => first ?? []);
}

const hintOf = (entry: Invocable | undefined) => (entry?.kind === 'command' ? entry.fields.argumentHint : null);

/** A draft that is just `/` and part of a name completes to what it can invoke. Those that begin with it come first. */
function complete(draft: string, offered: readonly Invocable[]): Invocable[] {
  const typed = /^\/(\S*)$/.exec(draft)?.[1]?.normalize().toLowerCase();
  if (typed === undefined) return [];
  const rank = ({ id }: Entry) => (id === typed ? 0 : id.startsWith(typed) ? 1 : 2);
  return offered
    .filter(({ id }) => id.includes(typed))
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MAX_COMPLETIONS);
}

interface ComposerProps {
  workspaceId: string;
  sessionId: string | null;
  entries: readonly Entry[];
  /** Nothing can be sent while the composer is blocked, but the user can still write. */
  blocked: boolean;
  /** The callback is set while there is an answer to stop. */
  onStop: (() => void) | undefined;
  /** The children are the pickers, which stand beside the Send button. */
  children: ReactNode;
}

const scrollIntoView = (element: HTMLElement | null) => void element?.scrollIntoView({ block: 'nearest' });

export function Composer({ workspaceId, sessionId, entries, blocked, onStop, children }: ComposerProps) {
  const draft = useChatState(workspaceId, ({ drafts }) => drafts[sessionId ?? ''] ?? '');
  const isSending = useChatState(workspaceId, (chat) => chat.isSending);
  const ready = !blocked && !isSending && draft.trim() !== '';
  const field = useRef<HTMLTextAreaElement>(null);
  const listId = useId();
  /** The index is null once the user has dismissed the list. */
  const [active, setActive] = useState<number | null>(0);
  const offered = useMemo(() => invocables(entries), [entries]);
  const hint = draft.startsWith('/') && hintOf(offered.find(({ id }) => draft === `/${id} `));
  const completions = active === null ? [] : complete(draft, offered);
  const activeEntry = completions[active ?? 0];

  useEffect(() => {
    // Someone who walks the list of sessions by keyboard keeps their place in it.
    if (!document.activeElement?.matches('[role="listbox"]:focus-visible')) field.current?.focus();
  }, [sessionId]);

  function write(text: string) {
    setDraft(workspaceId, sessionId, text);
    setActive(0);
  }

  function send() {
    if (ready) void sendDraft(workspaceId);
    field.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.shiftKey || event.nativeEvent.isComposing) return;
    const move = (step: number) => () => setActive(((active ?? 0) + step + completions.length) % completions.length);
    const accept = () => write(`/${activeEntry?.id} `);
    const keys: Record<string, () => void> = activeEntry
      ? { ArrowDown: move(1), ArrowUp: move(-1), Enter: accept, Tab: accept, Escape: () => setActive(null) }
      : { Enter: send };
    if (!keys[event.key]) return;
    event.preventDefault();
    keys[event.key]?.();
  }

  return (
    <div className="composer">
      {activeEntry && (
        <div id={listId} className="completions floating" role="listbox" aria-label="Skills and commands" tabIndex={-1}>
          {completions.map((entry) => (
            <div
              key={entry.key}
              ref={entry === activeEntry ? scrollIntoView : undefined}
              id={`${listId}-${entry.id}`}
              className="menu-item"
              role="option"
              tabIndex={-1}
              aria-selected={entry === activeEntry}
              data-selected={entry === activeEntry}
              onMouseDown={(event) => {
                event.preventDefault();
                write(`/${entry.id} `);
              }}
            >
              <strong className="truncate">/{entry.id}</strong>
              {hintOf(entry) && <span className="code faint truncate">{hintOf(entry)}</span>}
              <span className="truncate grow">{summarizeEntry(entry)}</span>
              <span className="number">{KINDS[entry.kind].noun}</span>
              <LayerTag layer={entry.source.layer} />
            </div>
          ))}
        </div>
      )}
      {hint && (
        <p className="composer-hint truncate" role="note" aria-label="Arguments">
          <span aria-hidden>{draft}</span>
          {hint}
        </p>
      )}
      <textarea
        ref={field}
        data-first
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={activeEntry && listId}
        aria-activedescendant={activeEntry && `${listId}-${activeEntry.id}`}
        placeholder="Write a message, or / for a skill or a command…"
        value={draft}
        onChange={(event) => write(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="inline composer-bar">
        <div className="inline grow">{children}</div>
        {onStop ? (
          <Button icon={Square} onClick={onStop}>
            Stop
          </Button>
        ) : (
          <Button
            variant="primary"
            icon={ArrowUp}
            aria-label="Send"
            title="Send (Enter). Shift Enter starts a new line."
            disabled={!ready}
            onClick={send}
          />
        )}
      </div>
    </div>
  );
}
