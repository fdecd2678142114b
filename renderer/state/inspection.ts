// The window asks here what each tool loads, and remembers how each workspace was last viewed.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { InspectionView } from '../../shared/inspection.ts';
import type { Input, Reply } from '../../shared/ipc.ts';
import type { ViewedToolId } from '../../shared/loading.ts';
import { otherToolsOf } from '../snapshot/tool-rows.ts';
import { useApp } from './app.ts';
import { request } from './bridge.ts';
import { queryClient } from './invalidation.ts';

/** An inspection holds no secret, so it outlasts a view, and the next view has something to show at once. */
const KEPT_MS = 60_000;

export type ViewAs = ViewedToolId | 'all';
export type InspectOptions = Omit<Input<'tools.inspect'>, 'workspaceId'>;

interface Remembered {
  viewAs?: ViewAs;
  startIn?: string;
  /** The last answer is kept, so that a view knows its layout before the next one comes. */
  hasOtherTools?: boolean;
}

const keyOf = (workspaceId: string) => `viewed:${workspaceId}`;

export function rememberedFor(workspaceId: string): Remembered {
  return JSON.parse(localStorage.getItem(keyOf(workspaceId)) ?? '{}');
}

export function remember(workspaceId: string, change: Remembered): void {
  try {
    localStorage.setItem(keyOf(workspaceId), JSON.stringify({ ...rememberedFor(workspaceId), ...change }));
  } catch {
    // A long unsaved text may fill the storage. The view then opens on its default the next time.
  }
}

export interface InspectionState {
  /** The reply is null until the first one comes. */
  reply: Reply<InspectionView> | null;
  inspection: InspectionView | undefined;
  /** The reply answers the options before these, and stays so that the view does not blink. */
  isBehind: boolean;
  /** The value is undefined only until a workspace's first answer. */
  hasOtherTools: boolean | undefined;
  retry: () => void;
}

/** All components that ask with the same options share one answer. */
export function useInspection(options: InspectOptions = {}): InspectionState {
  const workspaceId = useApp((app) => app.activeId);
  const input = { workspaceId, ...options };
  async function inspect() {
    const reply = await request('tools.inspect', input);
    if (reply.ok) remember(workspaceId, { hasOtherTools: otherToolsOf(reply.value).length > 0 });
    return reply;
  }
  const {
    data: reply = null,
    isPlaceholderData,
    refetch,
  } = useQuery(
    {
      queryKey: ['tools.inspect', input],
      queryFn: inspect,
      placeholderData: keepPreviousData,
      gcTime: KEPT_MS,
      // Comparing tens of thousands of entries would take longer than drawing them again.
      structuralSharing: false,
    },
    queryClient,
  );
  const inspection = reply?.ok ? reply.value : undefined;
  return {
    reply,
    inspection,
    isBehind: isPlaceholderData,
    hasOtherTools: inspection ? otherToolsOf(inspection).length > 0 : rememberedFor(workspaceId).hasOtherTools,
    retry: () => void refetch(),
  };
}
