import { useMemo, useState } from 'react';
import type { Entry } from '../../shared/manifest.ts';
import type { MultiSelection } from '../components/Grid.tsx';
import type { IdRow } from './rows.ts';

export interface EntrySelection extends MultiSelection<IdRow> {
  entries: Entry[];
}

/** Selecting a row selects the entry that it shows. That entry counts only while the filters show the row. */
export function useMultiSelection(found: readonly IdRow[], shown: Entry | undefined): EntrySelection {
  const [keys, setKeys] = useState<ReadonlySet<string>>(new Set());
  const entries = useMemo(
    () => (keys.size === 0 ? [] : found.flatMap((row) => row.entries.filter(({ key }) => keys.has(key)))),
    [found, keys],
  );
  const has = (row: IdRow) => row.entries.some(({ key }) => keys.has(key));

  function add(rows: readonly IdRow[]) {
    const added = rows.flatMap((row) =>
      has(row) ? [] : (row.entries.find((entry) => entry === shown) ?? row.primary).key,
    );
    setKeys(new Set([...keys, ...added]));
  }

  function toggle(row: IdRow) {
    if (has(row)) setKeys(new Set([...keys].filter((key) => !row.entries.some((entry) => entry.key === key))));
    else add([row]);
  }

  return { entries, isEmpty: entries.length === 0, has, add, toggle, clear: () => setKeys(new Set()) };
}
