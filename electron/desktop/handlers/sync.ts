import type { EditingService } from '../../editing/service.ts';
import type { Situation } from '../../sync/context.ts';
import type { Context, HandlersOf } from './context.ts';
import { editContextOf } from './edit-context.ts';

export function syncHandlers(context: Context, editing: EditingService): HandlersOf<'sync'> {
  const { host, workspaces } = context;
  async function situationIn(workspaceId: string, { asLastRead = false } = {}): Promise<Situation> {
    const { environment } = host.services;
    const workspace = workspaces.get(workspaceId);
    await environment.ready;
    const { resolution, approvals } = (asLastRead && workspace.state.activation) || (await workspace.refresh());
    return { resolution, approvals, lookUp: (name) => environment.get(name) };
  }

  return {
    async 'sync.matrix'({ workspaceId, scope }) {
      return (await import('../../sync/matrix.ts')).matrixOf(await situationIn(workspaceId), scope);
    },
    async 'sync.skillReach'({ workspaceId, key }) {
      const situation = await situationIn(workspaceId, { asLastRead: true });
      return (await import('../../sync/matrix.ts')).skillReachOf(situation, key);
    },
    async 'sync.plan'({ workspaceId, transfer }) {
      const situation = await situationIn(workspaceId);
      const plan =
        transfer.type === 'import'
          ? await (await import('../../sync/import.ts')).planImport(situation, transfer)
          : await (await import('../../sync/export.ts')).planExport(situation, transfer);
      return editing.propose(plan, transfer.type === 'import' ? editContextOf(context, workspaceId) : undefined);
    },
  };
}
