import { type ReactNode, useState } from 'react';
import { formatNumber } from '../text/format.ts';
import { Button } from './Button.tsx';
import './PagedList.css';

const PAGE_LENGTH = 50;

/** The rows fill a card inside a page. A long list grows a page at a time. */
export function PagedList<Row>({ rows, children }: { rows: readonly Row[]; children: (row: Row) => ReactNode }) {
  const [length, setLength] = useState(PAGE_LENGTH);
  return (
    <ul className="card divided plain-list paged-list">
      {rows.slice(0, length).map((row, index) => (
        <li key={index}>{children(row)}</li>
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
