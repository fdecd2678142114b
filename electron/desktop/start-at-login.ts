import path from 'node:path';
import { app } from 'electron';
import { type LaunchArguments, sandboxFlags, toArgv } from '../base/launch-arguments.ts';
import { IS_PACKAGED, PACKAGE_ROOT } from '../base/package-root.ts';
import { dotdeckHomeOf, platformConfigFolder } from '../fs/paths.ts';
import { autostartFile } from './autostart.ts';
import type { LoginItem } from './handlers/context.ts';
import { systemLoginItem } from './login-settings.ts';

export const IN_TRAY = '--in-tray';

/** macOS passes a login item no arguments. Call it once the app is ready. */
export function startsInTray(): boolean {
  return (
    process.argv.includes(IN_TRAY) || (process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin)
  );
}

/** Starts this same app, under the same configuration, since a schedule belongs to the one that it was made under. */
export function loginItem({ config, profile }: LaunchArguments): LoginItem {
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
