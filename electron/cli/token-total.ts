// A command that plans a change runs without the host, and gets its figures through this file.
import type { ViewedToolId } from '../../shared/loading.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import { Knowledge } from '../knowledge/knowledge.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { Environment } from '../secrets/environment.ts';
import { Store } from '../store/store.ts';
import { Decisions } from '../trust/decisions.ts';
import { totalWith } from '../workspaces/context-cost.ts';

/** The database is read for approvals and servers' listings, and is never created. */
export async function totalOf(tool: ViewedToolId, inspection: Inspection, resolution: Resolution): Promise<number> {
  const { home } = resolution.config;
  const [store, environment] = [new Store(home), new Environment(process.env)];
  const [decisions, knowledge] = [new Decisions(store, 'command line'), new Knowledge(store, environment.redactor)];
  try {
    return await totalWith({ home, store, environment, decisions, knowledge })(tool, inspection, resolution);
  } finally {
    store.close();
  }
}
