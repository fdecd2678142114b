import { useMemo, useState } from 'react';
import type { Entry } from '../../shared/manifest.ts';
import type { IdRow, Row } from './rows.ts';

export type MultiSelection = ReturnType<typeof useMultiSelection>;

/** The entries chosen for one action. A tick takes the entry that its row shows, and counts only while the filters show the row. */
export function useMultiSelection(found: readonly IdRow[], shown: Entry | undefined) {
  const [keys, setKeys] = useState<ReadonlySet<string>>(new Set());
  const entries = useMemo(
    () => (keys.size === 0 ? [] : found.flatMap((row) => row.entries.filter(({ key }) => keys.has(key)))),
    [found, keys],
  );
  const has = (row: IdRow) => row.entries.some(({ key }) => keys.has(key));

  function add(rows: readonly Row[]) {
    const added = rows.flatMap((row) =>
      'entries' in row && !has(row) ? (row.entries.find((entry) => entry === shown) ?? row.lead).key : [],
    );
    setKeys(new Set([...keys, ...added]));
  }

  function toggle(row: IdRow) {
    if (has(row)) setKeys(new Set([...keys].filter((key) => !row.entries.some((entry) => entry.key === key))));
    else add([row]);
  }

  return { entries, has, add, toggle, clear: () => setKeys(new Set()) };
}
