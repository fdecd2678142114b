import { systemCode } from '../../errors.ts';
import type { Context, HandlersOf } from './context.ts';

/** The failures that a server's status tells of. Any other, such as a missing approval, refuses the request. */
const TOLD_BY_STATUS = ['server', 'unreachable', 'stopped', 'replaced', 'needs_sign_in', 'missing_environment'];

export function mcpHandlers({ feeds }: Context): HandlersOf<'mcp'> {
  const calls = new Set<{ workspaceId: string; id: string; tool: string; cancel: AbortController }>();
  async function serversOf(workspaceId: string) {
    const workspace = feeds.workspace(workspaceId);
    await workspace.loaded();
    return workspace.servers;
  }
  return {
    'mcp.list': async ({ workspaceId }) => (await serversOf(workspaceId)).list(),
    'mcp.detail': async ({ workspaceId, id }) => (await serversOf(workspaceId)).detail(id),
    async 'mcp.control'({ workspaceId, id, action }) {
      try {
        await (await serversOf(workspaceId))[action](id);
      } catch (error) {
        if (!TOLD_BY_STATUS.includes(systemCode(error) ?? '')) throw error;
      }
    },
    async 'mcp.call'({ workspaceId, id, tool, input }) {
      const call = { workspaceId, id, tool, cancel: new AbortController() };
      calls.add(call);
      try {
        const { isError, text, images } = await (await serversOf(workspaceId)).call(id, tool, input, {
          signal: call.cancel.signal,
        });
        return { isError, text, images };
      } finally {
        calls.delete(call);
      }
    },
    'mcp.cancelCall'({ workspaceId, id, tool }) {
      for (const call of calls)
        if (call.workspaceId === workspaceId && call.id === id && call.tool === tool) call.cancel.abort();
    },
  };
}
