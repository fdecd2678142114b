// The probe runs another app's main script and measures it from inside, since a debugger would slow its start.
import { setTimeout } from 'node:timers/promises';
import { app } from 'electron';

const { main, selector, settleMs, closesWindow } = JSON.parse(process.env.PROBE);

/** This script runs in the page, and gives the time of the first frame that holds the element. */
const whenShown = (selector) =>
  new Promise((resolve) => {
    const look = () => (document.querySelector(selector) ? setTimeout(() => resolve(Date.now())) : next());
    const next = () => requestAnimationFrame(look);
    next();
  });

app.on('window-all-closed', () => {});
app.once('browser-window-created', (_event, window) =>
  window.webContents.once('dom-ready', async () => {
    const shownAt = await window.webContents.mainFrame.executeJavaScript(`(${whenShown})(${JSON.stringify(selector)})`);
    if (closesWindow) window.close();
    await setTimeout(settleMs);
    const kibibytes = app.getAppMetrics().reduce((sum, { memory }) => sum + memory.workingSetSize, 0);
    process.stdout.write(`${JSON.stringify({ shownAt, megabytes: (kibibytes * 1024) / 1e6 })}\n`, () => app.quit());
  }),
);

await import(main);
