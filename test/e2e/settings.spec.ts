import { once } from 'node:events';
import http from 'node:http';
import { chatCompletions } from '../support/providers/formats.ts';
import { expect, test } from './support/fixtures.ts';
import { applyPlan, planDialog } from './support/plans.ts';
import { axeViolations, button, showView } from './support/window.ts';

const CONFIG =
  '# My notes\n[dotagents]\nenabled = true # keep on\n\n[agent]\nprovider = "ollama"\nmodel = "small" # cheap\n';

test('a save changes what was edited and keeps every comment', async ({ world, launch }) => {
  world.write({ 'app/config.toml': CONFIG });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Settings');
  const save = page.getByRole('button', { name: 'Save' });
  await page.getByRole('textbox', { name: 'Model' }).fill('large');
  await save.click();
  await expect(page.getByRole('dialog').getByRole('insertion')).toHaveText('model = "large" # cheap');
  expect(world.read('app/config.toml')).toBe(CONFIG);
  await applyPlan(page);
  await expect(save).toBeHidden();
  expect(world.read('app/config.toml')).toBe(CONFIG.replace('small', 'large'));

  await page.getByLabel('API key variable').fill('sk-not-a-name');
  await expect(save).toBeDisabled();
  await page.getByLabel('API key variable').fill('MY_KEY');
  await save.click();
  await applyPlan(page);
  await expect.poll(() => world.read('app/config.toml')).toContain('api_key = "${MY_KEY}"');
});

test('Settings follows the file, but never saves over a change that it has not seen', async ({ world, launch }) => {
  world.write({ 'app/config.toml': CONFIG });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Settings');
  const model = page.getByRole('textbox', { name: 'Model' });
  await expect(model).toHaveValue('small');
  world.write({ 'app/config.toml': CONFIG.replace('small', 'medium') });
  await expect(model).toHaveValue('medium');

  await model.fill('large');
  const theirs = CONFIG.replace('My notes', 'Edited elsewhere');
  world.write({ 'app/config.toml': theirs });
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('alert')).toContainText('changed on disk');
  expect(world.read('app/config.toml')).toBe(theirs);

  await page.getByRole('button', { name: 'Reload and keep my edits' }).click();
  await expect(page.getByRole('alert')).toBeHidden();
  await expect(model).toHaveValue('large');
  await page.getByRole('button', { name: 'Save' }).click();
  await applyPlan(page);
  await expect.poll(() => world.read('app/config.toml')).toBe(theirs.replace('small', 'large'));
});

test('a provider whose key variable is set is offered', async ({ world, launch }) => {
  const { page } = await launch({ workspace: world.ws, env: { ANTHROPIC_API_KEY: 'secret-value' } });
  await page.getByRole('button', { name: 'Use Anthropic' }).click();
  await expect(planDialog(page)).toContainText('provider = "anthropic"');
  expect(world.exists('app/config.toml')).toBe(false);
  await applyPlan(page);
  await expect(page.getByRole('region', { name: 'Model' })).toContainText('anthropic');
  expect(world.read('app/config.toml')).toContain('provider = "anthropic"');
  expect(world.read('app/config.toml')).not.toContain('secret-value');
});

test("another provider gets neither the old one's key nor its endpoint", async ({ world, launch }) => {
  const own = 'api_key = "${OPENAI_KEY}"\nparameters.base_url = "https://proxy.example/v1"\n';
  world.write({ 'app/config.toml': CONFIG.replace('ollama', 'openai') + own });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Settings');
  await page.getByLabel('Provider', { exact: true }).selectOption('anthropic');
  await expect(page.getByLabel('API key variable')).toHaveValue('');
  await expect(page.getByLabel('Endpoint')).toHaveValue('');
  await page.getByRole('button', { name: 'Save' }).click();
  await applyPlan(page);
  await expect.poll(() => world.read('app/config.toml')).toBe(CONFIG.replace('ollama', 'anthropic'));
});

test('the plan says what keeps a change of model from taking effect', async ({ world, launch }) => {
  world.write({
    'app/config.toml': CONFIG.replace('[agent]', 'selected_model_preset = "mine"\n[agent]'),
    'home/.agents/models.json': '{ "mine": { "provider": "ollama", "model": "medium" } }',
    'ws/.agents/models.json': '{ "theirs": { "provider": "groq", "model": "fast" } }',
  });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Settings');
  async function expectPlanToSay(text) {
    await page.getByRole('button', { name: 'Save' }).click();
    await expect(planDialog(page)).toContainText(text);
    await planDialog(page).getByRole('button', { name: 'Cancel' }).click();
    await page.getByRole('button', { name: 'Discard' }).click();
  }
  await page.getByRole('textbox', { name: 'Model' }).fill('large');
  await expectPlanToSay('The selected preset "mine" overrides the model');
  await page.getByLabel('Preset for this workspace').selectOption('theirs');
  await expectPlanToSay('The preset "theirs" is not used yet. It waits for your approval.');
  await page.getByRole('switch', { name: 'Global layer' }).click();
  await expectPlanToSay('the global layer is off');
});

test("the provider's models are listed and the connection is tested before a save, through the system's proxy", async ({
  world,
  launch,
}) => {
  const seen = [];
  const proxy = http.createServer(({ url, headers }, response) => {
    seen.push(`${url} ${headers.authorization}`);
    const data = ['large', 'small', 'text-embedding-3', 'medium'].map((id) => ({ id }));
    if (headers.authorization !== 'Bearer right-key-123')
      response.writeHead(401).end(`{"error":"Bad ${headers.authorization}"}`);
    else
      response.end(
        url.endsWith('/models') ? JSON.stringify({ data }) : chatCompletions().write({ text: 'OK', calls: [] }, 5),
      );
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  world.write({ 'app/config.toml': CONFIG });
  const { app, page } = await launch({
    workspace: world.ws,
    env: { GROQ_API_KEY: 'wrong-key-123', MY_KEY: 'right-key-123' },
  });
  const proxyRules = `127.0.0.1:${proxy.address().port}`;
  await app.evaluate(({ session }, proxyRules) => session.defaultSession.setProxy({ proxyRules }), proxyRules);
  await showView(page, 'Settings');
  await page.getByLabel('Provider', { exact: true }).selectOption('groq');
  await page.getByLabel('Endpoint').fill('http://inside.test/v1');
  expect(seen).toEqual([]);

  await button(page, 'Test connection').click();
  await expect(page.getByText('Groq refused the key. Check the API key. (HTTP 401: Bad Bearer ***)')).toBeVisible();
  await page.getByLabel('API key variable').fill('MY_KEY');
  await button(page, 'List the provider’s models').click();
  await expect(page.getByRole('listbox', { name: 'Models' }).getByRole('option')).toHaveText([
    'large',
    'medium',
    'small',
  ]);
  expect(await axeViolations(page)).toEqual([]);
  await page.keyboard.type('med');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('textbox', { name: 'Model' })).toHaveValue('medium');
  await button(page, 'Test connection').click();
  await expect(page.getByText('medium answered at inside.test.')).toBeVisible();
  expect(seen.slice(1)).toEqual(
    ['models', 'chat/completions'].map((path) => `http://inside.test/v1/${path} Bearer right-key-123`),
  );
  expect(world.read('app/config.toml')).toBe(CONFIG);
});
