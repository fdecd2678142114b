// What is in effect follows from a builder's state, either by discovery or from a ready manifest.
import type { Source } from '../../shared/diagnostics.ts';
import type { Config } from '../config/config.ts';
import { explicitEntries } from '../protocol/discovery/explicit.ts';
import { mergeScan, type Resolution, resolveInSlices } from '../protocol/resolve.ts';
import {
  BUILDER,
  type BuilderState,
  type ConfigSources,
  configOf,
  documentOf,
  readFiles,
  withHome,
} from './builder-config.ts';
import { assertSameDiscovery, narrowManifest, toReadyManifest } from './narrow-manifest.ts';
import { STORED } from './store-manifest.ts';
import type { ReadyManifest } from './types.ts';

/** A state is prepared at `preview()` or `build()`, when its files and its manifest are read. */
export interface PreparedState extends BuilderState {
  settings: ConfigSources;
  /** The builder's ready manifest stands for this resolution. */
  ready: Resolution | undefined;
}

export async function prepare(written: BuilderState, home: string | undefined): Promise<PreparedState> {
  const state = withHome(written, home);
  const { manifest, tables, cwd } = state;
  const previewed = manifest && narrowManifest(manifest);
  const earlier = previewed?.settings;
  const named = (earlier?.files || state.files) && { ...earlier?.files?.named, ...state.files };
  // The files count as they were previewed, unless this builder names others.
  const isAsPreviewed = (['configFile', 'profile'] as const).every(
    (key) => named?.[key] === earlier?.files?.named?.[key],
  );
  const settings: ConfigSources = {
    ...earlier,
    files: (isAsPreviewed && earlier?.files) || (await readFiles(state, named)),
    builders: [...(earlier?.builders ?? []), documentOf(BUILDER, tables, cwd)],
    workspace: state.workspace ?? previewed?.resolution.config.workspace ?? undefined,
  };
  if (previewed || manifest === undefined) return { ...state, settings, ready: previewed?.resolution };
  const restored = await (await import('./restore-manifest.ts')).restoreManifest(manifest, state, settings);
  return { ...state, settings: restored.settings, ready: restored.resolution };
}

/** The configuration's files are read again, under `profile` if a session or a task names one. */
export async function reload(state: PreparedState, profile: string | undefined): Promise<Config> {
  const named = state.settings.files?.named;
  const files = await readFiles(state, named && { ...named, profile: profile ?? named.profile });
  return configOf(state, { ...state.settings, files });
}

/** A ready manifest's entries are merged under other settings, with no look at the folders. */
export function resolveReady({ scan, config: earlier }: Resolution, config: Config): Resolution {
  assertSameDiscovery(earlier, config);
  const sources = new Set([BUILDER, STORED, earlier.file, ...earlier.files]);
  const wasFound = ({ source }: { source: Source }) => source.layer !== 'explicit' || !sources.has(source.path);
  const diagnostics = [...scan.diagnostics.filter(wasFound), ...config.diagnostics];
  const entries = [...explicitEntries(config, diagnostics), ...scan.entries.filter(wasFound)];
  const roots = scan.roots.map((root) => (root.layer === 'explicit' ? { ...root, path: config.file } : root));
  return mergeScan({ ...scan, config, diagnostics, entries, roots });
}

/** A global task sees only this part of a ready manifest. */
export function globalPart({ scan, config }: Resolution): Resolution {
  const isGlobal = ({ source }: { source: Source }) => source.layer !== 'workspace';
  return mergeScan({
    ...scan,
    roots: scan.roots.filter(({ layer }) => layer !== 'workspace'),
    config: { ...config, workspace: null },
    entries: scan.entries.filter(isGlobal),
    switches: scan.switches?.filter(({ layer }) => layer !== 'workspace'),
    diagnostics: scan.diagnostics.filter(isGlobal),
  });
}

export async function preview(written: BuilderState, home: string | undefined): Promise<ReadyManifest> {
  const state = await prepare(written, home);
  const { settings, ready } = state;
  const config = configOf(state, settings);
  return toReadyManifest({ resolution: ready ? resolveReady(ready, config) : await resolveInSlices(config), settings });
}
