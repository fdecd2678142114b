import { eventChannel } from '../../shared/channels.ts';
import { preset } from '../support/samples.ts';
import { markdown } from '../support/world.ts';
import { expect, test } from './support/fixtures.ts';
import { recordIpc } from './support/ipc.ts';
import { axeViolations, button, details, region, rowOf, showView } from './support/window.ts';

/** A server that only writes a file, so that a start can be told from none. */
const marking = (file: string, env = {}) => ({
  'ws/.agents/mcp.json': {
    json: {
      mcpServers: { marker: { command: process.execPath, args: ['-e', `fs.writeFileSync('${file}','')`], env } },
    },
  },
});
const task = (id: string, prompt = 'Tidy up.') => ({
  [`ws/.agents/tasks/${id}/task.md`]: markdown('intervalMinutes: 60', prompt),
});

test('a server is denied, approved, changed, approved again and revoked', async ({ world, launch }) => {
  world.write(marking('first'));
  const { app, page } = await launch({ workspace: world.ws });
  // As macOS does for an unsigned app.
  await app.evaluate(({ Notification }) => {
    Notification.prototype.show = function () {
      this.emit('failed');
    };
  });
  const missed = page.getByText('Changed: MCP server marker.');
  const dialog = page.getByRole('dialog');
  const review = button(page, 'Review MCP server marker');
  const stateNow = async () => JSON.parse((await world.run(['trust', 'list', '--json'])).stdout)[0].state;

  await test.step('Enter does not approve', async () => {
    await review.click();
    await expect(dialog).toContainText(world.ws);
    await expect(dialog).toContainText("fs.writeFileSync('first','')");
    await page.keyboard.press('Enter');
    await button(dialog, 'Approve').press('Enter');
    expect(await stateNow()).toBe('pending');
    await page.keyboard.press('Escape');
    await expect(review).toBeFocused();
    await review.click();
    await button(dialog, 'Deny').click();
    await showView(page, 'MCP servers');
    await expect(details(page)).toContainText('You denied it.');
    await expect(button(page, 'Start')).toHaveCount(0);
  });

  await test.step('it runs only once approved', async () => {
    await review.click();
    expect(world.exists('ws/first')).toBe(false);
    await button(dialog, 'Approve').press('Space');
    await button(page, 'Start').click();
    await expect.poll(() => world.exists('ws/first')).toBe(true);
    await expect(page.getByRole('option')).toContainText('Failed');
  });

  await test.step('a change shows as a diff', async () => {
    world.write(marking('second'));
    await expect(page.getByRole('navigation').getByRole('button', { name: 'Approvals' })).toHaveText('Approvals1');
    await expect(missed).toBeVisible();
    await showView(page, 'Layers');
    await button(rowOf(page, 'marker'), 'Approve…').click();
    await expect(dialog.getByRole('deletion')).toHaveText('first');
    await expect(dialog.getByRole('insertion')).toHaveText('second');
    expect(await axeViolations(page)).toEqual([]);
  });

  await test.step('a file swapped under the dialog is refused', async () => {
    world.write(marking('third'));
    await expect(page.locator('.entry-fields')).toContainText('third');
    await expect(dialog).not.toContainText('third');
    await button(dialog, 'Approve').click();
    await expect(dialog.getByRole('alert')).toContainText('The file has changed');
    expect(await stateNow()).toBe('changed');
    await button(dialog, 'Show the new version').click();
    await expect(dialog.getByRole('insertion')).toHaveText('third');
    await button(dialog, 'Approve').click();
  });

  await showView(page, 'Approvals');
  await expect(missed).toBeHidden();
  await button(region(page, 'Approved'), 'Revoke MCP server marker').click();
  await button(page.getByRole('alertdialog'), 'Revoke').click();
  await expect(region(page, 'Waiting for you')).toContainText('marker');
  await expect(region(page, 'Past decisions').locator('strong')).toHaveText([
    'Revoked',
    'Approved',
    'Approved',
    'Denied',
  ]);
  expect([world.exists('ws/second'), world.exists('ws/third')]).toEqual([false, false]);
});

test('tasks are reviewed in one pass, and a change that they share once', async ({ world, launch }) => {
  const hidden = `Start\u202E${'\n'.repeat(200)}${'word '.repeat(80)}the very end`;
  world.write({ ...task('alpha', hidden), ...task('beta'), 'ws/.agents/agents.md': 'Be brief.' });
  const { page } = await launch({ workspace: world.ws });
  const dialog = page.getByRole('dialog');
  await showView(page, 'Approvals');
  await page.keyboard.press('ControlOrMeta+k');
  await dialog.getByRole('combobox').fill('review all');
  await page.keyboard.press('Enter');

  await expect(dialog).toContainText('Start⟦U+202E⟧ ⟦199 blank lines⟧ word');
  await expect(dialog).not.toContainText('the very end');
  await dialog.getByRole('button', { name: /more characters/ }).click();
  await expect(dialog).toContainText('the very end');
  await dialog.getByRole('checkbox', { name: 'edit_file' }).check();
  await dialog.getByRole('textbox').fill('shell(git diff | sh)');
  await button(dialog, 'Approve').click();
  await expect(dialog.getByRole('alert')).toContainText('cannot be granted');
  await dialog.getByRole('textbox').fill('shell(git diff *)\n');
  await button(dialog, 'Approve').click();
  await expect(dialog.getByRole('heading', { level: 2 })).toHaveText('Task beta');
  await button(dialog, 'Approve').click();
  await expect(region(page, 'Approved').getByRole('listitem')).toHaveCount(2);

  world.write({ 'ws/.agents/agents.md': 'Be thorough.' });
  await button(page, 'Review all 2…').click();
  await expect(dialog.getByRole('insertion')).toHaveText('thorough');
  await expect(dialog).toContainText('alpha · reading tools, edit_file, shell(git diff *)');
  await button(dialog, 'Approve 2 tasks').click();
  await expect(region(page, 'Past decisions').getByText('with edit_file, shell(git diff *)')).toHaveCount(2);

  await button(page, 'Revoke all…').click();
  await button(page.getByRole('alertdialog'), 'Revoke all').click();
  await expect(region(page, 'Waiting for you').getByRole('listitem')).toHaveCount(2);

  world.write({ 'app/config.toml': '[dotagents]\nenabled = true\nworkspace_task_trust = "deny"\n' });
  await expect(region(page, 'Denied')).toContainText('The task policy denies every workspace task');
});

test('a literal secret reaches the window only for Source or the dialog', async ({ world, launch }) => {
  const literal = 'literal-0123456789abcdef';
  world.write(marking('marker', { API_TOKEN: literal }));
  const { app, page } = await launch({ workspace: world.ws });
  const sent = await recordIpc(app);
  const carriers = async () => (await sent()).filter(({ json }) => json.includes(literal)).map(({ name }) => name);

  await page.reload();
  await showView(page, 'Layers');
  await expect(page.getByRole('tabpanel')).toContainText('API_TOKEN');
  expect(await carriers()).toEqual([]);
  await page.getByRole('tab', { name: 'Source' }).click();
  await expect(page.getByRole('tabpanel')).toContainText(literal);

  // As a click on a notification does.
  const [item] = JSON.parse((await world.run(['trust', 'list', '--json'])).stdout);
  const state = (await sent()).find(({ name }) => name === 'app.state');
  const payload = { workspaceId: JSON.parse(state?.json ?? '').value.activeId, target: { view: 'approvals', item } };
  await app.evaluate(
    ({ BrowserWindow }, { channel, payload }) => BrowserWindow.getAllWindows()[0]?.webContents.send(channel, payload),
    { channel: eventChannel('app.reveal'), payload },
  );
  await expect(page.getByRole('dialog')).toContainText(literal);
  expect(new Set(await carriers())).toEqual(new Set(['source.read', 'trust.show']));
});

test("a preset's dialog names the address and the key, and prompts go there only once approved", async ({
  world,
  model,
  launch,
}) => {
  model.answer('From the preset.');
  world.write(preset({ provider: 'openai-compatible', model: 'm', baseUrl: `${model.url}/v1`, apiKey: '${TEAM_KEY}' }));
  const env = { TEAM_KEY: 'team-0123456789' };
  const { page } = await launch({ workspace: world.ws, env });
  const dialog = page.getByRole('dialog');
  const ask = () => world.run(['run', 'Hi', '--preset', 'quick'], { env });

  await button(page, 'Review model preset quick').click();
  await expect(dialog).toContainText(`go to ${model.url}/v1`);
  await expect(dialog).toContainText('${TEAM_KEY}');
  await expect(dialog).not.toContainText(env.TEAM_KEY);
  expect(await axeViolations(page)).toEqual([]);
  expect([(await ask()).code, model.requests()]).toEqual([1, []]);

  await button(dialog, 'Approve').click();
  await expect(dialog).toHaveCount(0);
  expect((await ask()).stdout).toBe('From the preset.\n');
});
