import type { HTMLAttributes, KeyboardEvent, MouseEvent } from 'react';
import { hasOwnFile } from '../../shared/entry-rules.ts';
import type { Kind } from '../../shared/kinds.ts';
import { VirtualList } from '../components/VirtualList.tsx';
import type { ApprovalEffects } from '../snapshot/entries.ts';
import { proposeEdit } from '../state/plans.ts';
import { editEntry } from './EntryActions.tsx';
import { GroupCell, HEADER, IdCells, ROW_HEIGHT } from './LayersCells.tsx';
import type { IdRow, Row } from './rows.ts';
import type { MultiSelection } from './useMultiSelection.ts';
import './LayersGrid.css';

export interface Selection {
  rowKey?: string;
  entryKey?: string;
  /** Set while the keyboard is on a group's heading; the details then stay as they were. */
  group?: Kind;
}

export interface LayersGridProps {
  rows: readonly Row[];
  selection: Selection;
  effects: ApprovalEffects;
  delegation: boolean;
  ticks: MultiSelection;
  onSelect: (selection: Selection) => void;
  onToggle: (kind: Kind) => void;
}

export function LayersGrid(props: LayersGridProps) {
  const { rows, selection, delegation, ticks, onSelect, onToggle } = props;
  const activeIndex = rows.findIndex(({ key }) => key === (selection.group ?? selection.rowKey));
  const activate = (row: Row) => onSelect('entries' in row ? { rowKey: row.key } : { ...selection, group: row.kind });
  const isTicking = ticks.entries.length > 0;
  const tickUpTo = (index: number) =>
    ticks.add(rows.slice(Math.max(Math.min(index, activeIndex), 0), Math.max(index, activeIndex) + 1));

  /** Left and right step through the layers of an ID, or fold a group. */
  function moveSideways(event: KeyboardEvent) {
    const row = rows[activeIndex];
    const step = { ArrowLeft: -1, ArrowRight: 1, Enter: 0, ' ': 0 }[event.key];
    if (!row || step === undefined) return;
    event.preventDefault();
    if ('entries' in row) {
      const next = row.entries[row.entries.findIndex(({ key }) => key === selection.entryKey) + step];
      if (next) onSelect({ rowKey: row.key, entryKey: next.key });
    } else if (step === 0 || step > 0 !== row.expanded) onToggle(row.kind);
  }

  /** Runs before the list moves its active row, so that Shift with an arrow ticks the row left and the row reached. */
  function actOnKey(event: KeyboardEvent) {
    const row = rows[activeIndex];
    const idRow = row && 'entries' in row ? row : undefined;
    const entry = idRow?.entries.find(({ key }) => key === selection.entryKey);
    const doomed = (isTicking ? ticks.entries : entry ? [entry] : []).filter(hasOwnFile);
    const remove = () => doomed.length > 0 && proposeEdit({ type: 'delete', keys: doomed.map(({ key }) => key) });
    const actions: Record<string, () => unknown> = {
      ' ': () => idRow && ticks.toggle(idRow),
      Enter: () => entry && editEntry(entry),
      Escape: ticks.clear,
      Delete: remove,
      'Mod+Backspace': remove,
      'Mod+a': () => ticks.add(rows),
      'Shift+ArrowDown': () => tickUpTo(activeIndex + 1),
      'Shift+ArrowUp': () => tickUpTo(Math.max(activeIndex - 1, 0)),
    };
    const action =
      actions[`${event.ctrlKey || event.metaKey ? 'Mod+' : ''}${event.shiftKey ? 'Shift+' : ''}${event.key}`];
    if (action) event.preventDefault();
    action?.();
  }

  function click(event: MouseEvent, row: IdRow, index: number) {
    if (event.shiftKey) tickUpTo(index);
    else if (event.ctrlKey || event.metaKey) ticks.toggle(row);
    activate(row);
  }

  function rowProps(row: Row, index: number): HTMLAttributes<HTMLDivElement> {
    const common = {
      role: 'row',
      'aria-rowindex': index + 2,
      'aria-selected': isTicking ? 'entries' in row && ticks.has(row) : index === activeIndex,
    };
    if ('entries' in row) {
      return {
        ...common,
        'aria-level': 2,
        className: 'layers-row',
        children: <IdCells row={row} {...props} />,
        onClick: (event) => click(event, row, index),
      };
    }
    return {
      ...common,
      'aria-level': 1,
      'aria-expanded': row.expanded,
      className: 'layers-group',
      children: <GroupCell row={row} delegation={delegation} />,
      onClick: () => {
        activate(row);
        onToggle(row.kind);
      },
    };
  }

  return (
    <VirtualList
      role="treegrid"
      aria-label="Entries by layer"
      aria-multiselectable
      data-ticking={isTicking}
      onKeyDownCapture={actOnKey}
      aria-rowcount={rows.length + 1}
      header={HEADER}
      rows={rows}
      rowHeight={ROW_HEIGHT}
      activeIndex={activeIndex}
      activeKey={rows[activeIndex]?.key}
      onActivate={activate}
      onKeyDown={moveSideways}
      rowProps={rowProps}
    />
  );
}
