import { labelOf } from '../../shared/agent-names.ts';
import { type Kind, summarizeEntry } from '../../shared/kinds.ts';
import type { Entry } from '../../shared/manifest.ts';
import { type ApprovalEffects, rowKeyOf, type ShownStatus, shownStatus } from '../snapshot/entries.ts';
import { matcher } from '../text/search.ts';

/** A row holds every entry of one kind with one ID, weakest layer first. */
export interface IdRow {
  key: string;
  kind: Kind;
  entries: Entry[];
  /** The primary entry decides what the ID means. */
  primary: Entry;
}

export interface GroupRow<OfKind = Kind> {
  key: string;
  kind: OfKind;
  count: number;
  isExpanded: boolean;
}

export type Row = IdRow | GroupRow;

export interface Filters {
  query: string;
  kind: Kind | '';
  status: ShownStatus | '';
}

export function groupById(entries: readonly Entry[]): IdRow[] {
  return [...Map.groupBy(entries, rowKeyOf)].flatMap(([key, candidates]) => {
    const primary =
      candidates.findLast(({ status }) => status === 'effective') ??
      candidates.find(({ status }) => status !== 'shadowed' && status !== 'invalid') ??
      candidates.at(-1);
    return primary ? { key, kind: primary.kind, entries: candidates, primary } : [];
  });
}

/** A row stays whole when any of its entries matches, so that a winner is never parted from what it shadows. */
export function filterRows(
  rows: readonly IdRow[],
  { query, kind, status }: Filters,
  effects: ApprovalEffects,
): IdRow[] {
  const matches = matcher(query);
  return rows.filter(
    (row) =>
      (!kind || row.kind === kind) &&
      (!status || row.entries.some((entry) => shownStatus(entry, effects) === status)) &&
      (!query || row.entries.some((entry) => matches(`${entry.spelling} ${labelOf(entry)} ${summarizeEntry(entry)}`))),
  );
}

/** Each kind's rows go under a heading, in the order of `kinds`. */
export function withGroups<OfKind extends string, Member>(
  rows: readonly Member[],
  kinds: readonly OfKind[],
  collapsed: ReadonlySet<OfKind>,
  kindOf: (row: Member) => OfKind,
): (Member | GroupRow<OfKind>)[] {
  const byKind = Map.groupBy(rows, kindOf);
  return kinds.flatMap((kind) => {
    const members = byKind.get(kind);
    if (!members) return [];
    const isExpanded = !collapsed.has(kind);
    return [{ key: kind, kind, count: members.length, isExpanded }, ...(isExpanded ? members : [])];
  });
}
