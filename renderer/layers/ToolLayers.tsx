import { Layers } from 'lucide-react';
import { useCallback, useDeferredValue, useMemo, useState } from 'react';
import { hasOwnFile } from '../../shared/entry-rules.ts';
import type { InspectionView, ToolStart } from '../../shared/inspection.ts';
import { LOAD_STATES, type LoadingToolId, type ViewedToolId } from '../../shared/loading.ts';
import { shownSeverity } from '../../shared/problem-groups.ts';
import type { Verdict } from '../../shared/tool-rows.ts';
import { CreateButton } from '../components/EditButtons.tsx';
import { describeGaps, Examined } from '../components/Examined.tsx';
import { EmptyState, NoMatch, Notice } from '../components/Feedback.tsx';
import { SplitView } from '../components/Layout.tsx';
import { UnreadNotice } from '../components/NoEntries.tsx';
import { StoppedTools } from '../components/StoppedTools.tsx';
import { useSelectedRow } from '../components/useSelectedRow.ts';
import { rowKeyOf } from '../snapshot/entries.ts';
import { type ToolPlace, toolPlaceOfVerdict } from '../snapshot/figures.ts';
import {
  comparedTools,
  isAt,
  ownEntryOf,
  type Place,
  placeOfEntry,
  placeOfVerdict,
  presentTools,
  rowAt,
  toolRowsOf,
} from '../snapshot/tool-rows.ts';
import { useApp } from '../state/app.ts';
import { proposeEdit } from '../state/plans.ts';
import { shortenPath } from '../text/paths.ts';
import { useFigureColumns } from './figure-columns.tsx';
import { type ListProps, useGroups, useReportShown } from './list.ts';
import { SelectionBar } from './SelectionBar.tsx';
import { switchableOfRow } from './switches.ts';
import { ToolBar } from './ToolBar.tsx';
import { editFile, ToolDetail } from './ToolDetail.tsx';
import { ToolGrid } from './ToolGrid.tsx';
import {
  filterToolRows,
  groupOfRow,
  ROW_GROUPS,
  type RowGroup,
  rowsAs,
  type ShownRow,
  type ToolFilters,
} from './tool-filters.ts';
import { FigureNotices, NoneUnused } from './UsageBar.tsx';
import { useFigures } from './useFigures.ts';
import { useMultiSelection } from './useMultiSelection.ts';
import { filesOf, leadingVerdict } from './verdicts.ts';

/** With more rows than this, the group of what no tool reads starts collapsed. */
const MAX_UNREAD_SHOWN = 5;

interface ToolLayersProps extends ListProps<ToolFilters> {
  inspection: InspectionView;
  viewAs: LoadingToolId | 'all';
  start: ToolStart;
  onAssumeTrusted: (assume: boolean) => void;
}

interface Selection {
  rowKey?: string;
  /** The place picks one of the row's files, or finds the row if that has no key yet. */
  place?: Place;
  tool?: ViewedToolId;
  /** The group is set while the keyboard is on its heading. */
  group?: RowGroup;
}

function chosenVerdict(row: ShownRow, { place, tool }: Selection): Verdict | undefined {
  const verdicts = place ? row.verdicts.filter((verdict) => isAt(verdict, place)) : [];
  const exact = verdicts.filter(({ entry }) => entry.path === place?.path);
  const ofTool = exact.find((verdict) => verdict.tool === (tool ?? row.own?.tool));
  return ofTool ?? leadingVerdict(exact) ?? row.own ?? leadingVerdict(row.verdicts);
}

/** A tool neither sends nor uses a file that it ignores. */
function placesOf({ own, verdicts }: ShownRow): ToolPlace[] {
  return (own ? [own] : verdicts)
    .filter(({ entry }) => entry.state !== 'ignored')
    .sort((a, b) => LOAD_STATES.indexOf(a.entry.state) - LOAD_STATES.indexOf(b.entry.state))
    .map(toolPlaceOfVerdict);
}

const keysOf = ({ key }: ShownRow) => [key];

/** The list has what every tool that is present loads, or what one tool does. */
export function ToolLayers(props: ToolLayersProps) {
  const { workspace, snapshot, inspection, viewAs, start, sort, first, onClearFilters } = props;
  const [picked, setSelection] = useState<Selection>();
  const userHome = useApp((app) => app.userHome);
  const applied = useDeferredValue(props.filters);

  const everything = toolRowsOf(inspection);
  const problems = useMemo(
    () =>
      Map.groupBy(
        snapshot.diagnostics.filter((problem) => shownSeverity(problem) !== 'info'),
        ({ source }) => source.path,
      ),
    [snapshot.diagnostics],
  );
  const groupOf = useCallback((each: ShownRow) => groupOfRow(each, problems), [problems]);
  const all: ShownRow[] = useMemo(() => {
    const byGroup = Map.groupBy(viewAs === 'all' ? everything : rowsAs(everything, viewAs), groupOf);
    return ROW_GROUPS.flatMap((group) => byGroup.get(group) ?? []);
  }, [everything, viewAs, groupOf]);
  const tools = viewAs === 'all' ? presentTools(inspection) : [viewAs];
  const { figures, ranked, order } = useFigures(all, placesOf, { ...start, tools }, sort);
  const figuresOf = figures.of;
  const figureColumns = useFigureColumns(figures, sort, (by) => {
    setSelection({});
    props.onSort(by);
  });
  const found = useMemo(() => {
    const compared = [...new Set([...comparedTools(inspection), ...(viewAs === 'all' ? [] : [viewAs])])];
    return filterToolRows(ranked, applied, {
      compared,
      shorten: (path) => shortenPath(path, userHome, workspace.path),
      isNeverUsed: (each) => figuresOf(each).uses === 0,
    });
  }, [ranked, figuresOf, applied, inspection, viewAs, userHome, workspace.path]);

  // An entry that has just been created may reach the snapshot and the inspection after this list has opened.
  const firstPlace = useMemo(() => {
    if (!first.entryKey) return first.place;
    const entry = snapshot.entries.findLast((each) => each.key === first.entryKey || rowKeyOf(each) === first.entryKey);
    return entry && placeOfEntry(entry);
  }, [first, snapshot.entries]);
  const selection = picked ?? { place: firstPlace };
  const { rowKey, place } = selection;
  const chosen = useMemo(
    () => (rowKey ? found.find(({ key }) => key === rowKey) : undefined) ?? (place && rowAt(found, place)),
    [found, rowKey, place],
  );
  const row = useSelectedRow(
    found,
    ({ key }) => key,
    chosen,
    useMemo(() => [applied, order], [applied, order]),
  );
  // The unread rows are last. They stay in sight if they are few, were searched for, or hold the selection.
  const tooMany = found.at(-1 - MAX_UNREAD_SHOWN);
  const isFolded =
    tooMany && groupOf(tooMany) === 'unread' && !applied.query && !applied.state && row && groupOf(row) !== 'unread';
  const groups = useGroups(
    found,
    { order: ROW_GROUPS, groupOf, folded: isFolded ? 'unread' : undefined, isFlat: Boolean(sort) },
    applied,
  );
  const multiSelection = useMultiSelection(found, keysOf);
  const selected = useMemo(() => multiSelection.rows.map(switchableOfRow), [multiSelection.rows]);
  const verdict = row && chosenVerdict(row, selection);
  useReportShown(props.shown, verdict && placeOfVerdict(verdict));
  // The details wait for a second render, so that the rows are drawn first.
  const showsDetail = useDeferredValue(true, false);

  const [hasWorkspace, isJudging] = [Boolean(workspace.path), applied.state === 'never-used'];
  const viewed = inspection.tools.find(({ tool }) => tool === viewAs);
  const { gaps } = inspection.examined;

  const select = ({ key }: ShownRow, at?: Verdict) =>
    setSelection({ rowKey: key, place: at && placeOfVerdict(at), tool: at?.tool });

  /** The arrows step through the row's files, as they do through an ID's entries in Dotdeck's view. */
  function step(from: ShownRow, by: number) {
    const files = filesOf(from);
    const next = files[files.findIndex(({ path }) => path === verdict?.entry.path) + by];
    if (next) setSelection({ rowKey: from.key, place: placeOfVerdict(next.leading) });
  }

  function edit(from: ShownRow) {
    if (!verdict) return;
    // The selection stays on this file even if the edit makes another one lead.
    select(from, verdict);
    editFile(verdict);
  }

  function remove(from: ShownRow | undefined) {
    // The key would seem to delete the selected rows, most of which are other tools' files.
    if (!multiSelection.isEmpty) return;
    const own = from && verdict && ownEntryOf(verdict, from, snapshot.entries);
    if (own && hasOwnFile(own)) void proposeEdit({ type: 'delete', keys: [own.key] });
  }

  /** The result is false if no row has the file. */
  function goTo(path: string): boolean {
    const there = rowAt(all, { path });
    if (!there) return false;
    if (found.includes(there)) groups.open(groupOf(there));
    else onClearFilters();
    setSelection({ rowKey: there.key, place: { path } });
    return true;
  }

  return (
    <>
      <StoppedTools
        tools={inspection.tools.filter(({ tool }) => tools.includes(tool))}
        onShow={({ path }) => goTo(path)}
      />
      {viewed && <ToolBar tool={viewed} isAssumed={props.start.assumeTrusted} onAssume={props.onAssumeTrusted} />}
      {workspace.path && gaps.length > 0 && all.length > 0 && (
        <Notice severity="info">
          <strong>Not all was examined.</strong> {describeGaps(gaps)}
        </Notice>
      )}
      {viewAs === 'all' && <UnreadNotice kinds={['model-preset', 'task', 'memory']} />}
      {all.length > 0 && (
        <FigureNotices
          {...{ figures, hasWorkspace }}
          unused={isJudging ? found : []}
          onTurnOff={props.onTurnOffUsage}
        />
      )}
      {row && verdict ? (
        <SplitView
          wideList
          detail={
            showsDetail && (
              <ToolDetail
                {...props}
                {...{ row, verdict, tools, figures }}
                rows={everything}
                isRanked={Boolean(sort)}
                onSelect={(at) => select(row, at)}
                onGoTo={goTo}
              />
            )
          }
        >
          <ToolGrid
            rows={groups.rows}
            tools={tools}
            isOneTool={viewAs !== 'all'}
            problems={problems}
            whyStopped={(of) => inspection.tools.find(({ tool }) => tool === of)?.whyStopped}
            figureColumns={figureColumns}
            multiSelection={multiSelection}
            activeKey={selection.group ?? row.key}
            onSelect={select}
            onSelectGroup={(group) => setSelection({ ...selection, rowKey: row.key, group })}
            onToggle={groups.toggle}
            onStep={step}
            onEnter={edit}
            onDelete={remove}
          />
        </SplitView>
      ) : all.length > 0 && isJudging ? (
        <NoneUnused uses={figures.uses} onClear={onClearFilters} />
      ) : all.length > 0 ? (
        <NoMatch onClear={onClearFilters}>
          {applied.query ? (
            'The search looks at names, descriptions and paths.'
          ) : (
            <Examined examined={inspection.examined} />
          )}
        </NoMatch>
      ) : (
        <EmptyState icon={Layers} title="No agent files were found" actions={<CreateButton label="Create an entry…" />}>
          <Examined examined={inspection.examined} />
        </EmptyState>
      )}
      {!multiSelection.isEmpty && (
        <SelectionBar
          rows={selected}
          asked={{ ...start, tools: [...new Set([...presentTools(inspection), ...tools])] }}
          figures={multiSelection.rows.map(figuresOf)}
          hasWorkspace={hasWorkspace}
          onClear={multiSelection.clear}
        />
      )}
    </>
  );
}
