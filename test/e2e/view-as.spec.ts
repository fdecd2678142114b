import type { Page } from '@playwright/test';
import { expect, test } from './support/fixtures.ts';
import { overflows } from './support/overflow.ts';
import { applyPlan, planDialog } from './support/plans.ts';
import { CLAUDE_ONLY, FOUR_TOOLS } from './support/tool-files.ts';
import { axeViolations, button, details, region, rowOf, showView, stateCells, viewAs } from './support/window.ts';

const select = (page: Page, name: string) => rowOf(page, name).getByRole('rowheader').click();

async function expectSound(page: Page, name: string) {
  expect.soft(await overflows(page), name).toEqual([]);
  expect.soft(await axeViolations(page), name).toEqual([]);
}

test('a repository with no .agents is shown, fixed and edited, and the views follow the disk', async ({
  world,
  launch,
}) => {
  world.write({ ...CLAUDE_ONLY, 'ws/examples/mcp.json': { json: { mcpServers: { sample: { command: 'sample' } } } } });
  const { page } = await launch({ workspace: world.ws });
  await expect(region(page, 'Needs attention')).toContainText('AGENTS.md');
  await expect(region(page, 'Needs attention')).not.toContainText('model');
  await button(page, 'Claude Code: 1 command').click();
  await expect(page.getByRole('rowheader')).toHaveText(['changelog']);

  await test.step('an empty list names what the tool has, and leads to it', async () => {
    await showView(page, 'MCP servers');
    await expect(page.getByText('Claude Code has 2 MCP servers: docs and tickets.')).toBeVisible();
    await button(page, 'Import…').click();
    await expect(page.getByRole('checkbox', { name: 'Import tickets' })).toBeVisible();
  });

  await test.step('a fix is applied and undone', async () => {
    await showView(page, 'Layers');
    await expect(stateCells(page, 'AGENTS.md')).toHaveText(['Loaded', 'Ignored']);
    await button(details(page), 'Add @AGENTS.md to CLAUDE.md…').click();
    await expect(planDialog(page).getByRole('insertion').first()).toHaveText('@AGENTS.md');
    await applyPlan(page);
    await expect(stateCells(page, 'AGENTS.md')).toHaveText(['Loaded', 'Loaded']);
    await button(page, 'Undo…').click();
    await applyPlan(page);
    await expect(stateCells(page, 'AGENTS.md')).toHaveText(['Loaded', 'Ignored']);
    expect(world.read('ws/CLAUDE.md')).toBe(CLAUDE_ONLY['ws/CLAUDE.md']);
  });

  await test.step('the keyboard finds a rule and edits it', async () => {
    await page.keyboard.press('ControlOrMeta+k');
    await page.getByRole('dialog').getByRole('combobox').fill('api rule');
    await expect(page.getByRole('option', { selected: true })).toContainText('Claude Code');
    await page.keyboard.press('Enter');
    await expect(stateCells(page, 'api')).toHaveText(['Ignored', 'On demand']);
    await page.getByRole('treegrid').press('Enter');
    await page.getByRole('textbox', { name: 'Text of the file' }).fill('Always applies.');
    await button(page, 'Save…').click();
    await applyPlan(page);
    await expect(stateCells(page, 'api')).toHaveText(['Ignored', 'Loaded']);
  });

  world.write({ 'ws/.claude/rules/api.md': 'Changed on disk.', 'ws/GEMINI.md': 'Be brief.' });
  await expect(page.getByRole('tabpanel')).toContainText('Changed on disk.');
  await expect(stateCells(page, 'GEMINI.md')).toHaveCount(3);

  await test.step('skills that the repository only ships are folded away, and found by a search', async () => {
    world.write(Object.fromEntries([...'abcdef'].map((name) => [`ws/skills/ship-${name}/SKILL.md`, 'Shipped.'])));
    await expect(page.getByRole('row', { name: 'Not read here by your tools 7', expanded: false })).toBeVisible();
    await page.getByRole('searchbox').fill('ship-');
    await expect(page.getByRole('rowheader')).toHaveCount(6);
  });

  await test.step("the palette's Fix all leaves the tools' fixes out", async () => {
    await page.keyboard.press('ControlOrMeta+k');
    await page.getByRole('dialog').getByRole('combobox').fill('Edit the configuration');
    await expect(page.getByRole('dialog').getByRole('option').first()).toContainText('Edit the configuration');
    await page.getByRole('dialog').getByRole('combobox').fill('Fix all problems');
    await expect(page.getByRole('option', { name: /^Edit the configuration|^Fix all/ })).toHaveCount(0);
    await page.keyboard.press('Escape');
  });

  await test.step('a tool that a broken file stops says so first', async () => {
    world.write({ 'ws/opencode.json': '{' });
    await expect(page.getByRole('columnheader', { name: 'OpenCode, stopped' })).toBeVisible();
    await showView(page, 'Overview');
    await expect(page.getByRole('alert')).toContainText('OpenCode sends the model nothing until opencode.json is');
    await button(page, 'Show the file').click();
    await expect(details(page).getByRole('heading').first()).toHaveText('opencode.json');
    await expect(page.getByRole('alert')).toContainText('OpenCode sends the model nothing');
    await expect(stateCells(page, 'AGENTS.md')).toHaveText(['Loaded', /^Sends every AGENTS\.md/]);
  });
});

test('four tools are compared, and one is viewed from a folder, with its cut and its trust', async ({
  world,
  launch,
}) => {
  world.write(FOUR_TOOLS);
  const { page } = await launch({ workspace: world.ws, colorScheme: 'dark' });
  await page.setViewportSize({ width: 900, height: 600 });
  const difference = region(page, 'Where they differ').getByRole('button', { name: /^AGENTS\.md/ });
  await expect(difference).toContainText('Cut in Codex');
  await expectSound(page, 'Overview');
  await difference.click();
  await button(page, 'Show line 513').click();
  await expect(page.locator('[aria-current=location]')).toContainText('Rule 513:');
  await expect(page.locator('.cm-cut-note')).toBeInViewport();
  await expect(page.locator('.cm-lost').first()).toContainText('Rule 513:');

  await test.step('a link shares its row, and seven columns fit', async () => {
    await page.getByLabel('State', { exact: true }).selectOption('');
    await page.getByLabel('Kind').selectOption('skill');
    await expect(page.getByRole('rowheader')).toHaveText([/^migrate/, /^pdf-forms/, /^release/, /^commit/]);
    await expect(stateCells(page, 'release').nth(1)).toHaveText('Loaded');
    world.write({ 'ws/opencode.json': '{}', 'ws/.github/copilot-instructions.md': 'Be brief.' });
    await expect(stateCells(page, 'release')).toHaveCount(7);
    await select(page, 'migrate');
    await page.getByRole('tab', { name: 'Compare' }).click();
    await expect(page.locator('.cm-changedLine')).toContainText('step.');
    await page.emulateMedia({ colorScheme: 'light' });
    await expectSound(page, 'All tools');
    await page.getByLabel('Kind').selectOption('');
  });

  await viewAs(page, 'Codex');
  await expect(details(page).getByRole('heading')).toHaveText('migrate');
  await expect(region(page, 'About Codex')).toContainText(/checked against version \d/);
  await page.getByRole('searchbox').fill('docs');
  await expect(stateCells(page, 'docs').first()).toHaveText('Untrusted');
  await expect(details(page).getByRole('button', { name: /^\.mcp\.json/ })).toContainText('Claude Code');
  await page.getByLabel('State', { exact: true }).selectOption('untrusted');
  await page.getByLabel('Assume trusted').check();
  await expect(stateCells(page, 'docs').first()).toHaveText('Loaded');
  await expectSound(page, 'Codex');

  await viewAs(page, 'Claude Code');
  await page.getByRole('searchbox').fill('api/CLAUDE');
  await expect(stateCells(page, 'api/CLAUDE.md').first()).toHaveText('On demand');
  await page.getByLabel('Start in').selectOption({ label: 'api' });
  await expect(stateCells(page, 'api/CLAUDE.md').first()).toHaveText('Loaded');
  await page.reload();
  await expect(page.getByLabel('View as')).toHaveValue('claude-code');
  await expect(stateCells(page, 'api/CLAUDE.md').first()).toHaveText('Loaded');

  await test.step("a jump lands on Dotdeck's own entry, which keeps its actions", async () => {
    await page.keyboard.press('ControlOrMeta+k');
    await page.getByRole('dialog').getByRole('combobox').fill('pdf-forms');
    await page.keyboard.press('Enter');
    await expect(details(page).getByRole('heading')).toHaveText('pdf-forms');
    await button(page, 'More actions').click();
    await page.getByRole('menuitem', { name: 'Disable…' }).click();
    await applyPlan(page);
    await expect(stateCells(page, 'pdf-forms').first()).toHaveText('Disabled');
  });

  await button(page, 'Create…').click();
  await page.getByLabel('ID', { exact: true }).fill('audit');
  await page.getByRole('dialog').getByLabel('Description').fill('Audits the prices');
  await page.getByRole('dialog').getByRole('textbox').last().fill('Check each price.');
  await button(page.getByRole('dialog'), 'Create…').click();
  await applyPlan(page);
  await expect(details(page).getByRole('heading')).toHaveText('audit');
});
