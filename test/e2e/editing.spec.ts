import fs from 'node:fs';
import type { Page } from '@playwright/test';
import { agent } from '../support/samples.ts';
import { markdown, skill } from '../support/world.ts';
import { expect, test } from './support/fixtures.ts';
import { applyPlan, planDialog } from './support/plans.ts';
import { axeViolations, button, details, region, rowOf, showView, stateCells } from './support/window.ts';

const skillFile = (id: string, layer = 'ws') => `${layer}/.agents/skills/${id}/SKILL.md`;
const REVIEW = skillFile('review');
const editor = (page: Page) => page.getByRole('textbox', { name: 'Text of the file' });
const expectAccessible = async (page: Page) => expect.soft(await axeViolations(page)).toEqual([]);

async function runCommand(page: Page, name: string) {
  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('dialog').getByRole('combobox').fill(name);
  await page.getByRole('option', { name }).click();
}

async function chooseAction(page: Page, id: string, name: string) {
  await rowOf(page, id).getByRole('rowheader').click();
  await button(page, 'More actions').click();
  await page.getByRole('menuitem', { name }).click();
}

test('the editor checks as you type, and loses neither your text nor a hand edit', async ({ world, launch }) => {
  const original = '---\r\nname: review\r\ndescription: Reviews code\r\n---\r\nOne.\r\nTwo.\r\nThree.\r\n';
  world.write({ [REVIEW]: original });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Layers');
  await page.getByRole('treegrid').press('Enter');
  await expect(editor(page)).toBeFocused();

  await page.keyboard.press('ArrowDown');
  await page.keyboard.type('enabled: perhaps\n');
  await expect(page.locator('.cm-lintRange-error')).toContainText('perhaps');
  await expect(region(page, 'Problems')).toContainText('Line 2');
  await expectAccessible(page);
  for (const key of ['ArrowLeft', 'ControlOrMeta+Backspace']) await page.keyboard.press(key);
  await page.keyboard.type('false');
  await expect(page.locator('.cm-lintRange-error')).toBeHidden();
  await expect(region(page, 'What changes in effect')).toContainText('review');

  await page.keyboard.press('Tab');
  await expect(editor(page)).not.toBeFocused();
  await page.keyboard.press('Escape');
  await button(page.getByRole('alertdialog', { name: 'Discard your edits?' }), 'Cancel').click();

  await editor(page).press('ControlOrMeta+s');
  await expect(planDialog(page).getByRole('insertion')).toHaveText(['enabled: false']);
  await expectAccessible(page);
  const byHand = `${original}Four.\r\n`;
  world.write({ [REVIEW]: byHand });
  await button(page, 'Apply').click();
  await expect(page.getByRole('alert')).toContainText('changed since it was read');
  expect(world.read(REVIEW)).toBe(byHand);

  await page.keyboard.press('Escape');
  await button(page, 'Reload and keep my edits').click();
  await page.keyboard.press('ControlOrMeta+s');
  await applyPlan(page);
  expect(world.read(REVIEW)).toBe(byHand.replace('name:', 'enabled: false\r\nname:'));
  await expect(rowOf(page, 'review')).toContainText('Disabled');

  await button(region(page, 'Notifications'), 'Undo…').click();
  await applyPlan(page);
  expect(world.read(REVIEW)).toBe(byHand);
  await expect(region(page, 'Notifications')).toHaveText('Undone: Edit review/SKILL.mdRedo…');
});

test("unsaved text in an agent's config.json outlasts a quit, and a hand edit to its line", async ({
  world,
  launch,
}) => {
  const file = 'ws/.agents/agents/scout/config.json';
  world.write({ ...agent('name: scout'), [file]: '{ "tools": [] }' });
  const first = await launch({ workspace: world.ws });
  await showView(first.page, 'Layers');
  await button(first.page.locator('.file-bar', { hasText: 'config.json' }), 'Edit').click();
  await editor(first.page).press('End');
  await first.page.keyboard.type(' // Mine.');

  const { page } = await launch({ workspace: world.ws });
  await expect(editor(page)).toHaveText('{ "tools": [] } // Mine.');
  await expect(page.getByText('These edits were unsaved when the window closed.')).toBeVisible();
  world.write({ [file]: '{ "tools": ["shell"] }' });
  await button(page, 'Keep mine').click();
  await button(page, 'Merge').click();
  await page.keyboard.press('ControlOrMeta+s');
  await expect(planDialog(page).getByRole('deletion')).toHaveText('{ "tools": ["shell"] }');
  await page.keyboard.press('ControlOrMeta+Enter');
  await expect(editor(page)).toBeHidden();
  expect(world.read(file)).toBe('{ "tools": [] } // Mine.');

  await page.reload();
  await showView(page, 'Layers');
  await expect(page.getByRole('dialog')).toBeHidden();
});

test('a change outside is merged into the edit, and only a conflict asks', async ({ world, launch }) => {
  const text = (...lines: string[]) => skill('Reviews code', lines.join('\n'));
  world.write({ [REVIEW]: text('One.', 'Two.', 'Three.', 'Four.') });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Layers');
  await button(details(page), 'Edit').click();
  await editor(page).fill(text('One, mine.', 'Two.', 'Three.', 'Four, mine.'));
  world.write({ [REVIEW]: text('One.', 'Two, theirs.', '## Added', 'Three.', 'Four, theirs.') });

  await expect(region(page, 'Conflict 1').locator('mark')).toHaveText(['Four, mine.', 'Four, theirs.']);
  await expect(button(page, 'Merge')).toBeDisabled();
  await expect(button(page, 'Save…')).toBeDisabled();
  await button(page, "Keep the file's").click();
  await expectAccessible(page);
  await button(page, 'Merge').click();
  await button(page, 'Save…').click();
  await applyPlan(page);
  expect(world.read(REVIEW)).toBe(text('One, mine.', 'Two, theirs.', '## Added', 'Three.', 'Four, theirs.'));
});

test('text typed in a skill whose folder is renamed outside can be written again', async ({ world, launch }) => {
  world.write({ [REVIEW]: skill('Reviews code') });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Layers');
  await button(details(page), 'Edit').click();
  await editor(page).fill(skill('Reviews code', 'Typed.'));
  fs.renameSync(world.path('ws/.agents/skills/review'), world.path('ws/.agents/skills/audit'));
  await expect(page.getByText('This file is no longer there.')).toBeVisible();
  await button(page, 'Write it again…').click();
  await applyPlan(page);
  expect([world.read(REVIEW), world.read(skillFile('audit'))]).toEqual([
    skill('Reviews code', 'Typed.'),
    skill('Reviews code'),
  ]);
});

test('after a deletion the selection goes to the next row', async ({ world, launch }) => {
  world.write({
    'home/.agents/agents.md': 'Mine.',
    'home/.agents/skills/b/SKILL.md': skill('Mine'),
    ...Object.fromEntries(['a', 'b', 'c', 'd'].map((id) => [skillFile(id), skill(id)])),
  });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Layers');
  await rowOf(page, 'b').getByRole('rowheader').click();
  for (const next of ['c', 'd', 'b']) {
    await page.getByRole('treegrid').press('Delete');
    await applyPlan(page);
    await expect(details(page).getByRole('heading', { level: 2 })).toHaveText(next);
  }
});

test('every other kind is created from its form, and a secret becomes a variable', async ({ world, launch }) => {
  const forms = {
    'system-prompt': {},
    instructions: {},
    'repo-instructions': {},
    skill: { ID: 'lint', Description: 'Use when: asked' },
    'model-preset': { ID: 'fast', Model: 'small' },
    agent: { ID: 'scout', Description: 'Looks around' },
    memory: { ID: 'tabs', Text: 'No tabs.' },
    'mcp-server': { ID: 'docs', Command: 'docs-server', Environment: 'DOCS_TOKEN=hunter2' },
  };
  world.write({ 'ws/.agents': { folder: true } });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Layers');
  for (const [kind, values] of Object.entries(forms)) {
    await page
      .getByRole('button', { name: /^Create/ })
      .first()
      .click();
    await page.getByRole('dialog').getByLabel('Kind').selectOption(kind);
    for (const [label, value] of Object.entries(values))
      await page.getByRole('dialog').getByLabel(label, { exact: true }).fill(value);
    await page.keyboard.press('ControlOrMeta+Enter');
    await expect(planDialog(page)).toContainText(kind === 'mcp-server' ? 'Set DOCS_TOKEN in' : 'comes into effect');
    await applyPlan(page);
    await expect(details(page).getByRole('heading', { level: 2 }).first()).toHaveText(
      'ID' in values ? values.ID : kind,
    );
  }
  expect(world.read('ws/.agents/mcp.json')).toContain('"DOCS_TOKEN": "${DOCS_TOKEN}"');
});

test('a new folder and a new task each need a yes of their own', async ({ world, launch }) => {
  const { page } = await launch({ workspace: world.ws, colorScheme: 'dark' });
  await showView(page, 'Layers');
  await button(page, 'Create an entry…').click();
  await page.getByRole('dialog').getByLabel('Kind').selectOption('task');
  await page.getByLabel('ID', { exact: true }).fill('digest');
  await page.getByLabel('Prompt', { exact: true }).fill('Sum up the day.');
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await runCommand(page, 'New task…');
  await page.getByLabel('ID', { exact: true }).press('Enter');

  await expect(planDialog(page)).toContainText('Sum up the day.');
  await expect(button(page, 'Apply')).toBeDisabled();
  await expectAccessible(page);
  await page.getByRole('checkbox', { name: 'Create the folder' }).check();
  expect(world.exists('ws/.agents')).toBe(false);
  await applyPlan(page);
  await expect(details(page)).toContainText('Waiting');
  await button(region(page, 'Notifications'), 'Review task digest…').click();
  await expect(page.getByRole('dialog')).toContainText('Sum up the day.');
});

test('entries are switched, moved and deleted, and the history puts them back', async ({ world, launch }) => {
  world.write({
    ...Object.fromEntries(['a', 'b', 'c'].map((id) => [skillFile(id), skill(`About ${id}`)])),
    [skillFile('shared', 'home')]: skill('For every workspace'),
    'ws/.agents/mcp.json': { json: { mcpServers: { docs: { command: 'docs-server' } } } },
  });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Layers');
  await page.getByRole('treegrid').press('Shift+ArrowDown');
  await button(region(page, 'Selected entries'), 'Disable…').click();
  await applyPlan(page);
  await expect(page.getByRole('row').filter({ hasText: 'Disabled' }).getByRole('rowheader')).toHaveText([/^a/, /^b/]);

  await chooseAction(page, 'shared', 'Disable here');
  await applyPlan(page);
  await expect(stateCells(page, 'shared')).toHaveText(['Disabled', '']);
  await chooseAction(page, 'shared', 'Enable here');
  await applyPlan(page);
  await expect(stateCells(page, 'shared')).toHaveText(['In effect', '']);
  await chooseAction(page, 'shared', 'Override in this workspace');
  await applyPlan(page);
  expect(world.read(skillFile('shared'))).toBe(skill('For every workspace'));

  await chooseAction(page, 'docs', 'Move to global');
  await expect(planDialog(page)).toContainText('Approve MCP server docs first.');
  await expect(button(page, 'Apply')).toBeDisabled();
  await button(planDialog(page), 'Review…').click();
  await page.getByRole('button', { name: /^Approve/ }).click();
  await applyPlan(page);
  expect(world.read('home/.agents/mcp.json')).toContain('docs-server');

  await page.getByRole('checkbox', { name: 'Select c' }).check();
  await expectAccessible(page);
  await page.keyboard.press('Delete');
  await applyPlan(page);
  expect(world.exists(skillFile('c'))).toBe(false);

  await runCommand(page, 'History of changes');
  const undos = page.getByRole('button', { name: /^Undo: / });
  await expect(undos).toHaveCount(6);
  await expectAccessible(page);
  await undos.first().click();
  await applyPlan(page);
  expect(world.read(skillFile('c'))).toBe(skill('About c'));
  await expect(page.getByRole('dialog').getByText('Undone', { exact: true })).toBeVisible();
});

test('problems are fixed one at a time, or all at once', async ({ world, launch }) => {
  const ids = ['a', 'b', 'c'];
  const text = (id: string, description: string) => markdown(`name: ${id}\ndescription: ${description}`, 'Steps.');
  world.write(Object.fromEntries(ids.map((id) => [skillFile(id), text(id, 'Use when: asked')])));
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Layers');
  await details(page)
    .getByRole('button', { name: /^Quote/ })
    .click();
  await applyPlan(page);
  await showView(page, 'Problems');
  await button(page, 'Fix all (2)…').click();
  await applyPlan(page);
  await expect(page.getByText('No problems')).toBeVisible();
  for (const id of ids) expect(world.read(skillFile(id))).toBe(text(id, '"Use when: asked"'));
});

test('a broken configuration file is fixed in the editor', async ({ world, launch }) => {
  world.write({ 'app/config.toml': '[dotagents]\nenabled = = true\n' });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Settings');
  await button(page, 'Edit file').click();
  await expect(region(page, 'Problems')).toContainText('Line 2');
  await editor(page).press('Shift+End');
  await page.keyboard.type('enabled = true');
  await page.keyboard.press('ControlOrMeta+s');
  await applyPlan(page);
  await expect(page.getByRole('switch', { name: 'Read .agents folders' })).toBeChecked();
});
