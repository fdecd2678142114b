import fs from 'node:fs';
import type { Page } from '@playwright/test';
import { markdown } from '../support/world.ts';
import { expect, test } from './support/fixtures.ts';
import { holdReplies, recordIpc } from './support/ipc.ts';
import { overflows } from './support/overflow.ts';
import { applyPlan, planDialog } from './support/plans.ts';
import { unruly } from './support/servers.ts';
import { claudeSessions } from './support/transcripts.ts';
import {
  axeViolations,
  button,
  details,
  region,
  rowOf,
  showView,
  stateCells,
  switcher,
  viewAs,
} from './support/window.ts';

const names = (page: Page) => page.getByRole('treegrid').getByRole('rowheader');
const heading = (page: Page, name: string) => page.getByRole('treegrid').getByRole('columnheader', { name });
const figure = (page: Page, id: string, column: string) => rowOf(page, id).locator(`[data-column=${column}]`);
const skill = (name: string, sentences: number) =>
  markdown(`name: ${name}\ndescription: ${'Helps with one kind of work. '.repeat(sentences)}`, 'Follow these steps.');

async function expectSound(page: Page) {
  expect.soft(await overflows(page)).toEqual([]);
  expect.soft(await axeViolations(page)).toEqual([]);
}

test('costs are measured and ranked, use is read once asked for, and what is never used goes off', async ({
  world,
  launch,
}) => {
  const started = world.path('started');
  world.write({
    'ws/.git/HEAD': 'ref: refs/heads/main\n',
    'ws/CLAUDE.md': 'Prices are whole cents. '.repeat(10),
    'ws/.agents/mcp.json': { json: { mcpServers: { tickets: { ...unruly(), env: { MARKER: started } } } } },
    'home/.agents/mcp.json': { json: { mcpServers: { docs: unruly(), broken: { command: 'no-such-program' } } } },
    'home/.claude/skills/commit/SKILL.md': skill('commit', 3),
    'home/.claude/skills/pdf/SKILL.md': skill('pdf', 20),
    'home/.claude/skills/slides/SKILL.md': skill('slides', 1),
  });
  const longAgo = new Date(2020, 0);
  for (const name of world.list()) fs.utimesSync(world.path(name), longAgo, longAgo);
  const days = [1, 2, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19];
  world.write(claudeSessions(world.ws, days, [{ name: 'Skill', input: { skill: 'commit' } }]));
  const { app, page } = await launch({ workspace: world.ws });
  await page.setViewportSize({ width: 900, height: 600 });
  const sent = await recordIpc(app);
  const usageReplies = async () => (await sent()).filter(({ name }) => name.includes('usage.'));

  await test.step('servers are unknown until measured, and an unapproved one is not started', async () => {
    await expect(page.getByText(/MCP servers is unknown: .*docs/)).toBeVisible();
    await button(page, 'Measure').click();
    await expect(page.getByRole('button', { name: /^Dotdeck: MCP servers [\d,]+ tokens/ })).toBeVisible();
    await expect(page.getByRole('alert')).toContainText('broken could not be measured.');
    await expect(page.getByText('Not started without your approval: tickets.')).toBeVisible();
    await expectSound(page);
  });

  await test.step('a part of a bar opens its entries, ranked', async () => {
    await page.getByRole('button', { name: /^Claude Code: Skills [\d,]+ tokens/ }).press('Enter');
    await expect(names(page)).toHaveText(['pdf', 'commit', 'slides']);
    await page.getByLabel('Kind').selectOption('');
    await expect(names(page).first()).toHaveText('pdf');
    await expect(names(page).nth(1)).toHaveText('CLAUDE.md');
    await page.getByLabel('Kind').selectOption('skill');
    await button(page, 'Tokens').press('Enter');
    await expect(heading(page, 'Tokens')).toHaveAttribute('aria-sort', 'ascending');
    await expect(names(page)).toHaveText(['slides', 'commit', 'pdf']);
  });

  await test.step('no transcript is read until the column is on', async () => {
    await button(page, 'Used').click();
    await expect(page.getByRole('alertdialog')).toContainText('keeps only counts, and sends nothing');
    await button(page, 'Cancel').click();
    await page.getByLabel('State', { exact: true }).selectOption('never-used');
    expect(await usageReplies()).toEqual([]);
    await button(page, 'Turn on').click();
    await expect(region(page, 'Sessions examined')).toContainText('12 sessions on 12 days');
    await expect(names(page)).toHaveText(['slides', 'pdf']);
    expect(await usageReplies()).not.toEqual([]);
    await page.getByLabel('Period').selectOption('7');
    await expect(page.getByText(/takes 10 sessions on 5 days, and Claude Code has 2 sessions on 2 days/)).toBeVisible();
    await expect(figure(page, 'pdf', 'uses')).toHaveText('0 times');
    await page.getByLabel('Select all').check();
    await expect(region(page, 'Selected entries')).toContainText('2 selected, which may still be needed.');
    await page.getByLabel('Period').selectOption('30');
    await expect(figure(page, 'pdf', 'uses')).toHaveText('Never');
    await expect(page.getByText('may still be needed')).toHaveCount(0);
  });

  await test.step('the selection says what it saves, goes off, and comes back', async () => {
    await expect(region(page, 'Selected entries')).toContainText(
      /2 selected\. .*can save about \d{3} .* in Claude Code/,
    );
    await expectSound(page);
    await button(page, 'Disable…').click();
    await expect(planDialog(page)).toContainText('Tokens in every request');
    await applyPlan(page);
    await expect(page.getByText('Nothing matches')).toBeVisible();
    await button(page, 'Clear filters').click();
    await expect(stateCells(page, 'pdf').first()).toHaveText('Disabled');
    await expect(figure(page, 'commit', 'uses')).toHaveText('12 times');
    await button(page, 'Undo…').click();
    await applyPlan(page);
    await expect(figure(page, 'pdf', 'uses')).toHaveText('Never');
  });

  await test.step("one of a server's tools is switched off, and unknown use is not called none", async () => {
    await viewAs(page, 'Dotdeck');
    await expect(figure(page, 'docs', 'uses')).toHaveText('Unknown');
    await expect(figure(page, 'broken', 'tokens')).toHaveText('Unknown');
    await rowOf(page, 'docs').getByRole('rowheader').click();
    await button(details(page), 'Actions for crash').click();
    await page.getByRole('menuitem', { name: 'Disable everywhere…' }).click();
    await applyPlan(page);
    await expect(rowOf(page, 'crash')).toContainText('Disabled');
  });

  await test.step('a reading shows its progress, and can be cancelled and taken up again', async () => {
    await viewAs(page, 'Claude Code');
    const release = await holdReplies(app, 'usage.read');
    // A reading of 30 days may still be under way. It passes over a file this old, which leaves bytes for the next.
    const older = claudeSessions(world.ws, [60], [{ name: 'Skill', input: { skill: 'commit' } }]);
    const savedAt = new Date(Date.now() - 60 * 24 * 60 * 60 * 1000);
    world.write({ 'older.jsonl': Object.values(older).join('') });
    fs.utimesSync(world.path('older.jsonl'), savedAt, savedAt);
    fs.renameSync(world.path('older.jsonl'), world.path(Object.keys(older).join('')));
    await page.getByLabel('Period').selectOption('90');
    const bar = region(page, 'Sessions examined');
    await expect(bar.getByRole('progressbar')).toBeVisible();
    await button(bar, 'Cancel').click();
    await release();
    await expect(bar).toContainText('The reading was cancelled.');
    await button(bar, 'Read on').click();
    await expect(figure(page, 'commit', 'uses')).toHaveText('13 times');
    await viewAs(page, 'Dotdeck');
  });

  await page.reload();
  await button(page, 'Turn off').click();
  await page.reload();
  await expect(figure(page, 'docs', 'tokens')).toHaveText(/^\d+$/);
  await expect(region(page, 'Sessions examined')).toHaveCount(0);
  expect(fs.existsSync(started)).toBe(false);
});

test("the example's entries are disabled with no change to the user's configuration", async ({ world, launch }) => {
  const { page } = await launch();
  await button(page, 'Open the example').click();
  await expect(switcher(page)).toContainText('Example');
  await showView(page, 'Layers');
  await viewAs(page, 'Dotdeck');
  await page.getByLabel('Kind').selectOption('skill');
  for (const id of ['release', 'commit-message']) {
    await page.getByLabel('Select all').check();
    if (id === 'commit-message') await page.getByLabel('Where the change holds').selectOption('everywhere');
    await button(page, 'Disable…').click();
    await applyPlan(page);
    await expect(rowOf(page, id)).toContainText('Disabled');
  }
  expect(world.exists('app/config.toml')).toBe(false);
});
