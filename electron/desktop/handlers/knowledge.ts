import type { Context, HandlersOf } from './context.ts';

export function knowledgeHandlers({ host, workspaces }: Context): HandlersOf<'knowledge'> {
  const { knowledge, environment } = host.services;
  async function resolutionOf(workspaceId: string) {
    // The login shell may know a secret that an entry holds.
    await environment.ready;
    const { activation, error } = await workspaces.get(workspaceId).loaded();
    if (!activation) throw error;
    return activation.resolution;
  }
  return {
    'knowledge.search': async ({ workspaceId, query }) => knowledge.search(await resolutionOf(workspaceId), query),
    'knowledge.topics': async ({ workspaceId }) => knowledge.topics(await resolutionOf(workspaceId)),
    'knowledge.add': async ({ workspaceId, entry }) => knowledge.add(await resolutionOf(workspaceId), entry, 'user'),
    'knowledge.remove': async ({ workspaceId, id }) => knowledge.remove(await resolutionOf(workspaceId), id),
  };
}
