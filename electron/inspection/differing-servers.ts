// Two tools that are meant to use one server may have been given different ones, as happens when one file is updated.
import { isInUse, type LoadingToolId, TOOL_NAMES } from '../../shared/loading.ts';
import { quote } from '../base/diagnostics.ts';
import { UntranslatableError } from '../tools/formats/errors.ts';
import type { Server } from '../tools/formats/servers.ts';
import { fromToolFormat } from '../tools/formats/translate-server.ts';
import { shownPath } from '../tools/load/folders.ts';
import type { LoadedEntry } from '../tools/load/loader.ts';
import { TOOLS } from '../tools/registry.ts';
import type { InspectedTool, Inspection } from './inspect-tools.ts';
import { layerOf } from './views.ts';

interface Definition {
  tool: LoadingToolId;
  entry: LoadedEntry;
  layer: string;
  server: Server;
}

function definitionsOf({ tool, entries }: InspectedTool, inspection: Inspection): Definition[] {
  return entries.flatMap((entry) => {
    const counts = isInUse(entry.state) || entry.state === 'untrusted';
    if (entry.definition === undefined || entry.plugin !== undefined || !counts) return [];
    const layer = entry.layer ?? layerOf(entry.path, inspection);
    try {
      const { server } = fromToolFormat(TOOLS[tool].servers, entry.definition, layer === 'workspace');
      // A table that only adds a key to another file's is no definition of its own.
      return server.command || server.url ? { tool, entry, layer, server } : [];
    } catch (error) {
      if (error instanceof UntranslatableError) return [];
      throw error;
    }
  });
}

/** Each tool has its own way to name a variable or the project's folder, so only plain texts can be told apart. */
function differs(a = '', b = ''): boolean {
  return a !== b && !a.includes('${') && !b.includes('${');
}

/** The result names the part that differs, and never its value, which may be a secret. */
function differenceOf(a: Server, b: Server): string | undefined {
  if (Boolean(a.url) !== Boolean(b.url)) return 'one is a command and the other an address';
  if (differs(a.url?.replace(/\/$/, ''), b.url?.replace(/\/$/, ''))) return 'their addresses differ';
  if (differs(a.command, b.command)) return 'their commands differ';
  // `npx -y` only skips a question.
  const [first = [], second = []] = [a, b].map(({ args = [] }) => args.filter((word) => !/^(-y|--yes)$/.test(word)));
  if (first.length !== second.length || first.some((word, at) => differs(word, second[at])))
    return 'their arguments differ';
  const variable = Object.keys(a.env ?? {}).find((key) => differs(a.env?.[key], b.env?.[key] ?? a.env?.[key]));
  return variable && `they give ${quote(variable)} different values`;
}

/** A repository's servers are compared with each other, and so are the user's. Each name is reported once. */
export function differingServers(tools: readonly InspectedTool[], inspection: Inspection) {
  const definitions = tools.flatMap((tool) => definitionsOf(tool, inspection));
  const byName = Map.groupBy(definitions, ({ entry, layer }) => `${layer} ${entry.id}`);
  return [...byName.values()].flatMap(([first, ...rest]) => {
    if (!first) return [];
    const rivals = rest.filter(
      ({ tool, entry, server }) =>
        tool !== first.tool && entry.path !== first.entry.path && differenceOf(first.server, server),
    );
    const [rival] = rivals;
    if (!rival) return [];
    const { id, path, line } = first.entry;
    const theirs = `${TOOL_NAMES[rival.tool]} gets from ${shownPath(rival.entry.path, inspection.start)}`;
    return {
      message: `${TOOL_NAMES[first.tool]} gets another server named ${quote(id)} from this file than ${theirs}: ${differenceOf(first.server, rival.server)}.`,
      path,
      line,
      related: rivals.map(({ entry }) => entry.path),
      tools: [...new Set([first, ...rivals].map(({ tool }) => tool))],
    };
  });
}
