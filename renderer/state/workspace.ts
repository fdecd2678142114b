import { create } from 'zustand';
import type { Reply } from '../../shared/ipc.ts';
import type { Snapshot, Summary, Workspace } from '../../shared/workspace.ts';
import { followSnapshot } from '../snapshot/deltas.ts';
import { useApp } from './app.ts';
import { bridge, request } from './bridge.ts';

/** A view is given a workspace that resolved. */
export interface ViewProps {
  workspace: Workspace;
  snapshot: Snapshot;
  summary: Summary;
}

/** The store holds the active workspace's snapshot, and is null while that loads. */
export const useSnapshotReply = create<Reply<Snapshot> | null>(() => null);

export function useSnapshot(): Snapshot | null {
  return useSnapshotReply((reply) => (reply?.ok ? reply.value : null));
}

async function fetchSnapshot(workspaceId: string): Promise<Reply<Snapshot>> {
  const first = await request('workspace.snapshot', { workspaceId });
  if (!first.ok) return first;
  const { entryCount, ...snapshot } = first.value;
  const entries = [...snapshot.entries];
  while (entries.length < entryCount) {
    const { sequence } = snapshot;
    const page = await request('workspace.entries', { workspaceId, sequence, from: entries.length });
    if (!page.ok) return page.code === 'stale' ? fetchSnapshot(workspaceId) : page;
    entries.push(...page.value);
  }
  return { ok: true, value: { ...snapshot, entries } };
}

let receiveDelta: ReturnType<typeof followSnapshot> | undefined;

export function reloadWorkspace(): void {
  const workspaceId = useApp.getState().activeId;
  useSnapshotReply.setState(null, true);
  const receive = followSnapshot(
    () => fetchSnapshot(workspaceId),
    (reply) => {
      // A slow answer may belong to a workspace that the user has left.
      if (receiveDelta === receive) useSnapshotReply.setState(reply, true);
    },
  );
  receiveDelta = receive;
}

export function followActiveWorkspace(): void {
  bridge.subscribe('workspace.delta', (delta) => {
    if (delta.workspaceId === useApp.getState().activeId) receiveDelta?.(delta);
  });
  useApp.subscribe((app, before) => {
    if (app.activeId !== before.activeId) reloadWorkspace();
  });
}
