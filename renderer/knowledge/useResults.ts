import { useEffect, useRef, useState } from 'react';
import type { Reply } from '../../shared/ipc.ts';
import type { KnowledgeEntry } from '../../shared/knowledge.ts';
import { bridge } from '../state/bridge.ts';

const PAGE_SIZE = 100;

export interface Search {
  text: string;
  /** Empty for any. */
  topic: string;
  pages: number;
}

export interface Results extends Search {
  entries: KnowledgeEntry[];
  hasMore: boolean;
  /** The state of the store that they were read from. */
  version: string;
}

/** Reads only the pages that `earlier` lacks. */
async function load(workspaceId: string, search: Search, version: string, earlier?: Results): Promise<Reply<Results>> {
  const { text, topic, pages } = search;
  const isSame = earlier?.text === text && earlier.topic === topic && earlier.version === version;
  let entries = isSame ? earlier.entries : [];
  let hasMore = isSame ? earlier.hasMore : true;
  while (hasMore && entries.length < pages * PAGE_SIZE) {
    const query = { text, topic: topic || undefined, offset: entries.length, limit: PAGE_SIZE + 1 };
    const reply = await bridge.request('knowledge.search', { workspaceId, query });
    if (!reply.ok) return reply;
    entries = entries.concat(reply.value.slice(0, PAGE_SIZE));
    hasMore = reply.value.length > PAGE_SIZE;
  }
  return { ok: true, value: { ...search, entries, hasMore, version } };
}

/** The last answer stays until the next comes. One search runs at a time, so fast typing builds no queue. */
export function useResults(workspaceId: string, search: Search, version: string): Reply<Results> | null {
  const [reply, setReply] = useState<Reply<Results> | null>(null);
  const latest = useRef(Promise.resolve<Results | undefined>(undefined));
  useEffect(() => {
    let isWanted = true;
    // One search that throws must not fail every later one.
    latest.current = latest.current
      .catch(() => undefined)
      .then(async (earlier) => {
        if (!isWanted) return earlier;
        const next = await load(workspaceId, search, version, earlier);
        setReply(next);
        return next.ok ? next.value : undefined;
      });
    return () => {
      isWanted = false;
    };
  }, [workspaceId, search, version]);
  return reply;
}
