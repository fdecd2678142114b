import { DotdeckError } from '../../../shared/errors.ts';
import { commentedKeys, readJson } from '../../formats/json.ts';
import { readToml } from '../../formats/toml.ts';
import { isMap } from '../../formats/values.ts';
import { valueAt } from '../formats/keys.ts';
import type { ServerSwitches } from '../formats/servers.ts';
import type { CodingTool } from '../tool.ts';
import { type FileReader, type ReadResult, readEach, readSettings, type TextReader } from './files.ts';

/** A tool's server keeps the value that its file has, which `fromToolFormat` translates. */
export interface ToolServer {
  path: string;
  name: string;
  value: unknown;
  /** The server belongs to the workspace, but stands in one of the user's own files. */
  isPrivate: boolean;
  /** The server holds comments that would be lost with it. */
  hasComments: boolean;
}

export interface ServerSettings {
  /** The result is what the settings say of the server with this name, in the open workspace. */
  switchesOf(name: string, workspace: string | null): ServerSwitches;
  /** Each message names a settings file that may limit a server and cannot be read. */
  problems: string[];
}

const PARSERS = { json: readJson, toml: readToml };

/** People paste one tool's snippet into another's file, and with it one of these keys. */
const ROOT_KEYS = ['mcpServers', 'mcp_servers', 'servers'];

/** The failures are those of the scope's own files. The problems also tell of the private file and of misplaced keys. */
export function readServers(
  tool: CodingTool,
  files: FileReader,
  userFiles: TextReader = files,
): ReadResult<ToolServer> {
  const { servers: format, paths } = tool;
  const misplaced: string[] = [];

  function serversIn(path: string, text: string | null, at: string[], isPrivate: boolean): ToolServer[] {
    const data = PARSERS[format.syntax](text ?? '') ?? {};
    const map = valueAt(data, at) ?? {};
    if (!isMap(data) || !isMap(map))
      throw new DotdeckError('invalid_value', `"${at.at(-1)}" must be a map with a key for each server.`);
    const otherRoot = ROOT_KEYS.find((key) => isMap(valueAt(data, [key])));
    if (otherRoot && !isPrivate && valueAt(data, at) === undefined)
      misplaced.push(
        `${path}: ${tool.name} reads servers under "${format.root}", so it ignores those under "${otherRoot}". Rename that key.`,
      );
    // An edit of TOML leaves every comment where it is.
    const commented = format.syntax === 'json' ? commentedKeys(text ?? '', at) : new Set();
    return Object.entries(map).map(([name, value]) => ({
      path,
      name,
      value,
      isPrivate,
      hasComments: commented.has(name),
    }));
  }

  const shared = readEach([...new Set([...(paths.moreServers ?? []), ...(paths.servers ?? [])])], (file) =>
    serversIn(file, files.readText(file), [format.root], false),
  );
  const { file: privateFile, at = [] } = paths.privateServers ?? {};
  const personal = readEach(privateFile ? [privateFile] : [], (file) =>
    serversIn(file, userFiles.readText(file), at, true),
  );
  return {
    found: [...shared.found, ...personal.found],
    failures: shared.failures,
    problems: [...shared.problems, ...personal.problems, ...misplaced],
  };
}

export function readServerSettings(tool: CodingTool, files: TextReader): ServerSettings {
  const { found, problems } = readSettings(tool, files);
  return {
    problems,
    switchesOf(name, workspace) {
      const switches = tool.servers.switches?.(found, name, workspace) ?? { isOff: false };
      return switches.disabledTools?.includes('*') ? { isOff: true } : switches;
    },
  };
}
