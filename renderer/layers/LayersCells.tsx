// biome-ignore-all lint/a11y/useSemanticElements: a virtual grid cannot be a table element.
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus and names its active row.

import { ChevronDown, ChevronRight } from 'lucide-react';
import type { MouseEvent } from 'react';
import { labelOf } from '../../shared/agent-names.ts';
import { KINDS, summarizeEntry } from '../../shared/kinds.ts';
import { LAYERS } from '../../shared/vocabulary.ts';
import { STATUS_BADGES } from '../components/badges.ts';
import { KIND_ICONS } from '../components/kind-icons.ts';
import { EntryStatusBadge, LayerTag, StatusBadge } from '../components/Tags.tsx';
import { shownStatus } from '../snapshot/entries.ts';
import { review } from '../state/review.ts';
import { formatNumber } from '../text/format.ts';
import type { LayersGridProps } from './LayersGrid.tsx';
import type { GroupRow, IdRow } from './rows.ts';

export const ROW_HEIGHT = 32;
const APPROVE_BADGE = { ...STATUS_BADGES.waiting, label: 'Approve…' };

function keepFocusOnGrid(event: MouseEvent) {
  event.preventDefault();
  event.currentTarget.closest<HTMLElement>('[role=treegrid]')?.focus({ focusVisible: false });
}

export const HEADER = (
  <div role="row" aria-rowindex={1} className="layers-row layers-columns" style={{ height: ROW_HEIGHT }}>
    <span role="columnheader">ID</span>
    {LAYERS.map((layer) => (
      <span key={layer} role="columnheader">
        <LayerTag layer={layer} />
      </span>
    ))}
  </div>
);

export function GroupCell({ row, delegation }: { row: GroupRow; delegation: boolean }) {
  return (
    <span role="gridcell" aria-colspan={LAYERS.length + 1} className="inline">
      {row.expanded ? <ChevronDown className="faint" /> : <ChevronRight className="faint" />}
      <strong>{KINDS[row.kind].heading}</strong>
      <span className="number">{formatNumber(row.count)}</span>
      {row.kind === 'agent' && !delegation && <span className="faint truncate">· Delegation is off</span>}
    </span>
  );
}

export function IdCells({ row, selection, effects, ticks, onSelect }: { row: IdRow } & LayersGridProps) {
  const Icon = KIND_ICONS[row.kind];
  return (
    <>
      <span role="rowheader" className="inline" title={labelOf(row.lead)}>
        <span className="layers-tick">
          <Icon className="faint" />
          <input
            type="checkbox"
            tabIndex={-1}
            aria-label={`Select ${labelOf(row.lead)}`}
            checked={ticks.has(row)}
            onMouseDown={keepFocusOnGrid}
            onClick={(event) => event.stopPropagation()}
            onChange={() => ticks.toggle(row)}
          />
        </span>
        <span className="layers-id truncate">{labelOf(row.lead)}</span>
        <span className="layers-summary truncate">{summarizeEntry(row.lead)}</span>
      </span>
      {LAYERS.map((layer) => (
        <span key={layer} role="gridcell" className="layers-cell">
          {row.entries
            .filter(({ source }) => source.layer === layer)
            .map((entry) => (
              <button
                key={entry.key}
                type="button"
                tabIndex={-1}
                title={`${STATUS_BADGES[shownStatus(entry, effects)].label}: ${entry.source.path}`}
                aria-pressed={entry.key === selection.entryKey}
                onMouseDown={keepFocusOnGrid}
                onClick={(event) => {
                  event.stopPropagation();
                  onSelect({ rowKey: row.key, entryKey: entry.key });
                  const waiting = effects.withheld.get(entry.key)?.waiting;
                  if (waiting) review([waiting]);
                }}
              >
                {effects.withheld.get(entry.key)?.waiting ? (
                  <StatusBadge badge={APPROVE_BADGE} />
                ) : (
                  <EntryStatusBadge status={shownStatus(entry, effects)} />
                )}
              </button>
            ))}
        </span>
      ))}
    </>
  );
}
