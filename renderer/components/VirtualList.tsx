import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual';
import { type HTMLAttributes, type KeyboardEvent, type ReactNode, useEffect, useId, useRef } from 'react';
import './VirtualList.css';

const OVERSCAN = 4;

interface VirtualListProps<Row> extends HTMLAttributes<HTMLDivElement> {
  rows: readonly Row[];
  rowHeight: number;
  /** The index is -1 when no row is active. */
  activeIndex: number;
  /** The key names the active row, in a list whose rows come and go while it is being read. */
  activeKey?: string | number;
  onActivate: (row: Row) => void;
  /** The callback gives a row its role, state and content. */
  rowProps: (row: Row, index: number) => HTMLAttributes<HTMLDivElement>;
  /** The header stays at the top, and is one row high. */
  header?: ReactNode;
}

/** The list draws only the rows in sight. It keeps the focus, and the arrow keys move its active row. */
export function VirtualList<Row>(props: VirtualListProps<Row>) {
  const {
    rows,
    rowHeight,
    activeIndex,
    activeKey = activeIndex,
    onActivate,
    rowProps,
    header,
    onKeyDown,
    className = '',
    ...rest
  } = props;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const headerHeight = header ? rowHeight : 0;
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: OVERSCAN,
    // Rendering and painting are then two short tasks, and not one long one.
    useFlushSync: false,
    paddingStart: headerHeight,
    scrollPaddingStart: headerHeight,
    // A screen reader needs the active row to exist even when it is out of sight.
    rangeExtractor: (range) =>
      [...new Set([...defaultRangeExtractor(range), Math.max(activeIndex, 0)])].sort((a, b) => a - b),
  });

  const lastActive = useRef({ index: -1, key: activeKey });
  useEffect(() => {
    const last = lastActive.current;
    lastActive.current = { index: activeIndex, key: activeKey };
    if (activeIndex < 0 || activeIndex === last.index) return;
    const { startIndex = 0, endIndex = 0 } = virtualizer.range ?? {};
    const wasScrolledAway = last.index >= 0 && (last.index < startIndex || last.index > endIndex);
    // A row that only moved does not pull back a reader who has left it.
    if (activeKey !== last.key || !wasScrolledAway) virtualizer.scrollToIndex(activeIndex);
  }, [activeIndex, activeKey, virtualizer]);

  function moveActiveRow(event: KeyboardEvent<HTMLDivElement>) {
    const page = Math.floor(event.currentTarget.clientHeight / rowHeight) - 1;
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: rows.length,
      Home: -rows.length,
    };
    const step = steps[event.key];
    if (step === undefined) return onKeyDown?.(event);
    event.preventDefault();
    const row = rows[Math.min(Math.max(activeIndex + step, 0), rows.length - 1)];
    if (row) onActivate(row);
  }

  const items = virtualizer.getVirtualItems();
  const { startIndex = 0, endIndex = 0 } = virtualizer.range ?? {};
  /** A row that leaves hands its elements to one that comes, which makes a long jump much cheaper. */
  const slotOf = (index: number) =>
    index < startIndex - OVERSCAN || index > endIndex + OVERSCAN ? 'away' : index % items.length;

  const keyboard = {
    tabIndex: 0,
    onKeyDown: moveActiveRow,
    'aria-activedescendant': activeIndex >= 0 ? `${id}-${activeIndex}` : undefined,
  };

  return (
    <div ref={scroller} className={`virtual-list ${className}`} {...keyboard} {...rest}>
      <div className="virtual-rows" style={{ height: virtualizer.getTotalSize() }}>
        {header}
        {items.map(({ index, start }) => {
          const row = rows[index];
          return (
            row && (
              <div
                key={slotOf(index)}
                id={`${id}-${index}`}
                data-active={index === activeIndex}
                style={{ position: 'absolute', contain: 'strict', insetInline: 0, top: start, height: rowHeight }}
                {...{ onClick: () => onActivate(row), ...rowProps(row, index) }}
              />
            )
          );
        })}
      </div>
    </div>
  );
}
