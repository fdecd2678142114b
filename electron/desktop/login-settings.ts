import type { App } from 'electron';
import { DotdeckError } from '../../shared/errors.ts';
import type { LoginItem } from './handlers/context.ts';

/** The login item of macOS and Windows. Only Windows reads `args`, and Electron quotes each one for it. */
export function systemLoginItem(
  app: Pick<App, 'getLoginItemSettings' | 'setLoginItemSettings'>,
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
