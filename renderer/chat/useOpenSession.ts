import { useCallback, useEffect, useRef, useState } from 'react';
import type { ChatEvent, OpenSession } from '../../shared/chat.ts';
import type { Reply } from '../../shared/ipc.ts';
import { bridge } from '../state/bridge.ts';
import { applyChatEvent } from '../transcript/items.ts';

/** Events are drawn in batches, however fast they come. */
const BATCH_MS = 30;
/** Another process sends no events here, so its session is read again at this pace. */
export const WATCH_MS = 2000;

/** A session, kept current, and opened again whenever `version` changes. Null for none, and while it loads. */
export function useOpenSession(workspaceId: string, sessionId: string | null, version: unknown) {
  const [state, setState] = useState<{ sessionId: string; reply: Reply<OpenSession> } | null>(null);
  const fetchAgain = useRef(() => {});

  useEffect(() => {
    if (!sessionId) return;
    const session = { workspaceId, sessionId };
    let reply: Reply<OpenSession> | null = null;
    let events: ChatEvent[] = [];
    let fetches = 0;
    let timer: number | undefined;
    let wanted = true;

    function publish() {
      timer = undefined;
      // Events that overtake a fetch wait for it, since its answer may lack them.
      if (!wanted || !reply || fetches > 0) return;
      if (reply.ok) reply = { ok: true, value: events.reduce(applyChatEvent, reply.value) };
      events = [];
      setState({ sessionId: session.sessionId, reply });
    }
    fetchAgain.current = async () => {
      fetches++;
      reply = await bridge.request('chat.open', session);
      fetches--;
      publish();
    };
    const unsubscribe = bridge.subscribe('chat.event', (payload) => {
      if (payload.sessionId !== sessionId) return;
      events.push(payload.event);
      if (timer === undefined) timer = window.setTimeout(publish, BATCH_MS);
    });
    return () => {
      wanted = false;
      fetchAgain.current = () => {};
      unsubscribe();
    };
  }, [workspaceId, sessionId]);

  const reopen = useCallback(() => fetchAgain.current(), []);
  const reply = state?.sessionId === sessionId ? state.reply : null;
  const isWatched = reply?.ok === true && reply.value.session.runsElsewhere;

  useEffect(() => void reopen(), [reopen, workspaceId, sessionId, version]);
  useEffect(() => {
    const timer = isWatched ? setInterval(reopen, WATCH_MS) : undefined;
    window.addEventListener('focus', reopen);
    return () => {
      clearInterval(timer);
      window.removeEventListener('focus', reopen);
    };
  }, [reopen, isWatched]);

  return { reply, reopen };
}
