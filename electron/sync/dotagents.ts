// What DotAgents' files mean for an export.
import { isUuid, labelOf } from '../../shared/agent-names.ts';
import { quote } from '../base/diagnostics.ts';
import { isOnlyListed } from '../protocol/dotagents/server-switches.ts';
import type { ParsedEntry, ResolvedEntry } from '../protocol/entry.ts';
import type { Resolution } from '../protocol/resolve.ts';

const slugOf = (name: string) =>
  name
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(/^-|-$/g, '');

/** Other tools show an agent by its ID. One that has a UUID gets its name for an ID, where no other has that. */
function withAgentNames(entries: ParsedEntry[]): ParsedEntry[] {
  const idOf = (entry: ParsedEntry) =>
    (entry.kind === 'agent' && isUuid(entry.id) && slugOf(labelOf(entry))) || entry.id;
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

/**
 * A layer's entries, to be exported. A workspace's server that the global list switches off is never put up for
 * approval, and so must count as disabled here too.
 */
export function entriesToExport({ scan, entries }: Resolution, layer: ResolvedEntry['source']['layer']): ParsedEntry[] {
  const merged = serversByKey(entries);
  const own = scan.entries.filter(
    (entry) => entry.source.layer === layer && (!isOnlyListed(entry) || merged.has(entry.key)),
  );
  return withAgentNames(
    own.map((entry) => (merged.get(entry.key)?.state === 'disabled' ? { ...entry, state: 'disabled' } : entry)),
  );
}

/** A sentence for each server that has tools switched off by another layer's list, which no export carries. */
export function describeOtherLayersLimits({ scan, entries }: Resolution): string[] {
  const toolsOf = (entry: ParsedEntry | undefined) =>
    (entry?.kind === 'mcp-server' && entry.fields.disabledTools) || [];
  const written = serversByKey(scan.entries);
  return entries.flatMap((entry) => {
    if (entry.kind !== 'mcp-server' || entry.status !== 'effective') return [];
    const own = toolsOf(written.get(entry.key));
    const added = toolsOf(entry).filter((tool) => !own.includes(tool));
    return added.length > 0
      ? `The other layer's "mcpDisabledTools" withholds ${added.map(quote).join(', ')} from the ${entry.source.layer} server ${quote(entry.spelling)}. That limit does not carry over.`
      : [];
  });
}
