import { spawnSync } from 'node:child_process';
import { CLI, markdown } from '../support/world.ts';
import { expect, test } from './support/fixtures.ts';
import { applyPlan, planDialog } from './support/plans.ts';
import { button, details, showView } from './support/window.ts';

const named = (name: string, body = 'Steps.') => markdown(`name: ${name}\ndescription: Does it.`, body);

test('an undo asks about the file that was edited since', async ({ world, launch }) => {
  for (const id of ['a', 'b', 'c']) world.write({ [`ws/.agents/agents/${id}/agent.md`]: named(id) });
  world.write({ 'home/.agents/skills/g/SKILL.md': markdown('description: Global.'), other: { folder: true } });
  await world.run(['check', '--fix', '--global'], { cwd: 'other' });
  await world.run(['export', '--to', 'claude-code', '--write']);
  world.write({ 'ws/.claude/agents/b.md': 'By hand.\n' });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Layers');
  await button(page, 'History of changes').click();
  await expect(page.getByText(`made in ${world.path('other')}`)).toBeVisible();

  await button(page, 'Undo: Export to Claude Code').click();
  await expect(planDialog(page).getByRole('checkbox')).not.toBeChecked();
  await applyPlan(page);
  expect([world.exists('ws/.claude/agents/a.md'), world.read('ws/.claude/agents/b.md')]).toEqual([false, 'By hand.\n']);
  await expect(page.getByText('Partly undone', { exact: true })).toBeVisible();

  await button(page, 'Undo: Export to Claude Code').click();
  await page.getByRole('checkbox', { name: /Discard the edits/ }).check();
  await expect(planDialog(page).getByRole('deletion')).toHaveText('By hand.');
  await applyPlan(page);
  expect(world.exists('ws/.claude')).toBe(false);
});

test('a change that a kill cut short is pointed out until it is undone', async ({ world, launch }) => {
  for (const id of ['a', 'b'])
    world.write({
      [`ws/.agents/skills/${id}/SKILL.md`]: named(id),
      [`ws/.claude/skills/${id}/SKILL.md`]: named(id, 'New.'),
    });
  world.write({
    'kill.cjs': `const fs = require('node:fs'); const { renameSync } = fs;
      fs.renameSync = (from, to) => /b.SKILL/.test(to) ? process.kill(process.pid, 'SIGKILL') : renameSync(from, to);`,
  });
  const call = ['import', '--from', 'claude-code', '--on-conflict', 'replace', '--write'];
  spawnSync(process.execPath, ['--require', world.path('kill.cjs'), CLI, ...call], { cwd: world.ws, env: world.env });
  const { page } = await launch({ workspace: world.ws });
  await expect(page.getByText('was cut short')).toBeVisible();
  await button(page, 'Undo…').click();
  await applyPlan(page);
  await expect(page.getByText('was cut short')).toBeHidden();
  expect(world.read('ws/.agents/skills/a/SKILL.md')).toBe(named('a'));
});

test('Fix all leaves out a fix that can change the meaning', async ({ world, launch }) => {
  const khmer = 'ភាសា\u200bខ្មែរ\n';
  const mcpServers = { weather: { command: 'x', env: { API_KEY: 'weather-7Hq2Lm9xT4' } } };
  world.write({ 'ws/.agents/agents.md': khmer, 'ws/.agents/mcp.json': { json: { mcpServers } } });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Problems');
  await button(page, 'Fix all (1)…').click();
  await expect(planDialog(page)).toContainText('removed-secrets');
  await applyPlan(page);
  expect(world.read('ws/.agents/agents.md')).toBe(khmer);
  await expect(details(page)).toContainText('can change the meaning');
  await expect(page.getByRole('button', { name: /Fix all/ })).toBeHidden();
});
