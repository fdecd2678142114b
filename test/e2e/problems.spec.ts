import { markdown, skill } from '../support/world.ts';
import { expect, test } from './support/fixtures.ts';
import { applyPlan, planDialog } from './support/plans.ts';
import { axeViolations, button, details, rowOf, showView } from './support/window.ts';

test('a problem opens its source at the line, and goes when it is fixed', async ({ world, launch }) => {
  const file = 'ws/.agents/skills/review/SKILL.md';
  world.write({ [file]: markdown('description: Reviews code\nenabled: perhaps') });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Problems');
  await expect(page.getByRole('listbox')).toContainText('SKILL.md:3');
  await expect(details(page).locator('[aria-current=location]')).toHaveText('enabled: perhaps');

  world.write({ [file]: markdown('name: review\ndescription: Reviews code', 'Steps.') });
  await expect(page.getByText('No problems')).toBeVisible();
});

test("a problem of a skill's page or another tool's file opens at its line, and goes when it is mended", async ({
  world,
  launch,
}) => {
  const page = 'ws/.agents/skills/review/references/steps.md';
  world.write({
    'ws/.agents/skills/review/SKILL.md': markdown('name: review\ndescription: Reviews code'),
    [page]: '# Steps\n\nRead [the list](deep/list.md).\n',
  });
  const { page: window } = await launch({ workspace: world.ws });
  await showView(window, 'Problems');
  await expect(details(window).locator('[aria-current=location]')).toHaveText('Read [the list](deep/list.md).');
  world.write({ 'ws/.agents/skills/review/references/deep/list.md': 'One.' });
  await expect(window.getByText('No problems')).toBeVisible();

  world.write({ 'ws/GEMINI.md': 'Be\u200b brief.\r\n' });
  await button(window, 'Remove the invisible characters…').click();
  await applyPlan(window);
  await expect(window.getByText('No problems')).toBeVisible();
  expect(world.read('ws/GEMINI.md')).toBe('Be brief.\r\n');
});

test('a link out of the workspace is read only once its folder is trusted', async ({ world, launch }) => {
  world.write({ 'team/rules.md': 'Rules from outside.', 'ws/.agents/agents.md': { link: '/team/rules.md' } });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Problems');
  await expect(details(page)).toContainText('Not opened');

  await button(page, 'Trust this folder…').click();
  await expect(planDialog(page).getByRole('insertion').last()).toContainText(world.path('team'));
  await expect(planDialog(page)).toContainText('can be sent to your model');
  await page.keyboard.press('Enter');
  await page.keyboard.press('Escape');
  await expect(planDialog(page)).toBeHidden();
  expect(world.exists('app/config.toml')).toBe(false);

  await button(page, 'Trust this folder…').click();
  await applyPlan(page);
  await expect(page.getByText('No problems')).toBeVisible();
  expect(world.read('app/config.toml')).toContain(`[workspaces."${world.ws}"]`);
  await showView(page, 'Overview');
  await expect(page.getByRole('article')).toContainText('Rules from outside.');
});

test('a broken configuration file shows its line, and Settings says why it cannot load', async ({ world, launch }) => {
  world.write({ 'app/config.toml': '[dotagents]\nenabled = = true\n' });
  const { page } = await launch({ workspace: world.ws });
  await expect(page.locator('[aria-current=location]')).toHaveText('enabled = = true');
  await showView(page, 'Settings');
  await expect(page.getByText('Settings cannot be loaded')).toBeVisible();

  world.write({ 'app/config.toml': '[dotagents]\nenabled = true\n' });
  await expect(page.getByRole('switch', { name: 'Read .agents folders' })).toBeChecked();
});

test('every view says that the protocol is off, and offers to turn it on', async ({ world, launch }) => {
  world.write({ 'app/config.toml': '# Mine\n', 'ws/.agents/skills/review/SKILL.md': skill('Reviews code') });
  const { page } = await launch({ workspace: world.ws });
  for (const view of ['Overview', 'Problems', 'Chat', 'Settings', 'Layers']) {
    await showView(page, view);
    await expect(page.getByText('The .agents protocol is off.')).toBeVisible();
  }
  await page.getByRole('button', { name: 'Turn on' }).click();
  await expect(planDialog(page).getByRole('insertion').last()).toHaveText('enabled = true');
  expect(world.read('app/config.toml')).toBe('# Mine\n');
  await applyPlan(page);
  await expect(rowOf(page, 'review')).toBeVisible();
});

test('a repeated problem is one row, which names its tools and opens and fixes each place', async ({
  world,
  launch,
}) => {
  const nameless = ['a', 'b', 'c'].map((name) => [`ws/.agents/skills/${name}/SKILL.md`, skill(`Does ${name}.`)]);
  world.write({ ...Object.fromEntries(nameless), 'home/.config/opencode': { folder: true } });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Problems');
  await expect(page.getByText('1 warning (3 places)')).toBeVisible();
  await expect(page.getByRole('listbox', { name: 'Problems' }).getByRole('option')).toHaveText([/3 places.*OpenCode/]);

  const places = page.getByRole('listbox', { name: 'Places' }).getByRole('option');
  await places.nth(1).click();
  await expect(details(page)).toContainText('description: Does b.');
  await button(page, 'Add "name: b"…').click();
  await applyPlan(page);
  await expect(places).toHaveCount(2);
  expect(world.read('ws/.agents/skills/b/SKILL.md')).toContain('name: b');
  await button(page, 'Fix all (2)…').click();
  await applyPlan(page);
  await expect(page.getByText('No problems')).toBeVisible();
});

test('a warning is accepted with a reason, stays in sight, and is reported when it has gone', async ({
  world,
  launch,
}) => {
  const rule = (globs: string) => markdown(`globs: ${globs}`, 'Be brief.');
  const settings = 'ws/.agents/dotdeck.toml';
  world.write({ 'ws/.cursor/rules/go.mdc': rule('*.go'), 'ws/.cursor/rules/rust.mdc': rule('*.rs') });
  const { page } = await launch({ workspace: world.ws });
  const inSidebar = page.getByRole('navigation').getByRole('button', { name: 'Problems' });
  await showView(page, 'Problems');
  await button(page, 'Accept…').click();
  await expect(button(page, 'Show the changes')).toBeDisabled();
  await page.getByLabel('Reason').fill('For the services to come');
  await page.getByLabel('In all 2 files').check();
  expect(await axeViolations(page)).toEqual([]);
  await button(page, 'Show the changes').click();
  await expect(planDialog(page)).toContainText('".cursor/rules/rust.mdc" = "For the services to come"');
  await page.getByLabel('Create the folder').check();
  await applyPlan(page);
  await expect(page.getByText('This workspace accepts 2 findings.')).toBeVisible();
  await expect(inSidebar).toHaveText('Problems');

  await button(page, 'Show accepted').click();
  await expect(details(page)).toContainText('Accepted in dotdeck.toml: For the services to come');
  world.write({ [settings]: world.read(settings).replaceAll('For the services to come', 'Typed by hand') });
  await expect(details(page)).toContainText('Typed by hand');
  await button(page, 'Stop accepting…').click();
  await applyPlan(page);
  await expect(inSidebar).toContainText('1');
  expect(world.read(settings)).not.toContain('go.mdc');

  world.write({ 'ws/.cursor/rules/go.mdc': rule('**/*'), 'ws/.cursor/rules/rust.mdc': rule('**/*') });
  await expect(details(page).locator('[aria-current=location]')).toContainText('rust.mdc');
  await button(page, 'Remove the acceptance…').click();
  await applyPlan(page);
  await expect(page.getByText('No problems')).toBeVisible();
  expect(world.read(settings)).not.toContain('[accepted');
});
