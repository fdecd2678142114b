// `dotdeck daemon` runs the scheduler with no window, so it reports what the window would have shown.
import { once } from 'node:events';
import { DotdeckError } from '../../shared/errors.ts';
import type { Task } from '../../shared/tasks.ts';
import type { Workspace } from '../workspaces/workspace.ts';
import type { Scheduler } from './scheduler.ts';

const STALLED_POLL_MS = 1000;

export interface DaemonOptions {
  signal: AbortSignal;
  onStarted(scheduledCount: number): void;
  /** A task has come to wait for its user. Each reason is told once. */
  onStalled(task: Task): void;
  onFailedWatch(message: string): void;
}

const aborted = (signal: AbortSignal) => (signal.aborted ? Promise.resolve() : once(signal, 'abort'));

function stalledReporter(scheduler: Scheduler, onStalled: DaemonOptions['onStalled']): () => void {
  const keyOf = ({ id, workspace, reason }: Task) => JSON.stringify([id, workspace, reason]);
  let told = new Set<string>();
  return () => {
    const stalled = scheduler.list().filter(({ needsAttention, state }) => needsAttention && state !== 'scheduled');
    for (const task of stalled) if (!told.has(keyOf(task))) onStalled(task);
    told = new Set(stalled.map(keyOf));
  };
}

/** A folder that cannot be watched is only a warning among the diagnostics, which a daemon does not print. */
function reportFailedWatches(workspace: Workspace, onFailedWatch: DaemonOptions['onFailedWatch']): void {
  let told: string | undefined;
  workspace.on('change', () => {
    const diagnostics = workspace.state.activation?.resolution.diagnostics;
    const message = diagnostics?.find(({ code }) => code === 'watch_failed')?.message;
    if (message && message !== told) onFailedWatch(message);
    told = message;
  });
}

/** The tasks that are due run once each. The result is false if the scheduler reported a problem meanwhile. */
export async function runDueTasks(
  scheduler: Scheduler,
  isStartup: boolean,
  { signal, onStalled }: DaemonOptions,
): Promise<boolean> {
  let hadProblem = false;
  scheduler.once('problem', () => {
    hadProblem = true;
  });
  await Promise.race([scheduler.runOnce(isStartup), aborted(signal)]);
  stalledReporter(scheduler, onStalled)();
  return !hadProblem;
}

/** The scheduler runs until the signal aborts. */
export async function runDaemon(scheduler: Scheduler, options: DaemonOptions): Promise<void> {
  scheduler.workspaces.on('opened', (workspace) => reportFailedWatches(workspace, options.onFailedWatch));
  await scheduler.start();
  options.onStarted(scheduler.list().filter(({ state }) => state === 'scheduled').length);

  const reportStalled = stalledReporter(scheduler, options.onStalled);
  let hasChanged = true;
  scheduler.on('change', () => {
    hasChanged = true;
  });
  const timer = setInterval(() => {
    try {
      if (hasChanged) reportStalled();
      hasChanged = false;
    } catch (error) {
      // The scheduler reports a database that cannot be used.
      if (!(error instanceof DotdeckError)) throw error;
    }
  }, STALLED_POLL_MS);
  await aborted(options.signal);
  clearInterval(timer);
}
