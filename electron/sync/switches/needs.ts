// This file says what a tool would still load of all that is switched off, and so which switches it needs.
import path from 'node:path';
import { isInUse } from '../../../shared/loading.ts';
import { memoize } from '../../base/collections.ts';
import { isForWorkspace, matchesId, toolsOfServer } from '../../config/switch-patterns.ts';
import { normalizeId } from '../../formats/names.ts';
import { isInside } from '../../fs/confinement.ts';
import { relativeWithSlashes } from '../../fs/paths.ts';
import type { LoadedEntry } from '../../tools/load/loader.ts';
import { SWITCHED_KINDS, type Switched, type SwitchedKind } from '../../tools/switches/switch.ts';
import type { CodingTool } from '../../tools/tool.ts';
import type { SyncContext } from '../context.ts';
import { keyOf, type NamedEntry, type SyncedEntry } from '../entries.ts';
import type { Loading } from '../loading.ts';
import type { Need } from './recorded.ts';

/** The files of `.agents` switch off this entry, or these of its tools. */
export interface DisabledEntry extends NamedEntry {
  kind: Extract<SwitchedKind, SyncedEntry['kind']>;
  isOff: boolean;
  tools: string[];
  /** The workspace only names it, to switch off whatever each person has by that name. */
  isOverride: boolean;
  /** There is none for a name in one of the lists of `mcp.json`. */
  entry?: SyncedEntry;
}

type Switchable = Extract<SyncedEntry, { kind: DisabledEntry['kind'] }>;
export const isSwitchable = (entry: SyncedEntry): entry is Switchable =>
  entry.kind !== 'instructions' && entry.kind !== 'hook';

function isEmpty(entry: Switchable): boolean {
  if (entry.kind === 'skill') return !entry.fields.description;
  if (entry.kind === 'agent') return !entry.fields.prompt;
  return entry.kind === 'mcp-server' ? !entry.fields.command && !entry.fields.url : !entry.fields.body.trim();
}

/** A workspace's lists may name servers that it does not define. */
function disabledByLists({ resolution, scope, entries }: SyncContext): DisabledEntry[] {
  const lists = scope === 'workspace' ? resolution.scan.switches?.find(({ layer }) => layer === scope) : undefined;
  const defined = new Set(entries.map(keyOf));
  const names = [
    ...(lists?.servers?.names ?? []).map(({ name }) => ({ spelling: name, tool: undefined })),
    ...(lists?.tools?.names ?? []).flatMap(({ name }) => {
      const [, spelling, tool] = /^([^:]+):(.+)$/.exec(name) ?? [];
      return spelling && tool ? { spelling, tool: tool.trim() } : [];
    }),
  ];
  return [...Map.groupBy(names, ({ spelling }) => normalizeId(spelling))].flatMap(([id, all]) => {
    const ref = { kind: 'mcp-server', id, spelling: all[0]?.spelling.trim() ?? id } as const;
    const tools = all.flatMap(({ tool }) => tool ?? []);
    return defined.has(keyOf(ref)) ? [] : { ...ref, isOff: tools.length < all.length, tools, isOverride: true };
  });
}

export function disabledEntriesOf(context: SyncContext): Map<string, DisabledEntry> {
  const own = context.entries.filter(isSwitchable).flatMap((entry): DisabledEntry[] => {
    const { kind, id, spelling, status } = entry;
    const isOff = status === 'disabled';
    const tools = (entry.kind === 'mcp-server' && entry.fields.disabledTools) || [];
    if (!isOff && (status !== 'effective' || tools.length === 0)) return [];
    const isOverride = isOff && context.scope === 'workspace' && isEmpty(entry);
    return [{ kind, id, spelling, isOff, tools, isOverride, entry }];
  });
  return new Map([...own, ...disabledByLists(context)].map((disabled) => [keyOf(disabled), disabled]));
}

/** A tool may name a rule by its path, and join a command's folders with another sign. */
function idOf({ kind, id, path: file }: LoadedEntry, tool: CodingTool): string {
  if (kind !== 'rule') return normalizeId(kind === 'command' ? id.replaceAll('/', ':') : id);
  const folder = tool.paths.rules?.find((each) => isInside(file, each)) ?? path.dirname(file);
  const name = relativeWithSlashes(folder, file).replace(/(?:\.instructions)?\.mdc?$/i, '');
  return normalizeId(name.replaceAll('/', '-'));
}

/** What a plugin brings goes with the plugin. */
const isThere = ({ state, kind, plugin }: LoadedEntry) =>
  (isInUse(state) || state === 'disabled') && (!plugin || kind === 'plugin');

const indexes = new WeakMap<Loading, (tool: CodingTool) => Map<string, LoadedEntry[]>>();

/** The result holds what the tool has under the entry's name or from its file, whether it is on or off. */
export function loadedAs(
  loading: Loading,
  tool: CodingTool,
  disabled: Pick<DisabledEntry, 'kind' | 'id' | 'entry'>,
): LoadedEntry[] {
  const index =
    indexes.get(loading) ??
    memoize((each: CodingTool) => Map.groupBy(loading.entries(each), (found) => `${found.kind}:${idOf(found, each)}`));
  indexes.set(loading, index);
  const { kind, entry } = disabled;
  const byFile = entry && kind !== 'mcp-server' ? loading.entriesAt(tool, entry.source.path, kind) : [];
  return [...new Set([...byFile, ...(index(tool).get(keyOf(disabled)) ?? [])])].filter(isThere);
}

/** `loaded` is undefined where the switch is for whatever a colleague may have. */
export interface LoadedNeed extends Need {
  loaded?: LoadedEntry;
}

const thingOf = (kind: SwitchedKind, loaded: LoadedEntry): Switched => ({
  kind,
  name: kind === 'rule' ? path.basename(loaded.path) : loaded.id,
  path: loaded.path,
});

/** The answer is the same on every machine, since it goes by what the tools load with none of the user's files. */
export function sharedNeeds({ teamLoading }: SyncContext, tool: CodingTool, disabled: DisabledEntry): LoadedNeed[] {
  const { kind, id, spelling, isOff, isOverride } = disabled;
  // Such a tool has the list in the server's own copy.
  const tools = tool.servers.toolKeys && !isOverride ? [] : disabled.tools;
  if (!isOff && tools.length === 0) return [];
  const found = loadedAs(teamLoading, tool, disabled).map((loaded) => ({ id, thing: thingOf(kind, loaded), loaded }));
  const all: LoadedNeed[] = isOverride && found.length === 0 ? [{ id, thing: { kind, name: spelling } }] : found;
  const ofTools = all.flatMap((need) =>
    tools.map((name): LoadedNeed => ({ ...need, thing: { ...need.thing, kind: 'mcp-tool', tool: name } })),
  );
  return [...(isOff ? all : []), ...ofTools];
}

/** These come from `disabled` in config.toml. The user's files take only the lists that hold in every workspace. */
export function ownNeeds({ resolution, scope, loading }: SyncContext, tool: CodingTool): LoadedNeed[] {
  const patterns = resolution.config.disabled.filter((each) => scope === 'workspace' || !isForWorkspace(each));
  if (patterns.length === 0) return [];
  const inAgents = new Map(
    resolution.entries.flatMap((entry) =>
      entry.kind === 'skill' ? loading.entriesAt(tool, entry.source.path, 'skill').map((each) => [each, entry.id]) : [],
    ),
  );
  const found = loading.entries(tool).flatMap((loaded): LoadedNeed[] => {
    const kind = SWITCHED_KINDS.find((each) => each === loaded.kind);
    if (!kind || !isThere(loaded)) return [];
    const [id, thing] = [inAgents.get(loaded) ?? idOf(loaded, tool), thingOf(kind, loaded)];
    if (patterns.some((pattern) => pattern.kind === kind && matchesId(pattern, id))) return [{ id, thing, loaded }];
    const tools = kind === 'mcp-server' ? patterns.flatMap((pattern) => toolsOfServer(pattern, id) ?? []) : [];
    return tools.map((name) => ({ id, thing: { ...thing, kind: 'mcp-tool', tool: name }, loaded }));
  });
  // A switch in the user's files that goes by name also reaches every project's entry of that name.
  const byName = (scope === 'global' ? patterns : []).flatMap(({ kind, id: name }): LoadedNeed[] => {
    const id = normalizeId(name);
    if ((kind !== 'skill' && kind !== 'agent' && kind !== 'mcp-server') || /[*?]/.test(name)) return [];
    return found.some((each) => each.thing.kind === kind && each.id === id) ? [] : [{ id, thing: { kind, name } }];
  });
  return [...found, ...byName];
}
