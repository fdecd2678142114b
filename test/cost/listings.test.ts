import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { listingKeyOf } from '../../electron/mcp/listing-key.ts';
import { MAX_LISTING_BYTES, MAX_LISTINGS, readListing, saveListing } from '../../electron/mcp/saved-listings.ts';
import { Environment } from '../../electron/secrets/environment.ts';
import { CANARY, node, servers, unruly, worldWith } from '../mcp/support.ts';
import { eventually } from '../support/eventually.ts';
import { approveAll } from '../support/trust.ts';
import { PROJECT_ROOT } from '../support/world.ts';
import { codexServer, mcpJson, measuring } from './measure-support.ts';

const LISTED = fs.readFileSync(path.join(PROJECT_ROOT, 'test/fixtures/servers/listed.mjs'), 'utf8');
const listed = (...tools: object[]) => node('listed.mjs', JSON.stringify(tools));

test('one listing serves every copy of a server, with the tools that are switched off', async () => {
  const docs = listed({ name: 'find', description: 'Finds.' }, { name: 'erase' });
  const withToken = { ...docs, env: { API_TOKEN: '${API_TOKEN}' } };
  const world = worldWith({
    'ws/listed.mjs': LISTED,
    ...servers({ docs: { ...withToken, disabledTools: ['erase'] } }, 'ws/.agents'),
    'ws/.mcp.json': mcpJson({ docs: { type: 'stdio', ...withToken }, other: { ...docs, args: [...docs.args, '-x'] } }),
    'ws/.codex/config.toml': codexServer('docs', { ...docs, env_vars: ['API_TOKEN'], startup_timeout_sec: 9 }),
    'ws/.cursor/mcp.json': mcpJson({ docs: { ...docs, env: { API_TOKEN: '${env:API_TOKEN}' } } }),
    'ws/.gemini/settings.json': mcpJson({ docs: { ...docs, env: { API_TOKEN: '$API_TOKEN' }, excludeTools: ['x'] } }),
    'ws/.vscode/mcp.json': { json: { servers: { docs: { ...withToken, cwd: '${workspaceFolder}' } } } },
    'ws/opencode.json': {
      json: {
        mcp: { docs: { type: 'local', command: [docs.command, ...docs.args], environment: { API_TOKEN: CANARY } } },
      },
    },
  });
  const { workspace, listing, toolsOf } = measuring(world, { env: { API_TOKEN: CANARY } });
  expect(await listing('dotdeck', 'docs')).toBeUndefined();
  expect(world.exists('app/dotdeck.db')).toBe(false);

  await approveAll(workspace);
  expect((await workspace.servers.listTools('docs')).tools).toHaveLength(1);
  expect(await listing('dotdeck', 'docs')).toEqual({
    listedAt: expect.any(Number),
    instructions: '',
    hasResources: false,
    tools: [
      { name: 'find', description: 'Finds.', inputSchema: { type: 'object' } },
      { name: 'erase', description: '', inputSchema: { type: 'object' } },
    ],
  });
  for (const tool of ['claude-code', 'codex', 'cursor', 'gemini', 'opencode', 'vscode'])
    expect(await toolsOf(tool, 'docs'), tool).toEqual(['find', 'erase']);
  expect(await toolsOf('claude-code', 'other')).toBeUndefined();
  // The command line cannot read the app's saved keys.
  expect(await measuring(world).toolsOf('dotdeck', 'docs')).toEqual(['find', 'erase']);

  fs.cpSync(world.ws, world.path('clone'), { recursive: true });
  expect(await measuring(world, { folder: 'clone' }).toolsOf('claude-code', 'docs')).toBeUndefined();
});

function keyOf(fields: object, env = {}, id = 'x') {
  const transport = 'url' in fields ? 'streamable-http' : 'stdio';
  const all = { transport, command: 'srv', args: [], env: {}, headers: {}, cwd: null, url: null, ...fields };
  const entry = { id, fields: all, source: { layer: 'global', path: '/home/me/.agents/mcp.json' } };
  return listingKeyOf({ entry, config: { workspace: null, userHome: '/home/me' } }, new Environment(env)).key;
}

test.each([
  ['command', (value) => ({ command: value })],
  ['argument', (value) => ({ args: ['--toolsets', value] })],
  ['variable', (value) => ({ env: { TOOLSETS: value } })],
  ['folder', (value) => ({ cwd: `/srv/${value}` })],
  ['address', (value) => ({ url: `https://docs.example/${value}` })],
  ['query', (value) => ({ url: `https://docs.example/mcp?features=${value}` })],
  ['header that chooses tools', (value) => ({ url: 'https://docs.example', headers: { 'X-MCP-Toolsets': value } })],
])('another %s is another server, also through a variable', (_name, fields) => {
  expect(keyOf(fields('repos,issues'))).not.toBe(keyOf(fields('repos,actions')));
  expect(keyOf(fields('${SETS}'), { SETS: 'repos,issues' })).toBe(keyOf(fields('repos,issues')));
});

test.each([
  ['a variable', (value) => ({ env: { DB_PASSWORD: value } })],
  ['an argument', (value) => ({ args: ['--password', value] })],
  ['an address in an argument', (value) => ({ args: [`postgres://me:${value}@db/app`] })],
  ['a query', (value) => ({ url: `https://docs.example/mcp?api_key=${value}` })],
  ['a header', (value) => ({ url: 'https://docs.example', headers: { 'X-Custom': value } })],
])('the key does not depend on a secret in %s', (_name, fields) => {
  const key = keyOf(fields('hunter-2222'));
  expect(keyOf(fields('swordfish-1'))).toBe(key);
  expect(keyOf(fields('${MY_SECRET}'), { MY_SECRET: 'letmein-333' })).toBe(key);
  expect(keyOf(fields('${MY_SECRET}'))).toBe(key);
  expect(keyOf(fields('swordfish-1'), {}, 'another')).not.toBe(key);
});

test('a secret that a server lists is not stored', async () => {
  const script = LISTED.replace('process.argv[2]', 'process.argv[2].replace("HERE", process.env.API_TOKEN)');
  const leaky = { ...listed({ name: 'a', description: 'Uses HERE' }), cwd: '~', env: { API_TOKEN: '${API_TOKEN}' } };
  const world = worldWith({ 'home/listed.mjs': script, ...servers({ leaky }) });
  const { host, workspace, listing } = measuring(world);
  host.services.environment.save('API_TOKEN', CANARY);
  await workspace.servers.start('leaky');
  expect((await listing('dotdeck', 'leaky')).tools[0].description).toBe('Uses ***');
  await host.close();
  expect(world.read('app/dotdeck.db')).not.toContain(CANARY);
});

test('a changed list of tools is remembered and told of, and an unchanged one is not told of', async () => {
  let changes = 0;
  const { host, toolsOf } = measuring(worldWith(servers({ x: unruly() })));
  host.services.onListing = () => changes++;
  const workspace = host.open();
  await workspace.servers.call('x', 'about', {}, { checksTools: true });
  await workspace.servers.restart('x');
  expect(changes).toBe(1);
  await workspace.servers.call('x', 'grow', {});
  await eventually(() => expect(changes).toBe(2));
  expect(await toolsOf('dotdeck', 'x')).toContain('grown');
});

test("another process's listing is told of", async () => {
  let changes = 0;
  const world = worldWith(servers({ x: unruly() }));
  const { toolsOf } = measuring(world, { onListing: () => changes++ });
  expect((await world.run(['mcp', 'tools'])).code).toBe(0);
  await eventually(() => expect(changes).toBeGreaterThan(0));
  expect(await toolsOf('dotdeck', 'x')).toContain('about');
});

test('a listing that cannot be stored costs a chat nothing, and measuring says why', async () => {
  const { host, workspace, measure, listing } = measuring(worldWith(servers({ x: unruly() })));
  host.services.store.run('DROP TABLE server_listings');
  expect((await workspace.servers.listTools('x')).tools).not.toEqual([]);
  expect(await listing('dotdeck', 'x')).toBeUndefined();
  expect(await measure()).toMatchObject([{ outcome: 'failed', reason: expect.stringContaining('cannot be used') }]);
});

test('the oldest listings make room, and one that is too large removes the last', () => {
  const { store } = measuring().host.services;
  const save = (key: string, listedAt: number, instructions = '') =>
    saveListing(store, { key, scope: '' }, { listedAt, instructions, tools: [], hasResources: false });
  const count = () => store.get('SELECT count(*) AS count FROM server_listings').count;
  store.write(() => {
    for (let at = 0; at <= MAX_LISTINGS; at += 1) save(`small ${at}`, at);
  });
  expect([count(), readListing(store, 'small 0'), readListing(store, 'small 1')?.listedAt]).toEqual([
    500,
    undefined,
    1,
  ]);

  expect(() => save('small 1', 600, 'x'.repeat(MAX_LISTING_BYTES))).toThrow('2 MB');
  expect(readListing(store, 'small 1')).toBeUndefined();
  for (let at = 0; at < 17; at += 1) save(`large ${at}`, 1000 + at, 'x'.repeat(MAX_LISTING_BYTES - 100));
  expect([readListing(store, 'large 0'), readListing(store, 'large 1')?.listedAt]).toEqual([undefined, 1001]);
});

test.each(['forgotten', 're-linked'])(
  "a workspace that is %s loses its listings, and the user's own stay",
  async (how) => {
    const world = worldWith({ ...servers({ mine: unruly('a') }), ...servers({ theirs: unruly('b') }, 'ws/.agents') });
    const { host, workspace, measure } = measuring(world);
    await approveAll(workspace);
    await measure();
    const scopes = () => host.services.store.all('SELECT scope FROM server_listings ORDER BY scope');
    expect(scopes()).toEqual([{ scope: '' }, { scope: world.ws }]);
    fs.renameSync(world.ws, world.path('moved'));
    const history = { knows: () => false, relink() {}, forget() {} };
    if (how === 'forgotten') await host.forgetWorkspace(history, world.ws);
    else await host.relinkWorkspace(history, world.ws, world.path('moved'));
    expect(scopes()).toEqual([{ scope: '' }]);
  },
);
