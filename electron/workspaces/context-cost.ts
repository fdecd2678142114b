// This file says what each tool's context costs. It needs no model or key, and starts and writes nothing.
import { setImmediate } from 'node:timers/promises';
import type { ToolCost } from '../../shared/context.ts';
import type { ViewedToolId } from '../../shared/loading.ts';
import { stopCounting } from '../cost/counter.ts';
import { type Listings, listingsOf } from '../cost/listings.ts';
import { costOf, type EntryTexts, textsOfSent } from '../cost/tool-cost.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import { layerOf } from '../inspection/views.ts';
import { SENT_BY } from '../tools/cost/index.ts';
import type { Activation } from '../trust/activation.ts';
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

async function textsOf(tool: ViewedToolId, input: CostInput, listings: Listings): Promise<EntryTexts[]> {
  const { inspection, ownInspection = inspection, activation, services } = input;
  if (tool === 'dotdeck')
    return ownTexts({
      services,
      activation,
      start: ownInspection.start,
      listingOf: (server) => listings.ofOwn(server),
    });
  const { files, start } = inspection;
  const { entries } = inspection.tools[tool];
  const sent = SENT_BY[tool]({ entries, files, start, listingOf: (server) => listings.ofTool(tool, server) });
  return textsOfSent(sent, (entry) => entry.layer ?? layerOf(entry.path, inspection));
}

export async function costsOf(input: CostInput): Promise<ToolCost[]> {
  const { tools, inspection, activation, services, signal } = input;
  const listings = listingsOf(services, inspection, activation);
  const costs: ToolCost[] = [];
  try {
    for (const tool of tools) {
      // The app answers other work between two tools.
      await setImmediate();
      signal.throwIfAborted();
      costs.push(await costOf(tool, await textsOf(tool, input, listings), signal));
    }
    return costs;
  } finally {
    if (!input.keepsTokenizer) await stopCounting();
  }
}
