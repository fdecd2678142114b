// A copy is believed as far as a workspace is, since approvals judge what a workspace says. An entry of any other layer
// needs no approval, so it counts only where the user's own files, or the builder, have it too.

import { isApprovalKind, KINDS } from '../../shared/kinds.ts';
import type { Entry } from '../../shared/manifest.ts';
import { ConfigError } from '../config/config.ts';
import { isInsideAny } from '../fs/confinement.ts';
import type { ParsedEntry } from '../protocol/entry.ts';
import { fingerprintOf } from '../protocol/fingerprint.ts';
import { toEntry, toManifest } from '../protocol/manifest.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { MASK } from '../secrets/spans.ts';

export const holdsMask = (value: unknown) => JSON.stringify(value ?? null).includes(MASK);

const unusable = ({ kind, id }: Entry, why: string) =>
  new ConfigError(`The stored manifest's ${KINDS[kind].noun} "${id}" ${why}, or remove the entry.`);

/** A task's fingerprint follows from other entries, and is worked out again. */
const contentOf = ({ kind, id, source, fields }: Entry) =>
  fingerprintOf([kind, id, source.layer, { ...fields, fingerprint: null }]);

/** Servers and delegates are made anew from the configuration. */
const isConfigured = ({ kind, source }: Pick<Entry, 'kind' | 'source'>) =>
  source.layer === 'explicit' && (kind === 'mcp-server' || kind === 'agent');

/** An entry goes, or is disabled, with the one that shadowed it, and so never takes its place. */
function narrowed(entries: readonly Entry[]): Entry[] {
  const statuses = new Map(entries.map(({ key, status }) => [key, status]));
  return entries.flatMap((entry) => {
    const above = entry.shadowedBy === null ? 'effective' : statuses.get(entry.shadowedBy);
    if (!above) return [];
    return above === 'disabled' ? { ...entry, status: above } : entry;
  });
}

/** Only the winner of an ID is judged. If it were withheld, a second one would take its place unasked. */
function assertNoRivals(entries: readonly Entry[]): void {
  const seen = new Set<string>();
  for (const entry of entries) {
    const { kind, id, source, status } = entry;
    if (status === 'invalid' || !isApprovalKind(kind)) continue;
    const name = `${kind}:${source.layer}:${id}`;
    if (seen.has(name)) throw unusable(entry, 'is there twice. Call preview() again');
    seen.add(name);
  }
}

/** Throws unless an entry that the files do not confirm may be used as it was stored. */
function assertUsable(entry: Entry, { config, scan }: Resolution): void {
  const { kind, source, fields } = entry;
  if (source.layer !== 'workspace')
    throw unusable(entry, `is not in your own ${source.layer} layer as it was stored. Call preview() again`);
  const folders = [config.workspace, scan.roots.find(({ layer }) => layer === 'workspace')?.path];
  const isRead = config.protocol.enabled && config.protocol.workspaceEnabled;
  if (
    !isRead ||
    !isInsideAny(
      source.path,
      folders.flatMap((folder) => folder ?? []),
    )
  )
    throw unusable(entry, `is from ${source.path}, which this builder does not read. Call preview() again`);
  if ((kind === 'mcp-server' || kind === 'model-preset') && holdsMask(fields))
    throw unusable(
      entry,
      `has a masked value, and ${source.path} no longer holds the entry as it was stored. Write the value as a \${NAME} reference and call preview() again`,
    );
}

/** The entries of a copy, unmasked where `now`, the files as they are, still has them. */
export function restoreEntries(stored: readonly Entry[], now: Resolution): ParsedEntry[] {
  assertNoRivals(stored);
  const scanned = new Map(now.scan.entries.map((entry) => [entry.key, entry]));
  const ranked = new Map(now.entries.map((entry) => [entry.key, entry]));
  const shown = new Map(toManifest(now).entries.map((entry) => [entry.key, entry]));
  const configured = now.scan.entries.filter(isConfigured);

  function confirmed(entry: Entry): ParsedEntry | undefined {
    const [merged, masked] = [ranked.get(entry.key), shown.get(entry.key)];
    // Another entry's secret is masked in this one only while that entry is in the manifest.
    if (!merged || !masked || ![masked, toEntry(merged)].map(contentOf).includes(contentOf(entry))) return undefined;
    // The merge takes from AGENTS.md what other parts say, and that text must not return when they go.
    const found = merged.kind === 'repo-instructions' ? merged : scanned.get(entry.key);
    return entry.status === 'effective' && found?.state !== 'usable' ? undefined : found;
  }

  function restore(entry: Entry): ParsedEntry | ParsedEntry[] {
    const { status, shadowedBy: _, ...written } = entry;
    const state = status === 'effective' || status === 'shadowed' ? 'usable' : status;
    if (isConfigured(entry)) {
      if (state !== 'usable' || configured.some(({ kind, id }) => kind === entry.kind && id === entry.id)) return [];
      throw unusable(entry, 'is not on this builder. Add it there, or load it with config()');
    }
    const found = confirmed(entry);
    if (found) return state === 'usable' ? found : { ...found, state };
    if (state === 'usable') assertUsable(entry, now);
    // A skill is read from its file, and only from a place that discovery has checked.
    const onDisk = scanned.get(entry.key);
    const isChecked =
      onDisk?.kind === entry.kind && onDisk.source.layer === entry.source.layer && onDisk.state !== 'invalid';
    const place = isChecked ? { source: onDisk.source, realPath: onDisk.realPath } : { realPath: '' };
    return {
      ...written,
      ...place,
      state,
      revision: '',
      strength: status === 'shadowed' ? -1 : Number.MAX_SAFE_INTEGER,
    };
  }

  return [...configured, ...narrowed(stored).flatMap(restore)];
}
