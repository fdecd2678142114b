import { create } from 'zustand';
import type { ApprovalRef } from '../../shared/approvals.ts';
import { useApp } from './app.ts';
import { bridge } from './bridge.ts';
import { afterDialogs } from './dialogs.ts';
import { showAudit, showView } from './navigation.ts';

export interface Review {
  workspaceId: string;
  items: readonly ApprovalRef[];
}

/** The approval dialog is open while there is a review. */
export const useReview = create<Review | null>(() => null);

/** An approval dialog that is already open stays as it is, so that nothing changes under a click. */
export function review(items: readonly ApprovalRef[], workspaceId = useApp.getState().activeId): void {
  if (!useReview.getState() && items.length > 0) useReview.setState({ workspaceId, items }, true);
}

export function endReview(): void {
  useReview.setState(null, true);
}

export function followNotifications(): void {
  bridge.subscribe('app.reveal', ({ workspaceId, target }) =>
    afterDialogs(() => {
      if (target.view === 'tasks') return showView('tasks', target);
      if (target.view === 'audit') return showAudit();
      showView('approvals');
      review([target.item], workspaceId);
    }),
  );
}
