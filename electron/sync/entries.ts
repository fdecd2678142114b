// This file says which of a layer's entries are imported and exported, and what they are called.
import path from 'node:path';
import { labelOf as agentLabelOf, isUuid } from '../../shared/agent-names.ts';
import type { WritableLayer } from '../../shared/editing.ts';
import { KINDS } from '../../shared/kinds.ts';
import { SYNCED_KINDS, type SyncedKind } from '../../shared/sync.ts';
import { quote } from '../base/diagnostics.ts';
import { normalizeId } from '../formats/names.ts';
import { isInside } from '../fs/confinement.ts';
import type { Scan } from '../protocol/discovery/scan.ts';
import { isOnlyListed } from '../protocol/dotagents/server-switches.ts';
import type { ParsedEntry, ResolvedEntry } from '../protocol/entry.ts';
import { asInFiles } from '../protocol/machine-switches.ts';
import { rank } from '../protocol/precedence.ts';
import type { Resolution } from '../protocol/resolve.ts';

export type SyncedEntry<K extends SyncedKind = SyncedKind> = Extract<ResolvedEntry, { kind: K }>;

/** A reference names one entry, whether Dotdeck has it, another tool has it, or both do. */
export interface EntryRef {
  kind: SyncedKind;
  id: string;
}

export interface NamedEntry extends EntryRef {
  spelling: string;
}

export const keyOf = ({ kind, id }: EntryRef) => `${kind}:${id}`;

export const labelOf = ({ kind, spelling }: SyncedEntry) => (kind === 'instructions' ? 'agents.md' : spelling);

export const nameOf = ({ kind, spelling }: NamedEntry) => `${KINDS[kind].noun} ${quote(spelling)}`;

export function entriesById<K extends SyncedKind>(
  entries: readonly SyncedEntry[],
  kind: K,
): Map<string, SyncedEntry<K>> {
  return new Map(entries.flatMap((entry) => (entry.kind === kind ? [[entry.id, entry as SyncedEntry<K>]] : [])));
}

const slugOf = (name: string) =>
  name
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(/^-|-$/g, '');

/** Other tools show an agent by its ID. One that has a UUID gets its name for an ID, where no other has that. */
function withAgentNames(entries: ParsedEntry[]): ParsedEntry[] {
  const idOf = (entry: ParsedEntry) =>
    (entry.kind === 'agent' && isUuid(entry.id) && slugOf(agentLabelOf(entry))) || entry.id;
  const agents = Map.groupBy(
    entries.filter(({ kind }) => kind === 'agent'),
    idOf,
  );
  return entries.map((entry) => {
    const id = idOf(entry);
    return id !== entry.id && agents.get(id)?.length === 1 ? { ...entry, id, spelling: id } : entry;
  });
}

const serversByKey = <E extends ParsedEntry>(entries: readonly E[]) =>
  new Map(entries.flatMap((entry) => (entry.kind === 'mcp-server' ? [[entry.key, entry] as const] : [])));

export const isSynced = (entry: ResolvedEntry): entry is SyncedEntry =>
  SYNCED_KINDS.some((kind) => kind === entry.kind);

/** The scan credits a file to the first layer that reaches it, which a link of the user's may make the global one. */
function asWorkspacesOwn(entry: ParsedEntry, { path: folder, realPath }: Scan['roots'][number]): ParsedEntry[] {
  if (!realPath || !isInside(entry.realPath, realPath)) return [];
  const file = path.join(folder, path.relative(realPath, entry.realPath));
  const [alias, name] = [path.basename(path.dirname(entry.source.path)), path.basename(path.dirname(file))];
  const ownName = entry.kind === 'skill' && entry.spelling === alias && { id: normalizeId(name), spelling: name };
  return [{ ...entry, ...ownName, source: { ...entry.source, layer: 'workspace', path: file } }];
}

/**
 * The result is what one layer would put in effect by itself, and what it has disabled or broken. The other layers
 * have no say, since they differ by machine. A name that only switches off another layer's server is no entry.
 */
export function syncedEntriesOf({ scan }: Resolution, layer: WritableLayer): SyncedEntry[] {
  const root = scan.roots.find((each) => each.layer === 'workspace' && each.state === 'read');
  const own = scan.entries.flatMap((entry) => {
    if (entry.source.layer === layer) return layer === 'workspace' && isOnlyListed(entry) ? [] : [entry];
    return layer === 'workspace' && root ? asWorkspacesOwn(entry, root) : [];
  });
  const entries = rank(withAgentNames(own)).entries.filter(isSynced);
  const folder = scan.roots.find((each) => each.layer === layer)?.path ?? '';
  const effective = new Set(entries.filter(({ status }) => status === 'effective').map(keyOf));
  // Dotdeck reads Claude Code's skills too, and a broken one there is a copy of the entry that works.
  const isCopy = (entry: SyncedEntry) => effective.has(keyOf(entry)) && !isInside(entry.source.path, folder);
  return entries.filter((entry) => entry.status !== 'shadowed' && (entry.status === 'effective' || !isCopy(entry)));
}

/** A server that the user's own files switch off or replace is never put up for approval, and so is not handed on. */
export function isSetAside({ kind, key }: SyncedEntry, { entries }: Resolution): boolean {
  return kind === 'mcp-server' && !entries.some((entry) => entry.key === key && entry.status === 'effective');
}

/** No export carries another layer's list, so each server that has tools switched off by one gets a sentence. */
export function describeOtherLayersLimits({ scan, entries }: Resolution): string[] {
  const toolsOf = (entry: ParsedEntry | undefined) =>
    (entry?.kind === 'mcp-server' && entry.fields.disabledTools) || [];
  const written = serversByKey(scan.entries);
  return entries.map(asInFiles).flatMap((entry) => {
    if (entry.kind !== 'mcp-server' || entry.status !== 'effective') return [];
    const own = toolsOf(written.get(entry.key));
    const added = toolsOf(entry).filter((tool) => !own.includes(tool));
    return added.length > 0
      ? `The other layer's "mcpDisabledTools" withholds ${added.map(quote).join(', ')} from the ${entry.source.layer} server ${quote(entry.spelling)}. That limit does not carry over.`
      : [];
  });
}
