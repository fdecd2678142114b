// Each tool lists the files in its own terms. These functions join the lists, so that one thing is one row.
import { labelOf } from '../../shared/agent-names.ts';
import type { InspectionView, ToolEntry } from '../../shared/inspection.ts';
import { isInUse, LOAD_STATES, LOADED_KIND_IDS, type LoadedKind, type ViewedToolId } from '../../shared/loading.ts';
import type { Entry } from '../../shared/manifest.ts';
import { sharesFile } from './entries.ts';

export type InspectedTool = InspectionView['tools'][number];

/** A verdict is what one tool makes of one file. */
export interface Verdict {
  tool: ViewedToolId;
  entry: ToolEntry;
}

/** A row holds a file, the links to it, and the other files that go by its name. */
export interface ToolRow {
  key: string;
  kind: LoadedKind;
  name: string;
  /** The layer is `workspace` if any of the row's files is the repository's. */
  layer: ToolEntry['layer'];
  verdicts: Verdict[];
}

/** A place names a file and, in one that holds several entries, the entry. */
export interface Place {
  path: string;
  ids?: readonly string[];
}

const SHARED_KINDS = new Set<LoadedKind>(['mcp-server', 'plugin', 'model-preset']);
/** Each tool has its own settings and plugins, and only Dotdeck has the last kinds, so these always differ. */
const NOT_COMPARED = new Set<LoadedKind>(['settings', 'plugin', 'model-preset', 'task', 'memory']);

/** These kinds have no names of their own. */
export const isNamedByPath = ({ kind }: { kind: LoadedKind }) => kind === 'instructions' || kind === 'settings';

/** The entry is one of several that its file may hold. */
export function isPartOfFile({ tool, entry: { kind, path, state } }: Verdict): boolean {
  if (kind === 'settings') return false;
  const isDotdeckConfiguration = tool === 'dotdeck' && state !== 'ignored' && path.endsWith('.toml');
  return SHARED_KINDS.has(kind) || isDotdeckConfiguration || /\.jsonc?$|config\.toml$/.test(path);
}

export const realPathOf = ({ path, realPath = path }: ToolEntry) => realPath;

function fileKeyOf(verdict: Verdict): string {
  const { kind, id, path, realPath = path } = verdict.entry;
  return isPartOfFile(verdict) ? `${realPath}\n${kind}\n${id}` : realPath;
}

/**
 * Tools may call one file by two names. The one in its path is taken, since files that were copied from one template
 * often share the name in their front matter.
 */
function namingEntry(verdicts: readonly Verdict[], first: Verdict): ToolEntry {
  const own = verdicts.find(({ entry }) => !entry.realPath && entry.path.includes(entry.id));
  return (own ?? verdicts.find(({ entry }) => !entry.realPath) ?? first).entry;
}

function rowKeyOf({ kind, id, path, plugin = '' }: ToolEntry, fileKey: string): string {
  if (isNamedByPath({ kind })) return fileKey;
  // Rules of one name do not replace each other, so they are one thing only in the tool folders of one folder.
  const scope = kind === 'rule' ? path.replace(/^(.*)[/\\]\.[^/\\]+[/\\].*$/, '$1') : '';
  return `${kind}\n${plugin}\n${scope}\n${id.toLowerCase()}`;
}

function joinTools(tools: readonly InspectedTool[]): ToolRow[] {
  const verdicts = tools.flatMap(({ tool, entries }) => entries.map((entry) => ({ tool, entry })));
  const rows = new Map<string, ToolRow>();
  for (const [fileKey, ofFile] of Map.groupBy(verdicts, fileKeyOf)) {
    if (!ofFile[0]) continue;
    const named = namingEntry(ofFile, ofFile[0]);
    const key = rowKeyOf(named, fileKey);
    const row = rows.get(key) ?? { key, kind: named.kind, name: named.id, layer: 'global', verdicts: [] };
    rows.set(key, row);
    row.verdicts.push(...ofFile);
    if (ofFile.some(({ entry }) => entry.layer === 'workspace')) row.layer = 'workspace';
  }
  return sortRows([...rows.values()]);
}

/** Within a kind, the repository's rows come before the user's, and a folder's files before those below it. */
function sortRows(rows: readonly ToolRow[]): ToolRow[] {
  const orderOf = ({ kind, layer, name }: ToolRow) =>
    String.fromCharCode(LOADED_KIND_IDS.indexOf(kind), Number(layer === 'global'), Number(name.includes('/'))) +
    name.toLowerCase();
  return rows
    .map((row) => ({ row, order: orderOf(row) }))
    .sort((a, b) => (a.order < b.order ? -1 : Number(a.order > b.order)))
    .map(({ row }) => row);
}

const joined = new WeakMap<InspectionView, ToolRow[]>();

/** Layers, Overview and the palette share the rows of one answer. */
export function toolRowsOf(inspection: InspectionView): ToolRow[] {
  const rows = joined.get(inspection) ?? joinTools(inspection.tools);
  joined.set(inspection, rows);
  return rows;
}

/** Of a tool's entries in a row, the one that reaches the model most is the one that counts. */
export function countedEntry({ verdicts }: ToolRow, tool: ViewedToolId): ToolEntry | undefined {
  let best: ToolEntry | undefined;
  for (const { tool: other, entry } of verdicts)
    if (other === tool && (!best || LOAD_STATES.indexOf(entry.state) < LOAD_STATES.indexOf(best.state))) best = entry;
  return best;
}

/** The user or the repository has these tools, beside Dotdeck. */
export function otherToolsOf({ tools }: InspectionView): InspectedTool[] {
  return tools.filter(({ tool, isPresent }) => isPresent && tool !== 'dotdeck');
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

/** No tool that was asked looks at these files, as at a skill that the repository ships to its own users. */
export function isUnread({ verdicts }: ToolRow): boolean {
  return verdicts.every(({ entry }) => entry.state === 'ignored');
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
