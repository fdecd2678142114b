import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Menu, type MenuItemConstructorOptions, Tray } from 'electron';
import { PACKAGE_ROOT } from '../../base/package-root.ts';
import type { TrayAction, TrayItem, TrayModel, TrayState } from './model.ts';

const isMac = process.platform === 'darwin';

/** Electron finds the `@2x` file beside the icon. */
const iconOf = (state: TrayState) =>
  path.join(PACKAGE_ROOT, 'assets', 'tray', `${state}${isMac ? 'Template' : ''}.png`);

/** The function that is returned shows a model. The icon appears with the first one. */
export function createTray(act: (action: TrayAction) => void): (model: TrayModel) => void {
  let tray: Tray | undefined;
  let shown: TrayModel | undefined;

  const toOptions = ({ label, action, checked, items }: TrayItem): MenuItemConstructorOptions => ({
    label,
    enabled: Boolean(action ?? items),
    ...(checked !== undefined && { type: 'checkbox', checked }),
    ...(items && { submenu: items.map(toOptions) }),
    ...(action && { click: () => act(action) }),
  });

  return (model) => {
    // A new menu would close the one that the user has open.
    if (isDeepStrictEqual(model, shown)) return;
    // On macOS a click opens the menu.
    tray ??= new Tray(iconOf(model.state)).on('click', () => isMac || act({ type: 'open' }));
    if (shown && shown.state !== model.state) tray.setImage(iconOf(model.state));
    tray.setToolTip(`Dotdeck: ${model.headline}`);
    const template = model.sections.flatMap((items) => [{ type: 'separator' } as const, ...items.map(toOptions)]);
    tray.setContextMenu(Menu.buildFromTemplate(template.slice(1)));
    shown = model;
  };
}
