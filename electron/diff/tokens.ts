// This file counts what each tool sends at the start of a session, on both sides of a diff.
import { isDeepStrictEqual } from 'node:util';
import { LOADING_TOOL_IDS, type ViewedToolId } from '../../shared/loading.ts';
import { type EntryTexts, totalOf } from '../cost/tool-cost.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import { Knowledge } from '../knowledge/knowledge.ts';
import { Environment } from '../secrets/environment.ts';
import { Store } from '../store/store.ts';
import type { Activation } from '../trust/activation.ts';
import { textsOf } from '../workspaces/context-cost.ts';

export type Totals = Partial<Record<ViewedToolId, number>>;

interface Counted {
  inspection: Inspection;
  activation: Activation;
}

const sentOf = (texts: readonly EntryTexts[]) => texts.flatMap(({ always }) => always || []).sort();

/** A tool that sends the same text on both sides is left out, so that most changes never wait for the tokenizer. */
export async function totalsOf(before: Counted, after: Counted): Promise<[before: Totals, after: Totals]> {
  // The repository alone has a home that holds nothing, so there is no database, and no server has been listed.
  const { home } = after.activation.resolution.config;
  const [store, environment] = [new Store(home), new Environment({})];
  const services = { home, store, environment, knowledge: new Knowledge(store, environment.redactor) };
  const totals: [Totals, Totals] = [{}, {}];
  const textsOn = (side: Counted, tool: ViewedToolId) => textsOf(tool, { ...side, services }, {}, true);
  try {
    for (const tool of [...LOADING_TOOL_IDS, 'dotdeck'] as const) {
      const [was, is] = [await textsOn(before, tool), await textsOn(after, tool)];
      if (isDeepStrictEqual(sentOf(was), sentOf(is))) continue;
      [totals[0][tool], totals[1][tool]] = [await totalOf(was), await totalOf(is)];
    }
    return totals;
  } finally {
    store.close();
  }
}
