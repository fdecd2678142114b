import { listVariables } from '../../protocol/variable-uses.ts';
import type { Context, HandlersOf } from './context.ts';

export function variableHandlers({ feeds, host }: Context): HandlersOf<'variables'> {
  const { environment, vault } = host.services;
  async function save(name: string, value: string | null): Promise<void> {
    environment.save(name, value);
    await Promise.all([vault.settled(), host.reactivate()]);
  }
  return {
    async 'variables.list'({ workspaceId }) {
      const [{ activation }] = await Promise.all([feeds.workspace(workspaceId).loaded(), environment.ready]);
      // Both what is in use, and what would be once approved.
      const results = activation ? [activation, activation.resolution] : [];
      return { hasKeychain: await vault.isDurable(), variables: listVariables(results, environment) };
    },
    'variables.save': ({ name, value }) => save(name, value),
    'variables.forget': ({ name }) => save(name, null),
  };
}
