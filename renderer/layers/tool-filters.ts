// These functions choose and group the rows that Layers shows for all tools, or for one.
import type { ToolEntry } from '../../shared/inspection.ts';
import { isInUse, LOADED_KIND_IDS, type LoadedKind, type ViewedToolId } from '../../shared/loading.ts';
import { countedEntry, isUnread, realPathOf, type ToolRow, type Verdict } from '../../shared/tool-rows.ts';
import { toolsDiffer } from '../snapshot/tool-rows.ts';
import type { StateFilter } from '../state/navigation.ts';
import { matcher } from '../text/search.ts';

export interface ToolFilters {
  query: string;
  kind: LoadedKind | '';
  state: StateFilter | '';
}

/** In the view of one tool, a row stands for one of that tool's entries. */
export interface ShownRow extends ToolRow {
  own?: Verdict;
}

/**
 * Each entry that the tool looks at has a row, so that one which is shadowed or rejected shows its own reason. A link
 * to the same file, or a copy that the tool ignores, has none beside it. What the tool uses comes first.
 */
export function rowsAs(rows: readonly ToolRow[], tool: ViewedToolId): ShownRow[] {
  const shown = rows.flatMap((row) => {
    const counted = countedEntry(row, tool);
    if (!counted) return [];
    const rest = row.verdicts.flatMap(({ tool: other, entry }) =>
      other === tool && entry.state !== 'ignored' && realPathOf(entry) !== realPathOf(counted) ? entry : [],
    );
    const rowOf = (entry: ToolEntry, index: number): ShownRow => ({
      ...row,
      key: index === 0 ? row.key : `${row.key}\n${index}`,
      name: entry.id,
      layer: entry.layer,
      own: { tool, entry },
    });
    return [counted, ...rest].map(rowOf);
  });
  const rankOf = ({ own, layer }: ShownRow) => 2 * Number(layer === 'global') + Number(own?.entry.state === 'ignored');
  return [...Map.groupBy(shown, ({ kind }) => kind).values()].flatMap((ofKind) =>
    ofKind.sort((a, b) => rankOf(a) - rankOf(b)),
  );
}

/** The rows are grouped by kind, and what no tool reads comes last. */
export type RowGroup = LoadedKind | 'unread';
export const ROW_GROUPS: readonly RowGroup[] = [...LOADED_KIND_IDS, 'unread'];

/** Instructions, a plugin that a setting names, and a file with a fix or a warning were meant to load, so they stay. */
export function groupOfRow(row: ToolRow, problemsByFile: ReadonlyMap<string, unknown>): RowGroup {
  const isMeant = ({ entry }: Verdict) =>
    entry.kind === 'instructions' || entry.kind === 'plugin' || entry.fix || problemsByFile.has(entry.path);
  return isUnread(row) && !row.verdicts.some(isMeant) ? 'unread' : row.kind;
}

const searchTexts = new WeakMap<ToolRow, string>();

/** Tools mostly repeat each other's words, so the text has each once. Paths are searched as they are shown. */
function searchTextOf(row: ToolRow, shorten: (path: string) => string): string {
  let text = searchTexts.get(row);
  if (text === undefined) {
    const [words, paths]: [string[], string[]] = [[], []];
    for (const { entry } of row.verdicts) {
      for (const word of [entry.id, entry.description]) if (word && !words.includes(word)) words.push(word);
      if (!paths.includes(entry.path)) paths.push(entry.path);
    }
    text = [...words, ...paths.map(shorten)].join(' ');
    searchTexts.set(row, text);
  }
  return text;
}

interface FilterContext {
  compared: readonly ViewedToolId[];
  shorten: (path: string) => string;
  isNeverUsed?: (row: ShownRow) => boolean;
}

export function filterToolRows(
  rows: readonly ShownRow[],
  { query, kind, state }: ToolFilters,
  { compared, shorten, isNeverUsed }: FilterContext,
): ShownRow[] {
  const matches = matcher(query);
  function hasState(row: ShownRow): boolean {
    if (state === 'differs') return toolsDiffer(row, compared);
    const verdicts = row.own ? [row.own] : row.verdicts;
    const isOn = () => verdicts.some(({ entry }) => isInUse(entry.state));
    if (state === 'in-use') return isOn();
    // What is off already costs nothing, so it is not listed.
    if (state === 'never-used') return isOn() && Boolean(isNeverUsed?.(row));
    // A tool that uses one of a row's files does not ignore the row.
    if (state === 'ignored' && !row.own) return verdicts.some(({ tool }) => countedEntry(row, tool)?.state === state);
    return verdicts.some(({ entry }) => entry.state === state);
  }
  return rows.filter(
    (row) =>
      (!kind || row.kind === kind) && (!state || hasState(row)) && (!query || matches(searchTextOf(row, shorten))),
  );
}
