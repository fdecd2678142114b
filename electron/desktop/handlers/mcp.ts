import { systemCode } from '../../../shared/errors.ts';
import type { Elicitation } from '../../../shared/servers.ts';
import { awaitAnswer, giveAnswer } from '../elicitations.ts';
import type { Context, HandlersOf } from './context.ts';

/** The failures that a server's status tells of. Any other, such as a missing approval, refuses the request. */
const TOLD_BY_STATUS = ['server', 'unreachable', 'stopped', 'replaced', 'needs_sign_in', 'missing_environment'];

export function mcpHandlers({ feeds, send }: Context): HandlersOf<'mcp'> {
  const calls = new Map<string, AbortController>();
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
    async 'mcp.call'({ workspaceId, id, callId, tool, input }) {
      const cancel = new AbortController();
      const questions = new Set<Elicitation>();
      let progress = '';
      const announce = () => send('mcp.callChanged', { callId, progress, elicitation: [...questions][0] ?? null });
      calls.set(callId, cancel);
      try {
        const { isError, text, images } = await (await serversOf(workspaceId)).call(id, tool, input, {
          signal: cancel.signal,
          onProgress(line) {
            progress = line;
            announce();
          },
          async elicit(request, signal) {
            questions.add(request);
            announce();
            const answer = await awaitAnswer(request, signal);
            questions.delete(request);
            announce();
            return answer;
          },
        });
        return { isError, text, images };
      } finally {
        calls.delete(callId);
      }
    },
    'mcp.cancelCall': ({ callId }) => calls.get(callId)?.abort(),
    'mcp.answer': ({ id, answer }) => giveAnswer(id, answer),
  };
}
