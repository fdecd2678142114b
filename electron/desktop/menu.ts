import { Menu, type MenuItemConstructorOptions } from 'electron';
import { type CommandId, SHORTCUTS, VIEW_IDS, VIEW_NAMES } from '../../shared/commands.ts';
import type { Send } from '../../shared/ipc.ts';
import type { AppState } from '../../shared/workspace.ts';
import { GLOBAL_ID } from '../workspaces/saved-list.ts';
import type { Handlers } from './handlers/context.ts';
import { menuText } from './labels.ts';

type Item = MenuItemConstructorOptions;

interface MenuActions {
  handlers: Handlers;
  send: Send;
  /** An item's work runs with the window in front, and any failure is shown there. */
  perform(work: () => unknown): void;
}

const SEPARATOR: Item = { type: 'separator' };

export function setMenu({ scheduled, recent, activeId }: AppState, { handlers, send, perform }: MenuActions): void {
  const isMac = process.platform === 'darwin';
  const item = (label: string, work: () => unknown, more?: Item): Item => ({
    label,
    click: () => perform(work),
    ...more,
  });
  // The page takes its shortcuts first, and the menu gets only the keys that the page leaves.
  const command = (id: CommandId, label: string) =>
    item(label, () => send('app.command', { id }), { id, accelerator: SHORTCUTS[id] && `CmdOrCtrl+${SHORTCUTS[id]}` });

  const recentItems = [...scheduled, ...recent].map(({ id, name, path }) =>
    item(`${menuText(name, 40)}  ${menuText(path ?? '', 120)}`, () =>
      handlers['workspace.activate']({ workspaceId: id }),
    ),
  );
  const file: Item[] = [
    command('new-chat', 'New Chat'),
    command('new-entry', 'New Entry…'),
    command('skill-from-git', 'New Skill from Git…'),
    SEPARATOR,
    item('Open Folder…', () => handlers['workspace.choose'](undefined), { id: 'open', accelerator: 'CmdOrCtrl+O' }),
    { id: 'recent', label: 'Open Recent', enabled: recentItems.length > 0, submenu: recentItems },
    item('Open Example', () => handlers['workspace.openExample'](undefined), { id: 'example' }),
    SEPARATOR,
    command('history', 'History of Changes'),
    SEPARATOR,
    { ...command('close-workspace', 'Close Workspace'), enabled: activeId !== GLOBAL_ID },
    { role: 'close' },
    ...(isMac ? [] : [{ role: 'quit', accelerator: 'Ctrl+Q' } as const]),
  ];
  const view: Item[] = [
    command('palette', 'Search Everything…'),
    command('find', 'Search This View'),
    SEPARATOR,
    ...VIEW_IDS.map((id) => command(id, VIEW_NAMES[id])),
    SEPARATOR,
    { role: 'resetZoom' },
    { role: 'zoomIn' },
    { role: 'zoomOut' },
    { role: 'togglefullscreen' },
  ];
  const help: Item[] = [
    command('copy-diagnostics', 'Copy Diagnostics'),
    item('Show Log File', () => handlers['app.showLog'](undefined)),
    SEPARATOR,
    command('install', 'Install the dotdeck Command'),
    ...(isMac ? [] : [SEPARATOR, { role: 'about' } as const]),
  ];
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [{ role: 'appMenu' } as const] : []),
      { label: '&File', submenu: file },
      { role: 'editMenu' },
      { label: '&View', submenu: view },
      ...(isMac ? [{ role: 'windowMenu' } as const] : []),
      { role: 'help', label: '&Help', submenu: help },
    ]),
  );
}
