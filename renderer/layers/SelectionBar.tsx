import { X } from 'lucide-react';
import { useEffect, useMemo, useState } from 'react';
import type { SwitchTarget, TokenChange } from '../../shared/context.ts';
import { TOOL_NAMES } from '../../shared/loading.ts';
import { Button } from '../components/Button.tsx';
import { Select } from '../components/Inputs.tsx';
import type { Figures } from '../snapshot/figures.ts';
import { useApp } from '../state/app.ts';
import type { ToolsAsked } from '../state/context.ts';
import { proposeEdit, proposeSwitch } from '../state/plans.ts';
import { useReply } from '../state/queries.ts';
import { formatList, formatNumber } from '../text/format.ts';
import { requestFor, type Switchable } from './switches.ts';
import './SelectionBar.css';

/** The saving is asked for once the selection has stood still this long. */
const PAUSE_MS = 250;
const PLACES = [
  { value: 'here', label: 'In this workspace' },
  { value: 'everywhere', label: 'Everywhere' },
] as const;

function useSaving(asked: ToolsAsked, targets: SwitchTarget[]): string {
  const workspaceId = useApp((app) => app.activeId);
  const [settled, setSettled] = useState<SwitchTarget[]>();
  useEffect(() => {
    const timer = setTimeout(setSettled, PAUSE_MS, targets);
    return () => clearTimeout(timer);
  }, [targets]);
  const reply = useReply('cost.saving', settled?.length ? { workspaceId, ...asked, targets: settled } : null);
  if (targets.length === 0) return '';
  if (!reply || settled !== targets) return 'Working out the saving…';
  if (!reply.ok) return `The saving is unknown. ${reply.message}`;
  return describeSaving(reply.value);
}

function describeSaving(changes: readonly TokenChange[]): string {
  const all = changes
    .map(({ tool, before, after }) => ({ name: TOOL_NAMES[tool], saved: before - after }))
    .sort((a, b) => b.saved - a.saved);
  const savings = all.flatMap(({ name, saved }, index) =>
    saved > 0 ? `${formatNumber(saved)}${index === 0 ? ' tokens a request' : ''} in ${name}` : [],
  );
  // A tool that cuts its list of skills may fill the room with more of the others' descriptions.
  const growth = all.flatMap(({ name, saved }) => (saved < 0 ? `${formatNumber(-saved)} in ${name}` : []));
  const saves = savings.length > 0 ? `Disabling saves about ${formatList(savings)}.` : 'No saving is known.';
  return growth.length > 0 ? `${saves} It adds ${formatList(growth)}.` : saves;
}

interface SelectionBarProps {
  /** Each selected row has an item, which is undefined if it has no switch. */
  rows: readonly (Switchable | undefined)[];
  /** The saving is that of these tools. */
  asked: ToolsAsked;
  figures: readonly Figures[];
  hasWorkspace: boolean;
  /** Dotdeck's own list can also delete the entries with these keys. */
  deletable?: string[];
  onClear: () => void;
}

/** Each action takes those of the selected rows that it applies to. */
export function SelectionBar({ rows, asked, figures, hasWorkspace, deletable, onClear }: SelectionBarProps) {
  const [place, setPlace] = useState<(typeof PLACES)[number]['value']>('here');
  const hasChoice = hasWorkspace && rows.some((row) => row?.isUsers);
  const isGlobal = !hasWorkspace || (hasChoice && place === 'everywhere');
  const { off, on, leftOut } = useMemo(() => {
    const switchable = rows.flatMap((row) => (row && (row.isUsers || !isGlobal) ? row : []));
    return {
      off: requestFor(switchable, false, isGlobal),
      on: requestFor(switchable, true, isGlobal),
      leftOut: rows.length - switchable.length,
    };
  }, [rows, isGlobal]);
  const saving = useSaving(asked, off.targets);
  const hasUnknownCost = figures.some(({ tokens }) => tokens === null);
  const doubted = figures.filter(({ doubt }) => doubt).length;
  const finish = async (applied: Promise<boolean>) => (await applied) && onClear();

  return (
    <section className="selection-bar inline" aria-label="Selected entries">
      <p className="grow" role="status">
        <strong>
          {formatNumber(rows.length)} selected
          {doubted > 0 &&
            `, ${doubted < rows.length ? `of which ${formatNumber(doubted)}` : 'which'} may still be needed`}
          .
        </strong>{' '}
        {saving}{' '}
        <span className="faint">
          {hasUnknownCost && saving && 'Servers of unknown cost are not counted. '}
          {leftOut > 0 && `${formatNumber(leftOut)} cannot be changed ${isGlobal ? 'everywhere' : 'from this bar'}.`}
        </span>
      </p>
      {hasChoice && <Select aria-label="Where the change holds" options={PLACES} value={place} onChange={setPlace} />}
      {on.targets.length > 0 && <Button onClick={() => finish(proposeSwitch(on))}>Enable…</Button>}
      <Button disabled={off.targets.length === 0} onClick={() => finish(proposeSwitch(off))}>
        Disable…
      </Button>
      {deletable && (
        <Button
          disabled={deletable.length === 0}
          onClick={() => finish(proposeEdit({ type: 'delete', keys: deletable }))}
        >
          Delete…
        </Button>
      )}
      <Button variant="quiet" icon={X} aria-label="Clear the selection" onClick={onClear} />
    </section>
  );
}
