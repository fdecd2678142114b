import { X } from 'lucide-react';
import { useEffect, useMemo, useState } from 'react';
import type { SwitchTarget } from '../../shared/context.ts';
import { TOOL_NAMES } from '../../shared/loading.ts';
import { Button } from '../components/Button.tsx';
import { Select } from '../components/Inputs.tsx';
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
  const savings = reply.value
    .map(({ tool, before, after }) => ({ tool, saved: before - after }))
    .filter(({ saved }) => saved > 0)
    .sort((a, b) => b.saved - a.saved)
    .map(
      ({ tool, saved }, index) => `${formatNumber(saved)}${index ? '' : ' tokens a request'} in ${TOOL_NAMES[tool]}`,
    );
  if (savings.length === 0) return 'No saving is known.';
  const rest = savings.length < reply.value.length ? ['nothing elsewhere'] : [];
  return `Switching off saves about ${formatList([...savings, ...rest])}.`;
}

interface SelectionBarProps {
  /** Each selected row has an item, which is undefined if it has no switch. */
  rows: readonly (Switchable | undefined)[];
  /** The saving is that of these tools. */
  asked: ToolsAsked;
  hasUnknownCost: boolean;
  hasWorkspace: boolean;
  /** Dotdeck's own list can also delete the entries with these keys. */
  deletable?: string[];
  onClear: () => void;
}

/** Each action takes those of the selected rows that it applies to. */
export function SelectionBar({ rows, asked, hasUnknownCost, hasWorkspace, deletable, onClear }: SelectionBarProps) {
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
  const finish = async (applied: Promise<boolean>) => (await applied) && onClear();

  return (
    <section className="selection-bar inline" aria-label="Selected entries">
      <p className="grow" role="status">
        <strong>{formatNumber(rows.length)} selected.</strong> {saving}{' '}
        <span className="faint">
          {hasUnknownCost && saving && 'Servers of unknown cost are not counted. '}
          {leftOut > 0 && `${formatNumber(leftOut)} cannot be switched ${isGlobal ? 'everywhere' : 'from this bar'}.`}
        </span>
      </p>
      {hasChoice && <Select aria-label="Where to switch" options={PLACES} value={place} onChange={setPlace} />}
      {on.targets.length > 0 && <Button onClick={() => finish(proposeSwitch(on))}>Switch on…</Button>}
      <Button disabled={off.targets.length === 0} onClick={() => finish(proposeSwitch(off))}>
        Switch off…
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
