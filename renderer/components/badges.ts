import {
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CirclePause,
  CircleSlash,
  CircleX,
  Info,
  type LucideIcon,
  ShieldAlert,
  ShieldCheck,
  ShieldQuestionMark,
  ShieldX,
  TriangleAlert,
} from 'lucide-react';
import type { ApprovalItem } from '../../shared/approvals.ts';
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
