import { CircleCheck, CircleDashed, CircleSlash, CircleX, Diff, Link2, Minus, ShieldQuestionMark } from 'lucide-react';
import type { Cell, Matrix, Transfer } from '../../shared/sync.ts';
import { type Badge, STATUS_BADGES } from '../components/badges.ts';

export type Row = Matrix['rows'][number];

export const CELL_BADGES: Record<Cell['state'], Badge> = {
  native: { label: 'Read natively', icon: Link2, tone: 'good' },
  'in-sync': { label: 'In sync', icon: CircleCheck, tone: 'good' },
  'not-loaded': { label: 'Not loaded', icon: CircleSlash, tone: 'warning' },
  drifted: { label: 'Drifted', icon: Diff, tone: 'warning' },
  missing: { label: 'Missing', icon: CircleDashed, tone: 'info' },
  inexpressible: { label: 'Not supported', icon: Minus, tone: 'neutral' },
  withheld: { ...STATUS_BADGES.withheld, label: 'Not exported', tone: 'neutral' },
  unreadable: { label: 'Unreadable', icon: CircleX, tone: 'error' },
  accepted: { label: 'Accepted', icon: CircleCheck, tone: 'neutral' },
};

const ONCE_TRUSTED: Badge = { label: 'Once trusted', icon: ShieldQuestionMark, tone: 'neutral' };

export const badgeOf = ({ state, waitsFor }: Cell) => (waitsFor ? ONCE_TRUSTED : CELL_BADGES[state]);

/** A cell is behind when an export would write it. */
export const isBehind = ({ state }: Cell) => state === 'missing' || state === 'drifted';

/** The target says whose files an import or an export reads and writes. */
export interface SyncTarget {
  workspaceId: string;
  scope: Transfer['scope'];
}
