// Import, export and adopt share these options, and this way to show and write a plan.
import type { WritableLayer } from '../../shared/editing.ts';
import { SYNCED_KINDS } from '../../shared/sync.ts';
import { ConfigError } from '../config/config.ts';
import type { Plan } from '../editing/plan/plan.ts';
import { normalizeId } from '../formats/names.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { referenceLookUp } from '../secrets/look-up-variables.ts';
import type { EntryRef, SyncInput } from '../sync/index.ts';
import type { CommonOptions } from './common-options.ts';
import { editing, type PlanOptions, showAndApply } from './plan.ts';

export interface TransferOptions extends CommonOptions {
  write?: boolean;
  create?: boolean;
  global?: boolean;
  only?: string[];
}

export const scopeFrom = (options: TransferOptions): WritableLayer => (options.global ? 'global' : 'workspace');

export function itemsFrom({ only }: TransferOptions): EntryRef[] | null {
  const items = only?.map((written) => {
    const [name, ...id] = written.split(':');
    const kind = SYNCED_KINDS.find((each) => each === name);
    if (!kind || (id.length === 0 && kind !== 'instructions'))
      throw new ConfigError(`--only takes KIND:ID, where KIND is one of ${SYNCED_KINDS.join(', ')}.`);
    return { kind, id: normalizeId(id.join(':') || kind) };
  });
  return items ?? null;
}

/** Work that hands no server to another tool needs no approvals, and so no database. */
export function syncInputOf(resolution: Resolution, approvals: SyncInput['approvals'] = []): SyncInput {
  const loadReferenceLookUp = () => referenceLookUp(resolution.config.home);
  return { resolution, approvals, env: process.env, lookUp: (name) => process.env[name], loadReferenceLookUp };
}

export async function runTransfer(plan: Plan, options: TransferOptions & PlanOptions): Promise<void> {
  if (plan.conflicts?.length)
    plan.notes.push(
      "To take a tool's version, add --on-conflict replace, or rename. To keep the one in .agents, export with --overwrite.",
    );
  const flags = plan.createsFolder && !options.create ? '--write --create' : '--write';
  await showAndApply(await editing.propose(plan), { ...options, dryRun: !options.write }, `add ${flags}`);
}

/** Work that may hand a server or a hook to another tool runs inside this function, which reads the user's decisions. */
export async function withApprovals(
  options: TransferOptions,
  work: (input: SyncInput) => Promise<number>,
): Promise<number> {
  const [{ withWorkspace }, { activate }] = await Promise.all([
    import('./with-workspace.ts'),
    import('../trust/activation.ts'),
  ]);
  return withWorkspace(options, ({ host, activation: { resolution, approvals } }) => {
    const approvalsIn = (next: Resolution) => activate(next, host.services.decisions).approvals;
    return work({ ...syncInputOf(resolution, approvals), approvalsIn });
  });
}
