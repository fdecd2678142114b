import { Globe } from 'lucide-react';
import { type CSSProperties, type MouseEvent, useLayoutEffect, useRef, useState } from 'react';
import { capitalize } from '../../shared/count.ts';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { LOAD_STATE_LABELS, LOADED_KINDS, TOOL_NAMES, type ViewedToolId } from '../../shared/loading.ts';
import { countedEntry, isNamedByPath, isPartOfFile, realPathOf, type Verdict } from '../../shared/tool-rows.ts';
import { Grid, type GridColumn, type MultiSelection, type NameColumn } from '../components/Grid.tsx';
import { KIND_ICONS } from '../components/kind-icons.ts';
import { LoadBadge, SeverityIcon } from '../components/Tags.tsx';
import { useShortPath } from '../state/app.ts';
import { formatNumber } from '../text/format.ts';
import { UpdateMark } from './InstalledSkills.tsx';
import type { GroupRow } from './rows.ts';
import type { RowGroup, ShownRow } from './tool-filters.ts';
import { filesOf, withoutStop, withoutSubject } from './verdicts.ts';
import './ToolGrid.css';

/** The names and the figures keep this many pixels, and the tools' columns share the rest. */
const KEPT_WIDTH = 360;
/** In a narrower list, one tool's reasons are left to the details. */
const WIDTH_FOR_REASONS = 600;
const COLUMN_WIDTH = { least: 22, most: 104 };

/** A narrow column is headed by the first of these, and a very narrow one by the second. */
const SHORT_NAMES: Record<ViewedToolId, [string, string]> = {
  dotdeck: ['Dotdeck', 'Dd'],
  'claude-code': ['Claude', 'Cl'],
  codex: ['Codex', 'Cx'],
  gemini: ['Gemini', 'Ge'],
  opencode: ['OpenCode', 'OC'],
  cursor: ['Cursor', 'Cu'],
  vscode: ['VS Code', 'VS'],
};

/** As a column narrows, its cells lose their icons, then show icons in place of words, and then its heading shortens. */
function densityOf(width: number) {
  return width >= 96 ? 'full' : width >= 78 ? 'words' : width >= 50 ? 'icons' : 'narrow';
}

function useWidth() {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const measure = () => setWidth(element.clientWidth);
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return { ref, width };
}

interface ToolGridProps {
  rows: readonly (ShownRow | GroupRow<RowGroup>)[];
  tools: readonly ViewedToolId[];
  isOneTool: boolean;
  /** The errors and warnings go by their files. */
  problems: ReadonlyMap<string, readonly Diagnostic[]>;
  whyStopped: (tool: ViewedToolId) => string | undefined;
  figureColumns: readonly GridColumn<ShownRow>[];
  multiSelection: MultiSelection<ShownRow>;
  activeKey: string;
  onSelect: (row: ShownRow, verdict?: Verdict) => void;
  onSelectGroup: (group: RowGroup) => void;
  onToggle: (group: RowGroup) => void;
  onStep: (row: ShownRow, step: number) => void;
  onEnter: (row: ShownRow) => void;
  onDelete: (row: ShownRow | undefined) => void;
}

/** The grid has a row for each thing that a tool could load, grouped by kind, and a column for each tool. */
export function ToolGrid({ tools, isOneTool, problems, whyStopped, onSelect, ...props }: ToolGridProps) {
  const shorten = useShortPath();
  const { ref, width } = useWidth();
  const room = isOneTool ? COLUMN_WIDTH.most : Math.floor((width - KEPT_WIDTH) / tools.length);
  const showsReasons = isOneTool && width >= WIDTH_FOR_REASONS;
  const density = densityOf(room);
  const columnWidth = Math.min(Math.max(room, COLUMN_WIDTH.least), density === 'narrow' ? 40 : COLUMN_WIDTH.most);

  const entryOf = (row: ShownRow, tool: ViewedToolId) => row.own?.entry ?? countedEntry(row, tool);

  function problemOf(row: ShownRow): Diagnostic | undefined {
    const found = (row.own ? [row.own] : row.verdicts).flatMap((verdict) =>
      (problems.get(verdict.entry.path) ?? []).filter(
        ({ source, tools: affected }) =>
          (!row.own || affected?.some((tool) => tool === verdict.tool)) &&
          (!isPartOfFile(verdict) || source.line === verdict.entry.line),
      ),
    );
    return found.find(({ severity }) => severity === 'error') ?? found[0];
  }

  function summaryOf(row: ShownRow): string {
    const description = row.verdicts.find(({ entry }) => entry.description)?.entry.description;
    const paths = filesOf(row).map(({ path }) => shorten(path));
    if (!isNamedByPath(row)) return description ?? paths.join(', ');
    const importedBy = row.verdicts.find(({ entry }) => entry.importedBy)?.entry.importedBy;
    if (paths.length > 1) return `also as ${paths.filter((path) => !row.name.endsWith(path)).join(', ')}`;
    return importedBy ? `imported by ${shorten(importedBy)}` : '';
  }

  const nameColumn: NameColumn<ShownRow> = {
    heading: 'Name',
    icon(row) {
      const [Icon, problem] = [KIND_ICONS[row.kind], problemOf(row)];
      return problem ? <SeverityIcon severity={problem.severity} /> : <Icon className="faint" />;
    },
    name: ({ name }) => name,
    isPath: isNamedByPath,
    mark: ({ layer, kind, verdicts }) => (
      <>
        {layer === 'global' && (
          <span className="global-mark" role="img" aria-label="Global" title="Global: from your own files">
            <Globe />
          </span>
        )}
        {kind === 'skill' && <UpdateMark paths={verdicts.flatMap(({ entry }) => [entry.path, realPathOf(entry)])} />}
      </>
    ),
    summary: isOneTool ? undefined : summaryOf,
  };

  function columnOf(tool: ViewedToolId) {
    const [short, shortest] = SHORT_NAMES[tool];
    const shown = { full: TOOL_NAMES[tool], words: short, icons: short, narrow: shortest }[density];
    const stop = whyStopped(tool);
    function cell(row: ShownRow) {
      const entry = entryOf(row, tool);
      if (!entry) return null;
      function choose(event: MouseEvent) {
        event.stopPropagation();
        if (entry) onSelect(row, { tool, entry });
      }
      return (
        <button type="button" tabIndex={-1} className="tool-cell" data-stopped={Boolean(stop)} onClick={choose}>
          <LoadBadge state={entry.state} />
        </button>
      );
    }
    return {
      key: tool,
      heading:
        shown === TOOL_NAMES[tool] && !stop ? (
          shown
        ) : (
          <span
            role="img"
            className={stop && 'tool-stopped'}
            aria-label={stop ? `${TOOL_NAMES[tool]}, stopped` : TOOL_NAMES[tool]}
            title={stop ?? TOOL_NAMES[tool]}
          >
            {shown}
          </span>
        ),
      cell,
      tooltip(row: ShownRow) {
        const entry = entryOf(row, tool);
        return entry ? `${LOAD_STATE_LABELS[entry.state]}: ${entry.reason}` : `${TOOL_NAMES[tool]} has no such entry.`;
      },
    };
  }

  const reasonColumn = {
    key: 'reason',
    heading: 'Why',
    cell: ({ own }: ShownRow) => (
      <span className="tool-reason truncate">
        {own && capitalize(withoutSubject(withoutStop(own, whyStopped(own.tool))))}
      </span>
    ),
    tooltip: ({ own }: ShownRow) => own?.entry.reason ?? '',
  };

  return (
    <div
      ref={ref}
      className="tool-grid-frame"
      data-density={density}
      style={{ '--tool-width': `${columnWidth}px` } as CSSProperties}
    >
      <Grid<ShownRow, GroupRow<RowGroup>>
        label="Entries by tool"
        className="tool-grid"
        nameColumn={nameColumn}
        columns={[...tools.map(columnOf), ...(showsReasons ? [reasonColumn] : []), ...props.figureColumns]}
        multiSelection={props.multiSelection}
        rows={props.rows}
        activeKey={props.activeKey}
        onActivate={(row) => onSelect(row)}
        onStep={props.onStep}
        onEnter={props.onEnter}
        onDelete={props.onDelete}
        groups={{
          heading: ({ kind, count }) => (
            <>
              <strong>{kind === 'unread' ? 'Not read here by your tools' : LOADED_KINDS[kind].heading}</strong>
              <span className="number">{formatNumber(count)}</span>
            </>
          ),
          onActivate: ({ kind }) => props.onSelectGroup(kind),
          onToggle: ({ kind }) => props.onToggle(kind),
        }}
      />
    </div>
  );
}
