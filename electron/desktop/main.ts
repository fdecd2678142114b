import { mkdirSync } from 'node:fs';
import { enableCompileCache, flushCompileCache } from 'node:module';
import path from 'node:path';
import { app, Menu } from 'electron';
import { fromArgv, type LaunchArguments } from '../base/launch-arguments.ts';
import { IS_PACKAGED } from '../base/package-root.ts';
import { dotdeckHomeOf } from '../fs/paths.ts';
import { registerPageScheme, servePage } from './serve-page.ts';
import { IN_TRAY, startsInTray } from './start-at-login.ts';
import { pageLoaded, showWindow } from './window.ts';

const FLUSH_AFTER_MS = 3000;

/** The window opens with as little code as can be, and the rest loads while the page's script runs. */
function startApp(): void {
  const home = dotdeckHomeOf(process.env);
  const launch = fromArgv(process.argv.slice(1));
  if (launch.workspace) launch.workspace = path.resolve(launch.workspace);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  // Electron's lock lives here too, so there is one instance for each home.
  app.setPath('userData', path.join(home, 'window'));
  if (!app.requestSingleInstanceLock(launch)) {
    app.quit();
    return;
  }
  // Windows shows notifications only for the ID that the installer registered.
  if (process.platform === 'win32') app.setAppUserModelId(IS_PACKAGED ? 'org.dotdeck.app' : process.execPath);
  Menu.setApplicationMenu(null);
  registerPageScheme();
  enableCompileCache(path.join(home, 'window', 'compile-cache'));

  const running = app.whenReady().then(async () => {
    const served = servePage();
    if (!startsInTray(app)) showWindow();
    await Promise.race([served, pageLoaded()]);
    setTimeout(flushCompileCache, FLUSH_AFTER_MS);
    return (await import('./app.ts')).runApp(home, launch);
  });
  app.on('second-instance', async (_event, argv, _folder, data) => {
    if (!argv.includes(IN_TRAY)) (await running).takeLaunch(data as LaunchArguments);
  });
}

startApp();
