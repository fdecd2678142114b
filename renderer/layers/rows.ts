import { labelOf } from '../../shared/agent-names.ts';
import { KIND_IDS, type Kind, summarizeEntry } from '../../shared/kinds.ts';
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
  /** The other tools' terms, and so Overview's bars, have one kind for Dotdeck's three kinds of instructions. */
  kind: Kind | 'all-instructions' | '';
  status: ShownStatus | 'never-used' | '';
}

export function kindsOf(kind: Filters['kind']): readonly Kind[] {
  if (kind === 'all-instructions') return ['system-prompt', 'instructions', 'repo-instructions'];
  return kind ? [kind] : KIND_IDS;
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
  isNeverUsed?: (row: IdRow) => boolean,
): IdRow[] {
  const [matches, kinds] = [matcher(query), kindsOf(kind)];
  const has = (row: IdRow, wanted: string) => row.entries.some((entry) => shownStatus(entry, effects) === wanted);
  return rows.filter(
    (row) =>
      (!kind || kinds.includes(row.kind)) &&
      (!status || (status === 'never-used' ? has(row, 'effective') && isNeverUsed?.(row) : has(row, status))) &&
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
