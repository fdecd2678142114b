// These functions read and write the servers of a `.agents` folder as its `mcp.json` has them.
import path from 'node:path';
import { readJson } from '../../../formats/json.ts';
import { fold } from '../../../formats/names.ts';
import { isMap } from '../../../formats/values.ts';
import { isInside } from '../../../fs/confinement.ts';
import { relativeWithSlashes } from '../../../fs/paths.ts';
import { readMcpFile, SERVER_KEYS } from '../../../protocol/kinds/mcp-server.ts';
import { UntranslatableError } from '../../../tools/formats/errors.ts';
import { compact, valueAt } from '../../../tools/formats/keys.ts';
import { mapTexts, type Server } from '../../../tools/formats/servers.ts';
import { plainReferences } from '../../../tools/formats/variable-styles.ts';
import { inFile } from '../../../tools/read/files.ts';
import type { SyncContext } from '../../context.ts';
import { editsFor, inAgentsFolder } from '../../edits.ts';
import type { SyncedEntry } from '../../entries.ts';

const CONNECTION_KEYS = ['transport', 'type', 'command', 'args', 'env', 'cwd', 'url', 'headers', 'enabled', 'disabled'];
/** An OAuth client is registered for one program's redirect address, so no export takes it along. */
const EXPORTED_KEYS = new Set(SERVER_KEYS.filter((key) => key !== 'oauth').map(fold));

const keysOf = (value: unknown) => (isMap(value) ? Object.keys(value) : []);

interface McpJson {
  file: string;
  data: unknown;
  /** Each server stands at these keys, by its name. */
  keyPaths: Map<string, string[]>;
  /** A new server goes under these keys. */
  root: string[];
}

const readFiles = new WeakMap<SyncContext, McpJson>();

/** The file is read once, as it was before the plan. */
function mcpJsonOf(context: SyncContext): McpJson {
  const known = readFiles.get(context);
  if (known) return known;
  const file = inAgentsFolder(context, 'mcp.json');
  const data = inFile(file, () => readJson(context.builder.readText(file) ?? ''));
  const below = (at: string[], ...names: string[]) =>
    keysOf(valueAt(data, at)).flatMap((key) => (names.includes(fold(key)) ? [[...at, key]] : []));
  const maps = [
    ...below([], 'mcpservers', 'servers'),
    ...below([], 'mcpconfig').flatMap((at) => below(at, 'mcpservers')),
  ];
  const keyPaths = maps
    .toReversed()
    .flatMap((at) => keysOf(valueAt(data, at)).map((key) => [key.trim(), [...at, key]] as [string, string[]]));
  const read = { file, data, keyPaths: new Map(keyPaths), root: maps[0] ?? ['mcpServers'] };
  readFiles.set(context, read);
  return read;
}

/** The result has only the keys of the server's transport, since other tools refuse a mixture. */
export function writtenServerOf({ fields }: SyncedEntry<'mcp-server'>): Server {
  const { transport, command, args, env, cwd, url, headers, timeout, description } = fields;
  const { startupTimeout, enabledTools, disabledTools } = fields;
  const connection: Server =
    transport === 'stdio'
      ? { command: command ?? undefined, args, env, cwd: cwd ?? undefined }
      : { url: url ?? undefined, headers };
  return compact({
    ...connection,
    timeout: timeout ?? undefined,
    startupTimeout,
    description: description ?? undefined,
    enabledTools,
    disabledTools,
  });
}

/** Other tools do not know that a global server's folder is found from its file, so the result spells that out. */
export function serverOf(entry: SyncedEntry<'mcp-server'>, { scope, base }: SyncContext): Server {
  const server = mapTexts(writtenServerOf(entry), plainReferences);
  const { cwd } = server;
  if (scope === 'workspace' || !cwd || /^(?:\$\{|~)/.test(cwd) || path.isAbsolute(cwd)) return server;
  const folder = path.resolve(path.dirname(entry.source.path), cwd);
  const fromHome = `~/${relativeWithSlashes(base, folder)}`;
  return { ...server, cwd: isInside(folder, base) ? fromHome : folder };
}

/** No export takes a server's `oauth`, or the keys that Dotdeck itself ignores. */
export function unexportedKeysOf(entry: SyncedEntry<'mcp-server'>, context: SyncContext): string[] {
  const { data, keyPaths } = mcpJsonOf(context);
  const at = keyPaths.get(entry.spelling);
  return keysOf(at && valueAt(data, at)).filter((key) => !EXPORTED_KEYS.has(fold(key)));
}

/** The error is what Dotdeck's own reader would say against it. */
export function assertLoads(spelling: string, server: Server): void {
  const file = { layer: 'global', path: '', realPath: '', revision: '', priority: 0, fallbackId: '' } as const;
  const { diagnostics } = readMcpFile(
    file,
    JSON.stringify({ mcpServers: { [spelling]: { ...server, enabled: true } } }),
  );
  const error = diagnostics.find(({ severity }) => severity === 'error');
  if (error) throw new UntranslatableError(error.message);
}

/**
 * In a server that is there already, the keys that do not make its connection stay unless they are `cleared`, its
 * limits among them. The result is the file's path.
 */
export function writeToMcpJson(context: SyncContext, spelling: string, server: Server, cleared: string[]): string {
  const { file, data, keyPaths, root } = mcpJsonOf(context);
  const at = keyPaths.get(spelling) ?? [...root, spelling];
  // Claude Code may read this very file through a link, and needs `type`, so a server that has that key keeps it.
  const transport =
    valueAt(data, [...at, 'type']) === undefined
      ? { transport: server.url ? 'streamable-http' : 'stdio' }
      : { type: server.url ? 'http' : 'stdio' };
  const wanted = { ...transport, ...server };
  const hasMoved = valueAt(data, [...at, 'url']) !== server.url;
  // A client's secret must not follow the server's name to another address.
  const written = [...[...Object.keys(wanted), ...cleared].map(fold), ...(hasMoved ? ['oauth'] : [])];
  const replaced = keysOf(valueAt(data, at)).filter((key) => [...CONNECTION_KEYS, ...written].includes(fold(key)));
  context.builder.editJson(file, editsFor(valueAt(data, at), at, wanted, replaced));
  return file;
}
