import { type BrowserWindow, dialog } from 'electron';

/** A page that ends again this soon would probably go on doing so. */
const RELAPSE_MS = 10_000;

async function wantsAnotherTry(window: BrowserWindow): Promise<boolean> {
  const { response } = await dialog.showMessageBox(window, {
    type: 'error',
    title: 'Dotdeck',
    message: "Dotdeck's window keeps crashing.",
    detail: 'Your tasks and servers are still running. The cause is in dotdeck.log.',
    buttons: ['Try Again', 'Close Window'],
    cancelId: 1,
  });
  return response === 0;
}

/** A page whose process crashes or is killed would leave the window blank. */
export function recoverFromCrashes(window: BrowserWindow, reload: () => void): void {
  let endedAt = Number.NEGATIVE_INFINITY;

  async function recover(): Promise<void> {
    if (window.isDestroyed()) return;
    const isRelapse = performance.now() - endedAt < RELAPSE_MS;
    endedAt = performance.now();
    const shouldReload = !isRelapse || (await wantsAnotherTry(window));
    if (window.isDestroyed()) return;
    if (shouldReload) reload();
    else window.close();
  }

  // Loading a page from inside this event can crash the main process too (electron/electron#51900).
  window.webContents.on('render-process-gone', () => setImmediate(recover));
}
