import path from 'node:path';
import type { Manifest } from '../../shared/manifest.ts';
import { combineDocuments } from '../config/combine.ts';
import type { Config } from '../config/config.ts';
import { checkConfig } from '../config/parse.ts';
import { userHomeOf, type Variables } from '../config/paths.ts';
import { explicitEntries } from '../protocol/discovery/explicit.ts';
import { conclude, type Resolution, resolveInSlices } from '../protocol/resolve.ts';
import {
  assertSameDiscovery,
  layersOver,
  type Previewed,
  readReady,
  type Tables,
  toReadyManifest,
} from './ready-manifest.ts';
import type { OnApproval, OnToolCall } from './types.ts';

/** All that a builder has been told. */
export interface Recipe {
  tables: Tables;
  cwd: string;
  env: Variables;
  workspace?: string;
  /** It is read when the recipe is used, so that no change made before then is missed. */
  manifest?: Manifest;
  onApproval?: OnApproval;
  onToolCall?: OnToolCall;
}

/** A recipe at the moment of its use. */
export type FixedRecipe = Recipe & { ready: Previewed | undefined };

export const fix = (recipe: Recipe): FixedRecipe => ({
  ...recipe,
  ready: recipe.manifest && readReady(recipe.manifest),
});

const layersOf = ({ ready, tables }: FixedRecipe) => (ready ? layersOver(ready, tables) : [tables]);

export function configOf(recipe: FixedRecipe, home: string): Config {
  // No file holds these settings; the name says so in diagnostics, and its folder is where relative paths start.
  const file = path.join(recipe.cwd, '(builder)');
  const documents = layersOf(recipe).map((tables) =>
    checkConfig(file, tables, () => ({ layer: 'explicit', path: file })),
  );
  const surroundings = {
    file,
    fileExists: true,
    home,
    userHome: userHomeOf(recipe.env),
    profileId: null,
    profileIds: [],
  };
  const workspace = recipe.workspace ?? recipe.ready?.resolution.config.workspace;
  return combineDocuments(documents, surroundings, { cwd: recipe.cwd, workspace });
}

/** A ready manifest's entries under this recipe's own settings, with no look at the folders. */
export function resolveReady({ scan, config: earlier }: Resolution, config: Config): Resolution {
  assertSameDiscovery(earlier, config);
  const diagnostics = [...scan.diagnostics.filter(({ source }) => source.path !== earlier.file), ...config.diagnostics];
  const found = scan.entries.filter(({ source }) => source.path !== earlier.file);
  return conclude({ ...scan, config, diagnostics, entries: [...explicitEntries(config, diagnostics), ...found] });
}

export async function preview(written: Recipe): Promise<Manifest> {
  const recipe = fix(written);
  const config = configOf(recipe, '');
  const resolution = recipe.ready ? resolveReady(recipe.ready.resolution, config) : await resolveInSlices(config);
  return toReadyManifest({ resolution, layers: layersOf(recipe), dropped: recipe.ready?.dropped ?? [] });
}
