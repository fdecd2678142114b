import type { MouseEvent } from 'react';
import { labelOf } from '../../shared/agent-names.ts';
import { hasOwnFile } from '../../shared/entry-rules.ts';
import { KINDS, type Kind, summarizeEntry } from '../../shared/kinds.ts';
import type { Entry } from '../../shared/manifest.ts';
import type { Layer } from '../../shared/vocabulary.ts';
import { STATUS_BADGES } from '../components/badges.ts';
import { Grid, type GridColumn, type NameColumn } from '../components/Grid.tsx';
import { KIND_ICONS } from '../components/kind-icons.ts';
import { LayerTag, StatusBadge } from '../components/Tags.tsx';
import type { ApprovalEffects } from '../snapshot/entries.ts';
import { shownStatus } from '../snapshot/entries.ts';
import { proposeEdit } from '../state/plans.ts';
import { review } from '../state/review.ts';
import { formatNumber } from '../text/format.ts';
import { editEntry } from './EntryActions.tsx';
import { UpdateMark } from './InstalledSkills.tsx';
import type { GroupRow, IdRow, Row } from './rows.ts';
import type { EntrySelection } from './useMultiSelection.ts';
import './LayersGrid.css';

const APPROVE_BADGE = { ...STATUS_BADGES.waiting, label: 'Approve…' };

const ID_COLUMN: NameColumn<IdRow> = {
  heading: 'ID',
  icon({ kind }) {
    const Icon = KIND_ICONS[kind];
    return <Icon className="faint" />;
  },
  name: ({ primary }) => labelOf(primary),
  mark: ({ kind, entries }) => kind === 'skill' && <UpdateMark paths={entries.map(({ source }) => source.path)} />,
  summary: ({ primary }) => summarizeEntry(primary),
};

export interface Selection {
  rowKey?: string;
  entryKey?: string;
  /** The group is set while the keyboard is on its heading. The details then stay as they were. */
  group?: Kind;
}

interface EntryButtonProps {
  entry: Entry;
  effects: ApprovalEffects;
  isSelected: boolean;
  onSelect: () => void;
}

/** A click selects the entry, and also opens its review if it waits for approval. */
function EntryButton({ entry, effects, isSelected, onSelect }: EntryButtonProps) {
  const badge = STATUS_BADGES[shownStatus(entry, effects)];
  const waiting = effects.withheld.get(entry.key)?.waiting;
  function click(event: MouseEvent) {
    event.stopPropagation();
    onSelect();
    if (waiting) review([waiting]);
  }
  return (
    <button
      type="button"
      tabIndex={-1}
      title={`${badge.label}: ${entry.source.path}`}
      aria-pressed={isSelected}
      onClick={click}
    >
      <StatusBadge badge={waiting ? APPROVE_BADGE : badge} />
    </button>
  );
}

interface LayersGridProps {
  rows: readonly Row[];
  layers: readonly Layer[];
  selection: Selection;
  effects: ApprovalEffects;
  delegation: boolean;
  figureColumns: readonly GridColumn<IdRow>[];
  multiSelection: EntrySelection;
  onSelect: (selection: Selection) => void;
  onToggle: (kind: Kind) => void;
}

/** The grid has a row for each ID, grouped by kind, and a column for each layer that holds an entry. */
export function LayersGrid({
  rows,
  layers,
  selection,
  effects,
  delegation,
  figureColumns,
  multiSelection,
  onSelect,
  onToggle,
}: LayersGridProps) {
  const isSelected = ({ key }: Entry) => key === selection.entryKey;
  const select = (row: IdRow, entry: Entry) => onSelect({ rowKey: row.key, entryKey: entry.key });

  function cellOf(row: IdRow, layer: Layer) {
    const entries = row.entries.filter(({ source }) => source.layer === layer);
    if (entries.length === 0) return null;
    return (
      <span className="layers-entries">
        {entries.map((entry) => (
          <EntryButton
            key={entry.key}
            entry={entry}
            effects={effects}
            isSelected={isSelected(entry)}
            onSelect={() => select(row, entry)}
          />
        ))}
      </span>
    );
  }

  /** The arrows step through entries and not columns, since a layer may hold none of an ID, or several. */
  function step(row: IdRow, by: number) {
    const next = row.entries[row.entries.findIndex(isSelected) + by];
    if (next) select(row, next);
  }

  function edit(row: IdRow) {
    const entry = row.entries.find(isSelected);
    if (!entry) return;
    // The selection stays on this entry even if the edit makes another one win.
    select(row, entry);
    editEntry(entry);
  }

  function remove(row: IdRow | undefined) {
    const chosen = multiSelection.isEmpty ? (row?.entries.filter(isSelected) ?? []) : multiSelection.entries;
    const keys = chosen.filter(hasOwnFile).map(({ key }) => key);
    if (keys.length > 0) void proposeEdit({ type: 'delete', keys });
  }

  return (
    <Grid<IdRow, GroupRow>
      label="Entries by layer"
      className="layers-grid"
      nameColumn={ID_COLUMN}
      columns={[
        ...layers.map((layer) => ({
          key: layer,
          heading: <LayerTag layer={layer} />,
          cell: (row: IdRow) => cellOf(row, layer),
        })),
        ...figureColumns,
      ]}
      rows={rows}
      activeKey={selection.group ?? selection.rowKey}
      onActivate={({ key }) => onSelect({ rowKey: key })}
      onStep={step}
      onEnter={edit}
      onDelete={remove}
      multiSelection={multiSelection}
      groups={{
        heading: ({ kind, count }) => (
          <>
            <strong>{KINDS[kind].heading}</strong>
            <span className="number">{formatNumber(count)}</span>
            {kind === 'agent' && !delegation && <span className="faint truncate">· Delegation is off</span>}
          </>
        ),
        onActivate: ({ kind }) => onSelect({ ...selection, group: kind }),
        onToggle: ({ kind }) => onToggle(kind),
      }}
    />
  );
}
