import { messageOf } from '../../shared/errors.ts';
import { normalizeId } from '../formats/names.ts';
import type { ServerPool } from './pool.ts';
import { withResourceTool } from './resources.ts';

interface ListOptions {
  /** Only the server with this ID is listed, and its failure is thrown. */
  only?: string;
  signal: AbortSignal;
  /** The caller hears of each server that is not approved, needs a sign-in, has a warning or fails. */
  onNotice(message: string): void;
}

/** Every approved server is started and listed. One that fails costs only its own tools. */
export async function listAllTools(servers: ServerPool, { only, signal, onNotice }: ListOptions) {
  for (const notice of servers.approvalNotices(only)) onNotice(notice);
  const toolsOf = async (server: string) => {
    const listTools = () => servers.listTools(server, { signal });
    const list = await servers.withSignIn(server, listTools, { signal, onSignIn: onNotice });
    for (const { message } of list.warnings) onNotice(`MCP server "${server}": ${message}`);
    return withResourceTool(list).map(({ name, description }) => ({ server, name, description }));
  };
  const noteFailure = (error: unknown) => void onNotice(messageOf(error));
  const lists = await Promise.all(
    only === undefined ? servers.list().map(({ id }) => toolsOf(id).catch(noteFailure)) : [toolsOf(normalizeId(only))],
  );
  return { rows: lists.flatMap((list) => list ?? []), hasFailed: lists.includes(undefined) };
}
