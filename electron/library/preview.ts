// From a recipe to what is in effect: by discovery, or from a ready manifest.
import type { Source } from '../../shared/diagnostics.ts';
import type { Config } from '../config/config.ts';
import { explicitEntries } from '../protocol/discovery/explicit.ts';
import { mergeScan, type Resolution, resolveInSlices } from '../protocol/resolve.ts';
import { BUILDER, configOf, documentOf, type Recipe, readFiles, type Settings, withHome } from './builder-config.ts';
import { assertSameDiscovery, readReady, toReadyManifest } from './narrow-manifest.ts';
import { STORED } from './store-manifest.ts';
import type { ReadyManifest } from './types.ts';

/** A recipe at the moment of its use. */
export interface FixedRecipe extends Recipe {
  settings: Settings;
  /** What its ready manifest stands for. */
  ready: Resolution | undefined;
}

export async function fix(written: Recipe, home: string | undefined): Promise<FixedRecipe> {
  const recipe = withHome(written, home);
  const { manifest, tables, cwd } = recipe;
  const previewed = manifest && readReady(manifest);
  const earlier = previewed?.settings;
  const named = (earlier?.files || recipe.files) && { ...earlier?.files?.named, ...recipe.files };
  // The files count as they were previewed, unless this builder names others.
  const isAsPreviewed = (['configFile', 'profile'] as const).every(
    (key) => named?.[key] === earlier?.files?.named?.[key],
  );
  const settings: Settings = {
    ...earlier,
    files: (isAsPreviewed && earlier?.files) || (await readFiles(recipe, named)),
    builders: [...(earlier?.builders ?? []), documentOf(BUILDER, tables, cwd)],
    workspace: recipe.workspace ?? previewed?.resolution.config.workspace ?? undefined,
  };
  if (previewed || manifest === undefined) return { ...recipe, settings, ready: previewed?.resolution };
  const restored = await (await import('./restore-manifest.ts')).restore(manifest, recipe, settings);
  return { ...recipe, settings: restored.settings, ready: restored.resolution };
}

/** The configuration with its files read again, under `profile` if a session or a task names one. */
export async function reload(recipe: FixedRecipe, profile: string | undefined): Promise<Config> {
  const named = recipe.settings.files?.named;
  const files = await readFiles(recipe, named && { ...named, profile: profile ?? named.profile });
  return configOf(recipe, { ...recipe.settings, files });
}

/** A ready manifest's entries under other settings, with no look at the folders. */
export function resolveReady({ scan, config: earlier }: Resolution, config: Config): Resolution {
  assertSameDiscovery(earlier, config);
  const sources = new Set([BUILDER, STORED, earlier.file, ...earlier.files]);
  const wasFound = ({ source }: { source: Source }) => source.layer !== 'explicit' || !sources.has(source.path);
  const diagnostics = [...scan.diagnostics.filter(wasFound), ...config.diagnostics];
  const entries = [...explicitEntries(config, diagnostics), ...scan.entries.filter(wasFound)];
  const roots = scan.roots.map((root) => (root.layer === 'explicit' ? { ...root, path: config.file } : root));
  return mergeScan({ ...scan, config, diagnostics, entries, roots });
}

/** What a global task sees of a ready manifest. */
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

export async function preview(written: Recipe, home: string | undefined): Promise<ReadyManifest> {
  const recipe = await fix(written, home);
  const { settings, ready } = recipe;
  const config = configOf(recipe, settings);
  return toReadyManifest({ resolution: ready ? resolveReady(ready, config) : await resolveInSlices(config), settings });
}
