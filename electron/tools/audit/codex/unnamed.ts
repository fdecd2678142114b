// Codex takes a list in place of a table, and gives its values to the table's keys in order. No key then shows what is set.
import { isText } from '../../load/values.ts';
import { AT_START, type Gate } from '../item.ts';
import type { Document, Search } from '../search.ts';
import { addSettings } from '../settings.ts';

function textsIn(value: unknown): string[] {
  if (isText(value)) return [value];
  return typeof value === 'object' && value ? Object.values(value).flatMap(textsIn) : [];
}

/** `tables` holds the dotted keys at which a table belongs. The whole document is always one. */
export function addUnnamed(search: Search, document: Document | undefined, tables: string, gate: Gate): void {
  const patterns = Array.isArray(document?.data) ? [[]] : (tables.match(/\S+/g) ?? []);
  addSettings(
    search,
    document,
    patterns.map((at) => ({
      at,
      kind: 'unreadable',
      what: 'Has a list in place of named keys, which Codex may apply by position',
      timing: AT_START,
      gate,
      isItem: (value) => Array.isArray(value) && value.length > 0,
      describe: (value) => ({ commands: textsIn(value).map((run) => ({ run })) }),
    })),
  );
}
