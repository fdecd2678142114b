import { giveAnswer } from '../elicitations.ts';
import { toolCalls } from '../tool-form-calls.ts';
import type { Context, HandlersOf } from './context.ts';

export function mcpHandlers({ workspaces, send }: Context): HandlersOf<'mcp'> {
  const calls = toolCalls((change) => send('mcp.callChanged', change));
  async function serversOf(workspaceId: string) {
    const workspace = workspaces.get(workspaceId);
    await workspace.loaded();
    return workspace.servers;
  }
  return {
    'mcp.list': async ({ workspaceId }) => (await serversOf(workspaceId)).list(),
    'mcp.detail': async ({ workspaceId, id }) => (await serversOf(workspaceId)).detail(id),
    'mcp.control': async ({ workspaceId, id, action }) => (await serversOf(workspaceId)).control(id, action),
    'mcp.call': ({ workspaceId, ...call }) => calls.run(serversOf(workspaceId), call),
    'mcp.cancelCall': ({ callId }) => calls.cancel(callId),
    'mcp.answer': ({ id, answer }) => giveAnswer(id, answer),
  };
}
