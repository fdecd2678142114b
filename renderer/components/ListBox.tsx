import type { ReactNode } from 'react';
import { VirtualList } from './VirtualList.tsx';

interface ListBoxProps<Row> {
  label: string;
  rows: readonly Row[];
  rowHeight: number;
  rowClass: string;
  activeIndex: number;
  activeKey?: string;
  onActivate: (row: Row) => void;
  children: (row: Row, index: number) => ReactNode;
}

/** A list box is a virtual list in which one row is selected. */
export function ListBox<Row>({ label, rowClass, children, ...list }: ListBoxProps<Row>) {
  return (
    <VirtualList
      role="listbox"
      aria-label={label}
      {...list}
      rowProps={(row, index) => ({
        role: 'option',
        className: rowClass,
        'aria-selected': index === list.activeIndex,
        'aria-posinset': index + 1,
        'aria-setsize': list.rows.length,
        children: children(row, index),
      })}
    />
  );
}
