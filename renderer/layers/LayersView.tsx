import { Layers } from 'lucide-react';
import { useDeferredValue, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { KIND_IDS, KINDS, type Kind } from '../../shared/kinds.ts';
import { STATUS_BADGES } from '../components/badges.ts';
import { CreateButton, HistoryButton } from '../components/EditButtons.tsx';
import { NoMatch } from '../components/Feedback.tsx';
import { type Option, SearchInput, Select } from '../components/Inputs.tsx';
import { SplitView, ViewHeader } from '../components/Layout.tsx';
import { NoEntries, UnreadNotice } from '../components/NoEntries.tsx';
import { OpenButtons } from '../components/OpenButtons.tsx';
import { useSelectedRow } from '../components/useSelectedRow.ts';
import { approvalEffectsOf, type ShownStatus } from '../snapshot/entries.ts';
import { useNavigation } from '../state/navigation.ts';
import type { ViewProps } from '../state/workspace.ts';
import { EntryDetail } from './EntryDetail.tsx';
import { LayersGrid, type Selection } from './LayersGrid.tsx';
import { type Filters, filterRows, groupById, withGroups } from './rows.ts';
import { SelectionBar } from './SelectionBar.tsx';
import { useMultiSelection } from './useMultiSelection.ts';

const NO_FILTERS: Filters = { query: '', kind: '', status: '' };
const KIND_OPTIONS: Option<Filters['kind']>[] = [
  { value: '', label: 'All kinds' },
  ...KIND_IDS.map((value) => ({ value, label: KINDS[value].heading })),
];
const STATUS_OPTIONS: Option<Filters['status']>[] = [
  { value: '', label: 'Any status' },
  ...Object.entries(STATUS_BADGES).map(([value, { label }]) => ({ value: value as ShownStatus, label })),
];

export function LayersView({ snapshot, summary }: ViewProps) {
  const target = useNavigation((navigation) => navigation.target);
  const [filters, setFilters] = useState<Filters>({ ...NO_FILTERS, kind: target.kind ?? '' });
  const [collapsed, setCollapsed] = useState<ReadonlySet<Kind>>(new Set());
  // An entry that has just been created is named by its row, since its own key is not known yet.
  const [selection, setSelection] = useState<Selection>({ entryKey: target.entryKey, rowKey: target.entryKey });

  const applied = useDeferredValue(filters);
  const effects = useMemo(() => approvalEffectsOf(summary), [summary]);
  const all = useMemo(
    () => groupById(snapshot.entries).sort((a, b) => KIND_IDS.indexOf(a.kind) - KIND_IDS.indexOf(b.kind)),
    [snapshot.entries],
  );
  const found = useMemo(() => filterRows(all, applied, effects), [all, applied, effects]);
  const rows = useMemo(() => withGroups(found, collapsed), [found, collapsed]);

  // When the selected file moves, the selection stays on its ID; when that goes, it moves to the next row.
  const chosen = found.find(
    ({ key, entries }) => key === selection.rowKey || entries.some((one) => one.key === selection.entryKey),
  );
  const row = useSelectedRow(found, ({ key }) => key, chosen, applied);
  const entry = row?.entries.find(({ key }) => key === selection.entryKey) ?? row?.primary;
  const shown = useRef({ row, entry });
  // A deletion can uncover a weaker layer's entry. The selection moves on, or a second Delete would meet that one.
  useLayoutEffect(() => {
    const before = shown.current;
    shown.current = { row, entry };
    if (!row || before.row?.key !== row.key || before.entry?.status !== 'effective') return;
    const rest = before.row.entries.filter(({ key }) => key !== before.entry?.key);
    if (row.entries.length !== rest.length || !row.entries.every(({ key }, at) => key === rest[at]?.key)) return;
    const next = found[found.indexOf(row) + 1] ?? found[found.indexOf(row) - 1];
    if (next) setSelection({ rowKey: next.key });
  });
  // The details wait for a second render, so that the rows are drawn first.
  const showsDetail = useDeferredValue(true, false);
  const multiSelection = useMultiSelection(found, entry);

  const filter = (change: Partial<Filters>) => {
    setFilters({ ...filters, ...change });
    setCollapsed(new Set());
  };
  const toggle = (kind: Kind) =>
    setCollapsed(new Set(KIND_IDS.filter((other) => collapsed.has(other) !== (other === kind))));

  return (
    <>
      <ViewHeader title="Layers">
        <SearchInput label="Search entries" value={filters.query} onChange={(query) => filter({ query })} />
        <Select aria-label="Kind" options={KIND_OPTIONS} value={filters.kind} onChange={(kind) => filter({ kind })} />
        <Select
          aria-label="Status"
          options={STATUS_OPTIONS}
          value={filters.status}
          onChange={(status) => filter({ status })}
        />
        <span className="header-actions inline">
          <HistoryButton />
          <CreateButton kind={filters.kind || undefined} />
        </span>
      </ViewHeader>
      {all.length > 0 && <UnreadNotice kinds={applied.kind ? [applied.kind] : KIND_IDS} />}
      {row && entry ? (
        <SplitView
          detail={
            showsDetail && (
              <EntryDetail
                entry={entry}
                candidates={row.entries}
                effects={effects}
                diagnostics={snapshot.diagnostics}
                entries={snapshot.entries}
                delegation={summary.delegation}
                roots={summary.roots}
                onSelect={({ key }) => setSelection({ rowKey: row.key, entryKey: key })}
              />
            )
          }
        >
          <LayersGrid
            rows={rows}
            selection={{ rowKey: row.key, entryKey: entry.key, group: selection.group }}
            effects={effects}
            delegation={summary.delegation}
            onSelect={setSelection}
            onToggle={toggle}
            multiSelection={multiSelection}
          />
          {!multiSelection.isEmpty && <SelectionBar entries={multiSelection.entries} onClear={multiSelection.clear} />}
        </SplitView>
      ) : all.length > 0 ? (
        <NoMatch onClear={() => filter(NO_FILTERS)}>The search looks at IDs and descriptions.</NoMatch>
      ) : (
        <NoEntries
          kinds={KIND_IDS}
          icon={Layers}
          title="No entries here yet"
          actions={
            <>
              <OpenButtons />
              <CreateButton label="Create an entry…" />
            </>
          }
        >
          Prompts, skills, servers, agents and tasks appear here as soon as they are saved in a <code>.agents</code>{' '}
          folder.
        </NoEntries>
      )}
    </>
  );
}
