// Components read from the main process through these hooks. `invalidation.ts` says when they ask again.

import { keepPreviousData, skipToken, type UseQueryOptions, useQuery } from '@tanstack/react-query';
import { useId } from 'react';
import type { Input, Output, Reply, RequestName } from '../../shared/ipc.ts';
import { bridge, request } from './bridge.ts';
import { INVALIDATING_EVENTS, invalidateAfter, queryClient } from './invalidation.ts';
import { useSnapshotReply } from './workspace.ts';

interface ReplyOptions<Data> {
  /** The last answer stays while a new input is asked, so that a list or a picker does not blink or lose the focus. */
  keepsPrevious?: boolean;
  /** No change invalidates the answer, so it stays as the user first saw it. */
  isFrozen?: boolean;
  /** Another process sends no events to this window, so what it may change is asked again at this interval. */
  refetchInterval?: UseQueryOptions<Data>['refetchInterval'];
}

/** The key names the component too, so that a dialog or an editor never opens on an answer that was given earlier. */
export function useQueryKey(name: RequestName, input: unknown): readonly unknown[] {
  return [name, input, useId()];
}

/** A caller that does more than make the request uses this in place of `useReply`. A null input loads nothing. */
export function useLoaded<Given, Data>(
  name: RequestName,
  input: Given | null,
  load: (input: Given) => Promise<Data>,
  { keepsPrevious, isFrozen, refetchInterval }: ReplyOptions<Data> = {},
) {
  const queryKey = useQueryKey(name, input);
  async function fetchFor(given: Given, signal: AbortSignal) {
    const data = await load(given);
    // The library abandons a fetch whose input has changed only if the fetch takes its signal.
    signal.throwIfAborted();
    return data;
  }
  const { data = null } = useQuery<Data>(
    {
      queryKey,
      queryFn: input === null ? skipToken : ({ signal }) => fetchFor(input, signal),
      placeholderData: keepsPrevious ? keepPreviousData : undefined,
      refetchInterval,
      meta: { isFrozen },
    },
    queryClient,
  );
  return { data, queryKey };
}

/** The reply is null until it comes. A null input asks nothing. */
export function useReply<Name extends RequestName>(
  name: Name,
  input: Input<Name> | null,
  options?: ReplyOptions<Reply<Output<Name>>>,
): Reply<Output<Name>> | null {
  return useLoaded(name, input, (given) => request(name, given), options).data;
}

export function followChanges(): void {
  for (const name of INVALIDATING_EVENTS) bridge.subscribe(name, () => invalidateAfter(name));
  bridge.subscribe('chat.event', ({ event }) => invalidateAfter(`chat.event:${event.type}`));
  useSnapshotReply.subscribe((reply) => reply && invalidateAfter('snapshot changed'));
  window.addEventListener('focus', () => invalidateAfter('window focused'));
}
