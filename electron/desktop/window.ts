import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { BrowserWindow, nativeTheme } from 'electron';
import { PACKAGE_ROOT } from '../base/package-root.ts';
import { dotdeckHomeOf } from '../fs/paths.ts';
import { recoverFromCrashes } from './crash-recovery.ts';
import { PAGE_URL } from './serve-page.ts';
import { readWindowState, saveWindowState, viewOf } from './window-state.ts';

/** A page gets this long to draw its first workspace. */
const HEAD_START_MS = 400;

let loading: Promise<unknown> = Promise.resolve();
let settling: Promise<unknown> = Promise.resolve();
let pageGone = () => {};

/** The listener hears when the page is loaded again, crashes or is closed, and so loses its open dialogs. */
export function onPageGone(listener: () => void): void {
  pageGone = listener;
}

/** The promise settles once the page listens for events, and at once if no page is loading. */
export function pageLoaded(): Promise<unknown> {
  return loading;
}

/** Work that is not urgent waits for this, so as not to slow a new window's first frame. */
export function pageSettled(): Promise<unknown> {
  return settling;
}

export function currentWindow(): BrowserWindow | undefined {
  // A closing window is still listed for a moment after its page has gone.
  return BrowserWindow.getAllWindows().find(({ webContents }) => !webContents.isDestroyed());
}

function loadPage(window: BrowserWindow, view: string | undefined): void {
  // Loading fails when the window is closed meanwhile.
  loading = window.loadURL(view ? `${PAGE_URL}#${view}` : PAGE_URL).catch(() => {});
  settling = loading.then(() => delay(HEAD_START_MS));
}

function createWindow(): void {
  const stateFile = path.join(dotdeckHomeOf(process.env), 'window.json');
  const { bounds, isMaximized, view } = readWindowState(stateFile);
  const window = new BrowserWindow({
    title: 'Dotdeck',
    width: 1280,
    height: 800,
    ...bounds,
    minWidth: 900,
    minHeight: 600,
    icon: path.join(PACKAGE_ROOT, 'assets', 'window-icon.png'),
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#111214' : '#ffffff',
    autoHideMenuBar: true,
    webPreferences: {
      preload: path.join(PACKAGE_ROOT, 'dist', 'preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });
  if (isMaximized) window.maximize();
  window.on('close', () => saveWindowState(stateFile, window));
  window.on('closed', () => pageGone());
  window.webContents.on('did-navigate', () => pageGone());
  window.webContents.on('render-process-gone', () => pageGone());
  window.webContents.on('will-navigate', (event) => event.preventDefault());
  window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  recoverFromCrashes(window, () => loadPage(window, viewOf(window)));
  loadPage(window, view);
}

/** The app has one window, which is created if need be and brought to the front. */
export function showWindow(): void {
  const window = currentWindow();
  if (window?.isMinimized()) window.restore();
  if (window) window.show();
  else createWindow();
}
