import { readFileSync, unwatchFile, watchFile } from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { app, Notification, safeStorage, session } from 'electron';
import { EXAMPLE_ID } from '../../shared/commands.ts';
import { messageOf } from '../../shared/errors.ts';
import type { Reveal } from '../../shared/ipc.ts';
import type { LaunchArguments } from '../base/launch-arguments.ts';
import { PACKAGE_ROOT } from '../base/package-root.ts';
import { writeAtomically } from '../fs/atomic-write.ts';
import { userHomeOf } from '../fs/paths.ts';
import { Host } from '../host.ts';
import { encryptedVault } from '../secrets/vault.ts';
import { prepareExample } from '../workspaces/example.ts';
import { AdapterInstalls } from './adapter-installs.ts';
import { electronShell } from './dialogs.ts';
import { startFeeds } from './feed.ts';
import { appStateOf, type Context } from './handlers/context.ts';
import { createHandlers } from './handlers/index.ts';
import { createSender, serveRequests } from './ipc.ts';
import { systemKeychain } from './keychain.ts';
import { setMenu } from './menu.ts';
import { createNotifier, MissedNotices, notifyOfChanges } from './notifications.ts';
import { startScheduling } from './scheduling.ts';
import { SkillFetches } from './skill-fetches.ts';
import { loginItem } from './start-at-login.ts';
import { Log } from './support/log.ts';
import { logEvents } from './support/log-events.ts';
import { currentWindow, onPageGone, pageSettled, showWindow } from './window.ts';

/** A keychain that waits for the user must not keep the app from quitting. */
const LAST_SAVE_MS = 3000;
const SETTINGS_POLL_MS = 500;

/**
 * The entry file names the other chunks by their hashes, so it differs with every change of the main process's code.
 */
const readBuild = () => readFileSync(path.join(PACKAGE_ROOT, 'dist', 'main.cjs'), 'utf8');

/** The app wires the core to the window, the menu and the tray. */
export function runApp(home: string, launch: LaunchArguments) {
  const { env } = process;
  const build = readBuild();
  const vault = encryptedVault(path.join(home, 'secrets.json'), systemKeychain(safeStorage), writeAtomically, (body) =>
    pageSettled().then(() => {
      log.write('error', body);
      missed.add({ subject: body, title: 'Saved keys', body }, () => send('app.command', { id: 'settings' }));
    }),
  );
  const host = new Host({
    env,
    cwd: process.cwd(),
    configFile: launch.config,
    profile: launch.profile,
    via: 'app',
    servesManyWorkspaces: true,
    askLoginShell: pageSettled(),
    vault,
    openBrowser: electronShell.openLink,
    onListing: () => send('cost.changed', undefined),
    systemProxy: (address) => session.defaultSession.resolveProxy(address),
  });
  const { redactor, ready } = host.services.environment;
  const send = createSender(redactor);
  const log = new Log(home, redactor);
  logEvents(log, host, (message) => send('app.notice', { message }));
  const { workspaces } = host;
  workspaces.restore();
  workspaces.on('change', () => {
    followExample();
    announceState();
  });
  const missed = new MissedNotices((count) => {
    send('app.missedNoticesChanged', undefined);
    if (process.platform !== 'win32') app.setBadgeCount(count);
  });
  const notifier = createNotifier(Notification, missed);
  const context: Context = {
    host,
    workspaces,
    feedOf: startFeeds(host, send),
    installs: new AdapterInstalls(host, send),
    fetches: new SkillFetches(host, send),
    log,
    send,
    missed,
    shell: electronShell,
    loginItem: loginItem(app, launch),
    userHome: userHomeOf(env),
  };
  const handlers = createHandlers(context);
  const openFolder = (folder: string) => workspaces.openFolder(folder);

  function followExample(): void {
    try {
      if (workspaces.isListed(EXAMPLE_ID)) prepareExample(host.services);
    } catch (error) {
      void pageSettled().then(() =>
        send('app.notice', { message: `The example cannot be set up. ${messageOf(error)}` }),
      );
    }
  }

  function announceState(): void {
    send('app.changed', appStateOf(context));
    void pageSettled().then(() => setMenu(appStateOf(context), { handlers, send, perform }));
  }

  async function perform(work: () => unknown): Promise<void> {
    showWindow();
    try {
      await work();
    } catch (error) {
      send('app.notice', { message: messageOf(error) });
    }
  }

  function reveal({ workspaceId, target }: Reveal): void {
    void perform(() => {
      workspaces.open(workspaceId);
      send('app.reveal', { workspaceId, target });
    });
  }

  followExample();
  onPageGone(() => void context.fetches.closeAll());
  serveRequests(context, handlers, openFolder);
  workspaces.on('opened', (workspace, realPath) =>
    notifyOfChanges(notifier, workspace, (item) =>
      reveal({ workspaceId: workspaces.idOf(realPath), target: { view: 'approvals', item } }),
    ),
  );
  const scheduling = startScheduling(context, notifier, reveal);
  const { workspace: firstFolder } = launch;
  if (firstFolder) void perform(() => openFolder(firstFolder));
  // The workspace is read while the page loads.
  if (currentWindow()) workspaces.get(workspaces.state.activeId);
  announceState();
  // Polling follows a link, and a file that comes and goes, alike.
  watchFile(host.configFile, { interval: SETTINGS_POLL_MS, persistent: false }, () =>
    send('settings.changed', undefined),
  );
  void ready.then(() => host.reactivate());

  app.on('activate', showWindow);
  app.on('browser-window-focus', () => void host.refresh().then(() => workspaces.refreshTools()));
  // With no listener, Electron would quit. The scheduler goes on, and another launch brings the window back.
  app.on('window-all-closed', () => {});
  app.once('will-quit', (event) => {
    event.preventDefault();
    unwatchFile(host.configFile);
    scheduling.stop();
    void Promise.all([context.installs.close(), context.fetches.closeAll()])
      .then(() => host.close())
      .finally(() => Promise.race([vault.settled(), delay(LAST_SAVE_MS)]))
      .finally(() => app.exit());
  });

  return {
    /** A later launch ends at once, and hands its arguments to this one. */
    takeLaunch({ workspace, config, profile }: LaunchArguments): void {
      void perform(() => workspace && openFolder(workspace));
      if (readBuild() !== build)
        send('app.notice', { message: 'Dotdeck was updated while it ran. Quit it, and start it again.' });
      if ((config && config !== launch.config) || (profile && profile !== launch.profile)) {
        send('app.notice', {
          message: 'Dotdeck is running with another configuration or profile. Quit it first to change that.',
        });
      }
    },
  };
}
