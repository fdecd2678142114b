import { type ReactNode, useState } from 'react';
import { formatNumber } from '../text/format.ts';
import { Button } from './Button.tsx';
import './PagedList.css';

const PAGE_LENGTH = 50;

interface PagedListProps<Row> {
  rows: readonly Row[];
  /** With a key, a row keeps its state and the focus while others come and go. */
  keyOf?: (row: Row) => string;
  firstPage?: number;
  children: (row: Row, index: number) => ReactNode;
}

/** The rows fill a card inside a page. A long list grows a page at a time. */
export function PagedList<Row>({ rows, keyOf, firstPage = PAGE_LENGTH, children }: PagedListProps<Row>) {
  const [length, setLength] = useState(firstPage);
  return (
    <ul className="card divided plain-list paged-list">
      {rows.slice(0, length).map((row, index) => (
        <li key={keyOf?.(row) ?? index}>{children(row, index)}</li>
      ))}
      {rows.length > length && (
        <li>
          <Button variant="quiet" onClick={() => setLength(length + PAGE_LENGTH)}>
            Show more ({formatNumber(rows.length - length)} left)
          </Button>
        </li>
      )}
    </ul>
  );
}
