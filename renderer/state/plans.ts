import { create } from 'zustand';
import type { SwitchRequest } from '../../shared/context.ts';
import type { Edit, PlanView } from '../../shared/editing.ts';
import type { Input, Reply } from '../../shared/ipc.ts';
import type { Transfer } from '../../shared/sync.ts';
import { useApp } from './app.ts';
import { request } from './bridge.ts';
import { invalidateAfter } from './invalidation.ts';

export interface Proposal {
  workspaceId: string;
  planning: Promise<Reply<PlanView>>;
  /** A plan for skills from git is made again from this request, with each choice in a conflict. */
  skills?: Input<'skills.plan'>;
  /** Settling closes the dialog. */
  settle: (isApplied: boolean) => void;
}

/** The plan dialog is open while there is a proposal. */
export const useProposal = create<Proposal | null>(() => null);

/**
 * The dialog shows a plan, or why there is none, and the result is true once the user has applied it. A plan that is
 * already shown stays as it is, so that nothing changes under a click.
 */
export function propose(
  workspaceId: string,
  planning: Promise<Reply<PlanView>>,
  skills?: Proposal['skills'],
): Promise<boolean> {
  return new Promise((resolve) => {
    if (useProposal.getState()) return resolve(false);
    function settle(isApplied: boolean) {
      useProposal.setState(null, true);
      invalidateAfter('plan closed');
      resolve(isApplied);
    }
    useProposal.setState({ workspaceId, planning, skills, settle }, true);
  });
}

export function proposeEdit(edit: Edit, workspaceId = useApp.getState().activeId): Promise<boolean> {
  return propose(workspaceId, request('edit.plan', { workspaceId, edit }));
}

export function proposeSwitch(switching: SwitchRequest): Promise<boolean> {
  const workspaceId = useApp.getState().activeId;
  return propose(workspaceId, request('switch.plan', { workspaceId, request: switching }));
}

export function proposeTransfer(workspaceId: string, transfer: Transfer): Promise<boolean> {
  return propose(workspaceId, request('sync.plan', { workspaceId, transfer }));
}
