import { KINDS } from '../../shared/kinds.ts';
import { OTHER_TOOL_NAMES, type OtherToolId } from '../../shared/other-tools.ts';
import type { Cell } from '../../shared/sync.ts';
import { Grid, type NameColumn } from '../components/Grid.tsx';
import { KIND_ICONS } from '../components/kind-icons.ts';
import { StatusBadge } from '../components/Tags.tsx';
import { countOf } from '../text/format.ts';
import { CELL_BADGES, type Row } from './cells.ts';
import './MatrixGrid.css';

const ENTRY_COLUMN: NameColumn<Row> = {
  heading: 'Entry',
  icon({ kind }) {
    const Icon = KIND_ICONS[kind];
    return <Icon className="faint" role="img" aria-label={KINDS[kind].noun} />;
  },
  name: ({ spelling }) => spelling,
};

function SyncState({ cell: { state, dropped } }: { cell: Cell }) {
  return (
    <span className="matrix-cell">
      <StatusBadge badge={CELL_BADGES[state]} />
      {dropped.length > 0 && (
        <span className="not-carried" title={`Does not carry over: ${dropped.join(', ')}`}>
          {countOf(dropped.length, 'key')} not carried
        </span>
      )}
    </span>
  );
}

interface MatrixGridProps {
  rows: readonly Row[];
  tools: readonly OtherToolId[];
  activeRow: Row;
  activeTool: OtherToolId;
  onSelect: (row: Row, tool: OtherToolId) => void;
  onEnter: () => void;
}

/** The grid has a row for each entry and a column for each tool. */
export function MatrixGrid({ rows, tools, activeRow, activeTool, onSelect, onEnter }: MatrixGridProps) {
  return (
    <Grid<Row>
      label="Entries by tool"
      className="matrix-grid"
      nameColumn={ENTRY_COLUMN}
      columns={tools.map((tool) => ({
        key: tool,
        heading: OTHER_TOOL_NAMES[tool],
        cell: ({ cells }) => <SyncState cell={cells[tool]} />,
        tooltip: ({ cells }) => cells[tool].detail,
      }))}
      rows={rows}
      activeKey={activeRow.key}
      activeColumn={activeTool}
      onActivate={(row, column) => onSelect(row, tools.find((tool) => tool === column) ?? activeTool)}
      onEnter={onEnter}
    />
  );
}
