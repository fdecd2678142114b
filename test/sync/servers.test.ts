import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadConfig } from '../../electron/config/load.ts';
import { readJson } from '../../electron/formats/json.ts';
import { editToml } from '../../electron/formats/toml-edit.ts';
import { resolve } from '../../electron/protocol/resolve.ts';
import { checkExport } from '../../electron/sync/check.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { EXPORTABLE, servers, syncIn } from './support.ts';

const MCP = 'ws/.agents/mcp.json';
const LOCK = 'ws/.agents/dotdeck.lock';
const serversIn = (world, file) => readJson(world.read(file)).mcpServers;
const replaceIn = (world, file, from, to) => world.write({ [file]: world.read(file).replace(from, () => to) });

describe('the home', () => {
  const a = { command: '~/bin/x', args: ['~/notes', '${HOME}/b'], cwd: '~/Code/x' };

  test.each([
    ['gemini', '.gemini/settings.json', '${HOME}'],
    ['vscode', '.vscode/mcp.json', '${userHome}'],
    ['opencode', 'opencode.json', '{env:HOME}'],
  ] as const)('is a variable for %s, and stays ~ when an edit is taken back', async (tool, file, home) => {
    const world = scratchWorld({ [MCP]: servers({ a }) });
    await syncIn(world).export([tool]);
    for (const name of ['bin/x', 'notes', 'b', 'Code/x'])
      expect(world.read(`ws/${file}`)).toContain(`"${home}/${name}"`);
    replaceIn(world, `ws/${file}`, '/b"', '/c"');
    await syncIn(world).import(tool);
    expect(serversIn(world, MCP).a).toMatchObject({ ...a, args: ['~/notes', '${HOME}/c'] });
  });

  test("is a path for Codex in the user's file alone, and never in the lock", async () => {
    const world = scratchWorld({ [MCP]: servers({ a }) });
    expect((await syncIn(world).export(['codex'])).files).toEqual([]);
    expect((await syncIn(world).cell('a', 'codex')).detail).toContain('no way to say "home"');

    const homes = [1, 2].map(() =>
      scratchWorld({ 'home/.agents/mcp.json': servers({ a, b: { command: 'x', cwd: 'b' } }) }),
    );
    for (const each of homes) {
      await syncIn(each, 'global').export(['codex', 'gemini']);
      expect(each.read('home/.codex/config.toml')).toContain(each.path('home/Code/x'));
      expect((await syncIn(each, 'global').cell('a', 'codex')).state).toBe('in-sync');
    }
    for (const file of ['home/.agents/dotdeck.lock', 'home/.gemini/settings.json'])
      expect(homes[0].read(file)).toBe(homes[1].read(file));
  });
});

test('CLAUDE_PROJECT_DIR gives no global server, and says why', async () => {
  const world = scratchWorld({ 'home/.claude.json': servers({ a: { command: '${CLAUDE_PROJECT_DIR:-.}/x' } }) });
  expect((await syncIn(world, 'global').matrix()).importable).toMatchObject([
    { state: 'impossible', detail: expect.stringContaining('CLAUDE_PROJECT_DIR') },
  ]);
});

test('an edit that is taken back leaves what the tool could not carry, and clears what it could', async () => {
  const a = { command: 'x', cwd: '.', env: { A: '${A:-}', B: '1' }, timeout: 5000, description: 'Docs.' };
  const world = scratchWorld({ [MCP]: servers({ a }) });
  await syncIn(world).export(['cursor']);
  replaceIn(world, 'ws/.cursor/mcp.json', '"1"', '"2"');
  await syncIn(world).import('cursor');
  expect(serversIn(world, MCP).a).toMatchObject({ ...a, env: { A: '${A:-}', B: '2' } });

  await syncIn(world).export(['gemini']);
  replaceIn(world, 'ws/.gemini/settings.json', '"timeout": 5000,', '');
  await syncIn(world).import('gemini');
  expect([serversIn(world, MCP).a.timeout, (await syncIn(world).cell('a', 'gemini')).state]).toEqual([
    undefined,
    'in-sync',
  ]);
});

test("adopt leaves what is private or switched off, and takes no limit from one person's settings", async () => {
  const x = { command: 'x' };
  const world = scratchWorld({
    'ws/.mcp.json': servers({ offForMe: x, limitedForMe: x, offForAll: x, limitedForAll: x }),
    'ws/.claude/settings.json': {
      json: { disabledMcpjsonServers: ['offForAll'], permissions: { deny: ['mcp__limitedForAll__a'] } },
    },
    'ws/.claude/settings.local.json': { json: { disabledMcpjsonServers: ['offForMe'] } },
    'home/.claude/settings.json': { json: { permissions: { deny: ['mcp__limitedForMe__a'] } } },
  });
  world.write({ 'home/.claude.json': { json: { projects: { [world.ws]: { mcpServers: { mine: x } } } } } });
  const before = world.read('ws/.mcp.json');
  const { notes } = await syncIn(world).adopt();
  const plain = { transport: 'stdio', ...x };
  expect(serversIn(world, MCP)).toEqual({
    offForMe: plain,
    limitedForMe: plain,
    limitedForAll: { ...plain, disabledTools: ['a'] },
  });
  for (const words of ['private to you', 'switched off in Claude Code', 'limit "offForMe"', 'limit "limitedForMe"'])
    expect(notes.join()).toContain(words);
  expect(world.read('ws/.mcp.json')).toBe(before);
});

test("a file that is a link to Dotdeck's own stays one, and only a lost limit is refused", async () => {
  const world = scratchWorld({
    [MCP]: servers({
      a: { command: '~/x', timeout: 5000 },
      b: { command: 'x', enabledTools: ['a'] },
      c: { url: 'https://a.test' },
    }),
    'ws/.mcp.json': { link: '.agents/mcp.json' },
  });
  const tools = syncIn(world);
  expect((await tools.adopt('replace')).files).toEqual([]);
  const { rows, importable } = await tools.matrix();
  expect([rows.map(({ cells }) => cells['claude-code'].state), importable]).toEqual([
    ['native', 'inexpressible', 'not-loaded'],
    [],
  ]);
});

describe("one machine's settings", () => {
  const team = {
    'ws/.git/HEAD': '',
    [MCP]: servers({ a: { command: 'x' }, limited: { command: 'x', disabledTools: ['drop'] } }),
    'ws/.agents/agents.md': 'Be brief.',
    'ws/AGENTS.md': 'Hello.',
    'ws/.agents/skills/s/SKILL.md': markdown('name: s\ndescription: Does it.'),
  };
  const denial = { json: { permissions: { deny: ['mcp__limited__drop'] } } };
  const check = async (world) => {
    const resolution = resolve(await loadConfig({ env: world.env, cwd: world.ws }));
    return checkExport(
      { resolution, approvals: [], env: {}, lookUp: () => undefined },
      { scope: 'workspace', tools: null, items: null },
    );
  };

  test.each([
    { 'home/.claude/settings.json': denial },
    { 'ws/.claude/settings.local.json': denial, 'ws/CLAUDE.local.md': 'Mine.' },
    { 'home/.agents/mcp.json': { json: { mcpServers: {}, mcpRuntimeDisabledServers: ['a'] } } },
    { 'home/.claude/skills/alias': { link: '/ws/.agents/skills/s' } },
    { 'ws/.gitignore': 'mine', 'ws/.claude/skills/mine/SKILL.md': markdown('name: mine\ndescription: Mine.') },
  ])('change neither the files nor the lock: %j', async (personal) => {
    const world = scratchWorld(team);
    await syncIn(world).export(['claude-code', 'codex']);
    const lock = world.read(LOCK);
    world.write(personal);
    expect((await syncIn(world).export(['claude-code', 'codex'])).files).toEqual([]);
    expect([world.read(LOCK), (await check(world)).inSync]).toEqual([lock, true]);
  });

  test('keep a server that they switch off from being handed on, which the check still asks for', async () => {
    const world = scratchWorld({ ...team, 'home/.agents/mcp.json': { json: { mcpRuntimeDisabledServers: ['a'] } } });
    await syncIn(world).export(['codex']);
    expect(world.read('ws/.codex/config.toml')).not.toContain('mcp_servers.a');
    expect((await check(world)).findings).toContainEqual(expect.objectContaining({ id: 'a', state: 'missing' }));
  });

  test("are not needed for a limit that the team's own settings keep", async () => {
    const world = scratchWorld({ ...team, 'ws/.claude/settings.json': denial });
    await syncIn(world).export(['claude-code']);
    expect(Object.keys(serversIn(world, 'ws/.mcp.json'))).toEqual(['a', 'limited']);
  });
});

const SECRET = 'Zq81LmX4vB7nTc20RkYw93Hd';
const TEXTS = [
  'a b',
  './x.js',
  '~/x',
  '${A}',
  '${A:-b}',
  '${HOME}/x',
  `--token=${SECRET}`,
  `postgres://me:${SECRET}@db/x`,
];
const OWN_TEXTS = {
  'claude-code': ['${CLAUDE_PROJECT_DIR}/x', '$A', '${env:A}'],
  codex: ['$A'],
  cursor: ['${env:A}', '${workspaceFolder}', '${userHome}/x'],
  gemini: ['$A'],
  vscode: ['${env:A}', '${input:a-key}', '${workspaceFolder}/x'],
  opencode: ['{env:A}'],
};
const FILES = {
  'claude-code': (all) => ({ 'ws/.mcp.json': servers(all) }),
  cursor: (all) => ({ 'ws/.cursor/mcp.json': servers(all) }),
  gemini: (all) => ({ 'ws/.gemini/settings.json': servers(all) }),
  vscode: (all) => ({ 'ws/.vscode/mcp.json': { json: { servers: all } } }),
  opencode: (all) => ({ 'ws/opencode.json': { json: { mcp: all } } }),
  codex: (all) => ({ 'ws/.codex/config.toml': editToml('', [{ at: ['mcp_servers'], value: all }]) }),
};

test.each(EXPORTABLE)('whatever %s holds is the same once imported, and is not rewritten', async (tool) => {
  const text = fc.constantFrom(...TEXTS, ...OWN_TEXTS[tool]);
  const map = fc.dictionary(fc.constantFrom('A', 'API_KEY', 'Authorization'), fc.oneof(text, fc.constant(SECRET)), {
    noNullPrototype: true,
  });
  const list = { codex: 'disabled_tools', gemini: 'excludeTools' }[tool] ?? 'disabledTools';
  const more = fc.constantFrom({}, { autoApprove: [] }, { timeout: 5000 }, { tools: ['*'] }, { [list]: ['a'] });
  const stdio = fc
    .tuple(fc.constantFrom('npx', '~/bin/x', './x'), fc.array(text, { maxLength: 3 }), map, more)
    .map(([command, args, env, rest]) =>
      tool === 'opencode'
        ? { type: 'local', command: [command, ...args], environment: env, ...rest }
        : { command, args, env, ...rest },
    );
  const http = fc
    .tuple(fc.constantFrom('https://a.test/mcp', `https://a.test/mcp?key=${SECRET}`), map)
    .map(([url, headers]) => ({
      ...(tool !== 'codex' && { type: tool === 'opencode' ? 'remote' : 'http' }),
      url,
      [tool === 'codex' ? 'http_headers' : 'headers']: headers,
    }));
  const all = await fc.sample(fc.oneof(stdio, stdio, http), { seed: 15, numRuns: 60 });
  const world = scratchWorld(FILES[tool](Object.fromEntries(all.map((server, index) => [`s${index}`, server]))));
  const tools = syncIn(world);
  await tools.import(tool);
  // A list that the tool ignores in a server's own keys gets the tool's switch, and the servers stay as they are.
  const changed = (await tools.export([tool])).files.flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines));
  expect(changed.filter((line) => /^[+-]/.test(line) && !/permission|deny|_a"|^.[\s{}\],]*$/.test(line))).toEqual([]);
  const { rows, importable } = await tools.matrix();
  const others = rows.filter(({ cells }) => !['in-sync', 'not-loaded'].includes(cells[tool].state));
  expect(others.map(({ id, cells }) => [all[id.slice(1)], cells[tool].detail])).toEqual([]);
  expect([rows.length, importable]).toEqual([all.length, []]);
  expect((await tools.export([tool], true)).files).toEqual([]);
});
