import type { Situation } from '../../sync/context.ts';
import type { Context, HandlersOf } from './context.ts';
import { offerPlan, offerWithEffects } from './plans.ts';

export function syncHandlers(context: Context): HandlersOf<'sync'> {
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
      const view = await (transfer.type === 'import'
        ? offerWithEffects(context, plan, workspaceId, workspaces.get(workspaceId).state)
        : offerPlan(plan));
      // Other tools' files hold literal secrets, which the window is never sent.
      return {
        ...view,
        files: (await import('../../editing/plan/view.ts')).viewOf(plan, { masksSecrets: true }).files,
      };
    },
  };
}
