// This file decides which MCP servers Claude Code starts.
import path from 'node:path';
import { listOf } from '../../../../shared/count.ts';
import { isMap } from '../../../formats/values.ts';
import { listAt, valueAt } from '../../formats/keys.ts';
import type { SettingsFile } from '../documents.ts';
import { renameKeyFix } from '../fixes.ts';
import { foldersDownTo } from '../folders.ts';
import type { LoadedEntry, ToolFix, Verdict } from '../loader.ts';
import { foreignSwitchOf, isBoolean, isMapOf, isText, isTextList, keysAt, pairsAt, textAt } from '../values.ts';
import type { Context } from './context.ts';
import { firstFault, isPositive } from './schema.ts';

export interface ServerFile {
  path: string;
  file: SettingsFile;
  /** The file has `servers` under these keys. */
  at: string[];
  servers: unknown;
  scope: 'managed' | 'local' | 'project' | 'user' | 'plugin';
  /** A project's servers, and those of a plugin in its skills folder, each need the user's approval. */
  needsApproval?: boolean;
  plugin?: string;
  fromPlugin?: LoadedEntry['fromPlugin'];
  prefix?: string;
}

const RESERVED = ['workspace', 'claude-in-chrome', 'computer-use', 'Claude Preview', 'Claude Browser'];
const REMOTE_TYPES: unknown[] = ['http', 'streamable-http', 'sse', 'ws'];

const SCOPE_REASONS: Record<ServerFile['scope'], string> = {
  managed: 'Claude Code starts it, as your organisation has set it up.',
  local: 'Claude Code starts it in this project, for you alone.',
  project: 'Claude Code starts it in this project.',
  user: 'Claude Code starts it in every folder.',
  plugin: 'Claude Code starts it with its plugin.',
};

const isRemote = (server: unknown) => REMOTE_TYPES.includes(valueAt(server, ['type']));
const commandOf = (server: unknown) => [valueAt(server, ['command']), ...(listAt(server, ['args']) ?? [])];
export const normalised = (name: string) => name.replace(/[^\w-]/g, '_');

function faultOf(id: string, server: unknown): string | undefined {
  if (RESERVED.includes(id)) return 'it keeps this name for a server of its own';
  if (!isMap(server)) return 'it is not an object';
  const needed = isRemote(server) ? 'url' : 'command';
  if (server.type !== undefined && server.type !== 'stdio' && !isRemote(server))
    return '"type" must be "stdio", "http", "sse" or "ws"';
  if (server.type === undefined && server.command === undefined && server.url !== undefined)
    return 'it has a "url" but no "type"';
  if (!isText(server[needed]) || server[needed] === '') return `it has no "${needed}" in words`;
  return firstFault(server, [
    ['a list of text', isTextList, isRemote(server) ? '' : 'args'],
    ['an object whose values are text', isMapOf(isText), isRemote(server) ? 'headers' : 'env'],
    ['an object', isMap, isRemote(server) ? 'oauth' : ''],
    ['a number above 0', isPositive, 'timeout'],
    ['true or false', isBoolean, 'alwaysLoad'],
  ])?.message;
}

/** The answer is undefined where the item speaks of another kind of server. */
function matches(item: unknown, id: string, server: unknown): boolean | undefined {
  const [command, url] = [listAt(item, ['serverCommand']), valueAt(item, ['serverUrl'])];
  if (command) return isRemote(server) ? undefined : JSON.stringify(command) === JSON.stringify(commandOf(server));
  if (typeof url !== 'string') return valueAt(item, ['serverName']) === id;
  if (!isRemote(server)) return undefined;
  const address = textAt(server, ['url']) ?? '';
  const [head = '', ...parts] = url.split('*');
  const tail = parts.pop();
  if (tail === undefined) return address === url;
  let from = head.length;
  for (const part of parts) from = address.includes(part, from) ? address.indexOf(part, from) + part.length : Infinity;
  return address.startsWith(head) && address.endsWith(tail) && from <= address.length - tail.length;
}

function policyOn(context: Context, id: string, server: unknown): Verdict | undefined {
  const lists = (key: string) =>
    context.settings.flatMap((file) => {
      const items = valueAt(file.data, [key]);
      return Array.isArray(items) ? [{ file, items: items as unknown[] }] : [];
    });
  const denial = lists('deniedMcpServers').find(({ items }) => items.some((item) => matches(item, id, server)));
  if (denial) return context.disabledBy(denial.file.path, 'lists it in deniedMcpServers');

  const isManagedOnly = context.setting(['allowManagedMcpServersOnly'], ['managed'])?.value === true;
  const allowed = lists('allowedMcpServers').filter(({ file }) => !isManagedOnly || file.scope === 'managed');
  const items = allowed.flatMap((list) => list.items);
  // Once the list names any command, or any address, a name is not enough for a server of that kind.
  const exact = items.filter(
    (item) => valueAt(item, ['serverName']) === undefined && isMap(item) && matches(item, id, server) !== undefined,
  );
  if (!allowed[0] || (exact.length > 0 ? exact : items).some((item) => matches(item, id, server))) return undefined;
  return context.disabledBy(allowed[0].file.path, 'has a list of allowedMcpServers that lacks it');
}

/** The user's answer about a project's server is in any settings file, or in the record of the project. */
function answerIn(context: Context, key: string, id: string): string | undefined {
  const names = (value: unknown) => [value].flat().some((name) => isText(name) && normalised(name) === normalised(id));
  const file = context.settings.find(({ data }) => names(valueAt(data, [key])));
  return file?.path ?? (names(context.recorded(key)) ? context.places.state : undefined);
}

function reasonToStart(context: Context, { scope, needsApproval }: ServerFile, id: string): string {
  const approvesAll = [
    context.setting(['enableAllProjectMcpServers'])?.value,
    context.recorded('enableAllProjectMcpServers'),
  ];
  const isApproved =
    context.isProjectTrusted && (approvesAll.includes(true) || answerIn(context, 'enabledMcpjsonServers', id));
  if (!needsApproval || isApproved || context.start.assumeTrusted) return SCOPE_REASONS[scope];
  return 'Claude Code starts it at once under claude -p. An interactive session asks you to approve it first.';
}

function projectFile(context: Context, file: string, scope: ServerFile['scope']): ServerFile[] {
  const read = context.readJson(file);
  if (!read) return [];
  const servers = valueAt(read.data, ['mcpServers']);
  const keys = keysAt(read.data);
  if (!isMap(servers) && keys.length > 0) {
    const from = keys.find((key) => ['servers', 'mcp_servers', 'mcp'].includes(key));
    const canRename = from !== undefined && servers === undefined && context.files.realPath(file) === file;
    const fix = canRename ? renameKeyFix(file, from, 'mcpServers') : undefined;
    const reason = 'Claude Code starts no server from this file, because it has no "mcpServers" object.';
    context.addSettings(file, { state: 'rejected', reason, line: read.lineOf(from ?? ''), fix });
  } else if (Object.keys(servers ?? {}).length === 0) {
    context.addSettings(file, { state: 'loaded', reason: 'Claude Code reads this file, which defines no server.' });
  }
  return [{ path: file, file: read, at: ['mcpServers'], servers, scope, needsApproval: scope === 'project' }];
}

/** The strongest file comes first. */
function serverFiles(context: Context): ServerFile[] {
  const { state, places, start } = context;
  const own = (scope: ServerFile['scope'], ...at: string[]): ServerFile[] =>
    state
      ? [
          {
            path: places.state,
            file: state,
            at: [...at, 'mcpServers'],
            servers: valueAt(state.data, [...at, 'mcpServers']),
            scope,
          },
        ]
      : [];
  return [
    ...projectFile(context, path.join(places.managed, 'managed-mcp.json'), 'managed'),
    ...own('local', ...context.recordAt),
    ...foldersDownTo(start.cwd)
      .reverse()
      .flatMap((folder) => projectFile(context, path.join(folder, '.mcp.json'), 'project')),
    ...own('user'),
  ];
}

function reportIgnoredSwitch(context: Context, source: ServerFile, { id, definition }: LoadedEntry): void {
  const key = foreignSwitchOf(definition);
  if (!key || source.plugin) return;
  const file = path.join(context.start.cwd, '.claude', 'settings.json');
  const listed = listAt(context.settings.find((each) => each.path === file)?.data, ['disabledMcpjsonServers']) ?? [];
  const title = `Add ${id} to disabledMcpjsonServers in ${context.shown(file)}`;
  const fix: ToolFix = { title, path: file, type: 'setKey', at: ['disabledMcpjsonServers'], value: [...listed, id] };
  context.list.find({
    code: 'ignored_key',
    message: `Claude Code ignores "${key}" on a server, and starts ${id} all the same.`,
    path: source.path,
    line: source.file.lineOf(...source.at, id, key),
    ...(source.scope === 'project' && { fix }),
  });
}

function reportServersInSettings(context: Context, known: ReadonlySet<string>): void {
  for (const file of context.settings) {
    const lost = keysAt(file.data, ['mcpServers']).filter((id) => !known.has(id));
    if (lost.length === 0) continue;
    const place = file.scope === 'user' ? context.shown(context.places.state) : '.mcp.json';
    const message = `Claude Code ignores "mcpServers" in a settings file, so it does not start ${listOf(lost)}. Servers go in ${place}.`;
    context.list.find({ code: 'ignored_key', message, path: file.path, line: file.lineOf('mcpServers') });
  }
}

export function loadServers(context: Context, fromPlugins: readonly ServerFile[]): void {
  const sources = [...serverFiles(context), ...fromPlugins];
  const managed = sources.find(({ scope }) => scope === 'managed');
  const switchedOff = [context.recorded('disabledMcpServers')].flat();
  const [byName, byEndpoint] = [new Map<string, string>(), new Map<string, string>()];

  function verdictOn(source: ServerFile, id: string, server: unknown): Verdict {
    const fault = faultOf(id, server);
    if (fault) return { state: 'rejected', reason: `Claude Code skips the server ${id}, because ${fault}.` };
    if (managed && source !== managed) return context.disabledBy(managed.path, 'names the only servers that may run');
    const refusedIn = source.needsApproval && answerIn(context, 'disabledMcpjsonServers', id);
    if (refusedIn) return context.disabledBy(refusedIn, 'lists it in disabledMcpjsonServers');
    const winner = byName.get(id);
    if (winner === source.path)
      return { state: 'shadowed', reason: `Claude Code uses the ${id} that this file has for this project instead.` };
    if (winner)
      return context.shadowedBy(
        winner,
        'of two servers of one name, your own for this project comes first, then the nearest .mcp.json',
      );
    byName.set(id, source.path);
    if (switchedOff.includes(id)) return context.disabledBy(context.places.state, 'switches it off for this project');
    const barred = policyOn(context, id, server);
    if (barred) return barred;
    const endpoint = JSON.stringify(isRemote(server) ? valueAt(server, ['url']) : commandOf(server));
    // The variable gives each plugin's command a folder of its own.
    const twin = source.plugin && !endpoint.includes('CLAUDE_PLUGIN_') && byEndpoint.get(endpoint);
    if (twin) return context.shadowedBy(twin, 'a server there has the same command or address');
    byEndpoint.set(endpoint, source.path);
    return { state: 'loaded', reason: reasonToStart(context, source, id) };
  }

  for (const source of sources) {
    const { path: file, at, servers, scope, plugin, prefix = '' } = source;
    for (const [name, definition] of pairsAt(servers)) {
      const id = prefix + name;
      const entry = context.list.add({
        kind: 'mcp-server',
        id,
        path: file,
        line: source.file.lineOf(...at, name),
        definition,
        ...verdictOn(source, id, definition),
        ...(plugin && { plugin, fromPlugin: source.fromPlugin }),
        ...(scope === 'local' && { layer: 'workspace' }),
      });
      if (entry.state === 'loaded') reportIgnoredSwitch(context, source, entry);
      const lacksType = isMap(definition) && definition.type === undefined && definition.command === undefined;
      if (entry.state === 'rejected' && lacksType && isText(definition.url) && !plugin) {
        const value = /\/sse\/?$/.test(String(definition.url)) ? 'sse' : 'http';
        entry.fix = {
          title: `Add "type": "${value}" to ${id}`,
          path: file,
          type: 'setKey',
          at: [...at, name, 'type'],
          value,
        };
      }
    }
  }
  reportServersInSettings(
    context,
    new Set(context.list.entries.flatMap(({ kind, id }) => (kind === 'mcp-server' ? id : []))),
  );
}
