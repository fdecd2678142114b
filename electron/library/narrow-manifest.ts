// A program may narrow the manifest that `preview()` gave, by removing or disabling entries. Any other change is
// refused.
import { isDeepStrictEqual } from 'node:util';
import type { Entry, Manifest } from '../../shared/manifest.ts';
import type { IsDropped } from '../config/build-config.ts';
import { type Config, ConfigError } from '../config/config.ts';
import { normalizeId } from '../formats/names.ts';
import type { ParsedEntry } from '../protocol/entry.ts';
import { mergeScan, type Resolution } from '../protocol/resolve.ts';
import { type ConfigSources, tablesOf } from './builder-config.ts';
import { toStorable } from './store-manifest.ts';
import type { ReadyManifest } from './types.ts';

export interface Preview {
  resolution: Resolution;
  settings: ConfigSources;
}

// A manifest is redacted, so what it was made from travels beside it, where printing it cannot reveal a secret.
const previews = new WeakMap<Manifest, Preview>();

export function toReadyManifest(previewed: Preview): ReadyManifest {
  const manifest = structuredClone(toStorable(previewed.resolution, previewed.settings));
  previews.set(manifest, previewed);
  return manifest;
}

export const changeRefused = (what: string) =>
  new ConfigError(
    `${what} In a ready manifest, an entry can only be removed or given the status "disabled". Set the rest in the files or on the builder.`,
  );

/**
 * The result has the keys of the entries that were removed, and of those that were disabled. Any other change throws.
 */
function changesTo(before: readonly Entry[], after: readonly Entry[]) {
  if (!Array.isArray(after)) throw changeRefused('The manifest has no list of entries.');
  const originals = new Map(before.map((entry) => [entry.key, entry]));
  const removed = new Set(originals.keys());
  const disabled = new Set<string>();
  for (const entry of after) {
    const original = originals.get(entry?.key);
    if (!original) throw changeRefused(`The ${entry?.kind} "${entry?.id}" was added to the manifest.`);
    removed.delete(entry.key);
    if (isDeepStrictEqual(entry, original)) continue;
    if (!isDeepStrictEqual(entry, { ...original, status: 'disabled' }))
      throw changeRefused(`The ${original.kind} "${original.id}" was changed in the manifest.`);
    if (original.status !== 'invalid') disabled.add(entry.key);
  }
  // The manifest showed a shadowed entry as not in use, so it must not take the place of the one that goes.
  for (const { key, shadowedBy } of before) {
    if (shadowedBy && removed.has(shadowedBy)) removed.add(key);
    if (shadowedBy && disabled.has(shadowedBy)) disabled.add(key);
  }
  return { removed, disabled };
}

/**
 * The program's changes are applied to what was previewed. A copy gives undefined, and a change that cannot be honoured
 * throws.
 */
export function narrowManifest(manifest: ReadyManifest): Preview | undefined {
  const previewed = previews.get(manifest);
  if (!previewed) return undefined;
  const { resolution, settings } = previewed;
  const original = structuredClone(toStorable(resolution, settings));
  const { removed, disabled } = changesTo(original.entries, manifest.entries);
  const isOut = ({ key }: { key: string }) => removed.has(key) || disabled.has(key);

  const shown = new Map(resolution.entries.map((entry) => [entry.key, entry]));
  const entries = resolution.scan.entries.flatMap((entry): ParsedEntry[] => {
    const resolved = shown.get(entry.key);
    // The merge takes from AGENTS.md what other parts say, and that text must not return when they go.
    if (!resolved || removed.has(entry.key)) return [];
    const kept = resolved.kind === 'repo-instructions' ? resolved : entry;
    return [disabled.has(entry.key) ? { ...kept, state: 'disabled' } : kept];
  });
  const changed = original.entries.some(isOut) ? mergeScan({ ...resolution.scan, entries }) : resolution;

  // A program may also bring a value such as `delegates` into line with its changes.
  const result = structuredClone(toStorable(changed, settings));
  for (const key of Object.keys(original) as (keyof ReadyManifest)[])
    if (key !== 'entries' && ![original, result].some((each) => isDeepStrictEqual(each[key], manifest[key])))
      throw changeRefused(`The manifest's "${key}" was changed.`);

  // The builder's own servers and delegates are made anew from its tables.
  const explicit = original.entries.filter((entry) => entry.source.layer === 'explicit' && isOut(entry));
  const isGone = (kind: Entry['kind'], name: string) =>
    explicit.some((entry) => entry.kind === kind && entry.id === normalizeId(name));
  const gone = tablesOf(settings).flatMap(({ mcp = [], delegates = [] }) => [
    ...mcp.filter(({ name }) => isGone('mcp-server', name)),
    ...delegates.filter(({ id }) => isGone('agent', id)),
  ]);
  const isDropped: IsDropped = (kind, id, table) =>
    gone.some((other) => isDeepStrictEqual(table, other)) || Boolean(settings.isDropped?.(kind, id, table));
  return { resolution: changed, settings: { ...settings, isDropped } };
}

/** Nothing is discovered again, so a setting that would have left files unread cannot be honoured. */
export function assertSameDiscovery(earlier: Config, config: Config): void {
  const switchedOff = [
    ...(['enabled', 'globalEnabled', 'workspaceEnabled'] as const).filter(
      (key) => earlier.protocol[key] && !config.protocol[key],
    ),
    ...(earlier.lead.repoInstructions && !config.lead.repoInstructions ? ['repoInstructions'] : []),
  ];
  if (switchedOff.length > 0)
    throw new ConfigError(
      `"${switchedOff[0]}" cannot be switched off over a ready manifest. Set it before preview(), or remove the entries.`,
    );
  if (earlier.workspace !== config.workspace)
    throw new ConfigError(`This manifest was made for ${earlier.workspace}, so it cannot run in ${config.workspace}.`);
}
