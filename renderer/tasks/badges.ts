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
import { awaitsReview, isRunning } from '../../shared/task-rules.ts';
import type { Task, TaskRun } from '../../shared/tasks.ts';
import { APPROVAL_BADGES, type Badge, OUTCOME_BADGES } from '../components/badges.ts';

export const RUN_BADGES: Record<TaskRun['status'], Badge> = {
  running: { label: 'Running', icon: CirclePlay, tone: 'info' },
  succeeded: { label: 'Succeeded', icon: CircleCheck, tone: 'good' },
  'needs-attention': { label: 'Needs attention', icon: TriangleAlert, tone: 'warning' },
  failed: OUTCOME_BADGES.failed,
  offline: { label: 'Offline', icon: WifiOff, tone: 'neutral' },
  interrupted: { label: 'Interrupted', icon: CircleSlash, tone: 'neutral' },
  stopped: { label: 'Stopped', icon: CircleMinus, tone: 'neutral' },
};

export const TRIGGERS: Record<TaskRun['trigger'], string> = {
  schedule: 'On schedule',
  startup: 'At start-up',
  manual: 'By hand',
};

export function badgeOf({ state, approval, needsAttention, recent }: Task): Badge {
  // A run that a suspended process holds is not getting anywhere.
  const isStuck = state === 'paused' && needsAttention && !awaitsReview(approval);
  if (isRunning({ recent }) && !isStuck) return RUN_BADGES.running;
  if (approval && approval.state !== 'approved') return APPROVAL_BADGES[approval.state];
  if (state === 'paused') return { label: 'Paused', icon: CirclePause, tone: needsAttention ? 'warning' : 'neutral' };
  return needsAttention ? RUN_BADGES['needs-attention'] : { label: 'Scheduled', icon: Clock, tone: 'good' };
}
