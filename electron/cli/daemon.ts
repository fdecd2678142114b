import { once } from 'node:events';
import { DotdeckError } from '../../shared/errors.ts';
import type { TaskRun } from '../../shared/tasks.ts';
import { ConfigError } from '../config/config.ts';
import type { Scheduler } from '../scheduler/scheduler.ts';
import type { Workspace } from '../workspaces/workspace.ts';
import type { CommonOptions } from './common-options.ts';
import { runToJson } from './tasks.ts';
import { note, oneLine, plain, print } from './terminal.ts';
import { withWorkspace } from './with-workspace.ts';

/** Gives a function that names each task that has come to wait for its user, since no window will. */
function attentionNoter(scheduler: Scheduler): () => void {
  let told = new Set<string>();
  return () => {
    const lines = scheduler
      .list()
      .filter(({ needsAttention, state }) => needsAttention && state !== 'scheduled')
      .map(
        ({ id, workspace, reason }) => `The task ${id}${workspace ? ` in ${workspace}` : ''} does not run. ${reason}`,
      );
    for (const line of lines) if (!told.has(line)) note(line);
    told = new Set(lines);
  };
}

function describeEnd({ taskId, status, message }: TaskRun): string {
  return oneLine(`${taskId}: ${status}. ${message.slice(0, 300)}`);
}

/** A folder that cannot be watched is only a warning among the diagnostics, which a daemon does not print. */
function noteFailedWatches(followed: Workspace): void {
  let told: string | undefined;
  followed.on('change', () => {
    const diagnostics = followed.state.activation?.resolution.diagnostics;
    const message = diagnostics?.find(({ code }) => code === 'watch_failed')?.message;
    if (message && message !== told) note(message);
    told = message;
  });
}

export function daemon(options: CommonOptions & { once?: boolean; startup?: boolean }): Promise<number> {
  if (options.startup && !options.once)
    throw new ConfigError('--startup goes with --once; without it, the daemon always counts as a start.');
  const work: Parameters<typeof withWorkspace>[1] = async ({ host, activation, signal }) => {
    const { workspace } = activation.resolution.config;
    const scheduler = host.scheduler({
      paths: workspace ? [workspace] : [],
      optionsOf: (path) => ({ workspace: path, watches: !options.once }),
    });
    let hadProblem = false;
    scheduler.on('problem', (message) => {
      hadProblem = true;
      note(message);
    });
    scheduler.on('waiting', ({ id, reason }) =>
      note(`The task ${id} is due, and is left for another process. ${reason}`),
    );
    scheduler.on('ended', (run) => print(options.json ? plain(JSON.stringify(runToJson(run))) : describeEnd(run)));

    const noteAttention = attentionNoter(scheduler);
    const asked = signal.aborted ? Promise.resolve() : once(signal, 'abort');
    if (options.once) {
      await Promise.race([scheduler.runOnce(options.startup === true), asked]);
      noteAttention();
      return hadProblem ? 1 : 0;
    }
    host.workspaces.on('opened', noteFailedWatches);
    await scheduler.start();
    note(
      `The scheduler is running, with ${scheduler.list().filter(({ state }) => state === 'scheduled').length} scheduled.`,
    );
    let hasChanged = true;
    scheduler.on('change', () => {
      hasChanged = true;
    });
    const timer = setInterval(() => {
      try {
        if (hasChanged) noteAttention();
        hasChanged = false;
      } catch (error) {
        // The scheduler reports a database that cannot be used.
        if (!(error instanceof DotdeckError)) throw error;
      }
    }, 1000);
    await asked;
    clearInterval(timer);
    return 0;
  };
  // Under systemd or cron it has no more of the user's environment than the app has.
  return withWorkspace(options, work, { askLoginShell: true, servesManyWorkspaces: true });
}
