// DotAgents switches servers and tools off in two lists at the top of `mcp.json`, and not in the servers themselves.

import type { Diagnostic, Source } from '../../../shared/diagnostics.ts';
import { combineServerLimits } from '../../../shared/tool-limits.ts';
import { diagnostic, quote, type Report } from '../../base/diagnostics.ts';
import { Fields } from '../../formats/fields.ts';
import type { JsonMember } from '../../formats/json.ts';
import { normalizeId } from '../../formats/names.ts';
import { isMap, type KeyedItem } from '../../formats/values.ts';
import type { EntryFile, NameList, ParsedEntry, ParsedEntryOf, ParseResult, ServerSwitches } from '../entry.ts';
import { checkSettings } from './unsupported.ts';

const SERVERS_KEY = 'mcpRuntimeDisabledServers';
export const TOOLS_KEY = 'mcpDisabledTools';

type Server = ParsedEntryOf<'mcp-server'>;

export const isDotAgentsFile = (root: JsonMember) =>
  root.members().some(({ key }) => /^mcp(?!Server|Config)[A-Z]/.test(key));

function readList(fields: Fields, key: string): NameList | undefined {
  const [field, names] = [fields.find(key), fields.list(key)];
  if (!field || !names) return undefined;
  const [items, { report }] = [field.members?.() ?? [], fields];
  return {
    at: report.sourceAt(field),
    names: names.map((name, index) => ({ name, at: report.sourceAt(items[index] ?? field) })),
  };
}

/** The function that this returns applies the lists to a server. */
function switcher({ servers, tools }: Pick<ServerSwitches, 'servers' | 'tools'>): (server: Server) => Server {
  const places = Map.groupBy(servers?.names ?? [], ({ name }) => normalizeId(name));
  // Either name may hold a colon, so each one is tried.
  const splits = (tools?.names ?? []).flatMap(({ name }) =>
    Array.from(name.matchAll(/:/g), ({ index }) => ({ id: name.slice(0, index), tool: name.slice(index + 1).trim() })),
  );
  const denied = Map.groupBy(splits, ({ id }) => normalizeId(id));
  return (server) => {
    const [named, disabledTools] = [places.get(server.id), denied.get(server.id)?.map(({ tool }) => tool)];
    if (!named && !disabledTools) return server;
    return {
      ...server,
      ...(named && { switchedOffAt: [...(server.switchedOffAt ?? []), ...named.map(({ at }) => at)] }),
      ...(named && server.state !== 'invalid' && { state: 'disabled' }),
      ...(disabledTools && { hasListedTools: true }),
      fields: { ...server.fields, ...combineServerLimits(server.fields, { disabledTools }) },
    };
  };
}

/**
 * A server that the file's list names is read as disabled, and so needs no other key. In a workspace, a name that the
 * file does not define switches off the weaker server, as a bare disabled entry does.
 */
export function readWithSwitches(
  file: EntryFile,
  root: JsonMember | undefined,
  items: KeyedItem[],
  report: Report,
  read: (item: KeyedItem) => Server,
): Pick<ParseResult, 'entries' | 'switches'> {
  const members = root && isMap(root.value) ? root.members() : [];
  const fields = new Fields(members, report);
  const [servers, tools] = [readList(fields, SERVERS_KEY), readList(fields, TOOLS_KEY)];
  fields.unknown(['mcpServers', 'mcpConfig', SERVERS_KEY, TOOLS_KEY]);
  checkSettings(members, report);
  for (const { at } of tools?.names.filter(({ name }) => name === 'execute_command') ?? []) {
    const message = `"execute_command" has no effect in "${TOOLS_KEY}", here or in DotAgents. To withhold the shell, limit the agent's tools.`;
    report.add('warning', 'unresolved_reference', message, at);
  }

  const off = new Map(servers?.names.map((each) => [normalizeId(each.name), each]));
  const defined = new Set(items.map(({ spelling }) => normalizeId(spelling)));
  const bare = [...off].flatMap(([id, { name, at }]): KeyedItem[] =>
    file.layer === 'workspace' && id && !defined.has(id) ? [{ ...at, spelling: name, fields: [] }] : [],
  );
  const apply = switcher({ servers, tools });
  const entries = [...items, ...bare].map((item): Server => {
    const isOff = off.has(normalizeId(item.spelling));
    const others = item.fields?.filter(({ key }) => !/^(enabled|disabled)$/i.test(key));
    const disabled = { key: 'disabled', value: 'true', line: item.line, column: item.column };
    const server = apply(read(isOff && others ? { ...item, fields: [...others, disabled] } : item));
    // A list that cannot be read may have been meant for any of them.
    return fields.failed ? { ...server, state: 'invalid' } : server;
  });
  const config = fields.all('mcpConfig').map((field) => report.sourceAt(field))[0];
  return { entries, switches: servers || tools || config ? [{ layer: file.layer, servers, tools, config }] : [] };
}

/** Such an entry is no more than a name in the list. */
export const isOnlyListed = ({ source, switchedOffAt }: Pick<ParsedEntry, 'source' | 'switchedOffAt'>) =>
  switchedOffAt?.some(
    ({ path, line, column }) => path === source.path && line === source.line && column === source.column,
  ) ?? false;

/**
 * In DotAgents a workspace's key replaces the global one whole, so the user is told where that would give other servers
 * or tools.
 */
function checkReplacedKeys(servers: Server[], global: ServerSwitches, workspace: ServerSwitches): Diagnostic[] {
  const own = new Set(servers.flatMap(({ id, source }) => (source.layer === 'workspace' ? id : [])));
  const inherited = servers.filter(({ id, source }) => source.layer === 'global' && !own.has(id));
  const note = (at: Source | undefined, names: string[], say: (names: string) => string) =>
    at && names.length > 0 ? [diagnostic('info', 'unsupported_field', say(names.map(quote).join(', ')), at)] : [];

  const lists = (['servers', 'tools'] as const).flatMap((kind) => {
    const kept = new Set(workspace[kind]?.names.map(({ name }) => normalizeId(name)));
    const isInherited = (name: string) => inherited.some(({ id }) => name === id || name.startsWith(`${id}:`));
    const names = global[kind]?.names.map(({ name }) => name) ?? [];
    return note(
      workspace[kind]?.at,
      names.filter((name) => !kept.has(normalizeId(name)) && isInherited(normalizeId(name))),
      (all) =>
        `In DotAgents this list replaces the global one. A workspace cannot switch on what you switched off, so these stay off: ${all}.`,
    );
  });
  const inUse = inherited.flatMap(({ state, spelling }) => (state === 'usable' ? spelling : []));
  const say = (all: string) =>
    `In DotAgents a workspace's "mcpConfig" hides the global servers. Here these stay in use: ${all}. To switch one off, name it in "${SERVERS_KEY}".`;
  return [...lists, ...note(global.config && workspace.config, inUse, say)];
}

/** The result names what is on in a server, and off in the stricter form of it. */
function differences({ id, state, fields }: Server, stricter: Server): string[] {
  const tools = stricter.fields.disabledTools?.filter((tool) => !fields.disabledTools?.includes(tool)) ?? [];
  return [...(state === stricter.state ? [] : [id]), ...tools.sort().map((tool) => `${id}:${tool}`)];
}

/**
 * Each layer's lists apply to the other's servers. A workspace's list only ever takes away from the global servers. The
 * global one holds for a workspace's servers unless the workspace has that list itself, as in DotAgents. What that
 * switches on is part of the server's approval.
 */
export function switchAcrossLayers({ entries, switches = [] }: ParseResult, diagnostics: Diagnostic[]): ParsedEntry[] {
  if (switches.length === 0) return entries;
  const [global, workspace] = (['global', 'workspace'] as const).map((layer) =>
    switches.find((each) => each.layer === layer),
  );
  const servers = entries.filter((entry) => entry.kind === 'mcp-server');
  if (global && workspace) diagnostics.push(...checkReplacedKeys(servers, global, workspace));

  const weaker = new Set(servers.flatMap(({ id, source }) => (source.layer === 'workspace' ? [] : id)));
  const onWeaker = switcher({ tools: workspace?.tools });
  const byGlobal = switcher(global ?? {});
  const onWorkspace = switcher({
    servers: workspace?.servers ? undefined : global?.servers,
    tools: workspace?.tools ? undefined : global?.tools,
  });
  return entries.flatMap((entry) => {
    if (entry.kind !== 'mcp-server') return entry;
    if (entry.source.layer !== 'workspace') return onWeaker(entry);
    // DotAgents leaves the name of a deleted server in its list.
    if (isOnlyListed(entry) && !weaker.has(entry.id)) return [];
    const server = onWorkspace(entry);
    const switchedOn = differences(server, byGlobal(server));
    return switchedOn.length > 0 ? { ...server, switchedOn } : server;
  });
}
