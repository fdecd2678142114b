import { TriangleAlert } from 'lucide-react';
import { KINDS } from '../../shared/kinds.ts';
import { OTHER_TOOL_NAMES, type OtherToolId } from '../../shared/other-tools.ts';
import type { Cell } from '../../shared/sync.ts';
import { Grid, type NameColumn } from '../components/Grid.tsx';
import { KIND_ICONS } from '../components/kind-icons.ts';
import { StatusBadge } from '../components/Tags.tsx';
import { badgeOf, type Row } from './cells.ts';
import { describeDropped } from './DroppedKeys.tsx';
import './MatrixGrid.css';

const ENTRY_COLUMN: NameColumn<Row> = {
  heading: 'Entry',
  icon({ kind }) {
    const Icon = KIND_ICONS[kind];
    return <Icon className="faint" role="img" aria-label={KINDS[kind].noun} />;
  },
  name: ({ spelling }) => spelling,
};

/** A row is one line high, so an icon stands for the keys that are not carried. Its tooltip and the details name them. */
function SyncState({ cell }: { cell: Cell }) {
  const { dropped } = cell;
  const notCarried = dropped.length > 0 && describeDropped(dropped);
  return (
    <>
      <StatusBadge badge={badgeOf(cell)} />
      {notCarried && (
        <span className="not-carried" role="img" aria-label={notCarried} title={notCarried}>
          <TriangleAlert />
        </span>
      )}
    </>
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
