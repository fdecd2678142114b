import { EXAMPLE_ID } from '../../../shared/commands.ts';
import type { EditingService } from '../../editing/service.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import type { SyncInput } from '../../sync/index.ts';
import { type Activation, activate } from '../../trust/activation.ts';
import { exampleIn } from '../../workspaces/example.ts';
import type { Context, HandlersOf } from './context.ts';
import { editContextOf } from './edit-context.ts';

const loadSync = () => import('../../sync/index.ts');

/** The files are read again first, unless the caller has a state that will do. */
export async function syncInputFor(
  { host, workspaces }: Context,
  workspaceId: string,
  known?: Activation,
): Promise<SyncInput> {
  const { environment } = host.services;
  const workspace = workspaces.get(workspaceId);
  await environment.ready;
  const { resolution, approvalsInFiles: approvals } = known ?? (await workspace.refresh());
  const within = workspaceId === EXAMPLE_ID ? exampleIn(host.services.home).folder : undefined;
  const approvalsIn = (next: Resolution) => activate(next, host.services.decisions).approvalsInFiles;
  return {
    resolution,
    approvals,
    approvalsIn,
    within,
    env: environment.ofShell(),
    lookUp: (name) => environment.get(name),
    totalOf: async (...asked) => (await import('../../workspaces/context-cost.ts')).totalWith(host.services)(...asked),
  };
}

export function syncHandlers(context: Context, editing: EditingService): HandlersOf<'sync'> {
  return {
    async 'sync.matrix'({ workspaceId, scope }) {
      return (await loadSync()).matrixOf(await syncInputFor(context, workspaceId), scope);
    },
    async 'sync.plan'({ workspaceId, transfer }) {
      const input = await syncInputFor(context, workspaceId);
      const plan = await (await loadSync()).planTransfer(input, transfer);
      return editing.propose(plan, transfer.type === 'import' ? editContextOf(context, workspaceId) : undefined);
    },
  };
}
