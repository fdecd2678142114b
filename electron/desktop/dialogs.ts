// Handlers reach the system's file dialogs, browser, file manager and clipboard through this file.
import path from 'node:path';
import { clipboard, dialog, type OpenDialogOptions, shell } from 'electron';
import { dotdeckHomeOf, userHomeOf } from '../fs/paths.ts';
import { type DialogKind, dialogFolders } from './dialog-folders.ts';
import type { DesktopActions } from './handlers/context.ts';
import { currentWindow } from './window.ts';

const JSON_FILES = [{ name: 'JSON', extensions: ['json'] }];

const folders = dialogFolders(path.join(dotdeckHomeOf(process.env), 'dialogs.json'), userHomeOf(process.env));

async function choose(kind: DialogKind, given: OpenDialogOptions): Promise<string | undefined> {
  const [window, options] = [currentWindow(), { ...given, defaultPath: folders.get(kind) }];
  const { filePaths } = await (window ? dialog.showOpenDialog(window, options) : dialog.showOpenDialog(options));
  if (filePaths[0]) folders.remember(kind, filePaths[0]);
  return filePaths[0];
}

export const electronShell: DesktopActions = {
  chooseFolder: () => choose('workspace', { title: 'Open a workspace', properties: ['openDirectory'] }),
  chooseJsonFile: () => choose('session', { properties: ['openFile'], filters: JSON_FILES }),
  async chooseWhereToSave(name) {
    const window = currentWindow();
    const options = { defaultPath: path.join(folders.get('session'), name), filters: JSON_FILES };
    const { filePath } = await (window ? dialog.showSaveDialog(window, options) : dialog.showSaveDialog(options));
    if (filePath) folders.remember('session', filePath);
    return filePath || undefined;
  },
  openLink: (url) => shell.openExternal(url),
  reveal: (file) => shell.showItemInFolder(file),
  copyText: (text) => void clipboard.writeText(text),
};
