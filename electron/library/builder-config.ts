import path from 'node:path';
import type { OnApproval } from '../../shared/approvals.ts';
import { buildConfig, hasQuorum, type IsDropped } from '../config/build-config.ts';
import type { Config } from '../config/config.ts';
import type { ConfigDocument } from '../config/document.ts';
import type { ConfigFiles, LoadOptions } from '../config/load.ts';
import { checkConfig } from '../config/parse.ts';
import { dotdeckHomeOf, userHomeOf, type Variables } from '../fs/paths.ts';
import type { OnElicitation, OnToolCall, ReadyManifest } from './types.ts';

/** This name stands where a file's path would, as the source of a builder's own settings. */
export const BUILDER = 'the builder';

/** The tables have the configuration file's shape, and are not yet checked. */
type Tables = Record<string, unknown> & { delegates?: unknown[]; mcp?: unknown[] };

/** The state holds all that a builder has been told. */
export interface BuilderState {
  tables: Tables;
  cwd: string;
  env: Variables;
  workspace?: string;
  /** No configuration file is read unless this is set. */
  files?: Pick<LoadOptions, 'configFile' | 'profile'>;
  /** The manifest is read only at `preview()` or `build()`, so that no change made before then is missed. */
  manifest?: ReadyManifest;
  onApproval?: OnApproval;
  onToolCall?: OnToolCall;
  onElicitation?: OnElicitation;
}

/** A configuration is made of these sources, weakest first. */
export interface ConfigSources {
  /**
   * These settings come from a stored manifest. `check` throws if the configuration relies on one that cannot be
   * trusted.
   */
  stored?: { document: ConfigDocument; explicit: string[]; check(config: Config): void };
  files?: ConfigFiles & { named: BuilderState['files'] };
  /** Each builder that a manifest has passed through adds one document. */
  builders: ConfigDocument[];
  workspace?: string;
  isDropped?: IsDropped;
}

/** Settings that no file holds have `name` as their source. */
export function documentOf(name: string, tables: unknown, folder: string): ConfigDocument {
  return { ...checkConfig(name, tables, () => ({ layer: 'explicit', path: name })), folder };
}

export const withHome = (state: BuilderState, home: string | undefined): BuilderState =>
  home ? { ...state, env: { ...state.env, DOTDECK_HOME: path.resolve(state.cwd, home) } } : state;

export async function readFiles(
  { env, cwd }: BuilderState,
  named: BuilderState['files'],
): Promise<ConfigSources['files']> {
  if (!named) return undefined;
  const { readConfigFiles } = await import('../config/load.ts');
  return { ...(await readConfigFiles({ env, cwd, ...named })), named };
}

function documentsOf({ stored, files, builders }: ConfigSources): ConfigDocument[] {
  // `agent()` does not take a quorum from the files that it loads.
  const asPlanner = ({ tables: { agent, ...tables }, ...document }: ConfigDocument) => ({
    ...document,
    tables: agent ? { ...tables, planner: agent } : tables,
  });
  const own = files && hasQuorum(files.documents) ? builders.map(asPlanner) : builders;
  return [...(stored ? [stored.document] : []), ...(files?.documents ?? []), ...own];
}

export const tablesOf = (settings: ConfigSources) => documentsOf(settings).map(({ tables }) => tables);

export function configOf({ env, cwd }: BuilderState, settings: ConfigSources): Config {
  const { files, workspace, isDropped } = settings;
  const locations = {
    ...(files?.locations ?? { file: BUILDER, fileExists: true, profileId: null, profileIds: [] }),
    home: dotdeckHomeOf(env),
    userHome: userHomeOf(env),
  };
  const config = buildConfig(documentsOf(settings), locations, { cwd, workspace, isDropped });
  settings.stored?.check(config);
  return config;
}
