import { Dialog } from 'radix-ui';
import { useEffect, useRef, useState } from 'react';
import type { Disclosure } from '../../shared/approvals.ts';
import { capitalize } from '../../shared/count.ts';
import { awaitsReview } from '../../shared/task-rules.ts';
import { Button, ConsentButton } from '../components/Button.tsx';
import { APPROVAL_BADGES } from '../components/badges.ts';
import { Notice } from '../components/Feedback.tsx';
import { KIND_ICONS } from '../components/kind-icons.ts';
import { RevealedText } from '../components/RevealedText.tsx';
import { LayerTag, StatusBadge } from '../components/Tags.tsx';
import { approvalName } from '../snapshot/approvals.ts';
import { request } from '../state/bridge.ts';
import { changedSkills } from './disclosures.ts';
import { PolicyNotice } from './PolicyNotice.tsx';
import { StepBody } from './StepBody.tsx';
import { type Step, toRef } from './steps.ts';

interface ReviewStepProps {
  workspaceId: string;
  step: Step;
  /** The progress reads like `2 of 5`, and is null when there is only this step. */
  progress: string | null;
  approvedChanges: ReadonlySet<string>;
  onDone: (approved: readonly Disclosure[]) => void;
  onReload: () => void;
}

export function ReviewStep({ workspaceId, step, progress, approvedChanges, onDone, onReload }: ReviewStepProps) {
  const { items, refs } = step;
  const [first] = items;
  const [refusal, setRefusal] = useState(step.refusal);
  const [busy, setBusy] = useState(false);
  const [grants, setGrants] = useState<ReadonlyMap<Disclosure, string[]>>(new Map());
  const grantsOf = (item: Disclosure) => grants.get(item) ?? item.grants ?? [];
  const body = useRef<HTMLElement>(null);
  useEffect(() => body.current?.focus({ focusVisible: false }), []);

  async function decide(verdict: 'approve' | 'deny') {
    setBusy(true);
    for (const shown of items) {
      const named = { workspaceId, item: toRef(shown) };
      const reply = await (verdict === 'approve'
        ? request('trust.approve', { ...named, grants: grantsOf(shown) })
        : request('trust.deny', named));
      if (reply.ok) continue;
      setRefusal(reply);
      return setBusy(false);
    }
    onDone(verdict === 'approve' ? items : []);
  }

  const isStale = refusal?.code === 'stale';
  const Icon = KIND_ICONS[refs[0]?.kind ?? 'task'];
  const several = items.length > 1 ? ` ${items.length} tasks` : '';
  return (
    <>
      <header className="dialog-head">
        <Icon className="faint" />
        <Dialog.Title>
          <RevealedText text={several.trim() || capitalize(refs.map(approvalName).join())} />
        </Dialog.Title>
        {first && <LayerTag layer={first.source.layer} />}
        {first && <StatusBadge badge={APPROVAL_BADGES[first.state]} />}
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <section ref={body} className="dialog-body" aria-label="What you decide on" tabIndex={0}>
        {first?.deniedByPolicy && <PolicyNotice layer={first.source.layer} />}
        <StepBody
          workspaceId={workspaceId}
          items={items}
          approvedChanges={approvedChanges}
          grantsOf={grantsOf}
          onGrants={(item, chosen) => setGrants(new Map(grants).set(item, chosen))}
        />
      </section>
      <footer className="dialog-footer stack">
        {isStale ? (
          <Notice severity="error" actions={<Button onClick={onReload}>Show the new version</Button>}>
            <strong>The file has changed,</strong> and its new version has not been approved or denied.
          </Notice>
        ) : (
          refusal && <Notice severity="error">{refusal.message}</Notice>
        )}
        <div className="inline">
          <span className="number" role="status">
            {progress}
          </span>
          <span className="grow" />
          <Dialog.Close asChild>
            <Button variant="quiet">{first && awaitsReview(first) ? 'Not now' : 'Close'}</Button>
          </Dialog.Close>
          {progress && <Button onClick={() => onDone([])}>Skip</Button>}
          {first && first.state !== 'denied' && (
            <Button disabled={busy || isStale} onClick={({ detail }) => detail < 2 && decide('deny')}>
              Deny{several}
            </Button>
          )}
          {first && !first.deniedByPolicy && (first.state !== 'approved' || first.grants) && (
            <ConsentButton variant="primary" disabled={busy || isStale} onClick={() => decide('approve')}>
              {first.state === 'approved'
                ? `Approve these ${first.changes.length > 0 ? 'changes and tools' : changedSkills(first).length > 0 ? 'skills and tools' : 'tools'}`
                : `Approve${several}`}
            </ConsentButton>
          )}
        </div>
      </footer>
    </>
  );
}
