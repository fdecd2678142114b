// Another tool's server is given the form of Dotdeck's own here, so that the same code names, starts and lists it.
import path from 'node:path';
import type { LoadingToolId } from '../../shared/loading.ts';
import type { FieldsOf } from '../../shared/manifest.ts';
import type { Config } from '../config/config.ts';
import { expandHome } from '../fs/paths.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import { layerOf } from '../inspection/views.ts';
import type { ServerDefinition } from '../mcp/launch.ts';
import type { Server } from '../tools/formats/servers.ts';
import type { LoadedEntry } from '../tools/load/loader.ts';
import { partsOfServer, startedServer } from '../tools/load/started-server.ts';
import { scriptsOfServer } from '../trust/script-search.ts';

export interface ToolServer extends ServerDefinition {
  /** The tool makes the server from these entries. */
  parts: LoadedEntry[];
  /** The user's own files define it, but it would run this script or start in this folder of the workspace. */
  reaches?: string;
}

function fieldsOf(server: Server): FieldsOf<'mcp-server'> {
  const { command = null, args = [], env = {}, cwd = null, url = null, headers = {}, timeout = null } = server;
  const transport = command ? 'stdio' : 'streamable-http';
  const limits = { timeout, startupTimeout: server.startupTimeout };
  return { transport, command, args, env, cwd, url, headers, ...limits, description: null, variables: [] };
}

/** A path that the user wrote out in full is the user's own choice, as it is in a global server of Dotdeck's. */
function reachOf(fields: FieldsOf<'mcp-server'>, { start, examined }: Inspection): string | undefined {
  const isFull = (text: string) => path.isAbsolute(expandHome(text.replace(/^\$\{HOME\}/, '~/'), start.home));
  if (fields.cwd) return isFull(fields.cwd) ? undefined : fields.cwd;
  if (examined.root === start.home) return undefined;
  const [command = null, ...args] = [fields.command ?? '', ...fields.args];
  const relative = { ...fields, command, args: args.filter((word) => !isFull(word)) };
  return scriptsOfServer(relative, start.cwd, start.home)[0]?.name;
}

/**
 * A server is the workspace's if the repository has any say in it. Any other is the user's own, which Dotdeck starts
 * in an empty folder. The function throws an `UntranslatableError` where Dotdeck could not start the same server.
 */
export function toolServerOf(
  tool: LoadingToolId,
  entry: LoadedEntry,
  inspection: Inspection,
  config: Config,
): ToolServer {
  const { start, examined, files } = inspection;
  const parts = partsOfServer(tool, entry, inspection.tools[tool].entries);
  const isRepositorys = parts.some(({ path: file }) => layerOf(file, inspection) === 'workspace');
  const own = fieldsOf(startedServer(tool, parts, null));
  const reaches = isRepositorys ? undefined : reachOf(own, inspection);
  const layer = isRepositorys || reaches ? 'workspace' : 'global';
  const fields = layer === 'global' ? own : fieldsOf(startedServer(tool, parts, start.cwd));
  const { id, path: file, line = 1 } = entry;
  const trustedRoots = [...config.protocol.trustedRoots, examined.root];
  return {
    parts,
    reaches,
    config:
      layer === 'global' ? config : { ...config, workspace: start.cwd, protocol: { ...config.protocol, trustedRoots } },
    entry: {
      kind: 'mcp-server',
      id,
      spelling: id,
      key: JSON.stringify([tool, file, id]),
      state: 'usable',
      status: 'effective',
      shadowedBy: null,
      source: { layer, path: file, line },
      realPath: files.realPath(file),
      revision: '',
      priority: 0,
      fields,
    },
  };
}
