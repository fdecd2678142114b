import { Dialog } from 'radix-ui';
import { useEffect, useState } from 'react';
import type { Disclosure } from '../../shared/approvals.ts';
import { Loading } from '../components/Feedback.tsx';
import { Modal } from '../components/Modal.tsx';
import { endReview, type Review } from '../state/review.ts';
import { keyOfChange } from './disclosures.ts';
import { ReviewStep } from './ReviewStep.tsx';
import { loadSteps, reloadSteps, type Step } from './steps.ts';
import './ApprovalDialog.css';

/**
 * The dialog walks through the items under review. It follows no file, so a decision always names what was on screen.
 */
export default function ApprovalDialog({ workspaceId, items }: Review) {
  const [steps, setSteps] = useState<readonly Step[]>([]);
  const [index, setIndex] = useState(0);
  const [approvedChanges, setApprovedChanges] = useState<ReadonlySet<string>>(new Set());
  const step = steps[index];

  useEffect(() => void loadSteps(workspaceId, items).then(setSteps), [workspaceId, items]);

  function advance(approved: readonly Disclosure[]) {
    const changes = approved.flatMap((item) => (item.kind === 'task' ? item.changes.map(keyOfChange) : []));
    setApprovedChanges(new Set([...approvedChanges, ...changes]));
    if (index + 1 < steps.length) setIndex(index + 1);
    else endReview();
  }

  return (
    <Modal
      className="approval dialog floating"
      onClose={endReview}
      onInteractOutside={(event) => event.preventDefault()}
    >
      {step ? (
        <ReviewStep
          key={step.id}
          workspaceId={workspaceId}
          step={step}
          progress={steps.length > 1 ? `${index + 1} of ${steps.length}` : null}
          approvedChanges={step.refs[0]?.kind === 'task' ? approvedChanges : new Set()}
          onDone={advance}
          onReload={async () => setSteps(steps.toSpliced(index, 1, ...(await reloadSteps(workspaceId, step.refs))))}
        />
      ) : (
        <>
          <Dialog.Title className="visually-hidden">Approval</Dialog.Title>
          <Loading label="Reading the files" />
        </>
      )}
    </Modal>
  );
}
