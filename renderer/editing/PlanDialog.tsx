import { type MouseEvent, useEffect, useState } from 'react';
import type { PlanView } from '../../shared/editing.ts';
import type { Reply } from '../../shared/ipc.ts';
import type { SkillRequest } from '../../shared/skill-install.ts';
import { onlyPins } from '../../shared/skill-text.ts';
import { Button } from '../components/Button.tsx';
import { Loading, Notice } from '../components/Feedback.tsx';
import { FetchProgress } from '../components/FetchProgress.tsx';
import { FormDialog } from '../components/FormDialog.tsx';
import { useShortPath } from '../state/app.ts';
import { request } from '../state/bridge.ts';
import type { Proposal } from '../state/plans.ts';
import { useSnapshot } from '../state/workspace.ts';
import { countOf } from '../text/format.ts';
import { announceApplied } from './AppliedToast.tsx';
import { PlanBody } from './PlanBody.tsx';
import type { SkillChoices } from './SkillReviews.tsx';

type Refusal = Extract<Reply<unknown>, { ok: false }>;

const SKILL_VERBS: Record<SkillRequest['type'], string> = {
  add: 'Install',
  update: 'Update',
  install: 'Restore',
  remove: 'Remove',
};

/** The dialog may open with its button under the pointer, and a double click must not apply a plan that nobody read. */
const ignoreSecondClick = (event: MouseEvent) => event.detail > 1 && event.preventDefault();

/** The reply is null until this very promise has given it. */
function useReplyOf(planning: Proposal['planning']): Reply<PlanView> | null {
  const [answered, setAnswered] = useState<{ planning: Proposal['planning']; reply: Reply<PlanView> }>();
  useEffect(() => {
    let isLatest = true;
    void planning.then((reply) => isLatest && setAnswered({ planning, reply }));
    return () => {
      isLatest = false;
    };
  }, [planning]);
  return answered?.planning === planning ? answered.reply : null;
}

export default function PlanDialog({ workspaceId, planning, skills, settle }: Proposal) {
  // The plan is made again when the user decides about an edited file or a conflict. Until then the old plan must not
  // be applied.
  const [replanning, setReplanning] = useState<Proposal['planning']>();
  const planned = useReplyOf(replanning ?? planning);
  const [discarded, setDiscarded] = useState<string[]>([]);
  const [choices, setChoices] = useState<SkillChoices['choices']>({});
  // The last plan stays on the screen while the next one is made, and also if that one is refused.
  const [plan, setPlan] = useState<PlanView>();
  if (planned?.ok && planned.value !== plan) setPlan(planned.value);

  const [applyRefusal, setApplyRefusal] = useState<Refusal>();
  const refusal = planned?.ok === false ? planned : applyRefusal;
  const [mayCreate, setMayCreate] = useState(false);
  const [isApplying, setApplying] = useState(false);
  const summary = useSnapshot()?.summary;
  const shorten = useShortPath();

  function replan(next: Proposal['planning']) {
    setReplanning(next);
    setApplyRefusal(undefined);
  }

  function discardEditsIn(files: string[]) {
    if (!plan?.undoes) return;
    setDiscarded(files);
    replan(
      request('edit.plan', { workspaceId, edit: { type: 'undo', journalId: plan.undoes, discardEditsIn: files } }),
    );
  }

  /** The plan is made from the commits that were first fetched, and with every choice so far. */
  function replanSkills(more?: SkillChoices['choices']) {
    if (!skills) return;
    const all = { ...choices, ...more };
    setChoices(all);
    const asked = skills.request.type === 'update' ? { ...skills.request, choices: all } : skills.request;
    replan(request('skills.plan', { ...skills, request: asked }));
  }

  const conflicts = plan?.skills?.flatMap((skill) => skill.conflicts) ?? [];
  const unsettled = conflicts.filter(({ id, choice }) => !choice && !choices[id]).length;
  const approved = new Set(summary?.approvals.flatMap((item) => (item.state === 'approved' ? item.fingerprint : [])));
  const unapproved = plan?.needsApproval.filter(({ fingerprint }) => !approved.has(fingerprint)) ?? [];
  const isStale = refusal?.code === 'file_changed';
  // An undo with no file left to put back still settles its record.
  const hasWork = plan && (plan.files.length + conflicts.length > 0 || Boolean(plan.undoes && !plan.isPartial));
  const canApply = plan ? hasWork && !isStale : !refusal;
  const isReady =
    plan && planned?.ok && unapproved.length + unsettled === 0 && (mayCreate || !plan.createsFolder) && !isApplying;

  const verb = !skills ? 'Apply' : onlyPins(plan?.skills ?? []) ? 'Pin' : SKILL_VERBS[skills.request.type];

  function describeNextStep(): string {
    if (unsettled > 0) return `Choose what to keep in ${countOf(unsettled, 'conflict')}.`;
    return replanning && !planned ? 'Planning again…' : 'You can undo this from the history of changes.';
  }

  async function apply() {
    if (!isReady || !canApply) return;
    setApplying(true);
    const reply = await request('plan.apply', { workspaceId, planId: plan.id, create: mayCreate });
    setApplying(false);
    if (!reply.ok) return setApplyRefusal(reply);
    if (reply.value) announceApplied({ workspaceId, plan, journalId: reply.value, before: summary });
    settle(true);
  }

  return (
    <FormDialog
      title={plan?.title ?? (refusal ? 'This change cannot be made' : 'Planning the change')}
      onClose={() => isApplying || settle(false)}
      onSubmit={apply}
      footer={
        <>
          {plan && refusal && (
            <Notice
              severity="error"
              actions={skills && isStale && <Button onClick={() => replanSkills()}>Preview again</Button>}
            >
              {refusal.message}
            </Notice>
          )}
          {plan?.createsFolder && canApply && (
            <label className="inline">
              <input type="checkbox" checked={mayCreate} onChange={(event) => setMayCreate(event.target.checked)} />
              <span>
                Create the folder <code>{shorten(plan.createsFolder)}</code>, which does not exist yet
              </span>
            </label>
          )}
          <div className="inline">
            {canApply && (
              <span className="faint grow" aria-live="polite">
                {describeNextStep()}
              </span>
            )}
            <Button disabled={isApplying} onClick={() => settle(false)}>
              {skills?.request.type === 'add' ? 'Back' : canApply ? 'Cancel' : 'Close'}
            </Button>
            {canApply && (
              <Button type="submit" variant="primary" disabled={!isReady} onClick={ignoreSecondClick}>
                {verb}
              </Button>
            )}
          </div>
        </>
      }
    >
      {plan && (
        <PlanBody
          workspaceId={workspaceId}
          plan={plan}
          unapproved={unapproved}
          discarded={discarded}
          onDiscard={discardEditsIn}
          choices={choices}
          onChoose={replanSkills}
        />
      )}
      {!plan && refusal && <Notice severity="error">{refusal.message}</Notice>}
      {!plan &&
        !refusal &&
        (skills ? (
          <FetchProgress fetchId={skills.fetchId} label="Reading the skills" />
        ) : (
          <Loading label="Reading the files" />
        ))}
    </FormDialog>
  );
}
