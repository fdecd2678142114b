// biome-ignore-all lint/a11y/useSemanticElements: a virtual grid cannot be a table element.
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus and names its active cell.
import { type KeyboardEvent, useId } from 'react';
import { KINDS } from '../../shared/kinds.ts';
import { OTHER_TOOL_NAMES, type OtherToolId } from '../../shared/other-tools.ts';
import { KIND_ICONS } from '../components/kind-icons.ts';
import { StatusBadge } from '../components/Tags.tsx';
import { VirtualList } from '../components/VirtualList.tsx';
import { countOf } from '../text/format.ts';
import { CELL_BADGES, type Row } from './cells.ts';
import './MatrixGrid.css';

const ROW_HEIGHT = 32;

interface MatrixGridProps {
  rows: readonly Row[];
  tools: readonly OtherToolId[];
  activeRow: Row;
  activeTool: OtherToolId;
  onSelect: (row: Row, tool: OtherToolId) => void;
  onEnter: () => void;
}

export function MatrixGrid({ rows, tools, activeRow, activeTool, onSelect, onEnter }: MatrixGridProps) {
  const id = useId();
  const activeIndex = rows.indexOf(activeRow);

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowLeft: -1, ArrowRight: 1, Enter: 0 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    if (step === 0) onEnter();
    else onSelect(activeRow, tools[tools.indexOf(activeTool) + step] ?? activeTool);
  }

  function cellsOf(row: Row, index: number) {
    const Icon = KIND_ICONS[row.kind];
    return (
      <>
        <span role="rowheader" className="inline" title={row.spelling}>
          <Icon className="faint" role="img" aria-label={KINDS[row.kind].noun} />
          <span className="truncate">{row.spelling}</span>
        </span>
        {tools.map((tool) => {
          const { state, detail, dropped } = row.cells[tool];
          return (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the grid takes the keys.
            <span
              key={tool}
              id={`${id}-${index}-${tool}`}
              role="gridcell"
              title={detail}
              aria-selected={row === activeRow && tool === activeTool}
              onClick={(event) => {
                event.stopPropagation();
                onSelect(row, tool);
              }}
            >
              <StatusBadge badge={CELL_BADGES[state]} />
              {dropped.length > 0 && (
                <span className="not-carried" title={`Does not carry over: ${dropped.join(', ')}`}>
                  {countOf(dropped.length, 'key')} not carried
                </span>
              )}
            </span>
          );
        })}
      </>
    );
  }

  return (
    <VirtualList
      role="grid"
      aria-label="Entries by tool"
      aria-rowcount={rows.length + 1}
      aria-activedescendant={`${id}-${activeIndex}-${activeTool}`}
      style={{ containerType: 'inline-size' }}
      header={
        <div role="row" aria-rowindex={1} className="matrix-row matrix-columns" style={{ height: ROW_HEIGHT }}>
          <span role="columnheader">Entry</span>
          {tools.map((tool) => (
            <span key={tool} role="columnheader">
              {OTHER_TOOL_NAMES[tool]}
            </span>
          ))}
        </div>
      }
      rows={rows}
      rowHeight={ROW_HEIGHT}
      activeIndex={activeIndex}
      activeKey={activeRow.key}
      onActivate={(row) => onSelect(row, activeTool)}
      onKeyDown={onKeyDown}
      rowProps={(row, index) => ({
        role: 'row',
        'aria-rowindex': index + 2,
        className: 'matrix-row',
        children: cellsOf(row, index),
      })}
    />
  );
}
