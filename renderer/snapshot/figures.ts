// These functions join the tools' costs and uses to a row, and rank rows by them.
import type { Doubt, EntryCost, EntryUse, ToolCost, ToolUse } from '../../shared/context.ts';
import type { CostKind } from '../../shared/context-words.ts';
import { LOADING_TOOL_IDS, type LoadedKind, type ViewedToolId } from '../../shared/loading.ts';
import type { Entry } from '../../shared/manifest.ts';
import { isPartOfFile, type Verdict } from '../../shared/tool-rows.ts';
import { type Place, placeOfEntry } from './tool-rows.ts';

const TOOL_ORDER: readonly ViewedToolId[] = ['dotdeck', ...LOADING_TOOL_IDS];

/** Null is unknown. Undefined means that there is nothing to count, as for a file that no tool sends. */
export type Figure = number | null | undefined;

/** One tool has an entry of this kind at this place. */
export interface ToolPlace extends Place {
  tool: ViewedToolId;
  kind: LoadedKind;
}

export interface ToolFigures {
  tool: ViewedToolId;
  /** A tool may send several of a row's files. */
  costs: EntryCost[];
  use: EntryUse | undefined;
}

export interface Figures {
  /** A request goes to one tool, so the row has the highest tool's figure and not their sum. */
  tokens: Figure;
  /** The uses are summed over the tools whose records were read. */
  uses: Figure;
  /** No tool used it, and enough is known to suggest disabling it. */
  isRemovable: boolean;
  /** It is on and no use was found, but it may still be needed. */
  doubt: Doubt | undefined;
  byTool: ToolFigures[];
}

export interface Sort {
  by: 'tokens' | 'uses';
  isAscending: boolean;
}

export function toolPlaceOfVerdict(verdict: Verdict): ToolPlace {
  const { kind, id, path, sameAs } = verdict.entry;
  const ids = isPartOfFile(verdict) ? [id] : undefined;
  return { tool: verdict.tool, kind, path: sameAs ?? path, ids };
}

export function toolPlaceOfEntry(entry: Entry): ToolPlace {
  const { kind } = entry;
  if (kind === 'system-prompt' || kind === 'instructions' || kind === 'repo-instructions')
    return { tool: 'dotdeck', kind: 'instructions', path: entry.source.path };
  return { tool: 'dotdeck', kind: kind === 'hook' ? 'settings' : kind, ...placeOfEntry(entry) };
}

function combine(figures: readonly Figure[], join: (a: number, b: number) => number): Figure {
  const known = figures.filter((figure) => typeof figure === 'number');
  return known.length > 0 ? known.reduce((a, b) => join(a, b)) : figures.includes(null) ? null : undefined;
}

export const sumOf = (figures: readonly Figure[]) => combine(figures, (a, b) => a + b);

/** Nought beside an unknown figure says nothing about the highest. */
export function highestOf(figures: readonly Figure[]): Figure {
  const highest = combine(figures, Math.max);
  return highest === 0 && figures.includes(null) ? null : highest;
}

export const tokensOf = ({ costs }: ToolFigures) => sumOf(costs.map(({ tokens }) => tokens));

interface Located {
  kind: CostKind;
  id: string;
  path: string | null;
}

const indexes = new WeakMap<readonly Located[], Map<string | null, Located[]>>();

function entriesAt<Found extends Located>(entries: readonly Found[] | undefined, { kind, path, ids }: ToolPlace) {
  if (!entries) return [];
  const index = indexes.get(entries) ?? Map.groupBy(entries, (entry) => entry.path);
  indexes.set(entries, index);
  const inFile = (index.get(path) ?? []) as Found[];
  return inFile.filter((entry) => entry.kind === kind && (!ids || ids.includes(entry.id)));
}

/** A tool with enough sessions knows the real obstacle. Of the others, the one with most is nearest to a verdict. */
function doubtOf(byTool: readonly ToolFigures[], allUses: readonly ToolUse[]): Doubt | undefined {
  const weightOf = ({ reason, tool }: Doubt) =>
    reason === 'few-sessions'
      ? (allUses.find((each) => each.tool === tool)?.examined.sessions ?? 0)
      : Number.MAX_SAFE_INTEGER;
  const [doubt] = byTool.flatMap(({ use }) => use?.doubt ?? []).sort((a, b) => weightOf(b) - weightOf(a));
  // The tools that have sessions may have it off, while one that has none still sends it.
  const unseen = byTool.find(({ use, costs }) => use?.uses === null && costs.length > 0);
  return doubt ?? (unseen && { reason: 'unknown-use', tool: unseen.tool });
}

/** Of each tool's places, the one that counts for it comes first. */
export function figuresAt(
  places: readonly ToolPlace[],
  allCosts: readonly ToolCost[] | undefined,
  allUses: readonly ToolUse[] | undefined,
): Figures {
  const byTool = TOOL_ORDER.flatMap((tool) => {
    const own = places.filter((place) => place.tool === tool);
    if (own.length === 0) return [];
    const [sent, counted] = [allCosts?.find((each) => each.tool === tool), allUses?.find((each) => each.tool === tool)];
    const costs = [...new Set(own.flatMap((place) => entriesAt(sent?.entries, place)))];
    // Files of one name may each be given that name's uses, so their counts are not added.
    const [use] = own
      .flatMap((place) => entriesAt(counted?.entries, place))
      .sort((a, b) => (b.uses ?? 0) - (a.uses ?? 0));
    return costs.length > 0 || use ? { tool, costs, use } : [];
  });
  const uses = sumOf(byTool.map(({ use }) => use?.uses));
  const isRemovable = uses === 0 && byTool.some(({ use }) => use?.isRemovable);
  return {
    tokens: highestOf(byTool.map(tokensOf)),
    uses,
    isRemovable,
    doubt: uses === 0 && !isRemovable ? doubtOf(byTool, allUses ?? []) : undefined,
    byTool,
  };
}

/** What is unknown comes last in both directions, and only what has nothing to count follows it. */
export function rankRows<Row>(rows: readonly Row[], figuresOf: (row: Row) => Figures, sort: Sort): Row[] {
  const sign = sort.isAscending ? 1 : -1;
  return rows
    .map((row) => {
      const { [sort.by]: figure, tokens } = figuresOf(row);
      const rank = figure === undefined ? 2 : Number(figure === null);
      return { row, rank, value: sign * (figure ?? 0), tokens: tokens ?? 0 };
    })
    .sort((a, b) => a.rank - b.rank || a.value - b.value || b.tokens - a.tokens)
    .map(({ row }) => row);
}

/** These servers were never listed, so what they cost is unknown. */
export function unmeasuredIn(entries: readonly EntryCost[]): string[] {
  const unknown = entries.filter(
    ({ kind, tokens, onDemandTokens, listedAt }) =>
      kind === 'mcp-server' && listedAt === undefined && (tokens === null || onDemandTokens === null),
  );
  return [...new Set(unknown.map(({ id }) => id))];
}
