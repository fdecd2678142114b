import type { Output, Reply } from '../../shared/ipc.ts';
import { useApp } from './app.ts';
import { perform } from './bridge.ts';
import { useReply } from './queries.ts';

export type SourceReply = Reply<Output<'source.read'>>;

/** The file belongs to the active workspace. The reply is null until it comes, and a null path reads nothing. */
export function useSource(path: string | null, options?: { isFrozen: boolean }): SourceReply | null {
  const workspaceId = useApp((app) => app.activeId);
  return useReply('source.read', path === null ? null : { workspaceId, path }, options);
}

export function revealSource(path: string): Promise<void> {
  return perform('source.reveal', { workspaceId: useApp.getState().activeId, path });
}
