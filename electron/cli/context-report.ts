// This file joins a tool's cost to its use, ranks the entries, and gives the result as JSON.
import type { Cost, EntryCost, SessionsExamined, ToolCost, ToolUse, Use } from '../../shared/context.ts';
import { entryKeyOf } from '../../shared/context-words.ts';
import type { ViewedToolId } from '../../shared/loading.ts';
import { compareText } from '../../shared/order.ts';
import { isoTime } from './terminal.ts';

export type Figures = Cost & Use & { id: string };

export interface ReportEntry extends Omit<EntryCost, 'tools'>, Use {
  /** A transcript could show a use of this entry, so a null means that none was there to examine. */
  isCounted: boolean;
  isRemovable: boolean;
  tools?: Figures[];
}

export interface Report {
  tool: ViewedToolId;
  tokens: number;
  examined: SessionsExamined;
  entries: ReportEntry[];
}

const UNKNOWN = { tokens: null, onDemandTokens: null, uses: null, lastUsedAt: null };

/** What is not known may be the largest of all, so it leads. */
export const UNKNOWN_SIZE = 2 ** 40;

function ranked<Row extends Figures>(rows: readonly Row[]): Row[] {
  const size = (tokens: number | null) => tokens ?? UNKNOWN_SIZE;
  return rows.toSorted(
    (a, b) =>
      size(b.tokens) - size(a.tokens) || size(b.onDemandTokens) - size(a.onDemandTokens) || compareText(a.id, b.id),
  );
}

export function joinReport({ tool, tokens, entries }: ToolCost, { examined, entries: used }: ToolUse): Report {
  const useByKey = new Map(used.map((each) => [entryKeyOf(each), each]));
  const joined = entries.map((entry): ReportEntry => {
    const use = useByKey.get(entryKeyOf(entry));
    const { uses, lastUsedAt } = use ?? UNKNOWN;
    // A server that was never listed still has the tools that the transcripts name.
    const tools = new Map<string, Figures>();
    for (const each of entry.tools ?? []) tools.set(each.id, { ...UNKNOWN, ...each, uses: uses === null ? null : 0 });
    for (const each of use?.tools ?? [])
      if (!entry.tools || tools.has(each.id)) tools.set(each.id, { ...UNKNOWN, ...tools.get(each.id), ...each });
    return {
      ...entry,
      uses,
      lastUsedAt,
      isCounted: use !== undefined,
      isRemovable: use?.isRemovable ?? false,
      tools: entry.kind === 'mcp-server' ? ranked([...tools.values()]) : undefined,
    };
  });
  return { tool, tokens, examined, entries: ranked(joined) };
}

export function toJson({ tool, tokens, examined, entries }: Report) {
  return {
    tool,
    tokens,
    examined: { ...examined, since: isoTime(examined.since) },
    entries: entries.map(({ isCounted: _, listedAt, tools, ...entry }) => ({
      ...entry,
      lastUsedAt: isoTime(entry.lastUsedAt),
      listedAt: listedAt && isoTime(listedAt),
      tools: tools?.map((each) => ({ ...each, lastUsedAt: isoTime(each.lastUsedAt) })),
    })),
  };
}
