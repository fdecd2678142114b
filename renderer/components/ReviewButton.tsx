import type { ApprovalRef } from '../../shared/approvals.ts';
import { approvalName } from '../snapshot/approvals.ts';
import { review } from '../state/review.ts';
import { Button } from './Button.tsx';

export function ReviewButton({ item }: { item: ApprovalRef }) {
  return (
    <Button aria-label={`Review ${approvalName(item)}`} onClick={() => review([item])}>
      Review…
    </Button>
  );
}
