import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { useMemo, useState } from 'react';
import type { Reply } from '../../shared/ipc.ts';
import type { KnowledgeEntry } from '../../shared/knowledge.ts';
import { request } from '../state/bridge.ts';
import { queryClient } from '../state/invalidation.ts';
import { useQueryKey } from '../state/queries.ts';

const PAGE_SIZE = 100;

export interface Search {
  text: string;
  /** The empty text stands for any topic. */
  topic: string;
}

/** Results name their own search, because they stay on the screen until the next search is answered. */
export interface Results extends Search {
  entries: KnowledgeEntry[];
  hasMore: boolean;
}

async function readPage(workspaceId: string, { text, topic }: Search, offset: number): Promise<Reply<Results>> {
  const query = { text, topic: topic || undefined, offset, limit: PAGE_SIZE + 1 };
  const reply = await request('knowledge.search', { workspaceId, query });
  if (!reply.ok) return reply;
  const entries = reply.value.slice(0, PAGE_SIZE);
  return { ok: true, value: { text, topic, entries, hasMore: reply.value.length > PAGE_SIZE } };
}

/** Only the last page can be a failure, since none is read after one. */
function joinPages(pages: readonly Reply<Results>[]): Reply<Results> | null {
  const last = pages.at(-1);
  if (!last?.ok) return last ?? null;
  return { ok: true, value: { ...last.value, entries: pages.flatMap((page) => (page.ok ? page.value.entries : [])) } };
}

/** `loadMore` is set while there is another page and nothing is being read. */
export function useSearch(workspaceId: string, wanted: Search) {
  const [search, setSearch] = useState(wanted);
  const { data, isPending, isPlaceholderData, isFetching, hasNextPage, fetchNextPage } = useInfiniteQuery(
    {
      queryKey: useQueryKey('knowledge.search', { workspaceId, ...search }),
      queryFn: ({ pageParam }) => readPage(workspaceId, search, pageParam),
      initialPageParam: 0,
      getNextPageParam: (last, pages) => (last.ok && last.value.hasMore ? pages.length * PAGE_SIZE : null),
      placeholderData: keepPreviousData,
    },
    queryClient,
  );
  // The next search starts only once this one is answered, so fast typing builds no queue.
  if (search !== wanted && !isPending && !isPlaceholderData) setSearch(wanted);

  const reply = useMemo(() => joinPages(data?.pages ?? []), [data]);
  const loadMore = hasNextPage && !isFetching ? () => void fetchNextPage({ cancelRefetch: false }) : undefined;
  return { reply, loadMore };
}
