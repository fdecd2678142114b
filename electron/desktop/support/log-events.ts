import { app, type WebContents, webContents } from 'electron';
import { traceOf } from '../../../shared/errors.ts';
import type { Host } from '../../host.ts';
import type { Workspace } from '../../workspaces/workspace.ts';
import { describeBuild } from './diagnostics-report.ts';
import type { Log } from './log.ts';

const QUIET_MS = 10_000;

function logServers(log: Log, workspace: Workspace, place: string): void {
  const states = new Map<string, string>();
  workspace.on('servers', () => {
    for (const { id, state, message } of workspace.servers.list()) {
      // The lines after the first are the server's own output, which may quote a call.
      const cause = message?.split('\n')[0] ?? '';
      if (state !== (states.get(id) ?? 'stopped'))
        log.write(state === 'failed' ? 'error' : 'info', `Server ${id} in ${place}: ${state}. ${cause}`.trim());
      states.set(id, state);
    }
  });
}

function logPage(log: Log, page: WebContents): void {
  page.on('render-process-gone', (_event, { reason }) => log.write('error', `The page ended: ${reason}`));
  page.on('console-message', ({ level, message }) => level === 'error' && log.write('error', `Page: ${message}`));
}

/** The log gets the events that a bug report would need. */
export function logEvents(log: Log, host: Host, tellUser: (message: string) => void): void {
  log.write('info', `Started: ${describeBuild()}`);
  let toldAt = 0;
  // Electron's own answer is a dialog that halts this process, and the scheduler with it, until someone clicks.
  for (const event of ['uncaughtException', 'unhandledRejection']) {
    process.on(event, (error: unknown) => {
      log.write('error', traceOf(error));
      // Telling the user may be the very thing that fails.
      if (Date.now() - toldAt < QUIET_MS) return;
      toldAt = Date.now();
      tellUser('Something went wrong inside Dotdeck. Help › Copy Diagnostics has the details.');
    });
  }
  app.on('child-process-gone', (_event, { type, reason }) =>
    log.write('error', `The ${type} process ended: ${reason}`),
  );
  // The first window opens before the log does.
  for (const page of webContents.getAllWebContents()) logPage(log, page);
  app.on('web-contents-created', (_event, page) => logPage(log, page));
  host.workspaces.on('opened', (workspace, path) => logServers(log, workspace, path ?? 'the global layer'));
}
