import type { PlanView } from '../../../shared/editing.ts';
import type { FileState } from './file-state.ts';
import type { RemovedSecrets } from './removed-secrets.ts';

export interface Step {
  /** Its folder is real, and its last name is not followed. */
  path: string;
  before: FileState;
  after: FileState;
  /** Dotdeck's own bookkeeping, which no diff shows. */
  isPrivate?: boolean;
}

/** Steps are taken in order, and undone in reverse. */
export interface Plan extends Omit<PlanView, 'files'> {
  steps: Step[];
  /** The workspace that it was made in; null for the global layer alone. */
  workspace: string | null;
  /** Saved before any step is taken, and never undone. */
  removedSecrets?: RemovedSecrets;
}

export const reversed = ({ before, after, ...step }: Step): Step => ({ ...step, before: after, after: before });
