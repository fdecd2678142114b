// These functions compare the tools on a row, and find the row of a file or of one of Dotdeck's own entries.
import { labelOf } from '../../shared/agent-names.ts';
import type { InspectionView } from '../../shared/inspection.ts';
import { isInUse, type LoadedKind, type ViewedToolId } from '../../shared/loading.ts';
import type { Entry } from '../../shared/manifest.ts';
import {
  countedEntry,
  fileKeyOf,
  isPartOfFile,
  joinTools,
  type ToolRow,
  type Verdict,
} from '../../shared/tool-rows.ts';
import { sharesFile } from './entries.ts';

export type InspectedTool = InspectionView['tools'][number];

/** A place names a file and, in one that holds several entries, the entry. */
export interface Place {
  path: string;
  ids?: readonly string[];
}

/** Each tool has its own settings and plugins, and only Dotdeck has the last kinds, so these always differ. */
const NOT_COMPARED = new Set<LoadedKind>(['settings', 'plugin', 'model-preset', 'task', 'memory']);

const joined = new WeakMap<InspectionView, ToolRow[]>();

/** Layers, Overview and the palette share the rows of one answer. */
export function toolRowsOf(inspection: InspectionView): ToolRow[] {
  const rows = joined.get(inspection) ?? joinTools(inspection.tools);
  joined.set(inspection, rows);
  return rows;
}

/** The user or the repository has these tools, beside Dotdeck. */
export function otherToolsOf({ tools }: InspectionView): InspectedTool[] {
  return tools.filter(({ tool, isPresent }) => isPresent && tool !== 'dotdeck');
}

/** Dotdeck comes first, as its column does. */
export function presentTools(inspection: InspectionView | undefined): ViewedToolId[] {
  return ['dotdeck', ...(inspection ? otherToolsOf(inspection) : []).map(({ tool }) => tool)];
}

/** Dotdeck reads few of the other tools' files, so it is compared only where one of them has no other to compare with. */
export function comparedTools(inspection: InspectionView): ViewedToolId[] {
  const others = otherToolsOf(inspection).map(({ tool }) => tool);
  return others.length > 1 ? others : [...others, 'dotdeck'];
}

export type Reach = 'whole' | 'part' | 'none';

export function reachOf(row: ToolRow, tool: ViewedToolId): Reach {
  const state = countedEntry(row, tool)?.state;
  return state === 'cut' ? 'part' : state && isInUse(state) ? 'whole' : 'none';
}

/** Tools differ on a row when one can use it and another cannot, or gets only a part. */
export function toolsDiffer(row: ToolRow, tools: readonly ViewedToolId[]): boolean {
  return !NOT_COMPARED.has(row.kind) && new Set(tools.map((tool) => reachOf(row, tool))).size > 1;
}

/** These tools can use one of the verdicts' files. */
export function usersOf(verdicts: readonly Verdict[]): ViewedToolId[] {
  return [...new Set(verdicts.flatMap(({ tool, entry }) => (isInUse(entry.state) ? tool : [])))];
}

export function isAt(verdict: Verdict, { path, ids }: Place): boolean {
  const { entry } = verdict;
  if (entry.path !== path && entry.realPath !== path) return false;
  return !ids || !isPartOfFile(verdict) || entry.kind === 'instructions' || ids.includes(entry.id);
}

export function placeOfEntry(entry: Entry): Place {
  return { path: entry.source.path, ids: sharesFile(entry) ? [entry.spelling, labelOf(entry)] : undefined };
}

export function placeOfVerdict({ entry }: Verdict): Place {
  return { path: entry.path, ids: [entry.id] };
}

/** A place that names no entry means the file itself, which comes before the entries that it holds. */
export function rowAt<Row extends ToolRow>(rows: readonly Row[], place: Place): Row | undefined {
  const found = rows.filter(({ verdicts }) => verdicts.some((verdict) => isAt(verdict, place)));
  return found.find(({ kind }) => (kind === 'settings') === !place.ids) ?? found[0];
}

/** The result is Dotdeck's own entry at a place, if Dotdeck reads that file. */
export function entryAt(entries: readonly Entry[], { path, ids }: Place): Entry | undefined {
  return entries.find((entry) => {
    if (entry.source.path !== path) return false;
    return !sharesFile(entry) || placeOfEntry(entry).ids?.some((id) => ids?.includes(id));
  });
}

/** Dotdeck may know the verdict's file by another path, through a link. */
export function ownEntryOf(verdict: Verdict, { verdicts }: ToolRow, entries: readonly Entry[]): Entry | undefined {
  const own = verdicts.filter((each) => each.tool === 'dotdeck' && each.entry.state !== 'ignored');
  const sameFile = own.filter((each) => fileKeyOf(each) === fileKeyOf(verdict));
  const found = sameFile.find(({ entry }) => entry.path === verdict.entry.path) ?? sameFile[0];
  if (!found) return undefined;
  const { path, kind } = found.entry;
  // The configuration file's prompt goes by the file's path, and not by an ID.
  if (kind === 'instructions')
    return entries.find(({ source, fields }) => source.path === path && 'text' in fields) ?? entryAt(entries, { path });
  return entryAt(entries, placeOfVerdict(found));
}
