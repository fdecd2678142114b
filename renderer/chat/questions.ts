import { create } from 'zustand';
import type { ItemOf } from '../../shared/chat.ts';
import { bridge } from '../state/bridge.ts';
import { isAsking } from '../transcript/items.ts';
import type { SessionRef } from './store.ts';

/** The store lists the tool calls that wait for the user, in every workspace and session. */
export const useQuestions = create<(SessionRef & { item: ItemOf<'tool'> })[]>(() => []);

bridge.subscribe('chat.event', ({ workspaceId, sessionId, event }) => {
  if (event.type === 'text' || event.type === 'output') return;
  const before = useQuestions.getState();
  const open = before.filter(
    (question) =>
      question.sessionId !== sessionId ||
      (event.type === 'item' ? question.item.id !== event.item.id : event.session.isRunning),
  );
  if (event.type === 'item' && isAsking(event.item)) {
    useQuestions.setState([...open, { workspaceId, sessionId, item: event.item }], true);
  } else if (open.length < before.length) useQuestions.setState(open, true);
});
