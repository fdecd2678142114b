// Both front ends reach import and export through this file.
import type { Transfer } from '../../shared/sync.ts';
import type { Plan } from '../editing/plan/plan.ts';
import type { SyncInput } from './context.ts';
import { planExport } from './export.ts';
import { planImport } from './import.ts';

export type { SyncInput } from './context.ts';
export { type EntryRef, keyOf } from './entries.ts';
export { checkExport, isDrift, toolsInUse } from './export.ts';
export { listImportable, planToolImport } from './import.ts';
export { matrixOf } from './matrix.ts';

export function planTransfer(input: SyncInput, transfer: Transfer): Promise<Plan> {
  return transfer.type === 'import' ? planImport(input, transfer) : planExport(input, transfer);
}
