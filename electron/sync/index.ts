// Both front ends reach import, export and adopt through this file.
import type { Transfer } from '../../shared/sync.ts';
import type { Plan } from '../editing/plan/plan.ts';
import { planAccept } from './accept.ts';
import { planAdopt } from './adopt.ts';
import type { SyncInput } from './context.ts';
import { planExport } from './export.ts';
import { planImport } from './import.ts';

export { checkExport, type ExportCheck } from './check.ts';
export type { SyncInput } from './context.ts';
export { type EntryRef, keyOf } from './entries.ts';
export { listImportable, planImport } from './import.ts';
export { matrixOf } from './matrix.ts';

export async function planTransfer(input: SyncInput, transfer: Transfer): Promise<Plan> {
  switch (transfer.type) {
    case 'import':
      return (await planImport(input, transfer)).plan;
    case 'export':
      return planExport(input, transfer);
    case 'adopt':
      return planAdopt(input, transfer);
    case 'accept':
      return planAccept(input, transfer);
  }
}
