import { learnSecrets } from '../protocol/known-secrets.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { Environment } from '../secrets/environment.ts';
import { Store } from '../store/store.ts';
import { activate, type EntryApproval } from '../trust/activation.ts';
import { Decisions } from '../trust/decisions.ts';
import { redactOutputWith } from './terminal.ts';

/**
 * A command that reads the user's decisions and starts nothing runs inside this function, and so does not load the
 * host. Its output is redacted as in `withWorkspace`.
 */
export async function withDecisions(
  resolution: Resolution,
  work: (approvals: EntryApproval[], approvalsIn: (other: Resolution) => EntryApproval[]) => Promise<number>,
): Promise<number> {
  const store = new Store(resolution.config.home);
  try {
    const decisions = new Decisions(store, 'command line');
    const approvalsIn = (each: Resolution) => activate(each, decisions).approvalsInFiles;
    const [approvals, environment] = [approvalsIn(resolution), new Environment(process.env)];
    const approved = approvals.flatMap(({ entry, state }) => (state === 'approved' ? [entry] : []));
    learnSecrets(resolution, environment, approved);
    redactOutputWith(environment.redactor);
    return await work(approvals, approvalsIn);
  } finally {
    store.close();
  }
}
