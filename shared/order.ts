import type { Entry } from './manifest.ts';

/** Texts are compared by code unit, so that the order is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

type Sortable = Pick<Entry, 'kind' | 'id' | 'source' | 'key'>;

/** A manifest has this order. The layers' names happen to sort weakest first. */
export function compareEntries(a: Sortable, b: Sortable): number {
  return (
    compareText(a.kind, b.kind) ||
    compareText(a.id, b.id) ||
    compareText(a.source.layer, b.source.layer) ||
    compareText(a.source.path, b.source.path) ||
    compareText(a.key, b.key)
  );
}
