import type { Context, HandlersOf } from './context.ts';

export function taskHandlers({ host, workspaces }: Context): HandlersOf<'tasks'> {
  /** The workspace's real path, once the scheduler has read it. */
  async function pathOf(workspaceId: string): Promise<string | null> {
    const { activation } = await workspaces.get(workspaceId).loaded();
    await host.scheduler().load();
    return activation?.resolution.config.workspace ?? workspaces.pathOf(workspaceId);
  }
  return {
    async 'tasks.list'({ workspaceId }) {
      const workspace = await pathOf(workspaceId);
      return { allPaused: host.scheduler().ledger.registry.allPaused, tasks: host.scheduler().list(workspace) };
    },
    'tasks.control': async ({ key, action }) => void (await host.tasks()[action](key)),
    'tasks.pauseAll': ({ paused }) => host.tasks().pauseAll(paused),
    'tasks.setGrants': ({ key, grants }) => host.tasks().setGrants(key, grants),
    'tasks.save': async ({ workspaceId, key, definition, grants }) =>
      host.tasks().save(await pathOf(workspaceId), key, definition, grants),
    'tasks.history': async ({ workspaceId, key }) =>
      host.tasks().history(await pathOf(workspaceId), (each) => key === null || each.key === key),
    'tasks.transcript': ({ runId }) => host.tasks().transcript(runId),
  };
}
