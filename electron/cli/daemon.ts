import type { TaskRun } from '../../shared/tasks.ts';
import { ConfigError } from '../config/config.ts';
import { type DaemonOptions, runDaemon, runDueTasks } from '../scheduler/daemon.ts';
import type { CommonOptions } from './common-options.ts';
import { runToJson } from './tasks.ts';
import { note, oneLine, plain, print } from './terminal.ts';
import { withWorkspace } from './with-workspace.ts';

function describeEnd({ taskId, status, message }: TaskRun): string {
  return oneLine(`${taskId}: ${status}. ${message.slice(0, 300)}`);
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
    scheduler.on('problem', note);
    scheduler.on('waiting', ({ id, reason }) =>
      note(`The task ${id} is due, and is left for another process. ${reason}`),
    );
    scheduler.on('ended', (run) => print(options.json ? plain(JSON.stringify(runToJson(run))) : describeEnd(run)));

    const reporting: DaemonOptions = {
      signal,
      onStarted: (scheduled) => note(`The scheduler is running, with ${scheduled} scheduled.`),
      onStalled: ({ id, workspace, reason }) =>
        note(`The task ${id}${workspace ? ` in ${workspace}` : ''} does not run. ${reason}`),
      onFailedWatch: note,
    };
    if (options.once) return (await runDueTasks(scheduler, options.startup === true, reporting)) ? 0 : 1;
    await runDaemon(scheduler, reporting);
    return 0;
  };
  // Under systemd or cron the daemon has no more of the user's environment than the app has.
  return withWorkspace(options, work, { askLoginShell: true, servesManyWorkspaces: true });
}
