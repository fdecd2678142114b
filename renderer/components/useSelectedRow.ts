import { useEffect, useRef } from 'react';

/**
 * The nearest row is the one with this key or, if that has gone, the one that followed it. At the end of the list, it
 * is the one before.
 */
export function nearestRow<Row>(
  before: readonly Row[],
  rows: readonly Row[],
  keyOf: (row: Row) => string,
  key: string,
): Row | undefined {
  const byKey = new Map(rows.map((row) => [keyOf(row), row]));
  const keys = before.map(keyOf);
  const index = keys.indexOf(key);
  const nearest = keys.slice(index).find((each) => byKey.has(each)) ?? keys.findLast((each) => byKey.has(each));
  return nearest === undefined ? undefined : byKey.get(nearest);
}

/**
 * A list shows the `chosen` row as selected or, when that is gone, its neighbour, so that the next Delete meets what
 * the user expects. Another `search` selects the first row.
 */
export function useSelectedRow<Row>(
  rows: readonly Row[],
  keyOf: (row: Row) => string,
  chosen: Row | undefined,
  search?: unknown,
): Row | undefined {
  const last = useRef<{ rows: readonly Row[]; shown: Row; search: unknown }>(undefined);
  function follow(): Row | undefined {
    if (!last.current || last.current.search !== search) return undefined;
    const { rows: before, shown } = last.current;
    return before === rows ? shown : nearestRow(before, rows, keyOf, keyOf(shown));
  }
  const shown = chosen ?? follow() ?? rows[0];
  useEffect(() => {
    last.current = shown && { rows, shown, search };
  });
  return shown;
}
