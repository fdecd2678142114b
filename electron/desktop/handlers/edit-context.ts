// These functions connect the editing service to the app's host and workspaces.
import { providerOffers } from '../../agent/built-in/settings.ts';
import type { EditContext } from '../../editing/context.ts';
import { EditingService } from '../../editing/service.ts';
import type { Context } from './context.ts';

export function createEditingService({ host }: Context): EditingService {
  const { home, environment } = host.services;
  return new EditingService({
    home,
    loadLookUp: () => environment.ready.then(() => (name) => environment.get(name)),
    async afterWrite() {
      await host.refresh();
      // A large repository takes a while to list, and `tools.changed` tells the window of the outcome.
      void host.workspaces.refreshTools();
    },
  });
}

/** The context holds the workspace as it was last read. A workspace that is not open is refused. */
export function editContextOf({ host, workspaces, userHome }: Context, workspaceId: string): EditContext {
  const { workspace, tools } = workspaces.handleOf(workspaceId);
  const { activation, error } = workspace.state;
  const { home, decisions, environment } = host.services;
  return {
    workspace: workspaces.pathOf(workspaceId),
    resolution: activation?.resolution,
    error,
    tools,
    approvals: activation?.approvals,
    overrides: { cwd: process.cwd(), servesManyWorkspaces: true, ...workspaces.optionsOf(workspaceId) },
    home,
    configFile: host.configFile,
    userHome,
    decisions,
    providerOffers: () => providerOffers(environment),
    freshAudit: () => tools.audit({ fresh: true }),
  };
}

/** The promise waits until the workspace has been read once. */
export async function loadedEditContext(context: Context, workspaceId: string): Promise<EditContext> {
  await context.workspaces.get(workspaceId).loaded();
  return editContextOf(context, workspaceId);
}

/** The files are read again first. A configuration that does not load is no failure here, as an edit may fix it. */
export async function freshEditContext(context: Context, workspaceId: string): Promise<EditContext> {
  await Promise.allSettled([context.workspaces.get(workspaceId).refresh()]);
  return editContextOf(context, workspaceId);
}
