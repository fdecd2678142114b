import type { TracedText } from '../../../shared/chat.ts';
import { serverOffers } from '../../../shared/tool-limits.ts';
import { messageOf } from '../../errors.ts';
import type { ServerPool } from '../../mcp/pool.ts';
import { effective, type RankedOf } from '../../protocol/entry.ts';
import type { Run } from '../run.ts';
import type { Tool } from './tool.ts';

export type ServerAccess = Pick<Run, 'activation' | 'signal'> & { servers: Pick<ServerPool, 'offer' | 'call'> };

interface ServerTools {
  tools: Tool[];
  /** A part of the prompt for each server that gives instructions, by its ID. */
  instructions: Map<string, TracedText>;
  missing: { server: string; message: string }[];
  isStale(): boolean;
}

async function toolsOf({ servers, signal }: ServerAccess, server: RankedOf<'mcp-server'>) {
  const { id, key, source, fields } = server;
  const offer = await servers.offer(id, { signal });
  const offered = offer.tools.filter(({ name }) => serverOffers(fields, name));
  const tools = offered.map(
    ({ name, description, inputSchema }): Tool => ({
      name: `${id}.${name}`,
      server: id,
      description,
      // OpenAI rejects an object schema that lists no properties.
      inputSchema: { properties: {}, ...inputSchema },
      source,
      prepare: (input) => ({ subject: '', source, run: (signal) => servers.call(id, name, input, { signal, key }) }),
    }),
  );
  return { ...offer, id, source, tools };
}

/** Starts the servers that `mayUse` names. One that cannot be had costs only its own tools. */
export async function serverTools(run: ServerAccess, mayUse: (id: string) => boolean): Promise<ServerTools> {
  const servers = effective(run.activation.entries, 'mcp-server').filter(({ id }) => mayUse(id));
  const waiting = run.activation.judged.filter(
    ({ entry, state }) =>
      entry.kind === 'mcp-server' && (state === 'pending' || state === 'changed') && mayUse(entry.id),
  );
  const missing = waiting.map(({ entry }) => ({
    server: entry.id,
    message: `The workspace's MCP server "${entry.id}" waits for approval, so it is not used.`,
  }));
  const lists = await Promise.allSettled(servers.map((server) => toolsOf(run, server)));
  run.signal.throwIfAborted();
  for (const [index, { id }] of servers.entries()) {
    const list = lists[index];
    // The message names the server.
    if (list?.status === 'rejected')
      missing.push({ server: id, message: `Some tools are left out. ${messageOf(list.reason)}` });
  }
  const offers = lists.flatMap((list) => (list.status === 'fulfilled' ? list.value : []));
  const instructions = new Map<string, TracedText>();
  for (const { id, source, instructions: said } of offers) {
    const text = `The MCP server "${id}" says this about the use of its tools:\n\n${said}`;
    if (said) instructions.set(id, { label: `Instructions of ${id}`, source, text });
  }
  const isStale = () => offers.some((offer) => offer.isStale());
  return { tools: offers.flatMap(({ tools }) => tools), instructions, missing, isStale };
}
