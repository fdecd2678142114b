import {
  CircleCheck,
  CircleMinus,
  CirclePause,
  CirclePlay,
  CircleSlash,
  Clock,
  TriangleAlert,
  WifiOff,
} from 'lucide-react';
import { awaitsReview } from '../../shared/task-rules.ts';
import type { Task, TaskRun } from '../../shared/tasks.ts';
import { APPROVAL_MARKS, type Mark, OUTCOME_MARKS } from '../components/marks.ts';

export const RUN_MARKS: Record<TaskRun['status'], Mark> = {
  running: { label: 'Running', icon: CirclePlay, tone: 'info' },
  succeeded: { label: 'Succeeded', icon: CircleCheck, tone: 'good' },
  'needs-attention': { label: 'Needs attention', icon: TriangleAlert, tone: 'warning' },
  failed: OUTCOME_MARKS.failed,
  offline: { label: 'Offline', icon: WifiOff, tone: 'neutral' },
  interrupted: { label: 'Interrupted', icon: CircleSlash, tone: 'neutral' },
  stopped: { label: 'Stopped', icon: CircleMinus, tone: 'neutral' },
};

export const TRIGGERS: Record<TaskRun['trigger'], string> = {
  schedule: 'On schedule',
  startup: 'At start-up',
  manual: 'By hand',
};

export function markOf({ state, approval, needsAttention, recent }: Task): Mark {
  // A run that a suspended process holds is not getting anywhere.
  const isStuck = state === 'paused' && needsAttention && !awaitsReview(approval);
  if (recent[0]?.status === 'running' && !isStuck) return RUN_MARKS.running;
  if (approval && approval.state !== 'approved') return APPROVAL_MARKS[approval.state];
  if (state === 'paused') return { label: 'Paused', icon: CirclePause, tone: needsAttention ? 'warning' : 'neutral' };
  return needsAttention ? RUN_MARKS['needs-attention'] : { label: 'Scheduled', icon: Clock, tone: 'good' };
}
