import { create } from 'zustand';
import type { Transfer } from '../../shared/sync.ts';
import { propose, useProposal } from '../editing/propose.ts';
import { bridge } from '../state/bridge.ts';
import { useSnapshotReply } from '../state/workspace.ts';

/** Whose files a transfer reads and writes. */
export interface Place {
  workspaceId: string;
  scope: Transfer['scope'];
}

export function proposeTransfer(workspaceId: string, transfer: Transfer): Promise<boolean> {
  return propose(workspaceId, bridge.request('sync.plan', { workspaceId, transfer }));
}

/** Other tools' files are not watched. This counts the moments when they, or the entries, may have changed. */
export const useFilesVersion = create(() => 0);

const advance = () => useFilesVersion.setState((version) => version + 1, true);
useProposal.subscribe((proposal) => proposal || advance());
useSnapshotReply.subscribe(advance);
window.addEventListener('focus', advance);
