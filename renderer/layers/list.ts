// The list of Dotdeck's layers and the list of what tools load have these parts in common.
import { type RefObject, useEffect, useMemo, useState } from 'react';
import type { Sort } from '../snapshot/figures.ts';
import type { Place } from '../snapshot/tool-rows.ts';
import type { ViewProps } from '../state/workspace.ts';
import { withGroups } from './rows.ts';

export interface ListProps<Filters> extends ViewProps {
  filters: Filters;
  sort: Sort | undefined;
  onSort: (by: Sort['by']) => void;
  onTurnOffUsage: () => void;
  /** The list opens on this entry of Dotdeck's, or at this place. A new entry is named by its row's key. */
  first: { entryKey: string | undefined; place: Place | undefined };
  shown: RefObject<Place | undefined>;
  onClearFilters: () => void;
}

export function useReportShown(shown: RefObject<Place | undefined>, place: Place | undefined): void {
  useEffect(() => {
    shown.current = place;
  });
}

interface Grouping<Group, Row> {
  order: readonly Group[];
  groupOf: (row: Row) => Group;
  /** This group is collapsed until the user opens it. */
  folded?: Group;
  /** A ranking runs across the kinds, so it has no groups. */
  isFlat: boolean;
}

/** The rows go under their groups' headings. Another filter undoes what the user opened and collapsed. */
export function useGroups<Group extends string, Row>(
  found: readonly Row[],
  { order, groupOf, folded, isFlat }: Grouping<Group, Row>,
  filters: unknown,
) {
  const [chosen, setChosen] = useState<{ filters: unknown; isOpen: ReadonlyMap<Group, boolean> }>();
  const isOpen = chosen?.filters === filters ? chosen?.isOpen : undefined;
  const collapsed = useMemo(
    () => new Set(order.filter((group) => !(isOpen?.get(group) ?? group !== folded))),
    [order, isOpen, folded],
  );
  const rows = useMemo(
    () => (isFlat ? found : withGroups(found, order, collapsed, groupOf)),
    [found, order, collapsed, groupOf, isFlat],
  );
  const setOpen = (group: Group, to: boolean) => setChosen({ filters, isOpen: new Map(isOpen).set(group, to) });
  return {
    rows,
    toggle: (group: Group) => setOpen(group, collapsed.has(group)),
    open: (group: Group) => setOpen(group, true),
  };
}
