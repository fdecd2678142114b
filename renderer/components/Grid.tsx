// biome-ignore-all lint/a11y/useSemanticElements: a virtual grid cannot be a table element.
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus and names its active row or cell.
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the grid takes the keys for all its cells.
import { ArrowDown, ArrowUp, ChevronDown, ChevronRight } from 'lucide-react';
import {
  type FocusEvent,
  type HTMLAttributes,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useId,
} from 'react';
import { VirtualList } from './VirtualList.tsx';
import './Grid.css';

const ROW_HEIGHT = 32;
const SIDEWAYS_STEPS: Record<string, -1 | 1> = { ArrowLeft: -1, ArrowRight: 1 };

export interface GridColumn<Row> {
  key: string;
  heading: ReactNode;
  cell: (row: Row) => ReactNode;
  tooltip?: (row: Row) => string;
  /** The heading of a column that can be sorted is a button. */
  sort?: { title: string; direction: 'ascending' | 'descending' | undefined; onPress: () => void };
}

/** The first column names each row. */
export interface NameColumn<Row> {
  heading: string;
  icon: (row: Row) => ReactNode;
  name: (row: Row) => string;
  /** A name that is a path loses its start, since the end tells files apart. */
  isPath?: (row: Row) => boolean;
  /** A mark stands after the name, and stays when the summary has no room. */
  mark?: (row: Row) => ReactNode;
  summary?: (row: Row) => string;
}

/** A group's row stands above its members, which the caller leaves out while it is collapsed. */
interface GridGroup {
  key: string;
  isExpanded: boolean;
}

/** The user selects several rows for one action, with their checkboxes, the keyboard or a modified click. */
export interface MultiSelection<Row> {
  isEmpty: boolean;
  /** Every row that the filters show is selected, also those of a collapsed group. */
  hasAll: boolean;
  addAll: () => void;
  has: (row: Row) => boolean;
  add: (rows: readonly Row[]) => void;
  toggle: (row: Row) => void;
  clear: () => void;
}

interface GridProps<Row, Group> {
  label: string;
  /** The class sets the widths of the columns, as `Grid.css` describes. */
  className: string;
  nameColumn: NameColumn<Row>;
  columns: readonly GridColumn<Row>[];
  rows: readonly (Row | Group)[];
  /** The key names the active row or group. */
  activeKey: string | undefined;
  /** With an active column, the grid has an active cell, which a click or the left and right arrows move. */
  activeColumn?: string;
  onActivate: (row: Row, column: string | undefined) => void;
  /** A grid with no active column may give the left and right arrows a meaning of its own. */
  onStep?: (row: Row, step: -1 | 1) => void;
  onEnter: (row: Row) => void;
  /** The row is undefined while a group is active. */
  onDelete?: (row: Row | undefined) => void;
  groups?: {
    heading: (group: Group) => ReactNode;
    onActivate: (group: Group) => void;
    onToggle: (group: Group) => void;
  };
  multiSelection?: MultiSelection<Row>;
}

const shortcutOf = ({ ctrlKey, metaKey, shiftKey, key }: KeyboardEvent) =>
  `${ctrlKey || metaKey ? 'Mod+' : ''}${shiftKey ? 'Shift+' : ''}${key}`;

/** The header's controls keep their own focus and keys. */
const isInHeader = (target: EventTarget) => target instanceof Element && target.closest('.grid-header') !== null;

/** A click on a cell's button or checkbox would take the focus, and with it the keys, from the grid. */
function keepFocus({ target, currentTarget }: FocusEvent<HTMLElement>) {
  if (target !== currentTarget && !isInHeader(target)) currentTarget.focus({ focusVisible: false });
}

function NameCell<Row>({
  row,
  column,
  selection,
}: {
  row: Row;
  column: NameColumn<Row>;
  selection?: MultiSelection<Row>;
}) {
  const name = column.name(row);
  return (
    <span role="rowheader" className="inline" title={name}>
      {selection ? (
        <span className="grid-checkbox">
          {column.icon(row)}
          <input
            type="checkbox"
            tabIndex={-1}
            aria-label={`Select ${name}`}
            checked={selection.has(row)}
            onClick={(event) => event.stopPropagation()}
            onChange={() => selection.toggle(row)}
          />
        </span>
      ) : (
        column.icon(row)
      )}
      <span className="grid-name truncate" dir={column.isPath?.(row) ? 'rtl' : undefined}>
        <bdi dir="ltr">{name}</bdi>
      </span>
      {column.mark?.(row)}
      {column.summary && <span className="grid-summary truncate">{column.summary(row)}</span>}
    </span>
  );
}

function Heading<Row>({ column: { key, heading, sort } }: { column: GridColumn<Row> }) {
  const Arrow = sort?.direction === 'ascending' ? ArrowUp : ArrowDown;
  return (
    <span role="columnheader" className="grid-cell" data-column={key} aria-sort={sort && (sort.direction ?? 'none')}>
      {sort ? (
        <button type="button" className="grid-sort" title={sort.title} onClick={sort.onPress}>
          {sort.direction && <Arrow />}
          {heading}
        </button>
      ) : (
        heading
      )}
    </span>
  );
}

function SelectAll<Row>({ selection }: { selection: MultiSelection<Row> }) {
  return (
    <input
      type="checkbox"
      aria-label="Select all"
      title="Select all that the list shows"
      checked={selection.hasAll}
      ref={(box) => {
        if (box) box.indeterminate = !selection.isEmpty && !selection.hasAll;
      }}
      onChange={selection.hasAll ? selection.clear : selection.addAll}
    />
  );
}

/** The grid draws only the rows in sight, and holds the focus and the keyboard for all of them. */
export function Grid<Row extends { key: string }, Group extends GridGroup = never>(props: GridProps<Row, Group>) {
  const { nameColumn, columns, rows, activeKey, activeColumn, groups, multiSelection } = props;
  const id = useId();
  const isGroup = (row: Row | Group): row is Group => 'isExpanded' in row;
  const isRow = (row: Row | Group): row is Row => !isGroup(row);
  const activeIndex = rows.findIndex(({ key }) => key === activeKey);
  const active = rows[activeIndex];
  const activeRow = active && isRow(active) ? active : undefined;
  const isSelecting = multiSelection?.isEmpty === false;
  const cellId = (index: number, column: string) => `${id}-${index}-${column}`;

  function activate(row: Row | Group, column = activeColumn) {
    if (isGroup(row)) groups?.onActivate(row);
    else props.onActivate(row, column);
  }

  function selectUpTo(index: number) {
    const range = rows.slice(Math.max(Math.min(index, activeIndex), 0), Math.max(index, activeIndex) + 1);
    multiSelection?.add(range.filter(isRow));
  }

  /** The left and right arrows move along a row, or collapse and expand a group. */
  function stepSideways(step: -1 | 1) {
    if (!active) return;
    if (isGroup(active)) return step > 0 !== active.isExpanded && groups?.onToggle(active);
    if (activeColumn === undefined) return props.onStep?.(active, step);
    activate(active, columns[columns.findIndex(({ key }) => key === activeColumn) + step]?.key);
  }

  /**
   * Keys come here before the list moves its active row, so Shift with an arrow selects both the row left and the row
   * reached.
   */
  function handleKey(event: KeyboardEvent) {
    if (isInHeader(event.target) && event.key !== 'Escape') return;
    const press = (onRow: (row: Row) => void) => () =>
      active && (isGroup(active) ? groups?.onToggle(active) : onRow(active));
    const remove = props.onDelete && (() => props.onDelete?.(activeRow));
    const actions: Record<string, (() => unknown) | undefined> = {
      Enter: press(props.onEnter),
      ' ': (groups || multiSelection) && press((row) => multiSelection?.toggle(row)),
      Delete: remove,
      'Mod+Backspace': remove,
      ...(multiSelection && {
        Escape: multiSelection.clear,
        'Mod+a': multiSelection.addAll,
        'Shift+ArrowDown': () => selectUpTo(activeIndex + 1),
        'Shift+ArrowUp': () => selectUpTo(Math.max(activeIndex - 1, 0)),
      }),
    };
    const step = SIDEWAYS_STEPS[event.key];
    const action = step ? () => stepSideways(step) : actions[shortcutOf(event)];
    if (action) event.preventDefault();
    action?.();
  }

  function groupProps(group: Group): HTMLAttributes<HTMLDivElement> {
    const Chevron = group.isExpanded ? ChevronDown : ChevronRight;
    return {
      className: 'grid-group',
      'aria-level': 1,
      'aria-expanded': group.isExpanded,
      onClick() {
        activate(group);
        groups?.onToggle(group);
      },
      children: (
        <span role="gridcell" aria-colspan={columns.length + 1} className="inline">
          <Chevron className="faint" />
          {groups?.heading(group)}
        </span>
      ),
    };
  }

  function rowProps(row: Row, index: number): HTMLAttributes<HTMLDivElement> {
    function click(event: MouseEvent, column?: string) {
      event.stopPropagation();
      if (event.shiftKey) selectUpTo(index);
      else if (event.ctrlKey || event.metaKey) multiSelection?.toggle(row);
      activate(row, column);
    }
    const cellProps = (column: string) =>
      activeColumn !== undefined && {
        id: cellId(index, column),
        'aria-selected': index === activeIndex && column === activeColumn,
        onClick: (event: MouseEvent) => click(event, column),
      };
    return {
      className: 'grid-row',
      'aria-level': groups && (rows[0] && isGroup(rows[0]) ? 2 : 1),
      onClick: (event) => click(event),
      children: (
        <>
          <NameCell row={row} column={nameColumn} selection={multiSelection} />
          {columns.map(({ key, cell, tooltip }) => (
            <span
              key={key}
              role="gridcell"
              className="grid-cell"
              data-column={key}
              title={tooltip?.(row)}
              {...cellProps(key)}
            >
              {cell(row)}
            </span>
          ))}
        </>
      ),
    };
  }

  function isSelected(row: Row | Group): boolean | undefined {
    if (isSelecting) return isRow(row) && multiSelection.has(row);
    return activeColumn === undefined ? row === active : undefined;
  }

  return (
    <VirtualList
      role={groups ? 'treegrid' : 'grid'}
      className={`grid ${props.className}`}
      aria-label={props.label}
      aria-rowcount={rows.length + 1}
      aria-multiselectable={multiSelection && true}
      {...(activeColumn !== undefined && { 'aria-activedescendant': cellId(activeIndex, activeColumn) })}
      data-selecting={isSelecting}
      onKeyDownCapture={handleKey}
      onFocus={keepFocus}
      header={
        <div role="row" aria-rowindex={1} className="grid-row grid-header" style={{ height: ROW_HEIGHT }}>
          <span role="columnheader" className="inline">
            {multiSelection && <SelectAll selection={multiSelection} />}
            {nameColumn.heading}
          </span>
          {columns.map((column) => (
            <Heading key={column.key} column={column} />
          ))}
        </div>
      }
      rows={rows}
      rowHeight={ROW_HEIGHT}
      activeIndex={activeIndex}
      activeKey={active?.key}
      onActivate={(row) => activate(row)}
      rowProps={(row, index) => ({
        role: 'row',
        'aria-rowindex': index + 2,
        'aria-selected': isSelected(row),
        ...(isGroup(row) ? groupProps(row) : rowProps(row, index)),
      })}
    />
  );
}
