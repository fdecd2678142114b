// The servers of a `.agents` folder, as their file has them.
import path from 'node:path';
import { fold } from '../formats/names.ts';
import { isMap } from '../formats/values.ts';
import { expandHome, expandPath } from '../fs/paths.ts';
import { readMcpFile, SERVER_KEYS } from '../protocol/kinds/mcp-server.ts';
import { type Server, Untranslatable } from './adapter.ts';
import type { SyncContext, SyncedEntry } from './context.ts';
import { inFile } from './kinds/kind-syncer.ts';
import { editsFor, json, valueAt } from './syntax.ts';
import { mapTexts } from './translate-server.ts';
import { plainReferences } from './variable-styles.ts';

const CONNECTION_KEYS = ['transport', 'type', 'command', 'args', 'env', 'cwd', 'url', 'headers', 'enabled', 'disabled'];
/** An OAuth client is registered for one program's redirect address, so no export takes it along. */
const EXPORTED_KEYS = new Set(SERVER_KEYS.filter((key) => key !== 'oauth').map(fold));

const keysOf = (value: unknown) => (isMap(value) ? Object.keys(value) : []);

interface OwnServers {
  file: string;
  data: unknown;
  /** Where each server stands, by its name. */
  places: Map<string, string[]>;
  /** Where a new one goes. */
  root: string[];
}

const ownServers = new WeakMap<SyncContext, OwnServers>();

/** The file as it was before the plan, read once. */
function ownServersOf(site: SyncContext): OwnServers {
  const known = ownServers.get(site);
  if (known) return known;
  const file = ownFile(site, 'mcp.json');
  const data = inFile(file, () => json.parse(site.draft.readText(file) ?? ''));
  const below = (at: string[], ...names: string[]) =>
    keysOf(valueAt(data, at)).flatMap((key) => (names.includes(fold(key)) ? [[...at, key]] : []));
  const maps = [
    ...below([], 'mcpservers', 'servers'),
    ...below([], 'mcpconfig').flatMap((at) => below(at, 'mcpservers')),
  ];
  const places = maps
    .toReversed()
    .flatMap((at) => keysOf(valueAt(data, at)).map((key) => [key.trim(), [...at, key]] as [string, string[]]));
  const read = { file, data, places: new Map(places), root: maps[0] ?? ['mcpServers'] };
  ownServers.set(site, read);
  return read;
}

/** Only the keys of its transport, since other tools refuse a mixture. */
export function serverOf({ fields, source }: SyncedEntry<'mcp-server'>, { scope, resolution }: SyncContext): Server {
  const { transport, command, args, env, cwd, url, headers, timeout, description } = fields;
  const { startupTimeout, enabledTools, disabledTools } = fields;
  // Other tools know neither `~` nor that a global server's folder is found from its file.
  const isRelative = cwd && !cwd.startsWith('${') && (scope === 'global' || cwd.startsWith('~'));
  const folder = isRelative ? expandPath(cwd, path.dirname(source.path), resolution.config.userHome) : cwd;
  const program = command && expandHome(command, resolution.config.userHome);
  const connection: Server =
    transport === 'stdio'
      ? { command: program ?? undefined, args, env, cwd: folder ?? undefined }
      : { url: url ?? undefined, headers };
  return mapTexts(
    {
      ...connection,
      timeout: timeout ?? undefined,
      startupTimeout,
      description: description ?? undefined,
      enabledTools,
      disabledTools,
    },
    plainReferences,
  );
}

/** Its `oauth`, and the keys that Dotdeck itself ignores. */
export function unknownKeysOf(entry: SyncedEntry<'mcp-server'>, site: SyncContext): string[] {
  const { data, places } = ownServersOf(site);
  const at = places.get(entry.spelling);
  return keysOf(at && valueAt(data, at)).filter((key) => !EXPORTED_KEYS.has(fold(key)));
}

/** Throws what Dotdeck's own reader would say against it. */
export function assertLoads(spelling: string, server: Server): void {
  const file = { layer: 'global', path: '', realPath: '', revision: '', strength: 0, fallbackId: '' } as const;
  const { diagnostics } = readMcpFile(
    file,
    JSON.stringify({ mcpServers: { [spelling]: { ...server, enabled: true } } }),
  );
  const error = diagnostics.find(({ severity }) => severity === 'error');
  if (error) throw new Untranslatable(error.message);
}

/** The name in the `.agents` folder that stands for this one, in whatever letter case it was saved. */
export function ownFile({ draft, folder }: SyncContext, name: string): string {
  return path.join(folder, draft.list(folder).find((each) => each.toLowerCase() === name) ?? name);
}

/** In a server that is there already, the keys that do not make its connection stay, its limits among them. */
export function writeOwnServer(site: SyncContext, spelling: string, server: Server): string {
  const { file, data, places, root } = ownServersOf(site);
  const at = places.get(spelling) ?? [...root, spelling];
  const wanted = { transport: server.url ? 'streamable-http' : 'stdio', ...server };
  const hasMoved = valueAt(data, [...at, 'url']) !== server.url;
  // A client's secret must not follow the server's name to another address.
  const written = [...Object.keys(wanted).map(fold), ...(hasMoved ? ['oauth'] : [])];
  const replaced = keysOf(valueAt(data, at)).filter((key) => [...CONNECTION_KEYS, ...written].includes(fold(key)));
  site.draft.editJson(file, editsFor(valueAt(data, at), at, wanted, replaced));
  return file;
}
