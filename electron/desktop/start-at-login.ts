import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { App } from 'electron';
import { DotdeckError } from '../../shared/errors.ts';
import { type LaunchArguments, sandboxFlags, toArgv } from '../base/launch-arguments.ts';
import { IS_PACKAGED, PACKAGE_ROOT } from '../base/package-root.ts';
import { writeAtomically } from '../fs/atomic-write.ts';
import { dotdeckHomeOf, platformConfigFolder } from '../fs/paths.ts';

export const IN_TRAY = '--in-tray';

export interface LoginItem {
  isOn(): boolean;
  set(on: boolean): void;
}

/** Electron's `app` is passed in, so that this file can be tested without Electron. */
type LoginSettings = Pick<App, 'getLoginItemSettings' | 'setLoginItemSettings'>;

/** The Desktop Entry Specification escapes twice: inside an argument's quotes, and then as any string value. */
function quote(argument: string): string {
  const quoted = `"${argument.replace(/["`$\\]/g, '\\$&').replaceAll('%', '%%')}"`;
  return quoted.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('\r', '\\r');
}

function desktopEntry(command: readonly string[]): string {
  return `[Desktop Entry]
Type=Application
Name=Dotdeck
Comment=Runs your scheduled tasks from the tray
Exec=${command.map(quote).join(' ')}
Terminal=false
`;
}

/** A desktop's own settings switch an entry off with one of these lines. */
const SWITCHED_OFF = /^(Hidden *= *true|X-GNOME-Autostart-enabled *= *false)\s*$/m;

/** Linux starts what has a file in `autostart`. */
export function autostartFile(configFolder: string, command: readonly string[]): LoginItem {
  const file = path.join(configFolder, 'autostart', 'dotdeck.desktop');
  return {
    isOn: () => existsSync(file) && !SWITCHED_OFF.test(readFileSync(file, 'utf8')),
    set(on) {
      if (!on) return rmSync(file, { force: true });
      mkdirSync(path.dirname(file), { recursive: true });
      writeAtomically(file, desktopEntry(command));
    },
  };
}

/** macOS and Windows keep login items themselves. Only Windows reads `args`, and Electron quotes each one for it. */
export function systemLoginItem(
  app: LoginSettings,
  args: string[],
  platform: NodeJS.Platform,
  isPackaged: boolean,
): LoginItem {
  return {
    isOn: () => app.getLoginItemSettings({ args }).openAtLogin,
    set(openAtLogin) {
      if (openAtLogin && platform === 'darwin' && !isPackaged)
        throw new DotdeckError('refused', 'macOS starts only the packaged app at login. "npm run package" builds it.');
      app.setLoginItemSettings({ openAtLogin, args });
    },
  };
}

/** macOS passes a login item no arguments, so Electron is asked instead, which needs the app to be ready. */
export function startsInTray(app: LoginSettings): boolean {
  return (
    process.argv.includes(IN_TRAY) || (process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin)
  );
}

/**
 * The login item starts this same app under the same configuration, since a schedule belongs to the one that it was
 * made under.
 */
export function loginItem(app: LoginSettings, { config, profile }: LaunchArguments): LoginItem {
  const { env, execPath, platform } = process;
  const args = [
    ...(IS_PACKAGED ? [] : [PACKAGE_ROOT]),
    ...sandboxFlags(process.getuid?.()),
    ...toArgv({ config: config && path.resolve(config), profile }),
    IN_TRAY,
  ];
  if (platform === 'linux') {
    const home = env.DOTDECK_HOME ? ['env', `DOTDECK_HOME=${dotdeckHomeOf(env)}`] : [];
    return autostartFile(platformConfigFolder(env), [...home, execPath, ...args]);
  }
  return systemLoginItem(app, args, platform, IS_PACKAGED);
}
