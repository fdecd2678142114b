// This file says what switching entries off would save. The loaders are asked again without them, since a tool may give
// the room that they leave to other entries, or load another in the place of one. Nothing is written.
import path from 'node:path';
import type { SwitchTarget, TokenChange } from '../../shared/context.ts';
import type { LoadingToolId, ViewedToolId } from '../../shared/loading.ts';
import { READ_RESOURCE } from '../../shared/servers.ts';
import { matchesId, toolsOfServer } from '../config/switch-patterns.ts';
import { normalizeId } from '../formats/names.ts';
import { type Inspection, inspectTools } from '../inspection/inspect-tools.ts';
import { findNamed, type Matches } from '../inspection/switch-targets.ts';
import { mergeScan } from '../protocol/resolve.ts';
import type { ServerListing } from '../tools/cost/sent.ts';
import type { LoadedEntry } from '../tools/load/loader.ts';
import { type Activation, activate } from '../trust/activation.ts';
import { type CostInput, totalFor } from './context-cost.ts';

/** The window may send thousands of targets, so those of one kind are looked for together. */
function matchesOf(targets: readonly SwitchTarget[], { activation, inspection }: CostInput): Matches {
  const found = [...Map.groupBy(targets, ({ kind }) => kind)].map(([kind, same]) => {
    const ids = new Set(same.map(({ id }) => normalizeId(id)));
    return findNamed(kind, (id) => ids.has(normalizeId(id)), activation.resolution.entries, inspection);
  });
  return { own: found.flatMap(({ own }) => own), inTools: found.flatMap(({ inTools }) => inTools) };
}

/** The loader makes its entries anew, so they are told by their names. A plugin takes its entries with it. */
function keeperOf(tool: ViewedToolId, { inTools }: Matches): (entry: LoadedEntry) => boolean {
  const off = new Set(inTools.flatMap((match) => (match.tool === tool ? `${match.entry.kind}:${match.entry.id}` : [])));
  return ({ kind, id, plugin }) => !off.has(`${kind}:${id}`) && !off.has(`plugin:${plugin ?? ''}`);
}

function withoutTools(targets: readonly SwitchTarget[], server: string, listing: ServerListing): ServerListing {
  const off = targets.flatMap((target) => toolsOfServer({ ...target, isExact: true }, server) ?? []);
  const stays = (name: string) => !off.some((id) => matchesId({ id, isExact: true }, name));
  const tools = listing.tools.filter(({ name }) => stays(name));
  return { ...listing, tools, hasResources: listing.hasResources && stays(READ_RESOURCE) };
}

function activationWithout({ activation, services }: CostInput, { own }: Matches): Activation {
  if (own.length === 0) return activation;
  const { scan } = activation.resolution;
  const off = new Set(own.map(({ entry }) => entry.key));
  const entries = scan.entries.map((entry) =>
    entry.state === 'usable' && off.has(entry.key) ? { ...entry, state: 'disabled' as const } : entry,
  );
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
  const matches = matchesOf(targets, input);
  const trim = (server: string, listing: ServerListing) => withoutTools(targets, server, listing);
  const changes: TokenChange[] = [];
  for (const tool of input.tools) {
    input.signal.throwIfAborted();
    const before = await totalFor(tool, input);
    const keeps = keeperOf(tool, matches);
    const without =
      tool === 'dotdeck'
        ? { activation: activationWithout(input, matches) }
        : { inspection: await inspectionWithout(tool, input, keeps) };
    changes.push({ tool, before, after: await totalFor(tool, { ...input, ...without }, { keeps, trim }) });
  }
  return changes;
}
