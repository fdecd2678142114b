/** An identity names a process for good: the system gives an id out again, but never with the same start. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

/** Each platform has its own way to name a process, and to tell whether it still runs. */
export interface Liveness {
  /** The `pid` must be that of this process, or of one that has just started. */
  identityOf(pid: number): ProcessIdentity;
  /**
   * This check never waits, so a transaction can call it. Until it is sure, a process whose id is in use counts as
   * alive.
   */
  isAlive(identity: ProcessIdentity): boolean;
  /** This check waits until it is sure, and rejects if it cannot be. */
  confirmAlive(identity: ProcessIdentity): Promise<boolean>;
}
