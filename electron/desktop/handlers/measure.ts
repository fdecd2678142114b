import { DotdeckError } from '../../../shared/errors.ts';
import type { Context, Handlers } from './context.ts';

export function measureHandlers({ host, workspaces, send }: Context): Pick<Handlers, 'cost.measure' | 'cost.cancel'> {
  /** Each measurement that is under way is here with its workspace's ID. */
  const running = new Map<AbortController, string>();
  return {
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
