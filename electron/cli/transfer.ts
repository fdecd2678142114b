import type { WritableLayer } from '../../shared/editing.ts';
import { ConfigError } from '../config/config.ts';
import type { Plan } from '../editing/plan/plan.ts';
import { normalizeId } from '../formats/names.ts';
import { SHARED_KINDS, type Situation } from '../sync/context.ts';
import type { Item } from '../sync/item.ts';
import { type CommonOptions, resolveFor } from './common-options.ts';
import { editing, showAndApply } from './plan.ts';

export interface TransferOptions extends CommonOptions {
  write?: boolean;
  create?: boolean;
  global?: boolean;
  only?: string[];
}

export const scopeFrom = (options: TransferOptions): WritableLayer => (options.global ? 'global' : 'workspace');

export function itemsFrom({ only }: TransferOptions): Item[] | null {
  const items = only?.map((written) => {
    const [name, ...id] = written.split(':');
    const kind = SHARED_KINDS.find((each) => each === name);
    if (!kind || (id.length === 0 && kind !== 'instructions'))
      throw new ConfigError(`--only takes KIND:ID, where KIND is one of ${SHARED_KINDS.join(', ')}.`);
    return { kind, id: normalizeId(id.join(':') || kind) };
  });
  return items ?? null;
}

/** With no approvals, and so no need of Dotdeck's home: for work that hands no server to another tool. */
export async function situationFor(options: TransferOptions): Promise<Situation> {
  return { resolution: await resolveFor(options), approvals: [], lookUp: (name) => process.env[name] };
}

export async function runTransfer(plan: Plan, options: TransferOptions): Promise<void> {
  const flags = plan.createsFolder && !options.create ? '--write --create' : '--write';
  await showAndApply(await editing.propose(plan), { ...options, dryRun: !options.write }, `add ${flags}`);
}
