import { execFileSync } from 'node:child_process';
import { skill } from '../support/world.ts';
import { expect, test } from './support/fixtures.ts';
import { details, rowOf, showView, stateCells, switcher } from './support/window.ts';

const REVIEW = 'ws/.agents/skills/review/SKILL.md';
const TWO_REVIEWS = {
  'home/.agents/skills/review/SKILL.md': skill('Reviews code', 'Check style only.'),
  [REVIEW]: skill('Reviews code', 'Check style and tests.'),
};

test('a dropped folder shows the winner beside what it shadows', async ({ world, launch }) => {
  world.write(TWO_REVIEWS);
  const { page, drop } = await launch();
  await expect(switcher(page)).toBeVisible();
  await drop(world.ws);
  await expect(switcher(page)).toHaveText('ws');
  await showView(page, 'Layers');

  await expect(stateCells(page, 'review')).toHaveText(['Shadowed', 'In effect']);
  await expect(details(page)).toContainText('Replaces the global skill.');
  await expect(page.getByRole('tabpanel')).toContainText('Check style and tests.');

  await page.getByRole('treegrid').press('ArrowLeft');
  await expect(details(page)).toContainText('Replaced by the workspace skill');
  await page.getByRole('tab', { name: 'Compare' }).click();
  await expect(page.locator('.cm-deletedChunk')).toHaveText('Check style only.');
  await expect(page.locator('.cm-changedLine')).toHaveText('Check style and tests.');
});

test('the view follows an edit on disk', async ({ world, launch }) => {
  world.write(TWO_REVIEWS);
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Layers');
  await expect(page.getByRole('tabpanel')).toContainText('Check style and tests.');

  world.write({ [REVIEW]: skill('Reviews code', 'Only the body changed.') });
  await expect(page.getByRole('tabpanel')).toContainText('Only the body changed.');

  world.remove(REVIEW);
  await expect(stateCells(page, 'review')).toHaveText(['In effect']);
  await expect(page.getByRole('tabpanel')).toContainText('Check style only.');
});

test('a .agents folder may appear and go', async ({ world, launch }) => {
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Layers');
  await expect(page.getByText('No entries here yet')).toBeVisible();
  world.write({ [REVIEW]: skill('Reviews code') });
  await expect(rowOf(page, 'review')).toBeVisible();
  world.remove('ws/.agents');
  await expect(page.getByText('No entries here yet')).toBeVisible();
});

test('git checkout swaps the folder, and later edits are still seen', async ({ world, launch }) => {
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: world.ws,
      env: world.env,
    });
  const commit = () => [git('add', '.'), git('commit', '-qm', 'Skills')];
  const deploy = 'ws/.agents/skills/deploy/SKILL.md';
  git('init', '-qb', 'first');
  world.write({ [deploy]: skill('Ships it') });
  commit();
  git('checkout', '-qb', 'second');
  world.remove('ws/.agents');
  world.write({ [REVIEW]: skill('Reviews code') });
  commit();

  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Layers');
  await expect(rowOf(page, 'review')).toBeVisible();
  git('checkout', '-q', 'first');
  await expect(page.getByRole('rowheader')).toHaveText([/^deploy/]);
  world.write({ [deploy]: skill('Edited after the swap') });
  await expect(details(page)).toContainText('Edited after the swap');
});

test('a long list is virtual, and the keyboard, search and palette reach all of it', async ({ world, launch }) => {
  const ids = Array.from({ length: 2000 }, (_, index) => `skill-${String(index).padStart(4, '0')}`);
  world.write(Object.fromEntries(ids.map((id) => [`ws/.agents/skills/${id}/SKILL.md`, skill(`About ${id}`)])));
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Layers');
  const grid = page.getByRole('treegrid');

  await grid.press('End');
  await expect(rowOf(page, 'skill-1999')).toBeInViewport();
  expect(await page.getByRole('row').count()).toBeLessThan(100);
  const scrollTop = () => grid.evaluate((list) => list.scrollTop);
  await grid.evaluate((list) => list.scrollTo(0, 20_000));
  await expect(rowOf(page, 'skill-1999')).not.toBeInViewport();
  await expect(rowOf(page, 'skill-1998')).toHaveCount(0);
  const rowCount = Number(await grid.getAttribute('aria-rowcount'));
  world.write({ 'ws/.agents/skills/above/SKILL.md': skill('Comes first') });
  await expect(grid).toHaveAttribute('aria-rowcount', String(rowCount + 1));
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  expect(await scrollTop()).toBe(20_000);
  await grid.press('Home');
  await grid.press('ArrowLeft');
  await expect(page.getByRole('rowheader')).toHaveCount(0);

  await page.getByRole('searchbox').fill('0042');
  await expect(page.getByRole('rowheader')).toHaveText([/^skill-0042/]);

  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('dialog').getByRole('combobox').fill('skill-1234');
  await expect(page.getByRole('dialog').getByRole('option')).toHaveCount(1);
  await page.keyboard.press('Enter');
  await expect(rowOf(page, 'skill-1234')).toBeInViewport();
  await expect(details(page)).toContainText('About skill-1234');
});

test('an agent says so when delegation is off', async ({ world, launch }) => {
  world.write({ 'ws/.agents/agents/helper.md': skill('Helps out') });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Layers');
  await expect(details(page)).toContainText('Delegation is off');
});

test('a global server is in use until the workspace one of its name is approved', async ({ world, launch }) => {
  const docs = (value: string) => ({ json: { mcpServers: { docs: { command: 'srv', env: { MODE: value } } } } });
  world.write({ 'home/.agents/mcp.json': docs('first-value'), 'ws/.agents/mcp.json': docs('second-value') });
  const { page } = await launch({ workspace: world.ws });
  await expect(page.getByRole('main').getByRole('button', { name: 'MCP servers' })).toHaveText('MCP servers1 of 2');
  await showView(page, 'Layers');
  const cells = stateCells(page, 'docs');
  await expect(cells).toHaveText(['In effect', 'Approve…']);
  await expect(details(page)).toContainText('Replaces the global MCP server once approved.');
  await cells.first().getByRole('button').click();
  await expect(details(page)).toContainText('In use until the workspace MCP server of its name is approved.');
  await page.getByRole('tab', { name: 'Compare' }).click();
  await expect(page.locator('.cm-changedLine')).toContainText('"MODE": "***"  (another value)');
  expect((await world.run(['inspect'])).stdout).toContain('once approved. Until then this one applies.');

  const [{ fingerprint }] = await world.json('trust', 'list');
  await world.run(['trust', 'approve', 'mcp-server', 'docs', '--fingerprint', fingerprint]);
  await expect(cells).toHaveText(['Shadowed', 'In effect']);
});

test('two entries are called the same only if all their files are', async ({ world, launch }) => {
  for (const root of ['home', 'ws']) {
    world.write({
      [`${root}/.agents/skills/equal/SKILL.md`]: skill('Is equal'),
      [`${root}/.agents/skills/lint/SKILL.md`]: skill('Lints'),
      [`${root}/.agents/skills/lint/run.sh`]: `echo ${root}`,
      [`${root}/.agents/agents/scout/agent.md`]: skill('Explores'),
      [`${root}/.agents/agents/scout/config.json`]: { json: { tools: [root === 'ws' ? 'shell' : 'read_file'] } },
    });
  }
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Layers');
  await page.getByRole('tab', { name: 'Compare' }).click();
  const shown = {
    equal: /The two are the same\./,
    lint: /They differ, but not in SKILL\.md\.run\.shDiffers/,
    scout: /They differ, but not in agent\.md\.config\.json.*read_file.*shell/,
  };
  for (const [id, text] of Object.entries(shown)) {
    await rowOf(page, id).getByRole('rowheader').click();
    await expect(page.getByRole('tabpanel')).toContainText(text);
  }
});
