import { CircleCheck, CircleDashed, CircleX, Diff, Link2, Minus } from 'lucide-react';
import type { Cell, Matrix } from '../../shared/sync.ts';
import { type Mark, STATUS_MARKS } from '../components/marks.ts';

export type Row = Matrix['rows'][number];

export const CELL_MARKS: Record<Cell['state'], Mark> = {
  native: { label: 'Read natively', icon: Link2, tone: 'good' },
  'in-sync': { label: 'In sync', icon: CircleCheck, tone: 'good' },
  drifted: { label: 'Drifted', icon: Diff, tone: 'warning' },
  missing: { label: 'Missing', icon: CircleDashed, tone: 'info' },
  inexpressible: { label: 'Not supported', icon: Minus, tone: 'neutral' },
  withheld: { ...STATUS_MARKS.withheld, label: 'Not exported', tone: 'neutral' },
  unreadable: { label: 'Unreadable', icon: CircleX, tone: 'error' },
};

/** An export would write it. */
export const isBehind = ({ state }: Cell) => state === 'missing' || state === 'drifted';
