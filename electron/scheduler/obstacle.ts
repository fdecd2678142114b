/** Why a task may not run. */
export interface BlockReason {
  reason: string;
  /** Something is broken, which the user did not choose and must mend. */
  isFault: boolean;
}

export const fault = (reason: string): BlockReason => ({ reason, isFault: true });
export const pause = (reason: string): BlockReason => ({ reason, isFault: false });
