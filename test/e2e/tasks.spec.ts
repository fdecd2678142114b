import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { electronFlags } from '../../scripts/setup/display.mjs';
import { markdown } from '../support/world.ts';
import { expect, test } from './support/fixtures.ts';
import { axeViolations, button, details, region, showView } from './support/window.ts';

test('a task is approved, granted what it lacked, stopped, paused and revoked', async ({ world, model, launch }) => {
  world.write({
    'app/config.toml': model.config,
    'ws/.agents/tasks/notes/task.md': markdown('name: Release notes\nintervalMinutes: 600', 'Write the notes.'),
  });
  const call = { name: 'write_file', arguments: JSON.stringify({ path: 'NOTES.md', content: 'Hello\n' }) };
  model.mock.on({ predicate: ({ messages }) => messages.at(-1)?.role === 'user' }, { toolCalls: [call] });
  model.answer('That is all.');
  const { app, page } = await launch({ workspace: world.ws });
  const [pane, dialog] = [details(page), page.getByRole('dialog')];
  const runs = pane.getByRole('option');
  await showView(page, 'Tasks');

  await test.step('it cannot run before it is approved', async () => {
    await expect(pane).toContainText('Waiting');
    await expect(button(pane, 'Run now')).toHaveCount(0);
    await button(pane, 'Review task notes').click();
    await button(dialog, 'Approve').click();
    await expect(pane).toContainText('Scheduled');
  });

  await test.step('one click grants what a run was refused', async () => {
    await button(pane, 'Run now').click();
    await expect(runs).toHaveText([/Needs attention/]);
    await expect(page.getByRole('navigation').getByRole('button', { name: 'Tasks' })).toHaveText('Tasks1');
    expect(world.exists('ws/NOTES.md')).toBe(false);
    expect(await axeViolations(page)).toEqual([]);
    await button(pane, 'Grant').click();
    await expect(button(pane, 'Grant')).toHaveCount(0);
    await button(pane, 'Run now').click();
    await expect(runs).toHaveText([/Succeeded.*That is all\.\d+ tokens/, /Needs attention/]);
    expect(world.read('ws/NOTES.md')).toBe('Hello\n');
    await expect(pane.getByRole('img', { name: 'Recent runs: Needs attention, Succeeded' })).toBeVisible();
  });

  await test.step('the keyboard opens a transcript', async () => {
    await pane.getByRole('listbox').press('Enter');
    await expect(dialog.getByRole('log')).toContainText(/Write the notes\..*write_file.*That is all\./);
    expect(await axeViolations(page)).toEqual([]);
    await button(dialog, 'What the model received').last().click();
    await region(page, 'System prompt').getByRole('button', { expanded: false }).last().click();
    await expect(region(page, 'System prompt')).toContainText('The task last succeeded: never');
    expect(await axeViolations(page)).toEqual([]);
    await page.keyboard.press('Escape');
    await expect(button(dialog, 'What the model received').last()).toBeFocused();
    await page.keyboard.press('Escape');
  });

  await test.step('a grant is taken back', async () => {
    await pane.getByRole('tab', { name: 'Tools' }).click();
    await pane.getByRole('checkbox', { name: 'write_file' }).uncheck();
    await button(pane, 'Save tools').click();
    await expect(pane.getByRole('tab', { name: 'Tools' })).toHaveText('Tools');
    await pane.getByRole('tab', { name: 'History' }).click();
  });

  await test.step('a run that sleep breaks is interrupted, and neither done nor failed', async () => {
    const { promise, resolve } = Promise.withResolvers();
    model.mock.clearFixtures();
    model.mock.on({ predicate: () => true }, () => promise, { chunkSize: 5, latency: 5, truncateAfterChunks: 4 });
    await button(pane, 'Run now').click();
    await expect(runs.first()).toContainText('Running');
    await app.evaluate(({ powerMonitor }) => powerMonitor.emit('resume'));
    resolve({ content: 'word '.repeat(50) });
    await expect(runs.first()).toContainText(/Interrupted.*The machine slept/);
  });

  await test.step('Stop, Pause, Resume and Revoke', async () => {
    model.mock.clearFixtures();
    model.answer('word '.repeat(2000), { latency: 200, chunkSize: 5 });
    await button(pane, 'Run now').click();
    await button(pane, 'Stop').click();
    await expect(runs.first()).toContainText('Stopped');
    await button(pane, 'Pause').click();
    await expect(pane).toContainText('You paused it.');
    await button(pane, 'Resume').click();
    await expect(pane).toContainText('Scheduled');
    await button(pane, 'Revoke…').click();
    await button(page.getByRole('alertdialog'), 'Revoke').click();
    await expect(button(pane, 'Review task notes')).toBeVisible();
    await expect(runs).toHaveCount(4);
  });
});

test("the user's own schedule is made, changed and removed", async ({ world, model, launch }) => {
  world.write({ 'app/config.toml': model.config });
  model.answer('Nothing new.');
  const { page } = await launch({ workspace: world.ws, colorScheme: 'dark' });
  const [pane, form] = [details(page), page.getByRole('dialog')];
  const name = 'Morning digest '.repeat(14).trim();
  await page.setViewportSize({ width: 900, height: 600 });
  await showView(page, 'Tasks');
  await expect(page.getByText('No tasks yet')).toBeVisible();

  await button(page, 'New schedule…').click();
  await form.getByLabel('Name').fill(name);
  await form.getByLabel('Prompt').fill('What changed?');
  await form.getByLabel('Repeat').selectOption('Weekly');
  await form.getByLabel('Fri').check();
  await form.getByLabel('Times of day').fill('25:00');
  await page.keyboard.press('Escape');
  await button(form, 'Save').click();
  await expect(form.getByRole('alert')).toContainText('Give times of day on the 24-hour clock');
  expect(await axeViolations(page)).toEqual([]);
  await form.getByLabel('Times of day').fill('17:30 9:00');
  await button(form, 'Save').click();
  await expect(pane).toContainText('Mon, Fri at 09:00, 17:30');

  await button(pane, 'Edit…').click();
  await expect(form.getByLabel('Fri')).toBeChecked();
  await form.getByLabel('Repeat').selectOption('At an interval');
  await form.getByLabel('Minutes between runs').fill('120');
  await button(form, 'Save').click();
  await expect(pane).toContainText('Every 2 hours');
  await button(pane, 'Run now').click();
  await expect(pane.getByRole('option')).toContainText('Nothing new.');
  await expect(button(pane, 'Remove…')).toBeInViewport({ ratio: 1 });
  expect(await axeViolations(page)).toEqual([]);

  await button(pane, 'Remove…').click();
  await button(page.getByRole('alertdialog'), 'Remove').click();
  await expect(page.getByText('No tasks yet')).toBeVisible();
  await button(page, 'All runs').click();
  await page.getByRole('option', { name }).click();
  await expect(page.getByRole('log')).toContainText('Nothing new.');
});

test('the login entry starts the scheduler with no window, and SIGTERM ends it cleanly', async ({
  world,
  model,
  launch,
}) => {
  test.skip(process.platform !== 'linux', "Elsewhere it would change the user's real login items.");
  const entry = 'home/.config/autostart/dotdeck.desktop';
  world.write({ 'app/config.toml': model.config });
  const { page, close } = await launch();
  await showView(page, 'Tasks');
  const toggle = page.getByRole('switch', { name: 'Start at login' });
  await toggle.click();
  await expect(toggle).toBeChecked();
  const command = /^Exec=(.*)$/m.exec(world.read(entry))[1];
  await toggle.click();
  await expect(toggle).not.toBeChecked();
  expect(world.exists(entry)).toBe(false);
  await close();

  world.write({ 'home/.agents/tasks/greet/task.md': markdown('intervalMinutes: 600\nrunOnStartup: true', 'Greet.') });
  model.answer('word '.repeat(2000), { latency: 200, chunkSize: 5 });
  const { DOTDECK_HOME: _, ...loginEnv } = world.env;
  const env = { ...loginEnv, DISPLAY: process.env.DISPLAY, XAUTHORITY: process.env.XAUTHORITY, SHELL: '/bin/sh' };
  const flags = [...electronFlags(), '--remote-debugging-port=0'];
  const app = spawn('sh', ['-c', `exec ${command} "$@"`, 'sh', ...flags], { env, stdio: 'ignore' });
  const exited = once(app, 'exit');
  try {
    await expect.poll(() => model.requests(), { timeout: 30_000 }).toHaveLength(1);
    const [port] = world.read('app/window/DevToolsActivePort').split('\n');
    expect(await (await fetch(`http://127.0.0.1:${port}/json/list`)).json()).toEqual([]);
  } finally {
    app.kill('SIGTERM');
  }
  expect(await exited).toEqual([0, null]);
  const history = JSON.parse((await world.run(['tasks', 'history', 'greet', '--json'])).stdout);
  expect(history).toMatchObject([{ status: 'interrupted', message: expect.stringContaining('quit') }]);
});

test('a rewritten skill and a changed script are shown, and approved again', async ({ world, model, launch }) => {
  const sweep = (steps) => ({
    'ws/.agents/skills/sweep/SKILL.md': markdown('name: sweep\ndescription: Sweeps.', steps),
  });
  world.write({
    'app/config.toml': model.config,
    'ws/.agents/tasks/tidy/task.md': markdown('schedule: "0 9 1 1 *"\ntimezone: Asia/Tokyo', '/sweep'),
    ...sweep('Old steps.'),
  });
  model.answer('Swept.');
  const { page } = await launch({ workspace: world.ws });
  const [pane, dialog] = [details(page), page.getByRole('dialog')];
  await showView(page, 'Tasks');
  await expect(pane).toContainText('(Asia/Tokyo)');
  await button(pane, 'Review task tidy').click();
  await button(dialog, 'Approve').click();

  await test.step('the task leads to the skill that its run was refused', async () => {
    await expect(pane).toContainText('Scheduled');
    world.write(sweep('New steps.'));
    await button(pane, 'Run now').click();
    await expect(pane).toContainText('It may not load the skill sweep');
    await button(pane, 'Review task tidy').click();
    await dialog.getByText('its text changed').click();
    await expect(dialog).toContainText('New steps.');
    expect(await axeViolations(page)).toEqual([]);
    await button(dialog, 'Approve these skills and tools').click();
    await expect(pane).not.toContainText('It may not load');
    await button(pane, 'Run now').click();
    await expect(pane.getByRole('option')).toHaveText([/Succeeded/, /Needs attention/]);
  });

  await test.step('the window notices a script that no watcher covers', async () => {
    const mcpServers = { docs: { command: 'node', args: ['tools/srv.cjs'] } };
    world.write({ 'ws/tools/srv.cjs': '// Old.', 'ws/.agents/mcp.json': { json: { mcpServers } } });
    await showView(page, 'Approvals');
    await button(page, 'Review MCP server docs').click();
    await button(dialog, 'Approve').click();
    await expect(region(page, 'Approved')).toContainText('docs');
    world.write({ 'ws/tools/srv.cjs': '// Pulled.' });
    await button(region(page, 'Waiting for you'), 'Review MCP server docs').click();
    await expect(region(page, 'Changes')).toContainText('Script tools/srv.cjs');
  });
});
