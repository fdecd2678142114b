import { ArrowUp, Square } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from 'react';
import type { Entry, EntryOf } from '../../shared/manifest.ts';
import { Button } from '../components/Button.tsx';
import { LayerTag } from '../components/Tags.tsx';
import { sendDraft, setDraft, useChatState } from './store.ts';
import '../components/Menu.css';
import './Composer.css';

const MAX_COMPLETIONS = 50;

/**
 * A draft that is just `/` and part of a name completes to the skills in effect. Those that begin with it come first.
 */
function completeSkill(draft: string, entries: readonly Entry[]): EntryOf<'skill'>[] {
  const typed = /^\/(\S*)$/.exec(draft)?.[1]?.normalize().toLowerCase();
  if (typed === undefined) return [];
  const rank = ({ id }: Entry) => (id === typed ? 0 : id.startsWith(typed) ? 1 : 2);
  return entries
    .filter((entry) => entry.kind === 'skill')
    .filter(({ id, status }) => status === 'effective' && id.includes(typed))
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
  const skills = active === null ? [] : completeSkill(draft, entries);
  const activeSkill = skills[active ?? 0];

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
    const move = (step: number) => () => setActive(((active ?? 0) + step + skills.length) % skills.length);
    const accept = () => write(`/${activeSkill?.id} `);
    const keys: Record<string, () => void> = activeSkill
      ? { ArrowDown: move(1), ArrowUp: move(-1), Enter: accept, Tab: accept, Escape: () => setActive(null) }
      : { Enter: send };
    if (!keys[event.key]) return;
    event.preventDefault();
    keys[event.key]?.();
  }

  return (
    <div className="composer">
      {activeSkill && (
        <div id={listId} className="completions floating" role="listbox" aria-label="Skills" tabIndex={-1}>
          {skills.map((skill) => (
            <div
              key={skill.key}
              ref={skill === activeSkill ? scrollIntoView : undefined}
              id={`${listId}-${skill.id}`}
              className="menu-item"
              role="option"
              tabIndex={-1}
              aria-selected={skill === activeSkill}
              data-selected={skill === activeSkill}
              onMouseDown={(event) => {
                event.preventDefault();
                write(`/${skill.id} `);
              }}
            >
              <strong className="truncate">/{skill.id}</strong>
              <span className="truncate grow">{skill.fields.description}</span>
              <LayerTag layer={skill.source.layer} />
            </div>
          ))}
        </div>
      )}
      <textarea
        ref={field}
        data-first
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={activeSkill && listId}
        aria-activedescendant={activeSkill && `${listId}-${activeSkill.id}`}
        placeholder="Write a message, or / for a skill…"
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
