import { useMemo, useState } from 'react';
import type { Entry } from '../../shared/manifest.ts';
import type { MultiSelection } from '../components/Grid.tsx';
import type { IdRow } from './rows.ts';

export interface RowSelection<Row> extends MultiSelection<Row> {
  rows: Row[];
  /** These are the keys that the rows were selected by. */
  keys: ReadonlySet<string>;
}

/**
 * A row counts as selected only while the filters show it. It is selected by one of its `keysOf`: the `preferred` one
 * if it has that, and else the first.
 */
export function useMultiSelection<Row>(
  found: readonly Row[],
  keysOf: (row: Row) => string[],
  preferred?: string,
): RowSelection<Row> {
  const [keys, setKeys] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(
    () => (keys.size === 0 ? [] : found.filter((row) => keysOf(row).some((key) => keys.has(key)))),
    [found, keys, keysOf],
  );
  const has = (row: Row) => keysOf(row).some((key) => keys.has(key));

  function add(more: readonly Row[]) {
    const keyOf = (row: Row) => keysOf(row).find((key) => key === preferred) ?? keysOf(row).slice(0, 1);
    setKeys(new Set([...keys, ...more.flatMap((row) => (has(row) ? [] : keyOf(row)))]));
  }

  function toggle(row: Row) {
    if (has(row)) setKeys(new Set([...keys].filter((key) => !keysOf(row).includes(key))));
    else add([row]);
  }

  const [isEmpty, hasAll] = [rows.length === 0, rows.length === found.length];
  return { rows, keys, isEmpty, hasAll, has, add, toggle, addAll: () => add(found), clear: () => setKeys(new Set()) };
}

export interface EntrySelection extends RowSelection<IdRow> {
  entries: Entry[];
}

const entryKeysOf = ({ primary, entries }: IdRow) => [primary, ...entries].map(({ key }) => key);

/** Selecting one of Dotdeck's rows selects the entry that it shows. */
export function useEntrySelection(found: readonly IdRow[], shown: Entry | undefined): EntrySelection {
  const selection = useMultiSelection(found, entryKeysOf, shown?.key);
  const entries = selection.rows.flatMap((row) => row.entries.filter(({ key }) => selection.keys.has(key)));
  return { ...selection, entries };
}
