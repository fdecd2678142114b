import { standInsOf } from '../../trust/activation.ts';
import type { Context, HandlersOf } from './context.ts';

export function toolHandlers({ host, workspaces }: Context): HandlersOf<'tools'> {
  return {
    async 'tools.inspect'({ workspaceId, startIn, assumeTrusted, alsoTools }) {
      const { activation, error } = await workspaces.get(workspaceId).loaded();
      if (!activation) throw error;
      const [{ inspectTools }, { toWindowView }] = await Promise.all([
        import('../../inspection/inspect-tools.ts'),
        import('../../inspection/window-view.ts'),
        host.services.environment.ready,
      ]);
      const { resolution, withheld } = activation;
      const { workspace, protocol, userHome } = resolution.config;
      const home = protocol.globalHome;
      const env = home === userHome ? process.env : {};
      const inspection = await inspectTools({ cwd: startIn ?? workspace ?? home, home, env, assumeTrusted });
      return toWindowView(inspection, {
        resolution,
        effects: { withheld, standIns: standInsOf(activation) },
        alsoTools,
      });
    },
  };
}
