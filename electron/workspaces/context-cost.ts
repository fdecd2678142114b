// This file says what each tool's context costs. It needs no model or key, and starts and writes nothing.
import { setImmediate } from 'node:timers/promises';
import type { ToolCost } from '../../shared/context.ts';
import type { LoadingToolId, ViewedToolId } from '../../shared/loading.ts';
import type { AgentServices } from '../agent/run.ts';
import { stopCounting } from '../cost/counter.ts';
import { type Listings, listingsOf } from '../cost/listings.ts';
import { costOf, type EntryTexts, textsOfSent, totalOf } from '../cost/tool-cost.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import { layerOf } from '../inspection/views.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { SENT_BY } from '../tools/cost/index.ts';
import type { ServerListing } from '../tools/cost/sent.ts';
import type { LoadedEntry } from '../tools/load/loader.ts';
import { type Activation, activate } from '../trust/activation.ts';
import { ownTexts } from './own-texts.ts';
import type { Services } from './services.ts';

export interface CostInput {
  tools: readonly ViewedToolId[];
  inspection: Inspection;
  /** Dotdeck's agent starts in the workspace, so this is needed where `inspection` starts elsewhere. */
  ownInspection?: Inspection;
  activation: Activation;
  services: Services;
  signal: AbortSignal;
  /** The app will ask again, and keeps the tokenizer until it is idle. A command has its memory back at once. */
  keepsTokenizer?: boolean;
}

/** A saving is worked out with fewer entries, and fewer of a server's tools, than there are. */
interface Without {
  keeps?(entry: LoadedEntry): boolean;
  trim?(server: string, listing: ServerListing): ServerListing;
}

type TextsInput = Pick<CostInput, 'inspection' | 'ownInspection' | 'activation'> & { services: AgentServices };

const trimmed = (listing: ServerListing | undefined, server: string, { trim }: Without) =>
  listing && trim ? trim(server, listing) : listing;

function toolTexts(
  tool: LoadingToolId,
  inspection: Inspection,
  listings: Listings,
  without: Without = {},
): EntryTexts[] {
  const { files, start } = inspection;
  const entries = inspection.tools[tool].entries.filter((entry) => without.keeps?.(entry) ?? true);
  const listingOf = (server: LoadedEntry) => trimmed(listings.ofTool(tool, server), server.id, without);
  const sent = SENT_BY[tool]({ entries, files, start, listingOf });
  return textsOfSent(sent, (entry) => entry.layer ?? layerOf(entry.path, inspection), listingOf);
}

export async function textsOf(tool: ViewedToolId, input: TextsInput, without: Without = {}, skipsOnDemand = false) {
  const { inspection, ownInspection: { start } = inspection, activation, services } = input;
  const listings = listingsOf(services, inspection, activation);
  // The app answers other work between two tools.
  await setImmediate();
  if (tool !== 'dotdeck') return toolTexts(tool, inspection, listings, without);
  // As in Dotdeck's view, everything counts as approved where trust is assumed.
  const used = start.assumeTrusted ? { ...activation, ...activation.resolution, approvals: [] } : activation;
  const listingOf: Listings['ofOwn'] = (server) => trimmed(listings.ofOwn(server), server.id, without);
  return ownTexts({ services, activation: used, start, listingOf, skipsOnDemand });
}

/** The result is the `tokens` of the tool's cost. */
export async function totalFor(tool: ViewedToolId, input: TextsInput, without?: Without): Promise<number> {
  return totalOf(await textsOf(tool, input, without, true));
}

export async function costsOf(input: CostInput): Promise<ToolCost[]> {
  const { tools, signal } = input;
  const costs: ToolCost[] = [];
  try {
    for (const tool of tools) {
      signal.throwIfAborted();
      costs.push(await costOf(tool, await textsOf(tool, input), signal));
    }
    return costs;
  } finally {
    if (!input.keepsTokenizer) await stopCounting();
  }
}

/** Sync measures a plan with this. The files are as the plan finds them, or as it would leave them. */
export function totalWith(services: AgentServices & Pick<Services, 'decisions'>) {
  return (tool: ViewedToolId, inspection: Inspection, resolution: Resolution): Promise<number> =>
    tool === 'dotdeck'
      ? totalFor(tool, { inspection, activation: activate(resolution, services.decisions), services })
      : totalOf(toolTexts(tool, inspection, listingsOf(services, inspection, { resolution })));
}
