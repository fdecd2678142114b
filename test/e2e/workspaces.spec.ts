import fs from 'node:fs';
import type { Page } from '@playwright/test';
import { skillIn, task } from '../support/samples.ts';
import { skill } from '../support/world.ts';
import { expect, test } from './support/fixtures.ts';
import { applyPlan } from './support/plans.ts';
import { axeViolations, button, details, rowOf, showView, stateCells, switcher, viewAs } from './support/window.ts';

test('the first run offers the example, and creates no .agents folder', async ({ world, launch }) => {
  const { page } = await launch();
  await page.getByRole('button', { name: 'Open the example' }).click();
  await expect(page.getByText(/^About [\d,]+ tokens$/).first()).toBeVisible();
  await expect(page.getByText('the tools’ folders in the example’s own home')).toBeVisible();
  await showView(page, 'Layers');
  await viewAs(page, 'Dotdeck');
  await expect(stateCells(page, 'code-review')).toHaveText(['Shadowed', 'In effect']);
  expect(world.list().filter((path) => path.includes('.agents') && !path.startsWith('app/example/'))).toEqual([]);
});

test('the first run shows the real global layer', async ({ world, launch }) => {
  world.write({ 'home/.agents/agents.md': 'My own rules.' });
  const { page } = await launch();
  await expect(page.getByText('Welcome to Dotdeck')).toBeVisible();
  await expect(page.getByRole('article')).toContainText('My own rules.');
});

test('open and closed workspaces are remembered across a restart', async ({ world, launch }) => {
  world.write({ 'other/.agents/skills/review/SKILL.md': skill('Reviews code') });
  const first = await launch({ workspace: world.ws });
  await expect(switcher(first.page)).toHaveText('ws');
  await first.drop(world.path('other/.agents'));
  await expect(switcher(first.page)).toHaveText('other');
  await switcher(first.page).click();
  await first.page.getByRole('menuitem', { name: 'Close ws' }).click();
  await switcher(first.page).click();
  await expect(first.page.getByRole('group', { name: 'Recent' })).toBeVisible();

  const { page } = await launch();
  await expect(switcher(page)).toHaveText('other');
  await switcher(page).click();
  await page.getByRole('group', { name: 'Recent' }).getByRole('menuitem').click();
  await expect(switcher(page)).toHaveText('ws');
});

async function chooseInSwitcher(page: Page, name: string) {
  await switcher(page).click();
  await page.getByRole('menuitem', { name }).click();
}

async function typeInPalette(page: Page, text: string, firstRow: string) {
  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('dialog').getByRole('combobox').pressSequentially(text);
  await expect(page.getByRole('option', { selected: true })).toContainText(firstRow);
  await page.keyboard.press('Enter');
}

test("the example is a private copy that can be edited and reset, and shows none of the user's folders", async ({
  world,
  launch,
}) => {
  world.write({
    ...skillIn('home/.claude/skills/mine'),
    'home/.claude/CLAUDE.md': 'My own rules.',
    'home/codex/config.toml': '[mcp_servers.mine]\ncommand = "srv"\n',
    'app/workspaces.json': { json: { open: ['example'], recent: [], activeId: 'example' } },
  });
  const { page } = await launch({ env: { CODEX_HOME: world.path('home/codex') } });
  await showView(page, 'Layers');
  await rowOf(page, 'add-currency').getByRole('rowheader').click();
  await expect(rowOf(page, 'mine')).toHaveCount(0);
  const matrix = await page.evaluate(() =>
    window.dotdeck.request('sync.matrix', { workspaceId: 'example', scope: 'global' }),
  );
  expect(matrix.ok).toBe(true);
  expect(JSON.stringify(matrix)).not.toContain(world.home);

  await viewAs(page, 'Dotdeck');
  await button(details(page), 'Edit').click();
  await page.getByRole('textbox', { name: 'Text of the file' }).fill(skill('Adds a currency.'));
  await button(page, 'Save…').click();
  await applyPlan(page);
  await expect(rowOf(page, 'add-currency')).toContainText('In effect');

  await button(page, 'History of changes').click();
  await expect(page.getByRole('dialog')).toContainText('Edit add-currency/SKILL.md');
  await expect(page.getByRole('dialog')).not.toContainText('made in');
  await page.keyboard.press('Escape');

  await chooseInSwitcher(page, 'Reset the example…');
  await button(page, 'Reset').click();
  await expect(rowOf(page, 'add-currency')).toContainText('Invalid');
  world.write(skillIn('app/example/workspace/.agents/skills/later'));
  await expect(rowOf(page, 'later')).toContainText('In effect');
});

test('closing a workspace during a chat asks, and stops the chat', async ({ world, model, launch }) => {
  // The approval makes the scheduler hold the workspace once the window has let go of it.
  world.write({ 'app/config.toml': model.config, ...task('intervalMinutes: 600') });
  const [{ fingerprint }] = await world.json('trust', 'list');
  await world.run(['trust', 'approve', 'task', 'tidy', '--fingerprint', fingerprint]);
  model.answer('Slow. '.repeat(2000), { latency: 100, chunkSize: 1 });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Chat');
  await page.getByRole('textbox', { name: 'Message' }).fill('Tell a long story');
  await button(page, 'Send').click();
  await expect(page.getByRole('log')).toContainText('Slow.');

  const question = page.getByRole('alertdialog');
  await chooseInSwitcher(page, 'Close ws');
  await expect(question.getByRole('listitem')).toHaveText(['Tell a long storyChat, answering', 'tidyTask, scheduled']);
  await page.keyboard.press('Enter');
  await expect(switcher(page)).toHaveText('ws');
  expect(await world.json('sessions', 'list')).toMatchObject([{ isRunning: true }]);

  await chooseInSwitcher(page, 'Close ws');
  await button(question, 'Stop and close').click();
  await expect(switcher(page)).toHaveText('Global');
  await expect.poll(() => world.json('sessions', 'list')).toMatchObject([{ isRunning: false }]);
  expect(await world.json('tasks', 'list')).toMatchObject([{ state: 'paused', heldBy: 'user' }]);
});

test('a closed workspace whose tasks go on stays listed', async ({ world, model, launch }) => {
  world.write({ 'app/config.toml': model.config, ...task('intervalMinutes: 600') });
  const [{ fingerprint }] = await world.json('trust', 'list');
  await world.run(['trust', 'approve', 'task', 'tidy', '--fingerprint', fingerprint]);
  const first = await launch({ workspace: world.ws });
  await chooseInSwitcher(first.page, 'Close ws');
  await expect(first.page.getByRole('alertdialog')).toContainText('Task, scheduled');
  expect(await axeViolations(first.page)).toEqual([]);
  await button(first.page, 'Close, keep tasks').click();
  await expect(switcher(first.page)).toHaveText('Global');

  const { page } = await launch();
  await switcher(page).click();
  await page.getByRole('group', { name: 'Tasks still run' }).getByRole('menuitem').click();
  await showView(page, 'Tasks');
  await expect(details(page)).toContainText('Scheduled');
});

test('a renamed folder offers to take over what was stored, and a deleted one can be forgotten', async ({
  world,
  launch,
}) => {
  world.write({ 'old/notes': { folder: true } });
  await world.run(['memory', 'add', 'The walrus keeps the keys.']);
  await world.run(['memory', 'add', 'Nobody needs this.'], { cwd: 'old/notes' });
  fs.renameSync(world.ws, world.path('ws-v2'));
  world.remove('old');
  world.write({ 'app/workspaces.json': { json: { open: [world.ws], recent: [], activeId: world.ws } } });
  const { page, drop } = await launch();
  await expect(button(page, 'Re-link or forget…')).toBeVisible();
  await drop(world.path('ws-v2'));
  await expect(switcher(page)).toHaveText('ws-v2');
  await showView(page, 'Knowledge');
  await expect(page.getByRole('main')).toContainText('is missing, and has 1 knowledge entry.');
  await button(page, 'Re-link or forget…').click();
  await expect(page.getByRole('dialog').getByRole('listitem')).toHaveCount(2);
  expect(await axeViolations(page)).toEqual([]);
  await button(page, 'Re-link to ws-v2').first().click();
  await expect(details(page)).toContainText('The walrus keeps the keys.');
  await expect(button(page, 'Re-link or forget…')).toBeHidden();
  expect(JSON.parse(world.read('app/workspaces.json'))).toMatchObject({ open: [world.path('ws-v2')], recent: [] });

  await chooseInSwitcher(page, 'Missing folders…');
  await button(page, 'Forget…').click();
  await button(page, 'Forget').click();
  await expect(page.getByRole('dialog')).toBeHidden();
  expect(JSON.parse((await world.run(['workspaces', 'list', '--json'], { cwd: 'ws-v2' })).stdout)).toMatchObject([
    { path: world.path('ws-v2') },
  ]);
});

test('in the palette an exact name comes first, and a loose match asks before it acts', async ({ world, launch }) => {
  world.write({ work: { folder: true }, dotdeck: { folder: true } });
  world.write({
    'app/workspaces.json': {
      json: { open: [world.path('work'), world.path('dotdeck'), world.ws], recent: [], activeId: world.ws },
    },
  });
  const { page } = await launch();
  await expect(switcher(page)).toHaveText('ws');
  for (const name of ['work', 'dotdeck']) {
    await typeInPalette(page, name, name);
    await expect(switcher(page)).toHaveText(name);
  }
  for (const [text, label] of [
    ['close', 'Close workspace'],
    ['install', 'Install the dotdeck command'],
  ]) {
    await typeInPalette(page, text, label);
    await expect(button(page.getByRole('alertdialog', { name: `${label}?` }), 'Cancel')).toBeFocused();
    await page.keyboard.press('Enter');
    await expect(page.getByRole('alertdialog')).toBeHidden();
  }
  expect(JSON.parse(world.read('app/workspaces.json')).open).toHaveLength(3);
  expect(world.exists('home/.local/bin')).toBe(false);
  await typeInPalette(page, 'close workspace', 'Close workspace');
  await expect(switcher(page)).toHaveText('ws');
});

test('an unsent message outlasts its session and follows its folder, until that is forgotten', async ({
  world,
  model,
  launch,
}) => {
  world.write({ 'app/config.toml': model.config });
  model.answer('Hello.');
  await world.run(['memory', 'add', 'The walrus keeps the keys.']);
  const { page, drop } = await launch({ workspace: world.ws });
  const composer = page.getByRole('textbox', { name: 'Message' });
  await showView(page, 'Chat');
  await composer.fill('Hi');
  await button(page, 'Send').click();
  await expect(page.getByRole('log')).toContainText('Hello.');
  await expect(button(page, 'Stop')).toBeHidden();
  await composer.fill('Half a thought');
  const [{ id }] = await world.json('sessions', 'list');
  await world.run(['sessions', 'delete', id]);
  await page.reload();
  await showView(page, 'Chat');
  await expect(page.getByRole('heading', { name: 'Talk to this agent' })).toBeVisible();
  await expect(composer).toHaveValue('Half a thought');

  fs.renameSync(world.ws, world.path('ws-v2'));
  await drop(world.path('ws-v2'));
  await expect(switcher(page)).toHaveText('ws-v2');
  await button(page, 'Re-link or forget…').click();
  await button(page, 'Re-link to ws-v2').click();
  await expect(composer).toHaveValue('Half a thought');

  world.remove('ws-v2');
  await expect(page.getByText('This workspace cannot be read')).toBeVisible();
  await button(page, 'Re-link or forget…').click();
  await button(page, 'Forget…').click();
  await button(page, 'Forget').click();
  await expect.poll(() => page.evaluate(() => JSON.stringify({ ...localStorage }))).not.toContain('Half a thought');
});
