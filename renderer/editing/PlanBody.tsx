import type { ReactNode } from 'react';
import { useMemo } from 'react';
import type { ApprovalRef } from '../../shared/approvals.ts';
import type { PlanView } from '../../shared/editing.ts';
import { describeGrowth, describeNotCarried } from '../../shared/sync-text.ts';
import { Button } from '../components/Button.tsx';
import { ConflictingFile } from '../components/ConflictingFile.tsx';
import { Notice } from '../components/Feedback.tsx';
import { PagedList } from '../components/PagedList.tsx';
import { PathLabel } from '../components/Tags.tsx';
import { approvalName } from '../snapshot/approvals.ts';
import { review } from '../state/review.ts';
import { countOf } from '../text/format.ts';
import { FileChange, firstOpen } from './FileChange.tsx';
import { filesBySkill, type SkillChoices, SkillReviews } from './SkillReviews.tsx';
import { TokenTable } from './TokenTable.tsx';

function Part<Row>(props: { title: string; rows: readonly Row[]; children: (row: Row) => ReactNode }) {
  if (props.rows.length === 0) return null;
  return (
    <section className="stack" aria-label={props.title}>
      <h3>{props.title}</h3>
      <PagedList rows={props.rows}>{props.children}</PagedList>
    </section>
  );
}

interface PlanBodyProps extends SkillChoices {
  workspaceId: string;
  plan: PlanView;
  unapproved: readonly ApprovalRef[];
  /** In an undo, the user has chosen to put these files back although they were edited since. */
  discarded: readonly string[];
  onDiscard: (files: string[]) => void;
}

export function PlanBody({ workspaceId, plan, unapproved, discarded, onDiscard, ...choices }: PlanBodyProps) {
  const { skills = [], effects, notes, variables, edited = [], conflicts = [], tokens = [], notCarried = [] } = plan;
  const loss = describeNotCarried(notCarried);
  const bySkill = useMemo(() => filesBySkill(plan), [plan]);
  const files = bySkill.get(undefined) ?? [];
  // Beside skills there are only their lock and their links.
  const open = firstOpen(skills.length > 0 ? [] : files);
  return (
    <>
      {plan.files.length + edited.length + skills.length === 0 && <p>There is nothing to change.</p>}
      {skills.length > 0 && <SkillReviews skills={skills} files={bySkill} {...choices} />}
      <Part title="Edited since, and kept unless you choose otherwise" rows={edited}>
        {(file) => (
          <>
            <span className="grow">
              <PathLabel path={file} />
            </span>
            <label className="inline">
              <input
                type="checkbox"
                aria-label={`Discard the edits in ${file}`}
                checked={discarded.includes(file)}
                onChange={({ target }) =>
                  onDiscard(target.checked ? [...discarded, file] : discarded.filter((each) => each !== file))
                }
              />
              Discard the edits
            </label>
          </>
        )}
      </Part>
      {unapproved.length > 0 && (
        <Notice severity="warning" actions={<Button onClick={() => review(unapproved, workspaceId)}>Review…</Button>}>
          <strong>Approve {unapproved.map(approvalName).join(', ')} first.</strong> What is in the global layer runs
          without asking.
        </Notice>
      )}
      {variables.length > 0 && (
        <Notice severity="info">
          <strong>
            Set <code>{variables.join(', ')}</code>
          </strong>{' '}
          in your environment, or under Variables in Settings. The files will hold only the name.
        </Notice>
      )}
      {describeGrowth(tokens).map((text) => (
        <Notice key={text} severity="warning">
          {text}
        </Notice>
      ))}
      {loss && <Notice severity="info">{loss}. The notes say why.</Notice>}
      {tokens.length > 0 && <TokenTable tokens={tokens} />}
      <Part title="What changes in effect" rows={effects}>
        {(effect) => effect}
      </Part>
      <Part title="Notes" rows={notes}>
        {(note) => note}
      </Part>
      <Part title={countOf(files.length, files.length < plan.files.length ? 'other file' : 'file')} rows={files}>
        {(file) => <FileChange file={file} startsOpen={open.has(file)} />}
      </Part>
      <Part title="Two versions, which both stay as they are" rows={conflicts}>
        {(conflict) => <ConflictingFile {...conflict} />}
      </Part>
    </>
  );
}
