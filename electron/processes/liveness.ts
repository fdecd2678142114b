/** Names a process for good: the system gives an id out again, but never with the same start. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

/** How one platform names a process, and tells whether it still runs. */
export interface Liveness {
  /** For this process, or one that has just started. */
  identityOf(pid: number): ProcessIdentity;
  /** It never waits, so a transaction can call it. Until it is sure, a process whose id is in use counts as alive. */
  isAlive(identity: ProcessIdentity): boolean;
  /** Waits until it is sure, and rejects if it cannot be. */
  confirmAlive(identity: ProcessIdentity): Promise<boolean>;
}
