import { expect, test } from './support/fixtures.ts';
import { axeViolations, button, details, region, showView } from './support/window.ts';

test('Problems lists what is missing on this machine, until it is there', async ({ world, launch }) => {
  const remote = { url: 'https://example.com/mcp', headers: { Authorization: 'Bearer ${TEAM_KEY}' } };
  const marking = { program: `#!/bin/sh\ntouch "${world.path('marker')}"\n` };
  world.write({
    // Only the login shell has this folder on its PATH.
    'home/.profile': `export PATH="${world.path('bin')}:$PATH"\n`,
    'bin/present': marking,
    'ws/.agents/mcp.json': { json: { mcpServers: { remote } } },
    'ws/.mcp.json': { json: { mcpServers: { one: { command: 'present' }, two: { command: 'later' } } } },
  });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Problems');
  const machine = region(page, 'On this machine');
  const rows = machine.getByRole('option');
  await expect(rows).toHaveText([/later is not on the PATH.*Claude Code/, /TEAM_KEY is not set.*Dotdeck/]);
  await expect(page.getByRole('navigation').getByRole('button', { name: 'Problems' })).toHaveText('Problems2');
  await expect(page.getByText('No problems')).toBeHidden();
  await expect(details(page).locator('[aria-current=location]')).toHaveText('"command": "later"');
  expect(await axeViolations(page)).toEqual([]);

  world.write({ 'bin/later': marking });
  await page.evaluate(() => dispatchEvent(new Event('focus')));
  await expect(rows).toHaveCount(1);
  await button(page, 'Set in Settings').click();
  await expect(page.getByText('TEAM_KEY').first()).toBeVisible();

  await showView(page, 'Problems');
  world.write({ 'ws/.agents/mcp.json': { json: { mcpServers: {} } } });
  await expect(page.getByText('No problems')).toBeVisible();
  await machine.getByText('Nothing missing').click();
  await expect(machine.getByText('Examined 2 MCP servers')).toBeVisible();
  expect(world.exists('marker')).toBe(false);
});

test('a dangling link is in both lists, and counts once', async ({ world, launch }) => {
  world.write({ 'ws/.agents/skills/old': { link: '../../gone' } });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Problems');
  const missing = page.getByRole('listbox', { name: 'Missing on this machine' });
  await expect(missing).toContainText('A link leads to gone');
  await expect(details(page)).toContainText('Unreadable file or folder');
  await expect(button(details(page), 'Edit')).toBeHidden();
  await expect(page.getByRole('navigation').getByRole('button', { name: 'Problems' })).toHaveText('Problems1');
  await missing.press('ArrowDown');
  await expect(details(page)).toContainText('Dangling link');
});
