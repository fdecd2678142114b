import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { GLOBAL, LOCAL, server, skillIn } from '../support/samples.ts';
import { PROJECT_ROOT } from '../support/world.ts';
import { expect, test } from './support/fixtures.ts';
import { displayVariables, launchAgain } from './support/launch.ts';
import { button, showView, switcher } from './support/window.ts';

const heading = (page) => page.getByRole('heading', { level: 1 });
async function choose(app, id) {
  await expect.poll(() => app.evaluate(({ Menu }) => Menu.getApplicationMenu() !== null)).toBe(true);
  await app.evaluate(({ Menu }, id) => Menu.getApplicationMenu().getMenuItemById(id).click(), id);
}
const boundsOf = (app) => app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBounds());

test('the window comes back as it was left, and on a screen that exists', async ({ world, launch }) => {
  world.write({ 'app/window.json': { json: { bounds: { x: 90_000, y: 40, width: 1000, height: 700 } } } });
  const first = await launch();
  const screenWidth = await first.page.evaluate(() => screen.width);
  expect(await boundsOf(first.app)).toMatchObject({ x: screenWidth - 1000, width: 1000 });
  await showView(first.page, 'Knowledge');
  const bounds = { x: 30, y: 50, width: 950, height: 650 };
  await first.app.evaluate(({ BrowserWindow }, bounds) => BrowserWindow.getAllWindows()[0].setBounds(bounds), bounds);
  await expect.poll(() => boundsOf(first.app)).toEqual(bounds);

  const { app, page } = await launch();
  await expect(heading(page)).toHaveText('Knowledge');
  expect(await boundsOf(app)).toEqual(bounds);
});

test('the menu, the shortcuts and the palette reach the same actions', async ({ world, launch }) => {
  world.write(skillIn(`${LOCAL}/skills/lint`));
  const { app, page } = await launch({ workspace: world.ws });
  await expect(heading(page)).toHaveText('Overview');
  await choose(app, 'layers');
  await expect(page.getByRole('treegrid')).toBeVisible();
  await page.keyboard.press('ControlOrMeta+F');
  await expect(page.getByRole('searchbox')).toBeFocused();
  await page.keyboard.press('ControlOrMeta+,');
  await expect(heading(page)).toHaveText('Settings');

  await page.keyboard.press('ControlOrMeta+K');
  await page.getByRole('combobox', { name: 'Search' }).fill('new schedule');
  await page.keyboard.press('Enter');
  const form = page.getByRole('dialog', { name: 'New schedule' });
  await form.getByLabel('Name').fill('Half typed');
  await page.keyboard.press('ControlOrMeta+1');
  await choose(app, 'copy-diagnostics');
  await expect(page.getByText('Copied the versions')).toBeVisible();
  await choose(app, 'close-workspace');
  await choose(app, 'example');
  const waiting = page.getByText('The other workspace opens when');
  await expect(waiting).toBeVisible();
  await expect(form.getByLabel('Name')).toHaveValue('Half typed');
  await button(form, 'Cancel').click();
  await expect(switcher(page)).toContainText('Example');
  await expect(waiting).toBeHidden();
  await choose(app, 'close-workspace');
  await expect(switcher(page)).toHaveAccessibleName('Workspace: ws');

  await test.step('the folder dialog opens where it was last used', async () => {
    const opened = await app.evaluateHandle(({ dialog }, folder) => {
      const places = [];
      dialog.showOpenDialog = async (_window, { defaultPath }) => {
        places.push(defaultPath);
        return { canceled: false, filePaths: [folder] };
      };
      return places;
    }, world.ws);
    await choose(app, 'open');
    await choose(app, 'open');
    await expect.poll(() => opened.evaluate((places) => places)).toEqual([world.home, world.root]);
  });

  await choose(app, 'install');
  await expect(page.getByRole('status').filter({ hasText: 'Add that folder to your PATH' })).toBeVisible();
  const command = world.path('home/.local/bin/dotdeck');
  expect(execFileSync(command, ['check'], { cwd: world.ws, env: world.env, encoding: 'utf8' })).toContain('1 entry');
});

test('diagnostics hold the failures, and no secret', async ({ world, launch }) => {
  const TOKEN = 'canary-7f3a91c2';
  const script = 'console.error("refused " + process.env.TOKEN); process.exit(1)';
  world.write(server({ command: process.execPath, args: ['-e', script], env: { TOKEN: '${TOKEN}' } }, GLOBAL));
  const { app, page } = await launch({ env: { TOKEN } });
  await showView(page, 'MCP servers');
  await button(page, 'Start').click();
  await expect
    .poll(() => world.read('app/dotdeck.log'))
    .toMatch(/Server docs in the global layer: (failed|restarting)/);
  await app.evaluate((_, token) => void Promise.reject(new Error(`lost ${token}`)), TOKEN);
  await expect(page.getByText('Something went wrong inside Dotdeck.')).toBeVisible();

  await showView(page, 'Settings');
  await button(page, 'Copy diagnostics').click();
  await expect(page.getByText('Copied the versions')).toBeVisible();
  const report = await app.evaluate(({ clipboard }) => clipboard.readText());
  expect(report).toMatch(/^Dotdeck .*Electron.*Entries: 1 mcp-server effective.*Error: lost \*\*\*/s);
  expect(report + world.read('app/dotdeck.log')).not.toMatch(new RegExp(`${TOKEN}|refused`));
});

test('a page that crashes comes back on its view, and one that keeps crashing asks', async ({
  world,
  launch,
  pageErrors,
}) => {
  const { app, page } = await launch();
  await showView(page, 'Settings');
  await page.evaluate(() => console.error('first words'));
  await expect.poll(() => world.read('app/dotdeck.log')).toContain('Page: first words');
  expect(pageErrors.splice(0)).toEqual(['first words']);

  // Playwright gives up on a page that has crashed, so the main process looks at it.
  const crash = () => app.evaluate(({ webContents }) => webContents.getAllWebContents()[0].forcefullyCrashRenderer());
  const title = () =>
    app.evaluate(({ webContents }) => {
      const [page] = webContents.getAllWebContents();
      return page.isCrashed() ? null : page.executeJavaScript('document.querySelector("h1")?.textContent');
    });
  await crash();
  await expect.poll(() => world.read('app/dotdeck.log')).toContain('The page ended');
  await expect.poll(title).toBe('Settings');

  await app.evaluate(({ dialog }) => {
    dialog.showMessageBox = async (_window, { buttons }) => ({ response: buttons.indexOf('Close Window') });
  });
  await crash();
  await expect.poll(() => app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().length)).toBe(0);
});

test('a launch after an update says that the running app is the old one', async ({ world, launch }) => {
  const root = world.path('copy');
  for (const name of ['package.json', 'dist', 'assets'])
    fs.cpSync(path.join(PROJECT_ROOT, name), path.join(root, name), { recursive: true });
  fs.symlinkSync(path.join(PROJECT_ROOT, 'node_modules'), path.join(root, 'node_modules'));
  const { page } = await launch({ root });
  const env = { ...displayVariables(), ...world.env };
  const notice = page.getByText('Dotdeck was updated while it ran');
  await expect(heading(page)).toHaveText('Overview');
  await launchAgain(env, [`--workspace=${world.ws}`], root);
  await expect(switcher(page)).toHaveAccessibleName('Workspace: ws');
  await expect(notice).toBeHidden();
  fs.appendFileSync(path.join(root, 'dist/main.cjs'), '\n');
  await launchAgain(env, [], root);
  await expect(notice).toBeVisible();
});
