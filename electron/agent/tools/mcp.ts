import { serverOffers } from '../../../shared/tool-limits.ts';
import { messageOf } from '../../errors.ts';
import type { ServerPool } from '../../mcp/pool.ts';
import { effective, type RankedOf } from '../../protocol/entry.ts';
import type { Run } from '../run.ts';
import type { Tool } from './tool.ts';

type ServerAccess = Pick<Run, 'activation' | 'signal'> & { servers: Pick<ServerPool, 'tools' | 'call'> };

async function toolsOf({ servers, signal }: ServerAccess, server: RankedOf<'mcp-server'>): Promise<Tool[]> {
  const { id, key, source, fields } = server;
  const offered = (await servers.tools(id, { signal })).filter(({ name }) => serverOffers(fields, name));
  return offered.map(({ name, description, inputSchema }) => ({
    name: `${id}.${name}`,
    server: id,
    description,
    // OpenAI rejects an object schema that lists no properties.
    inputSchema: { properties: {}, ...inputSchema },
    source,
    prepare: (input) => ({ subject: '', source, run: (signal) => servers.call(id, name, input, { signal, key }) }),
  }));
}

/** Starts the servers that `mayUse` names. One that cannot be had costs only its own tools. */
export async function serverTools(
  run: ServerAccess,
  mayUse: (id: string) => boolean,
): Promise<{ tools: Tool[]; missing: { server: string; message: string }[] }> {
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
  const tools = lists.flatMap((list) => (list.status === 'fulfilled' ? list.value : []));
  return { tools, missing };
}
