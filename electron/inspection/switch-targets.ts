// This file says which entries a target such as `skill:pdf-*` names, in Dotdeck's files and in each tool's.
import { labelOf } from '../../shared/agent-names.ts';
import type { SwitchKind } from '../../shared/context-words.ts';
import { isJsonKind } from '../../shared/kinds.ts';
import { LOADING_TOOL_IDS, type LoadingToolId } from '../../shared/loading.ts';
import { matchesId, type SwitchPattern, toolsOfServer } from '../config/switch-patterns.ts';
import type { ResolvedEntry } from '../protocol/entry.ts';
import type { LoadedEntry } from '../tools/load/loader.ts';
import { toolsInHome } from '../tools/registry.ts';
import type { Inspection } from './inspect-tools.ts';

/** For an `mcp-tool` target the entry is the server, and `serverTools` is the part that names its tools. */
export interface OwnMatch {
  entry: ResolvedEntry;
  serverTools?: string;
}

export interface ToolMatch {
  tool: LoadingToolId;
  entry: LoadedEntry;
  serverTools?: string;
}

export interface Matches {
  own: OwnMatch[];
  inTools: ToolMatch[];
}

function entriesOfKind(kind: SwitchKind, entries: readonly ResolvedEntry[], inspection: Inspection) {
  const loaded = LOADING_TOOL_IDS.flatMap((tool) =>
    (inspection.tools[tool]?.entries ?? []).flatMap((entry) =>
      entry.kind === kind && entry.state !== 'ignored' ? { tool, entry } : [],
    ),
  );
  return { own: entries.filter((entry) => entry.kind === kind), loaded };
}

/**
 * Entries of every layer and state count, but for those that a tool ignores. A tool may know a file by another name
 * than Dotdeck does, and then either name finds it in both.
 */
export function findNamed(
  kind: SwitchKind,
  isName: (id: string) => boolean,
  entries: readonly ResolvedEntry[],
  inspection: Inspection,
): Matches {
  const { own, loaded } = entriesOfKind(kind, entries, inspection);
  const realPathOf = ({ entry }: ToolMatch) => inspection.files.realPath(entry.path);
  const isNamed = ({ entry }: ToolMatch) => isName(entry.id);
  const namedFiles = new Set(loaded.filter(isNamed).map(realPathOf));
  const hasOwnFile = ({ kind, source }: ResolvedEntry) => !isJsonKind(kind) && /\.mdc?$/i.test(source.path);
  const found = own.filter(
    (entry) => isName(entry.id) || isName(labelOf(entry)) || (hasOwnFile(entry) && namedFiles.has(entry.realPath)),
  );
  const foundFiles = new Set(found.filter(hasOwnFile).map(({ realPath }) => realPath));
  return {
    own: found.map((entry) => ({ entry })),
    inTools: loaded.filter((match) => isNamed(match) || foundFiles.has(realPathOf(match))),
  };
}

export function findTarget(target: SwitchPattern, entries: readonly ResolvedEntry[], inspection: Inspection): Matches {
  if (target.kind !== 'mcp-tool') return findNamed(target.kind, (id) => matchesId(target, id), entries, inspection);
  const { own, loaded } = entriesOfKind('mcp-server', entries, inspection);
  const withTools = <Match extends { entry: { id: string } }>(match: Match) => {
    const serverTools = toolsOfServer(target, match.entry.id);
    return serverTools === undefined ? [] : { ...match, serverTools };
  };
  return { own: own.flatMap((entry) => withTools({ entry })), inTools: loaded.flatMap(withTools) };
}

/** A tool may have no folder yet, and still have servers in a file of the user's, as Claude Code does. */
export function toolsInUse({ tools, start: { home, env } }: Inspection): LoadingToolId[] {
  const paths = new Map(toolsInHome(home, env).map(({ id, paths }) => [id, paths.servers ?? []]));
  const hasServers = (tool: LoadingToolId) =>
    tools[tool].entries.some(
      ({ kind, path, state }) => kind === 'mcp-server' && state !== 'ignored' && paths.get(tool)?.includes(path),
    );
  return LOADING_TOOL_IDS.filter((tool) => tools[tool].isPresent || hasServers(tool));
}
