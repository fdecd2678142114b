import {
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleMinus,
  CirclePause,
  CircleSlash,
  CircleX,
  Info,
  type LucideIcon,
  Minus,
  OctagonX,
  Scissors,
  ShieldAlert,
  ShieldCheck,
  ShieldQuestionMark,
  ShieldX,
  Split,
  TriangleAlert,
} from 'lucide-react';
import type { ApprovalItem } from '../../shared/approvals.ts';
import { LOAD_STATE_LABELS, type LoadState } from '../../shared/loading.ts';
import type { Severity } from '../../shared/vocabulary.ts';
import type { ShownStatus } from '../snapshot/entries.ts';

export interface Badge {
  label: string;
  /** Each badge has a shape of its own, so that colour is never the only sign. */
  icon: LucideIcon;
  tone: Severity | 'good' | 'neutral';
}

export const STATUS_BADGES: Record<ShownStatus, Badge> = {
  effective: { label: 'In effect', icon: CircleCheck, tone: 'good' },
  shadowed: { label: 'Shadowed', icon: CircleDashed, tone: 'neutral' },
  disabled: { label: 'Disabled', icon: CircleMinus, tone: 'neutral' },
  waiting: { label: 'Waiting', icon: ShieldQuestionMark, tone: 'warning' },
  withheld: { label: 'Not in use', icon: CirclePause, tone: 'warning' },
  unsupported: { label: 'Unsupported', icon: CircleSlash, tone: 'warning' },
  invalid: { label: 'Invalid', icon: CircleX, tone: 'error' },
};

const loadBadge = (state: LoadState, icon: LucideIcon, tone: Badge['tone']) => ({
  label: LOAD_STATE_LABELS[state],
  icon,
  tone,
});

export const LOAD_BADGES: Record<LoadState, Badge> = {
  loaded: loadBadge('loaded', CircleCheck, 'good'),
  cut: loadBadge('cut', Scissors, 'warning'),
  'on-demand': loadBadge('on-demand', CircleDot, 'good'),
  conflict: loadBadge('conflict', Split, 'warning'),
  shadowed: loadBadge('shadowed', CircleDashed, 'neutral'),
  disabled: loadBadge('disabled', CircleMinus, 'neutral'),
  untrusted: loadBadge('untrusted', ShieldQuestionMark, 'warning'),
  rejected: loadBadge('rejected', CircleX, 'error'),
  ignored: loadBadge('ignored', Minus, 'neutral'),
};

export const STOPPED_BADGE: Badge = { label: 'Stopped', icon: OctagonX, tone: 'error' };

export const APPROVAL_BADGES: Record<ApprovalItem['state'], Badge> = {
  pending: STATUS_BADGES.waiting,
  changed: { label: 'Changed', icon: ShieldAlert, tone: 'warning' },
  approved: { label: 'Approved', icon: ShieldCheck, tone: 'good' },
  denied: { label: 'Denied', icon: ShieldX, tone: 'neutral' },
};

export const OUTCOME_BADGES: Record<'calling' | 'cancelled' | 'done' | 'failed', Badge> = {
  calling: { label: 'Calling…', icon: CircleDashed, tone: 'info' },
  cancelled: { label: 'Cancelled', icon: CircleMinus, tone: 'neutral' },
  done: { label: 'Done', icon: CircleCheck, tone: 'good' },
  failed: { label: 'Failed', icon: CircleX, tone: 'error' },
};

export const SEVERITY_BADGES: Record<Severity, Badge> = {
  error: { label: 'Error', icon: CircleX, tone: 'error' },
  warning: { label: 'Warning', icon: TriangleAlert, tone: 'warning' },
  info: { label: 'Note', icon: Info, tone: 'info' },
};
