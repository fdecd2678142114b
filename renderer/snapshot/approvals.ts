import type { ApprovalItem, ApprovalRef } from '../../shared/approvals.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { KINDS } from '../../shared/kinds.ts';
import type { Summary } from '../../shared/workspace.ts';

export function isWaiting({ state }: ApprovalItem): boolean {
  return state === 'pending' || state === 'changed';
}

export function waitingIn(summary: Summary | null | undefined): ApprovalItem[] {
  return summary?.approvals.filter(isWaiting) ?? [];
}

export function approvalName({ kind, id }: Pick<ApprovalRef, 'kind' | 'id'>): string {
  return `${KINDS[kind].noun} ${revealInvisible(id)}`;
}
