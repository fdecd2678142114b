import type { LoadedKind, ViewedToolId } from '../../shared/loading.ts';
import type { ToolRow } from '../../shared/tool-rows.ts';
import { type Reach, reachOf, toolsDiffer } from '../snapshot/tool-rows.ts';

/** The rows of a difference have one kind, and reach the same tools. */
export interface Difference {
  kind: LoadedKind;
  rows: ToolRow[];
  tools: Partial<Record<Reach, ViewedToolId[]>>;
}

/** The repository's differences come before the user's. */
export function findDifferences(rows: readonly ToolRow[], tools: readonly ViewedToolId[]): Difference[] {
  const groups = Map.groupBy(
    rows.filter((row) => toolsDiffer(row, tools)),
    (row) => [row.layer, row.kind, ...tools.map((tool) => reachOf(row, tool))].join(),
  );
  const differences = [...groups.values()].flatMap((group) => {
    const [first] = group;
    return first ? { kind: first.kind, rows: group, tools: Object.groupBy(tools, (tool) => reachOf(first, tool)) } : [];
  });
  const isGlobal = ({ rows: [first] }: Difference) => Number(first?.layer === 'global');
  return differences.sort((a, b) => isGlobal(a) - isGlobal(b));
}
