// This file says what switching entries off would save. The loaders are asked again without them, since a tool may give
// the room that they leave to other entries, or load another in the place of one. Nothing is written.
import path from 'node:path';
import { labelOf } from '../../shared/agent-names.ts';
import type { SwitchTarget, TokenChange } from '../../shared/context.ts';
import type { LoadingToolId } from '../../shared/loading.ts';
import { READ_RESOURCE } from '../../shared/servers.ts';
import { matchesId, toolsOfServer } from '../config/switch-patterns.ts';
import { normalizeId } from '../formats/names.ts';
import { type Inspection, inspectTools } from '../inspection/inspect-tools.ts';
import { mergeScan } from '../protocol/resolve.ts';
import type { ServerListing } from '../tools/cost/sent.ts';
import type { LoadedEntry } from '../tools/load/loader.ts';
import { type Activation, activate } from '../trust/activation.ts';
import { type CostInput, totalFor } from './context-cost.ts';

type IsNamed = (kind: string, id: string) => boolean;

/** A target names an entry of its kind and ID in any tool and layer, in any letter case. */
function namedBy(targets: readonly SwitchTarget[]): IsNamed {
  const keys = new Set(targets.map(({ kind, id }) => `${kind}:${normalizeId(id)}`));
  return (kind, id) => keys.has(`${kind}:${normalizeId(id)}`);
}

function withoutTools(targets: readonly SwitchTarget[], server: string, listing: ServerListing): ServerListing {
  const off = targets.flatMap((target) => toolsOfServer({ ...target, isExact: true }, server) ?? []);
  const stays = (name: string) => !off.some((id) => matchesId({ id, isExact: true }, name));
  const tools = listing.tools.filter(({ name }) => stays(name));
  return { ...listing, tools, hasResources: listing.hasResources && stays(READ_RESOURCE) };
}

function activationWithout({ activation, services }: CostInput, isNamed: IsNamed): Activation {
  const { scan } = activation.resolution;
  const entries = scan.entries.map((entry) =>
    entry.state === 'usable' && (isNamed(entry.kind, entry.id) || isNamed(entry.kind, labelOf(entry)))
      ? { ...entry, state: 'disabled' as const }
      : entry,
  );
  if (entries.every((entry, index) => entry === scan.entries[index])) return activation;
  return activate(mergeScan({ ...scan, entries }), services.decisions);
}

/** A file is hidden only if it holds nothing else. A server, or an agent in a settings file, is left out afterwards. */
function inspectionWithout(
  tool: LoadingToolId,
  { inspection, signal }: CostInput,
  keeps: (entry: LoadedEntry) => boolean,
): Inspection | Promise<Inspection> {
  const { start, limits, listing, files, tools } = inspection;
  const hidden = new Set<string>();
  for (const [file, entries] of Map.groupBy(tools[tool].entries, (entry) => entry.path))
    if (!entries.some((entry) => entry.kind === 'mcp-server' || keeps(entry)))
      hidden.add(path.join(files.realPath(path.dirname(file)), path.basename(file)));
  if (hidden.size === 0) return inspection;
  const hides = (file: string) => hidden.has(file);
  return inspectTools({ ...start, ...limits, only: [tool], hides, earlier: files, list: () => listing, signal });
}

/** The result has each tool's total as it is, and as it would be without the targets. */
export async function savingOf(input: CostInput, targets: readonly SwitchTarget[]): Promise<TokenChange[]> {
  const isNamed = namedBy(targets);
  const keeps = ({ kind, id, plugin }: LoadedEntry) => !isNamed(kind, id) && !(plugin && isNamed('plugin', plugin));
  const trim = (server: string, listing: ServerListing) => withoutTools(targets, server, listing);
  const changes: TokenChange[] = [];
  for (const tool of input.tools) {
    input.signal.throwIfAborted();
    const before = await totalFor(tool, input);
    const without =
      tool === 'dotdeck'
        ? { activation: activationWithout(input, isNamed) }
        : { inspection: await inspectionWithout(tool, input, keeps) };
    changes.push({ tool, before, after: await totalFor(tool, { ...input, ...without }, { keeps, trim }) });
  }
  return changes;
}
