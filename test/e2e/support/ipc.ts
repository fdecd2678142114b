import type { ElectronApplication } from '@playwright/test';
import { REQUEST_CHANNEL } from '../../../shared/channels.ts';
import { switcher } from './window.ts';

/** The main process records every reply and event that goes to the window from now on. */
export async function recordIpc(app: ElectronApplication) {
  const page = await app.firstWindow();
  // The window opens before the handler is in place.
  await switcher(page).waitFor();
  const record = await app.evaluateHandle(({ ipcMain, BrowserWindow }, channel) => {
    const sent: { name: string; json: string }[] = [];
    // Electron has no public way to wrap a handler that is already in place.
    const handlers: Map<string, (...args: unknown[]) => unknown> = Reflect.get(ipcMain, '_invokeHandlers');
    const handle = handlers.get(channel);
    handlers.set(channel, async (event, name, input) => {
      const reply = await handle(event, name, input);
      sent.push({ name: String(name), json: JSON.stringify(reply) });
      return reply;
    });
    for (const { webContents } of BrowserWindow.getAllWindows()) {
      const send = webContents.send.bind(webContents);
      webContents.send = (name, ...payload) => {
        sent.push({ name, json: JSON.stringify(payload) });
        send(name, ...payload);
      };
    }
    return sent;
  }, REQUEST_CHANNEL);
  // The page loads again, so that the first snapshot is on record too.
  await page.reload();
  await switcher(page).waitFor();
  return () => record.evaluate((list) => list);
}

/** Requests of this name do their work, but their replies wait until the returned function is called. */
export async function holdReplies(app: ElectronApplication, held: string) {
  const gate = await app.evaluateHandle(
    ({ ipcMain }, { channel, held }) => {
      const handlers: Map<string, (...args: unknown[]) => unknown> = Reflect.get(ipcMain, '_invokeHandlers');
      const handle = handlers.get(channel);
      const opened = Promise.withResolvers<void>();
      handlers.set(channel, async (event, name, input) => {
        const reply = await handle(event, name, input);
        if (name === held) await opened.promise;
        return reply;
      });
      return opened;
    },
    { channel: REQUEST_CHANNEL, held },
  );
  return () => gate.evaluate(({ resolve }) => resolve());
}
