import type { OtherToolId } from '../../shared/other-tools.ts';
import type { ConflictChoice } from '../../shared/sync.ts';
import { planTransfer } from '../sync/index.ts';
import { runTransfer, scopeFrom, type TransferOptions, withApprovals } from './transfer.ts';

interface AdoptOptions extends TransferOptions {
  to?: OtherToolId[];
  onConflict?: ConflictChoice;
}

export function adopt(options: AdoptOptions): Promise<number> {
  const { to: tools, onConflict } = options;
  return withApprovals(options, async (input) => {
    const plan = await planTransfer(input, { type: 'adopt', scope: scopeFrom(options), tools, onConflict });
    await runTransfer(plan, {
      ...options,
      create: true,
      hidesNewTexts: true,
      hidesRemovedTexts: true,
      isAdopting: true,
    });
    return 0;
  });
}
