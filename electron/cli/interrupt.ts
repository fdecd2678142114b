const END_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The signal aborts when the user, or the system, asks the command to end. The work must then clean up and return. */
export async function interruptibly<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const interrupt = new AbortController();
  const abort = () => interrupt.abort();
  for (const name of END_SIGNALS) process.on(name, abort);
  // A reader such as `head` may close the pipe early.
  process.stdout.on('error', abort);
  try {
    return await work(interrupt.signal);
  } finally {
    for (const name of END_SIGNALS) process.off(name, abort);
    process.stdout.off('error', abort);
  }
}
