// The user can call an MCP server's tool by hand, from a form in the window.
import type { Input, Payload } from '../../shared/ipc.ts';
import type { Elicitation, ToolResult } from '../../shared/servers.ts';
import type { ServerPool } from '../mcp/pool.ts';
import { awaitAnswer } from './elicitations.ts';

type Call = Omit<Input<'mcp.call'>, 'workspaceId'>;

/** `onChange` gets each call's progress, and the first of its server's questions that waits for an answer. */
export function toolCalls(onChange: (change: Payload<'mcp.callChanged'>) => void) {
  const running = new Map<string, AbortController>();

  /** The pool is a promise, so that a call can be cancelled while its workspace is still being read. */
  async function run(servers: Promise<ServerPool>, { callId, id, tool, input }: Call): Promise<ToolResult> {
    const cancel = new AbortController();
    const questions = new Set<Elicitation>();
    let progress = '';
    const announce = () => onChange({ callId, progress, elicitation: [...questions][0] ?? null });
    running.set(callId, cancel);
    try {
      const { isError, text, images } = await (await servers).call(id, tool, input, {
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
      running.delete(callId);
    }
  }

  return { run, cancel: (callId: string) => running.get(callId)?.abort() };
}
