import { describe, expect, test } from 'vitest';
import { readJson } from '../../electron/formats/json.ts';
import { scratchWorld } from '../support/scratch.ts';
import { servers, syncIn } from './support.ts';

const MCP = 'ws/.agents/mcp.json';
const LOCK = 'ws/.agents/dotdeck.lock';
const CURSOR = 'ws/.cursor/mcp.json';
const KEY = 'weather-7Hq2Lm9xT4';
const local = { command: 'npx', args: ['-y', 'weather@1.2.0', '--token', `t${KEY}`], env: { API_KEY: KEY, UNIT: 'c' } };
const remote = { url: 'https://a.test/mcp', headers: { Authorization: `Bearer ${KEY}`, Accept: 'a' } };

const serversIn = (world, file) => readJson(world.read(file)).mcpServers;
const replaceIn = (world, file, from, to) => world.write({ [file]: world.read(file).replace(from, () => to) });

async function imported(server, env = {}) {
  const world = scratchWorld({ [CURSOR]: servers({ a: server }) });
  await syncIn(world, 'workspace', env).import('cursor');
  return { world, tools: syncIn(world) };
}

describe('a literal secret in a tool', () => {
  test.each([
    ['claude-code', '.mcp.json', servers({ a: local, b: { type: 'http', ...remote } })],
    ['gemini', '.gemini/settings.json', servers({ a: local, b: { httpUrl: `https://a.test/mcp?key=${KEY}` } })],
    [
      'codex',
      '.codex/config.toml',
      `[mcp_servers.a]\ncommand = "x"\nargs = ["--token=${KEY}"]\nenv.API_KEY = "${KEY}2"\n`,
    ],
    ['opencode', 'opencode.json', { json: { mcp: { a: { type: 'remote', ...remote } } } }],
  ] as const)('stays in %s, and is in sync with any home and any variables', async (tool, file, content) => {
    const world = scratchWorld({ [`ws/${file}`]: content });
    const text = world.read(`ws/${file}`);
    await syncIn(world, 'workspace', { API_KEY: 'payments-hunter3' }).adopt();
    const lock = world.read(LOCK);
    world.remove('app');
    expect((await syncIn(world).export([tool], true)).files).toEqual([]);
    expect((await syncIn(world).cell('a', tool)).state).toBe('in-sync');
    expect([world.read(`ws/${file}`), world.read(LOCK)]).toEqual([text, lock]);
    expect(world.read(MCP)).not.toContain('7Hq2');
  });

  test('is rotated, or gives way to the reference, with no change to the lock', async () => {
    const { world, tools } = await imported(local);
    const lock = world.read(LOCK);
    for (const [from, to] of [
      [`"${KEY}"`, '"rotated-4Kd9Wz1pQ8"'],
      ['rotated-4Kd9Wz1pQ8', '${env:API_KEY}'],
    ]) {
      replaceIn(world, CURSOR, from, to);
      expect((await tools.export(['cursor'])).files).toEqual([]);
      expect([world.read(LOCK), (await tools.matrix()).importable]).toEqual([lock, []]);
    }
  });

  test.each([
    [local, '"c"', '"f"'],
    [local, '@1.2.0', '@2.0.0'],
    [local, '"-y"', '"-y", "--quiet"'],
    [remote, '"a"\n', '"b"\n'],
  ])('stays while another key is updated (%#)', async (server, from, to) => {
    const { world, tools } = await imported(server);
    const expected = readJson(world.read(CURSOR).replace(from, to));
    replaceIn(world, MCP, from, to);
    await tools.export(['cursor']);
    expect(readJson(world.read(CURSOR))).toMatchObject(expected);
    expect((await tools.cell('a', 'cursor')).state).toBe('in-sync');
  });

  test.each([
    [local, '"npx"', '"other"'],
    [local, 'weather@', 'other@'],
    [local, '"c"', '"https://b.test"'],
    [local, '"API_KEY":', '"OTHER_KEY":'],
    [remote, 'a.test', 'b.test'],
    [remote, '/mcp', '/other'],
    [remote, 'https:', 'http:'],
    [{ url: 'https://a.test', oauth: { clientId: 'c', clientSecret: KEY } }, 'a.test', 'b.test'],
  ])('neither follows nor goes unasked, and is saved when it does go (%#)', async (server, from, to) => {
    const { world, tools } = await imported(server);
    replaceIn(world, MCP, from, to);
    expect((await tools.export(['cursor'])).files).toEqual([]);
    expect(await tools.cell('a', 'cursor')).toMatchObject({ state: 'drifted', needsConfirmation: true });
    await tools.export(['cursor'], true);
    expect(world.read(CURSOR)).not.toMatch(/[" ]weather-7Hq2/);
    const saved = world.list().filter((name) => name.startsWith('app/removed') && name.endsWith('.env'));
    expect(saved.map(world.read).join()).toContain(KEY);
  });

  test('keeps its server from being removed unasked', async () => {
    const { world, tools } = await imported(local);
    world.write({ [MCP]: servers({}) });
    expect((await tools.export(['cursor'])).files).toEqual([]);
    await tools.export(['cursor'], true);
    expect(serversIn(world, CURSOR)).toEqual({});
  });

  test('outlives an overwrite of a hand edit, and keeps its variable when the edit is taken back', async () => {
    const { world, tools } = await imported(local, { API_KEY: 'payments-hunter3' });
    replaceIn(world, CURSOR, '"c"', '"f"');
    await tools.export(['cursor'], true);
    expect(serversIn(world, CURSOR).a).toMatchObject(local);
    replaceIn(world, CURSOR, '"c"', '"k"');
    expect((await tools.import('cursor')).variables).toEqual([]);
    expect(serversIn(world, MCP).a.env).toEqual({ API_KEY: '${A_API_KEY}', UNIT: 'k' });
  });
});

test.each([
  [{}, { API_KEY: 'payments-hunter3' }, '${API_KEY}'],
  [{ API_KEY: 'payments-hunter3' }, {}, '${WEATHER_API_KEY}'],
])('a reference that is named with %j keeps its name with %j', async (first, second, reference) => {
  const weather = (...args: string[]) => servers({ weather: { command: 'x', args, env: { API_KEY: KEY } } });
  const world = scratchWorld({ [MCP]: weather() });
  await syncIn(world, 'workspace', first).export(['claude-code']);
  expect((await syncIn(world, 'workspace', second).export()).journalId).toBeNull();
  world.write({ [MCP]: weather('--metric') });
  await syncIn(world, 'workspace', second).export();
  expect(serversIn(world, 'ws/.mcp.json').weather).toMatchObject({ args: ['--metric'], env: { API_KEY: reference } });
});

test('adopt makes one entry of a server in five spellings, and gives two secrets two variables', async () => {
  const docs = (script, token) => ({ command: 'node', args: [script], env: { DOCS_TOKEN: token } });
  const withKey = (API_KEY) => ({ command: 'x', env: { API_KEY } });
  const files = {
    'ws/.mcp.json': servers({ docs: docs('${CLAUDE_PROJECT_DIR}/mcp/docs.js', KEY), one: withKey(`1${KEY}`) }),
    [CURSOR]: servers({ docs: docs('${workspaceFolder}/mcp/docs.js', '${env:MY_DOCS}'), two: withKey(`2${KEY}`) }),
    'ws/.codex/config.toml': `[mcp_servers.docs]\ncommand = "node"\nargs = ["mcp/docs.js"]\nenv.DOCS_TOKEN = "3${KEY}"\n`,
    'ws/.gemini/settings.json': servers({ docs: { ...docs('./mcp/docs.js', '$MY_DOCS'), cwd: '.' } }),
    'ws/.vscode/mcp.json': { json: { servers: { docs: docs('mcp/docs.js', '${input:token}') } } },
  };
  const world = scratchWorld(files);
  const tools = syncIn(world);
  await tools.adopt();
  expect(serversIn(world, MCP)).toMatchObject({
    docs: docs('./mcp/docs.js', '${MY_DOCS}'),
    one: withKey('${API_KEY}'),
    two: withKey('${TWO_API_KEY}'),
  });
  const { rows, importable } = await tools.matrix();
  const { cells } = rows.find(({ id }) => id === 'docs');
  for (const tool of ['claude-code', 'codex', 'cursor', 'gemini', 'vscode']) expect(cells[tool].state).toBe('in-sync');
  expect(importable).toEqual([]);

  replaceIn(world, MCP, '"DOCS_TOKEN"', '"LEVEL": "2", "DOCS_TOKEN"');
  await tools.export(['claude-code', 'vscode']);
  expect(serversIn(world, 'ws/.mcp.json').docs).toMatchObject(files['ws/.mcp.json'].json.mcpServers.docs);
  expect(readJson(world.read('ws/.vscode/mcp.json')).servers.docs.env).toEqual({
    LEVEL: '2',
    DOCS_TOKEN: '${input:token}',
  });
});
