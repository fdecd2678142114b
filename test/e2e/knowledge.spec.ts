import { markdown } from '../support/world.ts';
import { expect, test } from './support/fixtures.ts';
import { axeViolations, button, details, showView } from './support/window.ts';

const MONEY = 'ws/.agents/memories/money.md';

test('search marks its matches, a topic narrows it, and edits show as they are saved', async ({ world, launch }) => {
  world.write({
    [MONEY]: markdown('title: Money\ntags: [billing]\nimportance: high', 'Amounts are <b>cents</b>, at the café too.'),
    'home/.agents/memories/meeting.md': markdown('tags: [team]', '東京の会議は月曜日です。'),
  });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Knowledge');
  const rows = page.getByRole('listbox').getByRole('option');
  await expect(rows).toHaveText([/Money.*High.*money\.md/, /東京.*Normal.*Global/]);

  await page.getByRole('searchbox').pressSequentially('cafe amount');
  await expect(details(page).locator('mark')).toHaveText(['Amounts', 'café']);
  await expect(details(page)).toContainText('<b>cents</b>');
  expect(await axeViolations(page)).toEqual([]);
  await page.getByRole('searchbox').fill('会議');
  await expect(rows.locator('mark')).toHaveText(['会議']);

  await page.getByRole('combobox', { name: 'Topic' }).selectOption('billing');
  await button(page, 'Clear filters').click();
  await expect(rows).toHaveCount(2);
  world.write({ [MONEY]: 'Amounts are pennies.' });
  await expect(rows.filter({ hasText: 'pennies' })).toHaveCount(1);
  world.remove(MONEY);
  await expect(rows).toHaveCount(1);
});

test('an added entry outlasts a restart, and goes when it is removed', async ({ world, launch }) => {
  let { page } = await launch({ workspace: world.ws });
  await showView(page, 'Knowledge');
  await expect(page.getByText('Nothing is remembered yet')).toBeVisible();
  await button(page, 'Add entry…').click();
  await page.getByRole('textbox', { name: 'Text' }).fill('Release on Fridays.');
  await page.keyboard.press('Escape');
  await button(page, 'Add entry…').click();
  await page.getByLabel('Topics').fill('release, process,');
  await page.getByRole('combobox', { name: 'Importance' }).selectOption('Critical');
  expect(await axeViolations(page)).toEqual([]);
  await button(page, 'Add').click();
  await expect(details(page)).toContainText(/Critical.*release.*process.*Release on Fridays\..*Added by you/);

  ({ page } = await launch({ workspace: world.ws }));
  await showView(page, 'Knowledge');
  await button(page, 'Remove…').click();
  await button(page, 'Remove').click();
  await expect(page.getByText('Nothing is remembered yet')).toBeVisible();
});

test('a long list loads as it is scrolled, and draws only what is in sight', async ({ world, launch }) => {
  world.write(Object.fromEntries(Array.from({ length: 250 }, (_, n) => [`ws/.agents/memories/m${n}.md`, `Fact ${n}`])));
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Knowledge');
  for (const count of ['100+', '200+', '250']) {
    await expect(page.getByText(`${count} entries`)).toBeVisible();
    await page.getByRole('listbox').press('End');
  }
  expect(await page.getByRole('listbox').getByRole('option').count()).toBeLessThan(50);
});

test('the view says when the store is damaged or off', async ({ world, launch }) => {
  world.write({ [MONEY]: 'Use cents.', 'app/dotdeck.db': 'Not a database. '.repeat(20) });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Knowledge');
  await expect(page.getByText('The knowledge store cannot be read')).toBeVisible();
  world.remove('app/dotdeck.db');
  await button(page, 'Try again').click();
  await expect(details(page)).toContainText('Use cents.');

  world.write({ 'app/config.toml': '[dotagents]\nenabled = true\n[knowledge]\nenabled = false\n' });
  await expect(page.getByText('The knowledge store is off')).toBeVisible();
});

test('a new entry is the selected one, however low it ranks', async ({ world, launch }) => {
  for (let number = 0; number < 130; number += 1)
    world.write({ [`ws/.agents/memories/${number}.md`]: `Fact ${number}.` });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Knowledge');
  await button(page, 'Add entry…').click();
  await page.getByRole('textbox', { name: 'Text' }).fill('A small thing.');
  await page.getByRole('combobox', { name: 'Importance' }).selectOption('Low');
  await button(page, 'Add').click();
  await expect(details(page)).toContainText('A small thing.');
  await expect(page.getByRole('listbox').getByRole('option', { selected: true })).toContainText('A small thing.');
});
