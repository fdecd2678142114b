// A server's resources are read through one more tool of that server, so that its limits and grants hold for them too.
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { DotdeckError } from '../../shared/errors.ts';
import { READ_RESOURCE, type ServerDetail, type ServerTool } from '../../shared/servers.ts';

const RESOURCE_TOOL: ServerTool = {
  name: READ_RESOURCE,
  description: 'Reads a resource of this server, such as one that a result links to. Without a URI, lists them.',
  inputSchema: { type: 'object', properties: { uri: { type: 'string' } } },
};

/** A server that has resources gets the tool that reads them, after its own tools. */
export function withResourceTool(list: { tools: ServerTool[]; readsResources: boolean }): ServerTool[] {
  return list.readsResources ? [...list.tools, RESOURCE_TOOL] : list.tools;
}

export async function callResourceTool(
  { uri }: Record<string, unknown>,
  list: () => Promise<ServerDetail['resources']>,
  read: (uri: string) => Promise<CallToolResult>,
): Promise<CallToolResult> {
  if (uri && typeof uri !== 'string') throw new DotdeckError('bad_arguments', 'The "uri" must be text.');
  if (typeof uri === 'string' && uri.trim()) return read(uri.trim());
  const resources = await list();
  if (resources.length === 0) return { content: [{ type: 'text', text: 'This server lists no resources.' }] };
  return { content: resources.map((resource) => ({ type: 'resource_link', ...resource })) };
}
