// The list of Dotdeck's layers and the list of what tools load have these parts in common.
import { type RefObject, useEffect, useMemo, useState } from 'react';
import type { Place } from '../snapshot/tool-rows.ts';
import type { ViewProps } from '../state/workspace.ts';
import { withGroups } from './rows.ts';

export interface ListProps<Filters> extends ViewProps {
  filters: Filters;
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

/** The rows go under their kinds' headings. Another filter opens every group again. */
export function useGroups<Kind extends string, Row extends { kind: Kind }>(
  found: readonly Row[],
  kinds: readonly Kind[],
  filters: unknown,
) {
  const [closed, setClosed] = useState<{ filters: unknown; kinds: ReadonlySet<Kind> }>();
  const collapsed = closed?.filters === filters ? closed?.kinds : undefined;
  const rows = useMemo(() => withGroups(found, kinds, collapsed ?? new Set<Kind>()), [found, kinds, collapsed]);
  const setOpen = (kind: Kind, isOpen: boolean) =>
    setClosed({ filters, kinds: new Set(kinds.filter((other) => (other === kind ? !isOpen : collapsed?.has(other)))) });
  return {
    rows,
    toggle: (kind: Kind) => setOpen(kind, collapsed?.has(kind) ?? false),
    open: (kind: Kind) => setOpen(kind, true),
  };
}
