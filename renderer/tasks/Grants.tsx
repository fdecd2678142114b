import { useState } from 'react';
import { revealInvisible } from '../../shared/invisible.ts';
import type { Task, TaskRun } from '../../shared/tasks.ts';
import { Button } from '../components/Button.tsx';
import { Confirm } from '../components/Confirm.tsx';
import { Notice } from '../components/Feedback.tsx';
import { GrantsEditor } from '../components/GrantsEditor.tsx';
import { ReviewButton } from '../components/ReviewButton.tsx';
import { perform, request } from '../state/bridge.ts';

/** The notice offers to grant what a run was refused, for as long as the task still lacks it. */
export function MissingGrants({ task: { key, grants }, run }: { task: Task; run: TaskRun }) {
  const missing = run.missingGrants.filter((grant) => !grants?.includes(grant));
  if (!grants || missing.length === 0) return null;
  const grant = (
    <Button onClick={() => perform('tasks.setGrants', { key, grants: [...grants, ...missing] })}>Grant</Button>
  );
  return (
    <Notice severity="warning" actions={grant}>
      It needed <code>{revealInvisible(missing.join(', '))}</code>, which it may not use unattended.
    </Notice>
  );
}

/** A task that needs no approval keeps its tools for the workspace as it is now. */
export function AcceptButton({ task: { key, grants } }: { task: Task }) {
  return (
    <Confirm
      trigger={<Button>Accept…</Button>}
      title="Accept the workspace as it is now?"
      action="Accept"
      onConfirm={() => perform('tasks.control', { key, action: 'accept' })}
    >
      <p>
        This task will follow its instructions, rules, commands, agents and skills with nobody watching, and may use{' '}
        <code>{revealInvisible(grants?.join(', ') ?? '')}</code>. You can read them in Layers.
      </p>
    </Confirm>
  );
}

/** The notice leads to the skills and instructions that a run was refused. */
export function RefusedSkills({ task }: { task: Task }) {
  const { approval, refusedSkills, refusedInstructions } = task;
  const refused = [...refusedSkills, ...refusedInstructions];
  if (refused.length === 0) return null;
  const noun = refusedInstructions.length > 0 ? '' : refused.length > 1 ? 'the skills ' : 'the skill ';
  const accept = approval ? <ReviewButton item={approval} /> : <AcceptButton task={task} />;
  return (
    <Notice severity="warning" actions={accept}>
      It may not load {noun}
      <code>{revealInvisible(refused.join(', '))}</code>, which you have not {approval ? 'approved' : 'accepted'} as{' '}
      {refused.length > 1 ? 'they are' : 'it is'} now.
    </Notice>
  );
}

/** The form needs a new `key` when the grants change. */
export function GrantsForm({ taskKey, grants }: { taskKey: string; grants: string[] }) {
  const [draft, setDraft] = useState(grants);
  const [problem, setProblem] = useState<string>();
  const isChanged = draft.toSorted().join('\n') !== grants.toSorted().join('\n');

  async function save() {
    const reply = await request('tasks.setGrants', { key: taskKey, grants: draft });
    setProblem(reply.ok ? undefined : reply.message);
  }

  return (
    <div className="task-tab stack">
      <GrantsEditor initial={grants} onChange={setDraft} />
      {problem && <Notice severity="error">{problem}</Notice>}
      <div className="inline">
        <Button variant="primary" disabled={!isChanged} onClick={save}>
          Save tools
        </Button>
      </div>
    </div>
  );
}
