import { DotdeckError } from '../../../shared/errors.ts';
import type { Variables } from '../../fs/paths.ts';
import type { Store } from '../../store/store.ts';
import type { SourceLimits } from './limits.ts';
import type { Scratch } from './scratch.ts';

export interface Progress {
  text: string;
  percent: number | null;
}

/** The parts that fetch and read share this for as long as their `Sources` is open. */
export interface SourceContext {
  store: Store;
  env: Variables;
  signal: AbortSignal;
  limits: SourceLimits;
  scratch: Scratch;
  onProgress(progress: Progress): void;
}

export function stopIfCancelled({ signal }: SourceContext): void {
  if (signal.aborted) throw new DotdeckError('cancelled', 'The fetch was cancelled, and nothing was changed.');
}
