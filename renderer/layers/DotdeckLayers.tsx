import { Layers } from 'lucide-react';
import { useDeferredValue, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { hasOwnFile } from '../../shared/entry-rules.ts';
import type { InspectionView } from '../../shared/inspection.ts';
import { KIND_IDS } from '../../shared/kinds.ts';
import { LAYERS } from '../../shared/vocabulary.ts';
import { CreateButton } from '../components/EditButtons.tsx';
import { NoMatch } from '../components/Feedback.tsx';
import { SplitView } from '../components/Layout.tsx';
import { NoEntries, UnreadNotice } from '../components/NoEntries.tsx';
import { OpenButtons } from '../components/OpenButtons.tsx';
import { useSelectedRow } from '../components/useSelectedRow.ts';
import { approvalEffectsOf } from '../snapshot/entries.ts';
import { toolPlaceOfEntry } from '../snapshot/figures.ts';
import { entryAt, placeOfEntry, presentTools } from '../snapshot/tool-rows.ts';
import { costDetailOf } from './CostDetail.tsx';
import { EntryDetail } from './EntryDetail.tsx';
import { useFigureColumns } from './figure-columns.tsx';
import { LayersGrid, type Selection } from './LayersGrid.tsx';
import { type ListProps, useGroups, useReportShown } from './list.ts';
import { type Filters, filterRows, groupById, type IdRow, kindsOf } from './rows.ts';
import { SelectionBar } from './SelectionBar.tsx';
import { switchableOfEntries } from './switches.ts';
import { FigureNotices, NoneUnused } from './UsageBar.tsx';
import { useFigures } from './useFigures.ts';
import { useEntrySelection } from './useMultiSelection.ts';

const BY_KIND = { order: KIND_IDS, groupOf: ({ kind }: IdRow) => kind };

const placesOf = ({ primary, entries }: IdRow) => [...new Set([primary, ...entries])].map(toolPlaceOfEntry);

/** The list has Dotdeck's own entries, with a column for each layer. */
export function DotdeckLayers({
  workspace,
  snapshot,
  summary,
  inspection,
  filters,
  sort,
  onSort,
  onTurnOffUsage,
  first,
  shown: reported,
  onClearFilters,
}: ListProps<Filters> & { inspection: InspectionView | undefined }) {
  const [selection, setSelection] = useState<Selection>(() => {
    const key = first.entryKey ?? (first.place && entryAt(snapshot.entries, first.place)?.key);
    return { entryKey: key, rowKey: key };
  });

  const applied = useDeferredValue(filters);
  const effects = useMemo(() => approvalEffectsOf(summary), [summary]);
  const all = useMemo(
    () => groupById(snapshot.entries).sort((a, b) => KIND_IDS.indexOf(a.kind) - KIND_IDS.indexOf(b.kind)),
    [snapshot.entries],
  );
  const { figures, ranked, order } = useFigures(all, placesOf, { tools: ['dotdeck'] }, sort);
  const figuresOf = figures.of;
  const found = useMemo(
    () => filterRows(ranked, applied, effects, (each) => figuresOf(each).uses === 0),
    [ranked, applied, effects, figuresOf],
  );
  const { rows, toggle } = useGroups(found, { ...BY_KIND, isFlat: Boolean(sort) }, applied);
  const figureColumns = useFigureColumns(figures, sort, (by) => {
    setSelection({});
    onSort(by);
  });
  const layers = useMemo(
    () => LAYERS.filter((layer) => snapshot.entries.some(({ source }) => source.layer === layer)),
    [snapshot.entries],
  );

  // When the selected file moves, the selection stays on its ID; when that goes, it moves to the next row.
  const chosen = found.find(
    ({ key, entries }) => key === selection.rowKey || entries.some((one) => one.key === selection.entryKey),
  );
  const row = useSelectedRow(
    found,
    ({ key }) => key,
    chosen,
    useMemo(() => [applied, order], [applied, order]),
  );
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
  const multiSelection = useEntrySelection(found, entry);
  const selected = useMemo(
    () => multiSelection.rows.map(({ entries }) => switchableOfEntries(entries)),
    [multiSelection.rows],
  );
  const [hasWorkspace, isJudging] = [Boolean(workspace.path), applied.status === 'never-used'];
  useReportShown(reported, entry && placeOfEntry(entry));

  return (
    <>
      {all.length > 0 && <UnreadNotice kinds={kindsOf(applied.kind)} />}
      {all.length > 0 && (
        <FigureNotices {...{ figures, hasWorkspace }} unused={isJudging ? found : []} onTurnOff={onTurnOffUsage} />
      )}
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
                hasWorkspace={hasWorkspace}
                onSelect={({ key }) => setSelection({ rowKey: row.key, entryKey: key })}
                isRanked={Boolean(sort)}
                cost={costDetailOf({
                  figures: figuresOf(row),
                  asked: figures.asked,
                  switchable: switchableOfEntries(row.entries),
                  own: row.primary,
                  hasWorkspace,
                })}
              />
            )
          }
        >
          <LayersGrid
            rows={rows}
            layers={layers}
            selection={{ rowKey: row.key, entryKey: entry.key, group: selection.group }}
            effects={effects}
            delegation={summary.delegation}
            onSelect={setSelection}
            onToggle={toggle}
            figureColumns={figureColumns}
            multiSelection={multiSelection}
          />
        </SplitView>
      ) : all.length > 0 && isJudging ? (
        <NoneUnused uses={figures.uses} onClear={onClearFilters} />
      ) : all.length > 0 ? (
        <NoMatch onClear={onClearFilters}>The search looks at IDs and descriptions.</NoMatch>
      ) : (
        <NoEntries
          kinds={KIND_IDS}
          icon={Layers}
          title="No entries here yet"
          titleBesideOthers="Dotdeck has no entries of its own here"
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
      {!multiSelection.isEmpty && (
        <SelectionBar
          rows={selected}
          asked={{ tools: presentTools(inspection) }}
          figures={multiSelection.rows.map(figuresOf)}
          hasWorkspace={hasWorkspace}
          deletable={multiSelection.entries.filter(hasOwnFile).map(({ key }) => key)}
          onClear={multiSelection.clear}
        />
      )}
    </>
  );
}
