import { DotdeckError } from '../../../shared/errors.ts';
import type { Input } from '../../../shared/ipc.ts';
import type { CostInput } from '../../workspaces/context-cost.ts';
import type { Context, HandlersOf } from './context.ts';

export function costHandlers({ workspaces, host, send }: Context): HandlersOf<'cost'> {
  /** Each measurement that is under way is here with its workspace's ID. */
  const running = new Map<AbortController, string>();

  async function inputOf({ workspaceId, tools, startIn, assumeTrusted }: Input<'cost.read'>): Promise<CostInput> {
    const inspections = await workspaces.handleOf(workspaceId).tools.inspections({ startIn, assumeTrusted });
    return {
      ...inspections,
      tools,
      services: host.services,
      signal: new AbortController().signal,
      keepsTokenizer: true,
    };
  }
  return {
    'cost.read': async (asked) => (await import('../../workspaces/context-cost.ts')).costsOf(await inputOf(asked)),
    'cost.count': async ({ texts }) => (await import('../../cost/counter.ts')).countTokens(texts),
    'cost.saving': async (asked) =>
      (await import('../../workspaces/context-saving.ts')).savingOf(await inputOf(asked), asked.targets),
    async 'cost.measure'({ workspaceId, tools, ids, startIn, assumeTrusted }) {
      const handle = workspaces.handleOf(workspaceId);
      const stop = new AbortController();
      running.set(stop, workspaceId);
      try {
        const { measureServers } = await import('../../workspaces/measure-servers.ts');
        const inspection = await handle.tools.inspect({ startIn, assumeTrusted });
        const { workspace } = handle;
        return await measureServers({
          tools,
          ids,
          inspection,
          workspace,
          services: host.services,
          signal: stop.signal,
        });
      } finally {
        running.delete(stop);
        // A listing that is the same as before has a new time.
        send('cost.changed', undefined);
      }
    },
    'cost.cancel'({ workspaceId }) {
      for (const [stop, id] of running)
        if (id === workspaceId) stop.abort(new DotdeckError('stopped', 'Measuring was stopped.'));
    },
  };
}
