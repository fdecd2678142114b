// This file says what each tool's context costs. It needs no model or key, and starts and writes nothing.
import { setImmediate } from 'node:timers/promises';
import type { ToolCost } from '../../shared/context.ts';
import type { ViewedToolId } from '../../shared/loading.ts';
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

type TextsInput = Pick<CostInput, 'inspection' | 'ownInspection' | 'activation'> & { services: AgentServices };

/** A total needs less than a cost, and a saving needs other entries and listings than those that there are. */
export interface TextsOptions {
  skipsOnDemand?: boolean;
  keeps?(entry: LoadedEntry): boolean;
  trim?(server: string, listing: ServerListing): ServerListing;
}

export async function textsOf(
  tool: ViewedToolId,
  input: TextsInput,
  options: TextsOptions = {},
): Promise<EntryTexts[]> {
  const { inspection, ownInspection = inspection, activation, services } = input;
  const { skipsOnDemand, keeps = () => true, trim = (_server, listing) => listing } = options;
  const listings = listingsOf(services, inspection, activation);
  const trimmed = ({ id }: { id: string }, listing: ServerListing | undefined) => listing && trim(id, listing);
  // The app answers other work between two tools.
  await setImmediate();
  if (tool === 'dotdeck') {
    const { start } = ownInspection;
    // As in Dotdeck's view, everything counts as approved where trust is assumed.
    const used = start.assumeTrusted ? { ...activation, ...activation.resolution, approvals: [] } : activation;
    const listingOf: Listings['ofOwn'] = (server) => trimmed(server, listings.ofOwn(server));
    return ownTexts({ services, activation: used, start, listingOf, skipsOnDemand });
  }
  const { files, start } = inspection;
  const entries = inspection.tools[tool].entries.filter(keeps);
  const listingOf = (server: LoadedEntry) => trimmed(server, listings.ofTool(tool, server));
  return textsOfSent(
    SENT_BY[tool]({ entries, files, start, listingOf }),
    (entry) => entry.layer ?? layerOf(entry.path, inspection),
  );
}

/** The result is the `tokens` of the tool's cost. */
export async function totalFor(tool: ViewedToolId, input: TextsInput, options?: TextsOptions): Promise<number> {
  return totalOf(await textsOf(tool, input, { ...options, skipsOnDemand: true }));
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
    totalFor(tool, { inspection, activation: activate(resolution, services.decisions), services });
}
