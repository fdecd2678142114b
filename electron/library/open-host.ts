import { Host } from '../host.ts';
import type { ResolveResult } from '../protocol/resolution-source.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { configurationName } from '../scheduler/configuration.ts';
import type { Scheduler } from '../scheduler/scheduler.ts';
import type { CreateSource, Workspace, WorkspaceOptions } from '../workspaces/workspace.ts';
import { configOf } from './builder-config.ts';
import { globalPart, type PreparedState, reload, resolveReady } from './preview.ts';

/** The source resolves once for each profile, and then stays as it is. */
function fixedSource(resolve: (profileId: string | undefined) => Promise<Resolution>): CreateSource {
  return (onChange, profileId) => {
    const outcome = resolve(profileId).then(
      (resolution): ResolveResult => ({ resolution }),
      (error: Error): ResolveResult => ({ error }),
    );
    const refresh = async () => onChange(await outcome);
    void refresh();
    return { refresh, close: async () => {} };
  };
}

const holdsValue = (table: unknown): boolean =>
  typeof table === 'object' && table !== null && !Array.isArray(table) ? Object.values(table).some(holdsValue) : true;

/**
 * Schedules belong to a configuration. A builder that only loads a file shares that file's, as the command line does.
 */
function configurationOf({ settings: { files, builders }, ready }: PreparedState): string {
  if (!files || ready || builders.some(({ tables }) => holdsValue(tables))) return 'the library';
  return configurationName(files.locations.file, files.locations.home);
}

/** A built agent has its own host and workspace. Its scheduler is made when it is first asked for. */
export function openHost(state: PreparedState): { host: Host; workspace: Workspace; scheduler(): Scheduler } {
  const { env, cwd, settings } = state;
  const config = configOf(state, settings);
  const ready = state.ready && resolveReady(state.ready, config);
  const host = new Host({
    env,
    cwd,
    via: 'library',
    configFile: settings.files?.locations.file,
    // The workspace stays the one that was built, even if a file comes to name another.
    load: async ({ workspace, profile }) => ({
      ...(await reload({ ...state, settings: { ...settings, workspace: config.workspace ?? undefined } }, profile)),
      ...(workspace === null && { workspace }),
    }),
  });
  const optionsOf = (path: string | null): WorkspaceOptions => {
    if (!ready) return { workspace: path, watches: true };
    const source = fixedSource(async (profileId) => {
      const resolution = profileId ? resolveReady(ready, await reload(state, profileId)) : ready;
      return path === null ? globalPart(resolution) : resolution;
    });
    return { source };
  };
  const scheduler = () =>
    host.scheduler({
      configuration: configurationOf(state),
      paths: config.workspace ? [config.workspace] : [],
      servesKnownWorkspaces: false,
      optionsOf,
    });
  return { host, workspace: host.open(ready ? optionsOf(config.workspace) : {}), scheduler };
}
