// This file says which entries a target such as `skill:pdf-*` names, in Dotdeck's files and in each tool's.
import { isJsonKind } from '../../shared/kinds.ts';
import { LOADING_TOOL_IDS, type LoadingToolId } from '../../shared/loading.ts';
import { matchesId, type SwitchPattern, toolsOfServer } from '../config/switch-patterns.ts';
import type { ResolvedEntry } from '../protocol/entry.ts';
import { namesEntry } from '../protocol/machine-switches.ts';
import type { LoadedEntry } from '../tools/load/loader.ts';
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

/**
 * Entries of every layer and state count, but for those that a tool ignores. A tool may know a file by another name
 * than Dotdeck does, and then either name finds it in both.
 */
export function findTarget(target: SwitchPattern, entries: readonly ResolvedEntry[], inspection: Inspection): Matches {
  const kind = target.kind === 'mcp-tool' ? 'mcp-server' : target.kind;
  const own = entries.filter((entry) => entry.kind === kind);
  const loaded = LOADING_TOOL_IDS.flatMap((tool) =>
    (inspection.tools[tool]?.entries ?? []).flatMap((entry) =>
      entry.kind === kind && entry.state !== 'ignored' ? { tool, entry } : [],
    ),
  );
  if (target.kind === 'mcp-tool') {
    const withTools = <Match extends { entry: { id: string } }>(match: Match) => {
      const serverTools = toolsOfServer(target, match.entry.id);
      return serverTools === undefined ? [] : { ...match, serverTools };
    };
    return { own: own.flatMap((entry) => withTools({ entry })), inTools: loaded.flatMap(withTools) };
  }

  const realPathOf = ({ entry }: ToolMatch) => inspection.files.realPath(entry.path);
  const isNamed = ({ entry }: ToolMatch) => matchesId(target, entry.id);
  const namedFiles = new Set(loaded.filter(isNamed).map(realPathOf));
  const hasOwnFile = ({ kind, source }: ResolvedEntry) => !isJsonKind(kind) && /\.mdc?$/i.test(source.path);
  const found = own.filter(
    (entry) => namesEntry(target, entry) || (hasOwnFile(entry) && namedFiles.has(entry.realPath)),
  );
  const foundFiles = new Set(found.filter(hasOwnFile).map(({ realPath }) => realPath));
  return {
    own: found.map((entry) => ({ entry })),
    inTools: loaded.filter((match) => isNamed(match) || foundFiles.has(realPathOf(match))),
  };
}
