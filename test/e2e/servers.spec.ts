import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { startProtected, TOKEN } from '../mcp/remote.ts';
import { PROJECT_ROOT } from '../support/world.ts';
import { expect, test } from './support/fixtures.ts';
import { recordIpc } from './support/ipc.ts';
import { overflows } from './support/overflow.ts';
import { callTool, optionOf, serverRow, showTab, startServer, unruly } from './support/servers.ts';
import { axeViolations, button, details, region, showView } from './support/window.ts';

const EVERYTHING = path.join(PROJECT_ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js');
const globalServers = (mcpServers: object) => ({ 'home/.agents/mcp.json': { json: { mcpServers } } });

test('server-everything starts, lists what it has, and answers a call', async ({ world, launch }) => {
  world.write(globalServers({ everything: { command: process.execPath, args: [EVERYTHING] } }));
  const { page } = await launch();
  await showView(page, 'MCP servers');
  await startServer(page, 'everything');
  await expect(optionOf(page, 'Tools', 'echo')).toContainText(/~\d+ tokens/);
  await expect(details(page)).toContainText(/~[\d,]+ tokens in all/);

  await callTool(page, 'get-sum');
  await expect(page.getByText('This is required.')).toHaveCount(2);
  await page.getByLabel('a', { exact: true }).fill('2');
  await page.getByLabel('b', { exact: true }).fill('3');
  await page.keyboard.press('Enter');
  await expect(region(page, 'Result')).toContainText('is 5');
  expect(await axeViolations(page)).toEqual([]);

  await button(page, 'Edit as JSON').click();
  await page.getByLabel('Input as JSON').fill('{"a": 40, "b": 2}');
  await button(page, 'Call').click();
  await expect(region(page, 'Result')).toContainText('is 42');

  await page.getByRole('searchbox').fill('tiny-image');
  await callTool(page, 'get-tiny-image');
  await expect(region(page, 'Result').getByRole('img')).toHaveJSProperty('naturalWidth', 20);

  await page.getByRole('searchbox').fill('elicitation');
  await callTool(page, 'trigger-elicitation-request');
  const form = page.getByRole('form', { name: 'The MCP server “everything” asks for input' });
  await button(form, 'Submit').click();
  await expect(form.getByText('This is required.')).toBeInViewport();
  await page.keyboard.type('Ada');
  expect(await axeViolations(page)).toEqual([]);
  await button(form, 'Submit').click();
  await expect(region(page, 'Result')).toContainText(/Name: Ada.*Integer: 42/s);

  await showTab(page, 'Resources');
  await button(page, 'Read').click();
  await expect(region(page, 'Result')).toContainText('[resource demo://');
  await showTab(page, 'Warnings');
  await expect(page.getByRole('tabpanel')).toContainText('runs only as an MCP task');
  await showTab(page, 'Prompts');
  await expect(optionOf(page, 'Prompts', 'simple-prompt')).toBeVisible();
  await button(page, 'Stop').click();
  await expect(serverRow(page, 'everything')).toContainText('Stopped');
});

test('each unruly server shows its own state, while another floods the window', async ({ world, launch }) => {
  const hang = { ...unruly('hang'), timeout: 500 };
  world.write(globalServers({ flood: unruly('flood'), hang, crash: unruly('crash'), stray: unruly('chatty') }));
  const { page } = await launch();
  const panel = page.getByRole('tabpanel');
  await showView(page, 'MCP servers');

  await startServer(page, 'flood');
  await showTab(page, 'Stderr');
  await expect(panel).toContainText('<b>noise</b>');
  await startServer(page, 'hang', 'Failed');
  await expect(page.getByRole('alert')).toContainText('did not start within 0.5 s');
  await startServer(page, 'crash', 'Failed');
  await expect(page.getByRole('alert')).toContainText('exited with code 3');
  await expect(panel).toContainText('out of cheese');

  await startServer(page, 'stray');
  await showTab(page, 'Stderr');
  await expect(panel).toContainText('[stdout, not JSON-RPC] Listening');
  await showTab(page, 'Tools');
  await callTool(page, 'hang');
  await button(page, 'Cancel').click();
  await expect(panel).toContainText('Cancelled');
  await callTool(page, 'huge');
  await expect(region(page, 'Result')).toContainText('larger than the limit');
  await expect(serverRow(page, 'flood')).toContainText('Running');
});

test('a saved key reaches its server, and nothing that the server echoes brings it back', async ({ world, launch }) => {
  const canary = 'canary-7f3a9c51d2e8';
  world.write({
    'ws/.agents/mcp.json': { json: { mcpServers: { leaky: { ...unruly(), env: { API_TOKEN: '${LEAKY}' } } } } },
  });
  const { app, page, close } = await launch({ workspace: world.ws, env: { ELECTRON_ENABLE_LOGGING: '1' } });
  const sent = await recordIpc(app);
  let output = '';
  for (const stream of [app.process().stdout, app.process().stderr]) stream?.on('data', (chunk) => (output += chunk));

  await button(page, 'Review MCP server leaky').click();
  await expect(page.getByRole('dialog')).toContainText('LEAKY is not set');
  await button(page, 'Approve').click();
  await button(page, 'Set variables').click();
  await button(page, 'Set LEAKY').click();
  await page.locator('[type=password]').fill(canary);
  await page.keyboard.press('Enter');
  await expect(region(page, 'Variables')).toContainText('Saved in Dotdeck');
  await expect(page.locator('[type=password]')).toHaveCount(0);

  await showView(page, 'MCP servers');
  await startServer(page, 'leaky');
  const echoes = { leak: 'token ***', refuse: 'bad token ***', crash: 'out of cheese ***' };
  for (const [tool, words] of Object.entries(echoes)) {
    await callTool(page, tool);
    await expect(region(page, 'Result')).toContainText(words);
  }
  await showTab(page, 'Stderr');
  await expect(page.getByRole('tabpanel')).toContainText('token *** leaked');

  const traffic = JSON.stringify(await sent());
  for (const words of Object.values(echoes)) expect(traffic).toContain(words);
  const stored = fs.readdirSync(world.app).filter((name) => name !== 'window' && /\.\w/.test(name));
  expect(stored).toContain('dotdeck.db');
  for (const name of stored) expect(world.read(`app/${name}`), name).not.toContain(canary);

  await showView(page, 'Settings');
  await button(page, 'Forget LEAKY').click();
  await expect(region(page, 'Variables')).toContainText('Not set');
  await close();
  expect(traffic + output).not.toContain(canary);
});

test('a server is signed in to, restarted and signed out of', async ({ world, launch }) => {
  await using listening = new AsyncDisposableStack();
  let sessions = 0;
  const remote = await startProtected(async (respond) => {
    const server = http.createServer(async (request, response) => {
      const body = await text(request);
      if (body.includes('notifications/initialized')) sessions += 1;
      respond(Object.assign(request, { body }), response);
    });
    listening.defer(() => server.close().closeAllConnections());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return { url: `http://127.0.0.1:${server.address().port}` };
  });
  world.write(globalServers({ remote: { url: remote.url } }));
  const { app, page } = await launch();
  const sent = await recordIpc(app);
  const opened = await app.evaluateHandle(({ shell }) => {
    const addresses: string[] = [];
    shell.openExternal = async (address) => void addresses.push(address);
    return addresses;
  });

  await showView(page, 'MCP servers');
  await startServer(page, 'remote', 'Needs sign-in');
  expect(await opened.evaluate((list) => list)).toEqual([]);
  await button(page, 'Sign in').click();
  await expect.poll(() => opened.evaluate((list) => list)).toHaveLength(1);
  await expect(details(page)).toContainText('Finish signing in');
  await remote.openBrowser((await opened.evaluate((list) => list))[0]);
  await expect(serverRow(page, 'remote')).toContainText('Running');

  await button(page, 'Restart').click();
  await expect.poll(() => sessions).toBe(2);
  await button(page, 'Sign out').click();
  await expect(serverRow(page, 'remote')).toContainText('Stopped');
  await startServer(page, 'remote', 'Needs sign-in');

  const traffic = await sent();
  expect(JSON.stringify(traffic)).not.toContain(TOKEN);
  const controls = traffic.filter(({ name }) => name === 'mcp.control');
  expect(new Set(controls.map(({ json }) => JSON.parse(json).ok))).toEqual(new Set([true]));
});

test('a call and its form outlast another tab, tool and view', async ({ world, launch }) => {
  world.write(globalServers({ everything: { command: process.execPath, args: [EVERYTHING] } }));
  const { app, page } = await launch();
  await showView(page, 'MCP servers');
  await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setSize(900, 600));
  await startServer(page, 'everything');
  await page.getByRole('searchbox').fill('long-running');
  await page.getByLabel('duration').fill('3');
  await button(page, 'Call').click();
  await expect(button(page, 'Cancel')).toBeVisible();
  expect(await overflows(page)).toEqual([]);
  await showTab(page, 'Stderr');
  await showTab(page, 'Tools');
  await expect(page.getByLabel('duration')).toHaveValue('3');

  await showView(page, 'Layers');
  await showView(page, 'MCP servers');
  await expect(region(page, 'Result')).toContainText('Duration: 3 seconds');
  await expect(page.getByLabel('duration')).toHaveValue('3');
});

test('a file that does not parse is named with its line, in an empty list and above a full one', async ({
  world,
  launch,
}) => {
  world.write({
    'ws/.agents/mcp.json': '{ "mcpServers": {\n  "a": { "command": "a" }\n  "b": { "command": "b" }\n} }',
  });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'MCP servers');
  await expect(page.getByRole('heading', { name: '.agents/mcp.json has an error at line 3' })).toBeVisible();
  world.write(globalServers({ docs: unruly() }));
  await expect(serverRow(page, 'docs')).toBeVisible();
  await expect(page.getByRole('alert')).toContainText('.agents/mcp.json has an error at line 3');
  await button(page, 'Show the problem').click();
  await expect(page.getByRole('listbox').getByRole('option', { selected: true })).toContainText('parse_error');
});
