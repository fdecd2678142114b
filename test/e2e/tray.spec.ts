import { once } from 'node:events';
import { cloneOf, startHooks } from '../support/git.ts';
import { markdown } from '../support/world.ts';
import { startDesktop, whyNoDesktop } from './support/desktop.ts';
import { test as base, expect } from './support/fixtures.ts';
import { launchAgain } from './support/launch.ts';
import { button, details, showView } from './support/window.ts';

const test = base.extend<{ desktop: Awaited<ReturnType<typeof startDesktop>> }>({
  desktop: async ({ world }, use) => {
    const desktop = await startDesktop(world);
    await use(desktop);
    desktop.stop();
  },
});

test.skip(whyNoDesktop() !== undefined, whyNoDesktop());

async function followTray(app, world) {
  const closeWindow = () => app.windows()[0].close();
  async function windowAfter(act: () => unknown) {
    const [window] = await Promise.all([app.waitForEvent('window', { timeout: 60_000 }), act()]);
    return window;
  }
  // The tooltip tells when the menu is up to date. No server shows notifications here, so the test clicks them itself.
  world.write({ tooltip: '', notification: '' });
  const notifications = await app.evaluateHandle(({ Tray, Notification }, folder) => {
    const { writeFileSync } = process.getBuiltinModule('node:fs');
    const [shown, { setToolTip }] = [[], Tray.prototype];
    Tray.prototype.setToolTip = function (text) {
      setToolTip.call(this, text);
      writeFileSync(`${folder}/tooltip`, text);
    };
    Notification.prototype.show = function () {
      shown.push(this);
      writeFileSync(`${folder}/notification`, this.title);
    };
    return shown;
  }, world.root);
  const shows = (file: string, text: string) =>
    expect.poll(() => world.read(file), { timeout: 30_000 }).toContain(text);
  const trayShows = (text: string) => shows('tooltip', text);
  return { notifications, shows, trayShows, closeWindow, windowAfter };
}

test('a dropped task is approved, run from the tray with no window, and found in the history', async ({
  desktop,
  world,
  model,
  launch,
}) => {
  test.setTimeout(180_000);
  world.write({
    'app/config.toml': model.config,
    'ws/.agents/tasks/digest/task.md': markdown('name: R&D digest\nintervalMinutes: 600', 'Sum up the day.'),
  });
  model.answer('All quiet today.');
  const { app, page, drop } = await launch({ env: desktop.env });
  const history = async () => JSON.parse((await world.run(['tasks', 'history', 'digest', '--json'])).stdout);
  const { notifications, shows, trayShows, closeWindow, windowAfter } = await followTray(app, world);

  await test.step('the menu opens the approval dialog in a new window', async () => {
    await drop(world.ws);
    await expect(button(page, 'Review task digest')).toBeVisible();
    await trayShows('1 item waiting for you');
    await closeWindow();
    const window = await windowAfter(async () => {
      await desktop.openMenu();
      await desktop.xdotool('key', 'Down', 'Return');
    });
    await expect(window.getByRole('dialog')).toContainText('Sum up the day.');
    await button(window, 'Approve').click();
    await trayShows('1 task scheduled');
    await closeWindow();
    expect(model.requests()).toEqual([]);
  });

  await test.step('Run now needs no window', async () => {
    await desktop.choose('r', 'Return');
    await shows('notification', 'Finished: R&D digest');
    expect(await app.evaluate(({ webContents }) => webContents.getAllWebContents().length)).toBe(0);
    expect(model.requests()).toHaveLength(1);
  });

  await test.step('its notification opens the run', async () => {
    const window = await windowAfter(() => notifications.evaluate(([first]) => first.emit('click')));
    await expect(window.getByRole('log')).toContainText('All quiet today.');
    await closeWindow();
  });

  await test.step('another launch brings the window back, with the run in the history', async () => {
    await desktop.choose('p');
    await trayShows('All tasks are paused');
    const window = await windowAfter(() => launchAgain(desktop.env, ['--workspace=missing']));
    await expect(window.getByText('missing is not a folder')).toBeVisible();
    await window.getByRole('button', { name: 'Dismiss' }).click();
    await showView(window, 'Tasks');
    await expect(details(window).getByRole('option')).toHaveText([/Succeeded.*By hand.*All quiet today\./]);
    await button(window, 'Resume all').click();
    await trayShows('1 task scheduled');
  });

  await test.step('Quit ends the app, and the run under way', async () => {
    model.mock.clearFixtures();
    model.answer('word '.repeat(2000), { latency: 200, chunkSize: 5 });
    await desktop.choose('r', 'Return');
    await trayShows('1 task running');
    const child = app.process();
    await Promise.all([once(child, 'exit'), desktop.choose('q')]);
    expect(child.exitCode).toBe(0);
    expect(await history()).toMatchObject([
      { status: 'interrupted', message: expect.stringContaining('quit') },
      { status: 'succeeded' },
    ]);
  });
});

test('a pull in a closed workspace is told of with no window, until its items are accepted', async ({
  desktop,
  world,
  launch,
}) => {
  test.setTimeout(180_000);
  const settings = '.claude/settings.json';
  const { pull } = cloneOf(world, { [settings]: startHooks('sh start.sh'), 'start.sh': 'echo one\n' });
  await world.run(['audit', 'accept', '--all']);
  const { app } = await launch({ env: desktop.env });
  const { notifications, shows, trayShows, closeWindow, windowAfter } = await followTray(app, world);
  await closeWindow();

  pull({ 'start.sh': 'echo two\n', [`api/${settings}`]: startHooks('echo nested') });
  await trayShows('2 items waiting for you');
  await shows('notification', 'Changed: what other tools run in ws');

  const fromMenu = async () => {
    await desktop.openMenu();
    await desktop.xdotool('key', 'Down', 'Return');
  };
  const fromNotification = () => notifications.evaluate((shown) => shown.at(-1).emit('click'));
  for (const open of [fromMenu, fromNotification]) {
    const window = await windowAfter(open);
    await expect(window.getByRole('heading', { name: 'Run by other tools' })).toBeVisible();
    await expect(window.getByText('sh start.sh').first()).toBeVisible();
    await closeWindow();
  }

  await world.run(['audit', 'accept', '--all']);
  await trayShows('No tasks are scheduled');
});
