import type { ApprovalItem, ApprovalRef } from '../../shared/approvals.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { KINDS } from '../../shared/kinds.ts';
import { awaitsReview } from '../../shared/task-rules.ts';
import type { Summary } from '../../shared/workspace.ts';

export function waitingIn(summary: Summary | null | undefined): ApprovalItem[] {
  return summary?.approvals.filter(awaitsReview) ?? [];
}

export function approvalName({ kind, id }: Pick<ApprovalRef, 'kind' | 'id'>): string {
  return `${KINDS[kind].noun} ${revealInvisible(id)}`;
}
