import { ifReadable } from '../tools/read/files.ts';
import type { SyncContext } from './context.ts';
import type { CopyLocation } from './local-records.ts';

/** An export does not flush a new copy, so a power cut can leave it empty. That is no edit, and holds nothing to keep. */
export function isLostCopy({ builder, records }: SyncContext, location: CopyLocation): boolean {
  if (!records.has(location)) return false;
  const state = ifReadable(() => builder.state(location.path));
  return state?.type === 'file' && state.size === 0;
}
