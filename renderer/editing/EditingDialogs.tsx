import { lazy, Suspense } from 'react';
import { usePanel } from '../state/editing.ts';
import { useProposal } from '../state/plans.ts';

const CreateDialog = lazy(() => import('./CreateDialog.tsx'));
const Editor = lazy(() => import('./Editor.tsx'));
const History = lazy(() => import('./History.tsx'));
const PlanDialog = lazy(() => import('./PlanDialog.tsx'));

/** A plan opens over the panel that asked for it, so that a refusal loses nothing that was typed. */
export function EditingDialogs() {
  const panel = usePanel();
  const proposal = useProposal();
  return (
    <>
      <Suspense>
        {panel?.type === 'editor' && <Editor {...panel} />}
        {panel?.type === 'create' && <CreateDialog {...panel} />}
        {panel?.type === 'history' && <History {...panel} />}
      </Suspense>
      <Suspense>{proposal && <PlanDialog {...proposal} />}</Suspense>
    </>
  );
}
