import { X } from 'lucide-react';
import { useEffect, useMemo, useState } from 'react';
import { EXAMPLE_ID } from '../../shared/commands.ts';
import type { SwitchTarget } from '../../shared/context.ts';
import { Button } from '../components/Button.tsx';
import { Select } from '../components/Inputs.tsx';
import type { Figures } from '../snapshot/figures.ts';
import { useApp } from '../state/app.ts';
import type { ToolsAsked } from '../state/context.ts';
import { proposeEdit, proposeSwitch } from '../state/plans.ts';
import { useReply } from '../state/queries.ts';
import { formatNumber } from '../text/format.ts';
import { describeSaving } from './saving.ts';
import { isEverywhereOnly, requestFor, type Switchable } from './switches.ts';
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
  const [chosen, setPlace] = useState<(typeof PLACES)[number]['value']>();
  const isExample = useApp((app) => app.activeId) === EXAMPLE_ID;
  const place = chosen ?? (rows.some((row) => row && !isEverywhereOnly(row, isExample)) ? 'here' : 'everywhere');
  const hasChoice = hasWorkspace && rows.some((row) => row?.isUsers);
  const isGlobal = !hasWorkspace || (hasChoice && place === 'everywhere');
  const { off, on, leftOut } = useMemo(() => {
    const switchable = rows.flatMap((row) =>
      row && (isGlobal ? row.isUsers : !isEverywhereOnly(row, isExample)) ? row : [],
    );
    return {
      off: requestFor(switchable, false, isGlobal),
      on: requestFor(switchable, true, isGlobal),
      leftOut: rows.length - switchable.length,
    };
  }, [rows, isGlobal, isExample]);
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
          {leftOut > 0 &&
            `${formatNumber(leftOut)} cannot be changed ${hasChoice && isGlobal ? 'everywhere' : 'here'}.`}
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
