import {
  BookOpen,
  Bot,
  Brain,
  CalendarClock,
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CirclePause,
  CircleSlash,
  CircleX,
  Cpu,
  FileText,
  Info,
  type LucideIcon,
  MessageSquareText,
  Plug,
  ShieldAlert,
  ShieldCheck,
  ShieldQuestionMark,
  ShieldX,
  Sparkles,
  TriangleAlert,
} from 'lucide-react';
import type { ApprovalItem } from '../../shared/approvals.ts';
import type { Kind } from '../../shared/kinds.ts';
import type { Severity, Status } from '../../shared/vocabulary.ts';

/** An entry that wins in the files but that activation does not use is `withheld`, or `waiting` for approval. */
export type ShownStatus = Status | 'waiting' | 'withheld';

export interface Mark {
  label: string;
  /** Each has a shape of its own, so that colour is never the only sign. */
  icon: LucideIcon;
  tone: Severity | 'good' | 'neutral';
}

export const STATUS_MARKS: Record<ShownStatus, Mark> = {
  effective: { label: 'In effect', icon: CircleCheck, tone: 'good' },
  shadowed: { label: 'Shadowed', icon: CircleDashed, tone: 'neutral' },
  disabled: { label: 'Disabled', icon: CircleMinus, tone: 'neutral' },
  waiting: { label: 'Waiting', icon: ShieldQuestionMark, tone: 'warning' },
  withheld: { label: 'Withheld', icon: CirclePause, tone: 'warning' },
  unsupported: { label: 'Unsupported', icon: CircleSlash, tone: 'warning' },
  invalid: { label: 'Invalid', icon: CircleX, tone: 'error' },
};

export const APPROVAL_MARKS: Record<ApprovalItem['state'], Mark> = {
  pending: STATUS_MARKS.waiting,
  changed: { label: 'Changed', icon: ShieldAlert, tone: 'warning' },
  approved: { label: 'Approved', icon: ShieldCheck, tone: 'good' },
  denied: { label: 'Denied', icon: ShieldX, tone: 'neutral' },
};

export const OUTCOME_MARKS: Record<'calling' | 'cancelled' | 'done' | 'failed', Mark> = {
  calling: { label: 'Calling…', icon: CircleDashed, tone: 'info' },
  cancelled: { label: 'Cancelled', icon: CircleMinus, tone: 'neutral' },
  done: { label: 'Done', icon: CircleCheck, tone: 'good' },
  failed: { label: 'Failed', icon: CircleX, tone: 'error' },
};

export const SEVERITY_MARKS: Record<Severity, Mark> = {
  error: { label: 'Error', icon: CircleX, tone: 'error' },
  warning: { label: 'Warning', icon: TriangleAlert, tone: 'warning' },
  info: { label: 'Note', icon: Info, tone: 'info' },
};

export const KIND_ICONS: Record<Kind, LucideIcon> = {
  'system-prompt': MessageSquareText,
  instructions: FileText,
  'repo-instructions': BookOpen,
  skill: Sparkles,
  'mcp-server': Plug,
  'model-preset': Cpu,
  agent: Bot,
  task: CalendarClock,
  memory: Brain,
};
