import { realpathSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { GLOBAL, skillIn } from '../support/samples.ts';
import { markdown } from '../support/world.ts';
import { expect, test } from './support/fixtures.ts';
import { axeViolations, button, details, region, rowOf, showView, viewAs } from './support/window.ts';

const SECRET = 'ghp_0123456789abcdefghijklmnopqrstuvwxyz';
const allTools = (page: Page) => page.getByRole('checkbox', { name: 'All tools' });
const COLUMNS = ['Claude Code', 'Codex', 'Cursor', 'Gemini CLI', 'VS Code', 'OpenCode'];
const servers = (mcpServers: object) => ({ json: { mcpServers } });
const cell = (page: Page, id: string, tool: string) => rowOf(page, id).getByRole('gridcell').nth(COLUMNS.indexOf(tool));

async function apply(page: Page) {
  await button(page, 'Apply').click();
  await expect(page.getByRole('dialog')).toHaveCount(0);
}

async function showEntries(page: Page) {
  await showView(page, 'Sync');
  await page.getByRole('tab', { name: 'Entries' }).click();
}

async function undo(page: Page) {
  await button(page, 'Undo…').click();
  await apply(page);
}

test('a workspace imports with a conflict and a secret, links a skill, and undoes both', async ({ world, launch }) => {
  world.write({
    ...skillIn('ws/.agents/skills/review'),
    'ws/.agents/mcp.json': servers({ docs: { command: 'docs-server' } }),
    'ws/.mcp.json': servers({
      docs: { command: 'other-docs' },
      github: { command: 'github-server', env: { GITHUB_TOKEN: SECRET, LOG_LEVEL: 'info' } },
      unwanted: { command: 'noise' },
      empty: {},
    }),
    'ws/.cursor/mcp.json': '{ "mcpServers": {',
  });
  const before = world.read('ws/.agents/mcp.json');
  const { page } = await launch({ workspace: world.ws });
  await showEntries(page);
  await expect(page.getByRole('columnheader')).toHaveText(['Entry', 'Claude Code', 'Cursor']);
  await allTools(page).check();
  await expect(cell(page, 'review', 'Codex')).toHaveText('Read natively');
  await expect(cell(page, 'review', 'Claude Code')).toHaveText('Missing');
  await cell(page, 'docs', 'Codex').click();
  await expect(details(page)).toContainText(/Not exported.*approv/);
  expect(await axeViolations(page)).toEqual([]);

  await page.getByRole('tab', { name: 'Import' }).click();
  await page.getByRole('option', { name: 'Cursor' }).click();
  await expect(page.getByRole('alert')).toContainText('mcp.json');
  await page.getByRole('option', { name: 'Claude Code' }).click();
  await expect(region(page, 'Cannot be imported')).toContainText(/empty.*command/);
  await region(page, 'Additions').getByRole('checkbox', { name: 'unwanted' }).uncheck();
  await region(page, 'Conflicts').getByRole('combobox').selectOption('rename');
  await region(page, 'Conflicts').getByRole('textbox').fill('their-docs');
  expect(await axeViolations(page)).toEqual([]);
  await button(page, 'Import 2 items…').click();
  await expect(page.getByRole('dialog')).toContainText('Set GITHUB_TOKEN');
  expect(await page.content()).not.toContain(SECRET);
  expect(await axeViolations(page)).toEqual([]);
  await apply(page);
  const imported = JSON.parse(world.read('ws/.agents/mcp.json')).mcpServers;
  expect(Object.keys(imported).sort()).toEqual(['docs', 'github', 'their-docs']);
  expect(imported.github.env).toEqual({ GITHUB_TOKEN: `\${GITHUB_TOKEN}`, LOG_LEVEL: 'info' });
  const github = page.getByRole('checkbox', { name: 'Import github' });
  await expect(github).toBeHidden();
  await undo(page);
  await expect(github).toBeVisible();
  expect(world.read('ws/.agents/mcp.json')).toBe(before);

  await button(page, 'Select none').click();
  await region(page, 'Conflicts').getByRole('combobox').selectOption('replace');
  await button(page, 'Import 1 item…').click();
  await apply(page);
  await expect(region(page, 'Conflicts')).toBeHidden();
  expect(JSON.parse(world.read('ws/.agents/mcp.json')).mcpServers).toEqual({
    docs: { transport: 'stdio', command: 'other-docs' },
  });
  await undo(page);

  await showView(page, 'Layers');
  await viewAs(page, 'Dotdeck');
  await rowOf(page, 'review').click();
  const reach = page.getByRole('list', { name: 'In other tools' });
  const inClaude = reach.getByRole('listitem').filter({ hasText: 'Claude Code' });
  await expect(inClaude).toContainText('Ignored');
  expect(await axeViolations(page)).toEqual([]);
  await inClaude.getByRole('button', { name: /^Link/ }).click();
  await apply(page);
  await expect(inClaude).toContainText('Loaded');
  expect(realpathSync(world.path('ws/.claude/skills/review'))).toBe(world.path('ws/.agents/skills/review'));
  await undo(page);
  await expect(inClaude).toContainText('Ignored');
  expect(world.exists('ws/.claude/skills/review')).toBe(false);
});

test('user files get one cell or chosen tools, and a hand edit only after a yes', async ({ world, launch }) => {
  const [claude, cursor] = ['home/.claude.json', 'home/.cursor/mcp.json'];
  world.write({
    ...skillIn(`${GLOBAL}/skills/${'long-name-'.repeat(19)}end`),
    [`${GLOBAL}/mcp.json`]: servers({
      docs: { command: 'docs-server', env: { TOKEN: `\${TOKEN}` }, timeout: 5000 },
      events: { command: 'events-server', args: [`--team=\${TEAM}`] },
    }),
    [cursor]: servers({ events: { command: 'by-hand' } }),
  });
  const serversIn = (file: string) => JSON.parse(world.read(file)).mcpServers;
  const { page } = await launch({ workspace: world.ws });
  await showEntries(page);
  await expect(page.getByText('Nothing to share yet')).toBeVisible();
  await page.getByRole('combobox', { name: 'Scope' }).selectOption('global');
  await allTools(page).check();

  await test.step('the keyboard walks the cells, and Enter exports one', async () => {
    await cell(page, 'docs', 'Claude Code').click();
    await expect(details(page)).toContainText('Not carried: timeout');
    await expect(cell(page, 'docs', 'Claude Code').getByRole('img')).toHaveAccessibleName('Not carried: timeout');
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('ArrowRight');
    await expect(details(page)).toContainText(/events.*Codex.*Not supported.*(variable|TEAM)/);
    expect(await axeViolations(page)).toEqual([]);
    await page.keyboard.press('ArrowLeft');
    await page.keyboard.press('Enter');
    await apply(page);
    await expect(cell(page, 'events', 'Claude Code')).toHaveText('In sync');
    await expect(page.getByRole('grid')).toBeFocused();
    expect(Object.keys(serversIn(claude))).toEqual(['events']);
  });

  await test.step('chosen tools get everything, except what was written by hand', async () => {
    await button(page, 'Export…').click();
    await page.getByRole('checkbox', { name: 'Claude Code' }).uncheck();
    await page.getByRole('checkbox', { name: 'Codex' }).check();
    await expect(page.getByRole('checkbox', { name: 'Replace' })).not.toBeChecked();
    expect(await axeViolations(page)).toEqual([]);
    await button(page, 'Show the changes').click();
    await apply(page);
    await expect(cell(page, 'docs', 'Codex')).toHaveText('In sync');
    expect(serversIn(cursor)).toMatchObject({
      docs: { env: { TOKEN: `\${env:TOKEN}` } },
      events: { command: 'by-hand' },
    });
    expect(Object.keys(serversIn(claude))).toEqual(['events']);

    await button(page, 'Export…').click();
    await page.getByRole('checkbox', { name: 'Replace' }).check();
    await button(page, 'Show the changes').click();
    await apply(page);
    expect(serversIn(cursor).events.command).toBe('events-server');
  });

  await test.step('a hand edit shows when the window is focused, and replacing it can be undone', async () => {
    await expect(cell(page, 'events', 'Cursor')).toContainText('In sync');
    world.write({ [claude]: servers({ events: { command: 'edited' } }) });
    await page.evaluate(() => window.dispatchEvent(new Event('focus')));
    await expect(cell(page, 'events', 'Claude Code')).toHaveText('Drifted');
    await button(details(page), 'Replace…').click();
    await button(page.getByRole('alertdialog'), 'Show the changes').click();
    await apply(page);
    await expect(cell(page, 'events', 'Claude Code')).toHaveText('In sync');
    await undo(page);
    await expect(cell(page, 'events', 'Claude Code')).toHaveText('Drifted');
    expect(serversIn(claude)).toEqual({ events: { command: 'edited' } });
  });
});

test('a copy that was edited is removed only after a question', async ({ world, launch }) => {
  const [own, copy] = [`${GLOBAL}/agents/critic.md`, 'home/.claude/agents/critic.md'];
  world.write({ [own]: '---\ndescription: Finds faults.\n---\nLook.\n' });
  await world.run(['export', '--global', '--to', 'claude-code', '--write']);
  world.write({
    [copy]: world.read(copy).replace('description', 'permissionMode: plan\ndescription'),
    [own]: world.read(own).replace('description', 'enabled: false\ndescription'),
  });
  const { page } = await launch();
  await showEntries(page);
  await cell(page, 'critic', 'Claude Code').click();
  await button(details(page), 'Remove…').click();
  await expect(page.getByRole('alertdialog')).toContainText('Those edits go with it');
  await button(page.getByRole('alertdialog'), 'Show the changes').click();
  expect(world.exists(copy)).toBe(true);
  await apply(page);
  expect(world.exists(copy)).toBe(false);
});

test('one button adopts a repository, takes an edit back, and leaves a conflict to the user', async ({
  world,
  launch,
}) => {
  const rule = (line: string) => `# API\n\n${line}\n\nReturn typed errors.`;
  world.write({
    'ws/CLAUDE.md': '# Shop\n\nUse pnpm.\n',
    'ws/.claude/commands/review.md': markdown('description: Reviews a change', 'Review $ARGUMENTS.'),
    'ws/.claude/rules/api.md': markdown('paths:\n  - src/api/**', rule('Validate input.')),
    'ws/.claude/settings.json': { json: { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'lint' }] }] } } },
    'ws/.mcp.json': servers({ docs: { command: 'docs-server' } }),
    'ws/.cursor/mcp.json': servers({}),
  });
  const edit = (file: string, from: string, to: string) => world.write({ [file]: world.read(file).replace(from, to) });
  const { page } = await launch({ workspace: world.ws });
  const headline = page.locator('.sync-headline');
  const lookAgain = () => page.evaluate(() => window.dispatchEvent(new Event('focus')));
  await showView(page, 'Sync');

  await test.step('adopt is one plan, and a server waits for approval', async () => {
    await expect(headline).toContainText('5 items are out of step');
    expect(await axeViolations(page)).toEqual([]);
    await button(page, 'Adopt…').click();
    await expect(region(page, 'Tokens in every request, estimated')).toContainText(
      /Claude Code.*Cursor.*Before.*After/,
    );
    await page.getByRole('checkbox', { name: 'Create the folder' }).check();
    await apply(page);
    expect(world.read('ws/.cursor/rules/api.mdc')).toContain('globs: src/api/**');
    await expect(page.getByText(/waits? for your approval/)).toBeVisible();
    for (const { kind, id, fingerprint } of await world.json('trust', 'list'))
      await world.run(['trust', 'approve', kind, id, '--fingerprint', fingerprint]);
    await button(page, 'Sync…').click();
    await apply(page);
    await expect(headline).toContainText('In sync');
  });

  await test.step('an edit in one tool reaches the other', async () => {
    edit('ws/.claude/rules/api.md', 'typed', 'plain');
    await lookAgain();
    await expect(region(page, 'Sync fixes these')).toContainText('Edited in Claude Code.');
    await button(page, 'Sync…').click();
    await apply(page);
    expect(world.read('ws/.cursor/rules/api.mdc')).toContain('plain errors');
  });

  await test.step('two edits of one line are shown side by side', async () => {
    edit('ws/.cursor/rules/api.mdc', 'Validate input.', 'Validate with zod.');
    edit('ws/.agents/rules/api.md', 'Validate input.', 'Validate at the edge.');
    await lookAgain();
    await button(page, 'Compare api with Cursor').waitFor();
    await button(page, 'Compare api with Cursor').click();
    await expect(page.getByRole('row', { name: /Validate/ }).getByRole('cell')).toHaveText([
      'Validate at the edge.',
      'Validate with zod.',
    ]);
    expect(await axeViolations(page)).toEqual([]);
    await page.getByRole('radio', { name: 'Keep both' }).check();
    await page.getByRole('textbox', { name: 'Reason' }).fill('Cursor needs the name.');
    await button(page, 'Show the changes').click();
    await apply(page);
    await expect(region(page, 'Accepted differences')).toContainText('Cursor needs the name.');
    await button(page, 'Stop accepting api in Cursor').click();
    await apply(page);
    await button(page, 'Compare api with Cursor').click();
    await page.getByRole('radio', { name: 'Take Cursor’s version' }).check();
    await button(page, 'Show the changes').click();
    await apply(page);
    await button(page, 'Sync…').click();
    await apply(page);
    await expect(headline).toContainText('In sync');
    expect(world.read('ws/.claude/rules/api.md')).toContain('Validate with zod.');
  });
});
