// Each tool lists the files in its own terms. These functions join the lists, so that one thing is one row.
import type { ToolEntry, ToolView } from './inspection.ts';
import { LOAD_STATES, LOADED_KIND_IDS, type LoadedKind, type ViewedToolId } from './loading.ts';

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

const SHARED_KINDS = new Set<LoadedKind>(['mcp-server', 'plugin', 'model-preset']);

/** These kinds have no names of their own. */
export const isNamedByPath = ({ kind }: { kind: LoadedKind }) => kind === 'instructions' || kind === 'settings';

/** The entry is one of several that its file may hold. */
export function isPartOfFile({ tool, entry: { kind, path, state } }: Verdict): boolean {
  if (kind === 'settings') return false;
  const isDotdeckConfiguration = tool === 'dotdeck' && state !== 'ignored' && path.endsWith('.toml');
  return SHARED_KINDS.has(kind) || isDotdeckConfiguration || /\.jsonc?$|config\.toml$/.test(path);
}

export const realPathOf = ({ path, realPath = path }: ToolEntry) => realPath;

export function fileKeyOf(verdict: Verdict): string {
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

export function joinTools(tools: readonly ToolView[]): ToolRow[] {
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

/** Of a tool's entries in a row, the one that reaches the model most is the one that counts. */
export function countedEntry({ verdicts }: ToolRow, tool: ViewedToolId): ToolEntry | undefined {
  let best: ToolEntry | undefined;
  for (const { tool: other, entry } of verdicts)
    if (other === tool && (!best || LOAD_STATES.indexOf(entry.state) < LOAD_STATES.indexOf(best.state))) best = entry;
  return best;
}

/** No tool that was asked looks at these files, as at a skill that the repository ships to its own users. */
export function isUnread({ verdicts }: ToolRow): boolean {
  return verdicts.every(({ entry }) => entry.state === 'ignored');
}
