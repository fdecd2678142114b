import { useMemo } from 'react';
import type { ToolCost, ToolUse } from '../../shared/context.ts';
import { type Figures, figuresAt, rankRows, type Sort, type ToolPlace } from '../snapshot/figures.ts';
import { type Answer, type ToolsAsked, useCosts, useUses } from '../state/context.ts';

export interface ListFigures<Row> {
  asked: ToolsAsked;
  costs: Answer<ToolCost[]>;
  uses: Answer<ToolUse[]>;
  of: (row: Row) => Figures;
}

/**
 * The list is drawn before its figures come. A row's are worked out when it is first shown or ranked, and the rows are
 * ranked before they are filtered, so that neither a search nor a scroll has more to do.
 */
export function useFigures<Row extends object>(
  rows: readonly Row[],
  placesOf: (row: Row) => ToolPlace[],
  asked: ToolsAsked,
  sort: Sort | undefined,
) {
  const [costs, uses] = [useCosts(asked), useUses(asked)];
  const of = useMemo(() => {
    const known = new WeakMap<Row, Figures>();
    return (row: Row) => {
      const figures = known.get(row) ?? figuresAt(placesOf(row), costs.value, uses.value);
      known.set(row, figures);
      return figures;
    };
  }, [placesOf, costs.value, uses.value]);
  const ranked = useMemo(() => (sort ? rankRows(rows, of, sort) : rows), [rows, of, sort]);
  const figures: ListFigures<Row> = { asked, costs, uses, of };
  // The list starts at its top again when the order changes, and when the figures for that order first come.
  const hasCome = Boolean(sort && (sort.by === 'tokens' ? costs : uses).value);
  return { figures, ranked, order: sort && `${sort.by} ${sort.isAscending} ${hasCome}` };
}
