import { useEffect, useMemo } from 'react';
import type { ChatEvent, OpenSession } from '../../shared/chat.ts';
import type { Reply } from '../../shared/ipc.ts';
import { bridge, request } from '../state/bridge.ts';
import { queryClient } from '../state/invalidation.ts';
import { useLoaded } from '../state/queries.ts';
import { applyChatEvent } from '../transcript/items.ts';

/** Events are drawn in batches, however fast they come. */
const BATCH_MS = 30;
/** Another process sends no events here, so its sessions are read again at this interval. */
export const POLL_MS = 2000;

function withEvents(reply: Reply<OpenSession>, events: readonly ChatEvent[]): Reply<OpenSession> {
  return reply.ok ? { ok: true, value: events.reduce(applyChatEvent, reply.value) } : reply;
}

/** The session follows its events. The result is null for a new chat, and while a session loads. */
export function useOpenSession(workspaceId: string, sessionId: string | null): Reply<OpenSession> | null {
  const pendingEvents = useMemo<ChatEvent[]>(() => [], [workspaceId, sessionId]);
  const { data, queryKey } = useLoaded(
    'chat.open',
    sessionId ? { workspaceId, sessionId } : null,
    async (session) => withEvents(await request('chat.open', session), pendingEvents.splice(0)),
    { refetchInterval: ({ state: { data } }) => (data?.ok && data.value.session.runsElsewhere ? POLL_MS : false) },
  );

  useEffect(() => {
    let timer: number | undefined;
    function applyPending() {
      timer = undefined;
      // Events that overtake a fetch are left for it to apply, since its answer may lack them.
      if (queryClient.isFetching({ queryKey }) > 0) return;
      queryClient.setQueryData<Reply<OpenSession>>(
        queryKey,
        (reply) => reply && withEvents(reply, pendingEvents.splice(0)),
      );
    }
    const unsubscribe = bridge.subscribe('chat.event', (payload) => {
      if (payload.sessionId !== sessionId) return;
      pendingEvents.push(payload.event);
      timer ??= window.setTimeout(applyPending, BATCH_MS);
    });
    return () => {
      clearTimeout(timer);
      unsubscribe();
    };
  }, [pendingEvents]);

  return data;
}
