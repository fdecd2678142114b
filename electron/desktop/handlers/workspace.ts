import { EXAMPLE_ID } from '../../../shared/commands.ts';
import { closeWorkspace } from '../../workspaces/close.ts';
import { missingWorkspaces } from '../../workspaces/stored.ts';
import type { Context, HandlersOf } from './context.ts';

export function workspaceHandlers({ host, workspaces, feedOf, shell }: Context): HandlersOf<'workspace'> {
  const { services } = host;
  const loadHistory = async () => (await import('../../sync/file-history.ts')).fileHistoryIn(services.home);

  return {
    async 'workspace.choose'() {
      const folder = await shell.chooseFolder();
      if (folder) workspaces.openFolder(folder);
    },
    'workspace.openExample': () => workspaces.open(EXAMPLE_ID),
    'workspace.resetExample': () => host.resetExample(),
    'workspace.activate': ({ workspaceId }) => workspaces.activate(workspaceId),
    'workspace.close': (input) => closeWorkspace({ store: services.store, workspaces, tasks: host.tasks() }, input),
    'workspace.missing': ({ workspaceId }) => missingWorkspaces(services.store, workspaces.pathOf(workspaceId)),
    async 'workspace.relink'({ path, workspaceId }) {
      const folder = workspaceId === null ? await shell.chooseFolder() : workspaces.handleOf(workspaceId).path;
      return folder ? host.relinkWorkspace(await loadHistory(), path, folder) : null;
    },
    'workspace.forget': async ({ path }) => host.forgetWorkspace(await loadHistory(), path),
    'workspace.snapshot': ({ workspaceId }) => feedOf(workspaceId).snapshot(),
    'workspace.entries': ({ workspaceId, sequence, from }) => feedOf(workspaceId).entries(sequence, from),
  };
}
