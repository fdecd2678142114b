import path from 'node:path';
import type { OnApproval } from '../../shared/approvals.ts';
import { combineDocuments, hasQuorum, type IsDropped } from '../config/combine.ts';
import type { Config } from '../config/config.ts';
import type { ConfigDocument } from '../config/document.ts';
import type { ConfigFiles, LoadOptions } from '../config/load.ts';
import { checkConfig } from '../config/parse.ts';
import { dotdeckHomeOf, userHomeOf, type Variables } from '../fs/paths.ts';
import type { OnElicitation, OnToolCall, ReadyManifest } from './types.ts';

/** Stands where a file's path would, as the source of a builder's own settings. */
export const BUILDER = 'the builder';

/** In the configuration file's shape, not yet checked. */
type Tables = Record<string, unknown> & { delegates?: unknown[]; mcp?: unknown[] };

/** All that a builder has been told. */
export interface Recipe {
  tables: Tables;
  cwd: string;
  env: Variables;
  workspace?: string;
  /** Without it, no configuration file is read. */
  files?: Pick<LoadOptions, 'configFile' | 'profile'>;
  /** It is read when the recipe is used, so that no change made before then is missed. */
  manifest?: ReadyManifest;
  onApproval?: OnApproval;
  onToolCall?: OnToolCall;
  onElicitation?: OnElicitation;
}

/** What a configuration is made of, weakest first. */
export interface Settings {
  /** Those of a stored manifest. `check` throws if the configuration leans on one that is not to be believed. */
  stored?: { document: ConfigDocument; explicit: string[]; check(config: Config): void };
  files?: ConfigFiles & { named: Recipe['files'] };
  /** One for each builder that a manifest has passed through. */
  builders: ConfigDocument[];
  workspace?: string;
  isDropped?: IsDropped;
}

/** Settings that no file holds. `name` is their source. */
export function documentOf(name: string, tables: unknown, folder: string): ConfigDocument {
  return { ...checkConfig(name, tables, () => ({ layer: 'explicit', path: name })), folder };
}

export const withHome = (recipe: Recipe, home: string | undefined): Recipe =>
  home ? { ...recipe, env: { ...recipe.env, DOTDECK_HOME: path.resolve(recipe.cwd, home) } } : recipe;

export async function readFiles({ env, cwd }: Recipe, named: Recipe['files']): Promise<Settings['files']> {
  if (!named) return undefined;
  const { readConfigFiles } = await import('../config/load.ts');
  return { ...(await readConfigFiles({ env, cwd, ...named })), named };
}

function documentsOf({ stored, files, builders }: Settings): ConfigDocument[] {
  // `agent()` does not take a quorum from the files that it loads.
  const asPlanner = ({ tables: { agent, ...tables }, ...document }: ConfigDocument) => ({
    ...document,
    tables: agent ? { ...tables, planner: agent } : tables,
  });
  const own = files && hasQuorum(files.documents) ? builders.map(asPlanner) : builders;
  return [...(stored ? [stored.document] : []), ...(files?.documents ?? []), ...own];
}

export const tablesOf = (settings: Settings) => documentsOf(settings).map(({ tables }) => tables);

export function configOf({ env, cwd }: Recipe, settings: Settings): Config {
  const { files, workspace, isDropped } = settings;
  const surroundings = {
    ...(files?.surroundings ?? { file: BUILDER, fileExists: true, profileId: null, profileIds: [] }),
    home: dotdeckHomeOf(env),
    userHome: userHomeOf(env),
  };
  const config = combineDocuments(documentsOf(settings), surroundings, { cwd, workspace, isDropped });
  settings.stored?.check(config);
  return config;
}
