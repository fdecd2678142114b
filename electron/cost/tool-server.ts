// Another tool's server is given the form of Dotdeck's own here, so that the same code names, starts and lists it.
import path from 'node:path';
import type { LoadingToolId } from '../../shared/loading.ts';
import type { FieldsOf } from '../../shared/manifest.ts';
import type { Config } from '../config/config.ts';
import { isInside } from '../fs/confinement.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import { layerOf } from '../inspection/views.ts';
import type { ServerDefinition } from '../mcp/launch.ts';
import type { Server } from '../tools/formats/servers.ts';
import type { LoadedEntry } from '../tools/load/loader.ts';
import { partsOfServer, startedServer } from '../tools/load/started-server.ts';
import { scriptsOfServer } from '../trust/script-search.ts';

export interface ToolServer extends ServerDefinition {
  tool: LoadingToolId;
  /** The tool makes the server from these entries. */
  parts: LoadedEntry[];
  /** The tool would ask the user for values, and these variables stand in for them. */
  prompted: string[];
}

const FULL_PATH = /^(?:~|\$\{HOME\})(?:$|[/\\])/;
const isFullPath = (text: string) => path.isAbsolute(text) || FULL_PATH.test(text);

function fieldsOf(server: Server): FieldsOf<'mcp-server'> {
  const { command = null, args = [], env = {}, cwd = '.', url = null, headers = {}, timeout = null } = server;
  const transport = command ? 'stdio' : 'streamable-http';
  const rest = { timeout, startupTimeout: server.startupTimeout, description: null, variables: [] };
  return { transport, command, args, env, cwd: /^\.\/?$/.test(cwd) ? null : cwd, url, headers, ...rest };
}

/** Some tools also read a project's files in the folders above it, and those may be anybody's. */
export function isProjectFile(file: string, inspection: Inspection): boolean {
  const { cwd, home } = inspection.start;
  const parent = path.dirname(file);
  const folder = !isInside(cwd, parent) && path.basename(parent).startsWith('.') ? path.dirname(parent) : parent;
  return layerOf(file, inspection) === 'workspace' || (folder !== home && isInside(cwd, folder));
}

/** A path that the user wrote out in full is the user's own choice, as it is in a global server of Dotdeck's. */
function needsWorkspace(fields: FieldsOf<'mcp-server'>, { start }: Inspection): boolean {
  if (fields.cwd) return fields.transport === 'stdio' && !isFullPath(fields.cwd);
  const words = [fields.command ?? '', ...fields.args].filter((word) => !isFullPath(word));
  const isNamed = ({ name }: { name: string }) => words.some((word) => word.includes(name));
  return start.cwd !== start.home && scriptsOfServer(fields, start.cwd, start.home).some(isNamed);
}

/**
 * A server is the workspace's if a project's file defines any of it, or if it names the workspace's script or folder.
 * Any other is the user's own, which Dotdeck starts in an empty folder. The function throws an `UntranslatableError`
 * where Dotdeck could not start the same server.
 */
export function toolServerOf(
  tool: LoadingToolId,
  entry: LoadedEntry,
  inspection: Inspection,
  config: Config,
): ToolServer {
  const { start, examined, files } = inspection;
  const parts = partsOfServer(tool, entry, inspection.tools[tool].entries);
  const isUsersOwn =
    !parts.some((part) => isProjectFile(part.path, inspection)) &&
    !needsWorkspace(fieldsOf(startedServer(tool, parts, null).server), inspection);
  const { server, prompted } = startedServer(tool, parts, isUsersOwn ? null : start.cwd);
  const { id, path: file, line = 1 } = entry;
  const protocol = { ...config.protocol, trustedRoots: [...config.protocol.trustedRoots, examined.root] };
  return {
    tool,
    parts,
    prompted,
    config: isUsersOwn ? config : { ...config, workspace: start.cwd, protocol },
    entry: {
      kind: 'mcp-server',
      id,
      spelling: id,
      key: JSON.stringify([tool, file, id]),
      state: 'usable',
      status: 'effective',
      shadowedBy: null,
      source: { layer: isUsersOwn ? 'global' : 'workspace', path: file, line },
      realPath: files.realPath(file),
      revision: '',
      priority: 0,
      fields: fieldsOf(server),
    },
  };
}
