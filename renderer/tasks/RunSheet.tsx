import { useState } from 'react';
import { revealInvisible } from '../../shared/invisible.ts';
import type { Task, TaskRun } from '../../shared/tasks.ts';
import { Loading, Notice } from '../components/Feedback.tsx';
import { Sheet } from '../components/Sheet.tsx';
import { StatusBadge } from '../components/Tags.tsx';
import { useReply } from '../state/queries.ts';
import { formatDuration, formatTime } from '../text/time.ts';
import { ContextPanel } from '../transcript/ContextPanel.tsx';
import { describeUsage } from '../transcript/ItemRow.tsx';
import { Transcript } from '../transcript/Transcript.tsx';
import { RUN_BADGES, TRIGGERS } from './badges.ts';
import { MissingGrants } from './Grants.tsx';

const POLL_MS = 1000;
const LATE_MS = 60_000;

interface RunSheetProps {
  workspaceId: string;
  taskKey: string;
  runId: number;
  /** The task is undefined once it has been deleted. */
  task: Task | undefined;
  onClose: () => void;
}

function describeRun({ trigger, dueAt, startedAt, finishedAt, usage }: TaskRun): string {
  const facts = [
    TRIGGERS[trigger],
    formatTime(startedAt),
    startedAt - dueAt > LATE_MS && `due ${formatTime(dueAt)}`,
    finishedAt && `took ${formatDuration(finishedAt - startedAt)}`,
    describeUsage(usage),
  ];
  return facts.filter(Boolean).join(' · ');
}

export function RunSheet({ workspaceId, taskKey, runId, task, onClose }: RunSheetProps) {
  const history = useReply('tasks.history', { workspaceId, key: taskKey });
  const run = history?.ok ? history.value.find(({ id }) => id === runId) : undefined;
  const isRunning = run?.status === 'running';
  // Another process may be doing the run, so its transcript is read again until it ends.
  const transcript = useReply('tasks.transcript', { runId }, { refetchInterval: isRunning && POLL_MS });
  const { items = [], contexts = {} } = transcript?.ok ? transcript.value : {};
  const [contextId, showContext] = useState<string | null>(null);
  const context = contextId ? contexts[contextId] : undefined;
  // After a crash the transcript just stops, and only the run says why.
  const isUnexplained =
    run?.status === 'interrupted' && !items.some((item) => item.type === 'notice' && item.text === run.message);

  return (
    <Sheet title={run ? revealInvisible(run.taskName) : 'Run'} onClose={onClose}>
      <div className="detail-head run-head">
        {run && (
          <div className="inline wrap">
            <StatusBadge badge={RUN_BADGES[run.status]} />
            <span className="faint">{describeRun(run)}</span>
          </div>
        )}
        {isUnexplained && <Notice severity="info">{run.message}</Notice>}
        {run && task && <MissingGrants task={task} run={run} />}
        {transcript?.ok === false && <Notice severity="error">{transcript.message}</Notice>}
      </div>
      {transcript ? <Transcript items={items} isRunning={isRunning} onShowContext={showContext} /> : <Loading />}
      {context && <ContextPanel reply={{ ok: true, value: context }} onClose={() => showContext(null)} />}
    </Sheet>
  );
}
