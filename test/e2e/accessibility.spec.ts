import { once } from 'node:events';
import { createServer } from 'node:http';
import type { Page } from '@playwright/test';
import { markdown, skill } from '../support/world.ts';
import { expect, test } from './support/fixtures.ts';
import { overflows } from './support/overflow.ts';
import { applyPlan } from './support/plans.ts';
import { unruly } from './support/servers.ts';
import { axeViolations, button, details, rowOf, showView, switcher } from './support/window.ts';

/** Each view, with something that shows once it has loaded. */
const VIEWS = {
  Overview: '.prompt-part',
  Layers: '.markdown',
  Problems: '.cm-line',
  Approvals: '.audit-examined',
  Chat: '.composer',
  Tasks: '.task-times',
  'MCP servers': '.server-head',
  Knowledge: '.knowledge-text',
  Sync: '.sync-headline',
  Settings: '.variables',
};

/** The view, the button that opens a dialog or menu there, and something that shows once that has loaded. */
const POPUPS: [view: string, opener: string | RegExp, loaded: string][] = [
  ['Overview', /^Workspace: /, '.menu-item'],
  ['Overview', /^Search/, '[cmdk-item]'],
  ['Layers', 'Create…', 'textarea'],
  ['Layers', 'Edit', '.cm-line'],
  ['Layers', 'More actions', '.menu-item'],
  ['Layers', 'History of changes', '.empty-state'],
  ['Problems', /^Fix all/, '.file-change'],
  ['Approvals', /^Review task/, '.grants'],
  ['Approvals', 'Revoke all…', 'p'],
  ['Approvals', /^Accept all/, 'p'],
  ['Chat', 'What the model received', 'li'],
  ['Chat', 'Delete session', 'p'],
  ['Tasks', 'New schedule…', '.grants'],
  ['Tasks', 'All runs', 'p'],
  ['Knowledge', 'Add entry…', 'textarea'],
  ['Sync', 'Export…', '.export-tool'],
];

const long = (word: string) => word.padEnd(200, 'w');
const popup = (page: Page) => page.locator('[role=dialog], [role=alertdialog], [role=menu]');

async function expectSound(page: Page, name: string) {
  expect.soft(await overflows(page), name).toEqual([]);
  expect.soft(await axeViolations(page), name).toEqual([]);
}

async function checkViews(page: Page) {
  for (const [view, loaded] of Object.entries(VIEWS)) {
    await showView(page, view);
    await expect(page.locator(loaded).first()).toBeVisible();
    await expectSound(page, view);
  }
}

async function ask(page: Page, message: string) {
  await showView(page, 'Chat');
  await page.getByRole('textbox', { name: 'Message' }).fill(message);
  await button(page, 'Send').click();
  await expect(button(page, 'What the model received')).toBeVisible();
}

test('every view of the example passes axe in the dark, and a comparison in both schemes', async ({ launch }) => {
  const { page } = await launch({ colorScheme: 'dark' });
  await button(page, 'Open the example').click();
  await checkViews(page);

  await showView(page, 'Layers');
  await rowOf(page, 'code-review').getByRole('rowheader').click();
  await page.getByRole('tab', { name: 'Compare' }).click();
  await expect(page.locator('.cm-changedText').first()).toBeVisible();
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await expectSound(page, 'Compare');
  }
});

test('every view and dialog passes axe and fits the smallest window, with long names', async ({
  world,
  model,
  launch,
}) => {
  test.slow();
  const root = `${long('workspace')}/.agents`;
  world.write({
    'app/config.toml': `${model.config}delegation = true\n`,
    [`${root}/agents.md`]: long('rule'),
    [`${root}/skills/${long('skill')}/skill.md`]: skill(long('about'), long('step')),
    [`${root}/mcp.json`]: { json: { mcpServers: { [long('server')]: { command: long('command') } } } },
    [`${long('workspace')}/.claude/settings.json`]: {
      json: { env: { [long('NAME')]: long('value') }, hooks: { [long('Event')]: [{ command: long('hook') }] } },
    },
    [`${root}/tasks/${long('task')}/task.md`]: markdown('intervalMinutes: 600', long('prompt')),
    [`${root}/agents/${long('agent')}/agent.md`]: skill(long('about')),
    [`${root}/memories/${long('memory')}.md`]: markdown(`title: ${long('title')}\ntags: [${long('topic')}]`, 'A fact.'),
  });
  model.answer(long('answer'));
  const { page } = await launch({ workspace: world.path(long('workspace')) });
  await page.setViewportSize({ width: 900, height: 600 });
  await ask(page, long('session'));
  await page.getByRole('textbox', { name: 'Session title' }).fill(long('session'));
  await checkViews(page);

  for (const [view, name, loaded] of POPUPS) {
    await showView(page, view);
    const opener = page.getByRole('button', { name, exact: true }).first();
    await opener.press('Enter');
    await expect(popup(page).locator(loaded).first()).toBeVisible();
    await expectSound(page, `${view}: ${name}`);
    await page.keyboard.press('Escape');
    await expect.soft(opener, `${view}: ${name}`).toBeFocused();
  }

  await showView(page, 'Chat');
  await button(page, 'More actions').press('Enter');
  await page.getByRole('menuitem', { name: 'Always allowed tools' }).press('Enter');
  await expect(page.getByRole('dialog').locator('p')).toBeVisible();
  await expectSound(page, 'Always allowed');
  await page.keyboard.press('Escape');
  await expect(button(page, 'More actions')).toBeFocused();
  await button(page, 'What the model received').press('Enter');
  await page.getByRole('button', { name: 'config.toml' }).first().press('Enter');
  await expect(page.locator('.sheet .cm-line').first()).toBeVisible();
  await expectSound(page, 'Source');
  await page.keyboard.press('Escape');
  await expect(popup(page)).toHaveCount(1);
  await page.keyboard.press('Escape');

  await showView(page, 'Layers');
  for (const kind of ['skill', 'server', 'agent', 'task', 'memory']) {
    await rowOf(page, long(kind)).click();
    await expect(details(page).getByRole('heading').first()).toHaveText(long(kind));
    await expectSound(page, `Layers: ${kind}`);
  }
});

test('the keyboard alone adds, approves and starts a server, and the focus is never lost', async ({
  world,
  launch,
}) => {
  world.write({ 'ws/.agents/skills/lint/SKILL.md': skill('Lints.') });
  const { page } = await launch({ workspace: world.ws });
  const { keyboard } = page;
  async function tabTo(role: 'button' | 'textbox', name: string | RegExp) {
    const target = page.getByRole(role, { name, exact: true }).first();
    await expect(target).toBeVisible();
    for (let presses = 0; presses < 30 && !(await target.evaluate((one) => one.matches(':focus'))); presses++) {
      await keyboard.press('Tab');
    }
    await expect(target).toBeFocused();
  }
  async function activate(name: string | RegExp) {
    await tabTo('button', name);
    await keyboard.press('Space');
  }
  await expect(switcher(page)).toHaveText('ws');
  await keyboard.press('ControlOrMeta+k');
  await expect(popup(page).getByRole('combobox')).toBeFocused();
  await keyboard.type('layers\n');
  await expect(page.getByRole('treegrid')).toBeFocused();

  await keyboard.press('ControlOrMeta+7');
  await activate('New server…');
  const { command, args } = unruly();
  for (const [name, text] of Object.entries({ ID: 'mine', Command: command, Arguments: args.join('\n') })) {
    await tabTo('textbox', name);
    await keyboard.insertText(text);
  }
  await keyboard.press('ControlOrMeta+Enter');
  await activate('Apply');
  await expect(page.locator('main :focus')).toBeVisible();
  await activate('Review MCP server mine');
  await activate('Approve');
  await expect(details(page)).toBeFocused();
  await activate('Start');
  await expect(details(page)).toContainText('Running');
  await expect(button(page, 'Stop')).toBeFocused();
});

test('markup, a remote image and terminal escapes in a skill stay text', async ({ world, model, launch }) => {
  const requests: string[] = [];
  const server = createServer((request, response) => response.end(String(requests.push(request.url))));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const image = `http://127.0.0.1:${server.address().port}/pixel.png`;
  const script = '<script>window.ran = true</script>';
  const text = `${script} <img src=${image}> ![pixel](${image}) \u001b[31mred\u001b]0;title\u0007`;
  world.write({
    'app/config.toml': model.config,
    'home/.agents/skills/odd/SKILL.md': skill('Plain.'),
    'ws/.agents/agents.md': 'Use tabs.',
    'ws/.agents/skills/odd/skill.md': skill(JSON.stringify(text), `${script}\n\nThen ${text}`),
  });
  model.answer(`Done ${text}`);
  const { page } = await launch({ workspace: world.ws });
  async function expectText(selector: string) {
    await expect(page.locator(selector).last()).toContainText(script);
    await expect(page.locator(selector).last()).toContainText('[31mred');
    await expect(page.locator('body script, img[src^=http]')).toHaveCount(0);
  }

  await showView(page, 'Layers');
  await rowOf(page, 'odd').getByRole('gridcell').last().click();
  await expectText('.entry-fields');
  await expectText('.markdown');
  for (const tab of ['Source', 'Compare']) {
    await page.getByRole('tab', { name: tab }).click();
    await expectText('.cm-content');
  }
  await button(page, 'Edit').click();
  await expectText('.editor');
  await page.keyboard.press('Escape');
  await showView(page, 'Problems');
  await page.getByRole('option', { name: 'skill_file_name' }).click();
  await expectText('.cm-content');
  await ask(page, '/odd now');
  await expectText('[role=log]');

  await showView(page, 'Layers');
  await rowOf(page, 'odd').getByRole('gridcell').last().click();
  await button(page, 'More actions').click();
  await page.getByRole('menuitem', { name: /Delete/ }).click();
  await expectText('.diff');
  await applyPlan(page);
  expect([await page.evaluate(() => 'ran' in window), requests]).toEqual([false, []]);
  server.close();
});
