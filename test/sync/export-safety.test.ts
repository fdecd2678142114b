import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { readJson } from '../../electron/formats/json.ts';
import { editToml } from '../../electron/formats/toml-edit.ts';
import { errorWithCode } from '../support/errors.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { servers, syncIn } from './support.ts';

const MCP = 'ws/.agents/mcp.json';
const AGENT = markdown('description: Looks.', 'Look.');
const docs = { command: 'x' };

describe('an entry that is lost by a wrong name', () => {
  const SKILL = markdown('name: lint\ndescription: Lints.');
  async function exported() {
    const world = scratchWorld({
      [MCP]: servers({ docs }),
      'ws/.agents/agents.md': 'Be brief.',
      'ws/.agents/agents/a/agent.md': AGENT,
      'ws/.agents/skills/lint/SKILL.md': SKILL,
    });
    await syncIn(world).export(['claude-code']);
    return world;
  }

  test.each([
    ['mcp.json', 'mcp.json', { json: { mcpServer: { docs } } }, 'gives no servers'],
    ['mcp.json', 'mcp.json', { json: { mcpServers: {}, mcpServer: { docs } } }, 'not right under "mcpServers"'],
    ['mcp.json', 'mcp.json', '', 'is empty'],
    ['mcp.json', 'mcp.jsonc', servers({ docs }), 'Name it mcp.json'],
    ['mcp.json', '.mcp.json', servers({ docs }), 'Name it mcp.json'],
    ['agents.md', 'agent.md', 'Be brief.', 'Name it agents.md'],
    ['agents', 'agent/a/agent.md', AGENT, 'Name it agents'],
    ['agents', 'agents/a/agents.md', AGENT, 'agents/a'],
    ['agents', 'agents/a.md.txt', AGENT, 'gives no agent'],
  ])('with %s as %s, the export is refused (%#)', async (gone, file, content, why) => {
    const world = await exported();
    world.remove(`ws/.agents/${gone}`);
    world.write({ [`ws/.agents/${file}`]: content });
    await expect(syncIn(world).export(['claude-code'], true)).rejects.toThrow(errorWithCode('parse_error', why));
  });

  test("a skill's link stays while its file is misnamed", async () => {
    const world = await exported();
    world.remove('ws/.agents/skills/lint/SKILL.md');
    world.write({ 'ws/.agents/skills/lint/SKILLS.md': SKILL });
    await expect(syncIn(world).export(['claude-code'])).rejects.toThrow(errorWithCode('parse_error', 'skills/lint'));
  });

  test('what is really deleted is removed, beside files that are no entries', async () => {
    const world = await exported();
    for (const name of ['mcp.json', 'agents.md', 'agents/a', 'skills/lint']) world.remove(`ws/.agents/${name}`);
    world.write({ 'ws/.agents/README.md': 'Hi.', 'ws/.agents/skills/shared/util.sh': '' });
    expect((await syncIn(world).export(['claude-code'])).files).toHaveLength(4);
    expect(readJson(world.read('ws/.mcp.json'))).toEqual({ mcpServers: {} });
  });
});

describe("a server's folder", () => {
  test.each([
    ['global', { command: 'node', args: ['server.js'], cwd: '/srv' }, 'claude-code', 'has no "cwd"'],
    ['global', { command: 'node', args: ['server.js'], cwd: '/srv' }, 'codex', null],
    ['global', { command: 'node', args: ['dist/server.js'] }, 'codex', 'in whichever repository is open'],
    ['global', { command: './serve' }, 'cursor', 'in whichever repository is open'],
    ['global', { command: 'node', args: ['/srv/server.js', 'app.js'] }, 'cursor', null],
    ['global', { command: 'uv', args: ['--directory', '/srv', 'run', 'server.py'] }, 'cursor', null],
    ['global', { command: 'npx', args: ['-y', '@acme/files', '.'] }, 'cursor', null],
    ['workspace', { command: 'node', args: ['server.js'], cwd: 'tools' }, 'cursor', 'has no "cwd"'],
    ['workspace', { command: 'node', args: ['server.js'], cwd: '.' }, 'cursor', null],
  ] as const)('%s %j to %s', async (scope, server, tool, why) => {
    const world = scratchWorld({ [`${scope === 'global' ? 'home' : 'ws'}/.agents/mcp.json`]: servers({ a: server }) });
    const tools = syncIn(world, scope);
    expect((await tools.export([tool], true)).files).toHaveLength(why ? 0 : 1);
    expect(await tools.cell('a', tool)).toMatchObject(
      why ? { state: 'inexpressible', detail: expect.stringContaining(why) } : { state: 'in-sync' },
    );
  });
});

describe("a variable that moves a tool's files", () => {
  test.each([
    [
      'gemini',
      'GEMINI_CLI_HOME',
      'moved',
      ['moved/.gemini/GEMINI.md', 'moved/.gemini/agents/a.md', 'moved/.gemini/settings.json'],
    ],
    ['opencode', 'OPENCODE_CONFIG_DIR', 'moved', ['moved/AGENTS.md', 'moved/agents/a.md', 'moved/opencode.json']],
    [
      'opencode',
      'OPENCODE_CONFIG',
      'moved/my.json',
      ['home/.config/opencode/AGENTS.md', 'home/.config/opencode/agents/a.md', 'moved/my.json'],
    ],
  ] as const)('%s follows %s', async (tool, name, value, files) => {
    const world = scratchWorld({
      'home/.agents/mcp.json': servers({ docs }),
      'home/.agents/agents.md': 'Be brief.',
      'home/.agents/agents/a.md': AGENT,
      'moved/notes.txt': '',
    });
    const plan = await syncIn(world, 'global', { [name]: world.path(value) }).export([tool]);
    expect(plan.files.map(({ path }) => path).sort()).toEqual(files.map((file) => world.path(file)));
  });

  test('OpenCode still reads its usual file, so a server there is imported, and updated there', async () => {
    const usual = 'home/.config/opencode/opencode.json';
    const world = scratchWorld({ [usual]: { json: { mcp: { docs: { type: 'local', command: ['old'] } } } } });
    const tools = syncIn(world, 'global', { OPENCODE_CONFIG_DIR: world.path('moved') });
    await tools.import('opencode');
    world.write({ 'home/.agents/mcp.json': world.read('home/.agents/mcp.json').replace('old', 'new') });
    expect((await tools.export(['opencode'], true)).files).toMatchObject([{ path: world.path(usual) }]);
  });
});

describe("Codex's file", () => {
  test('an imported server goes back as it came', async () => {
    const server = {
      command: 'sh',
      args: ['-c', 'for f in *; do echo "${f}" ${g:-1}; done'],
      env_vars: ['PROXY'],
      env: { PATTERN: '${name}.txt' },
      startup_timeout_sec: 60,
      tool_timeout_sec: 5,
    };
    const text = editToml('', [{ at: ['mcp_servers', 'a'], value: server }]);
    const world = scratchWorld({ 'ws/.codex/config.toml': text });
    const tools = syncIn(world);
    expect((await tools.import('codex')).variables).toEqual([]);
    expect([(await tools.cell('a', 'codex'))?.state, (await tools.matrix()).importable]).toEqual(['in-sync', []]);
    world.remove('ws/.codex');
    await tools.export(['codex']);
    expect(parse(world.read('ws/.codex/config.toml'))).toEqual({ mcp_servers: { a: server } });
  });

  test.each([
    'a = 1\n\n[mcp_servers.x]\nk = 1 # one\n\n# about y\n[mcp_servers.y]\nk = 2\n[mcp_servers.y.env]\nA = "1"\n\n[z]\nk = 3',
    '[mcp_servers.y.env]\nA = "1"\n[mcp_servers.x]\nk = 1\n[z]\nk = 3\n[mcp_servers.y]\nk = 2\n',
    '[mcp_servers]\nx = { k = 1 }\ny.k = 2\ny.env.A = "1"\n[z]\nk = 3\n',
    'mcp_servers = { x = { k = 1 }, y = { k = 2, env = { A = "1" } } }\r\nz.k = 3\r\n',
  ])('takes many edits at once, however its tables are laid out (%#)', (text) => {
    const edited = editToml(text, [
      { at: ['mcp_servers', 'x'] },
      { at: ['mcp_servers', 'y', 'env', 'B'], value: '2' },
      { at: ['mcp_servers', 'y', 'k'], value: 5 },
      { at: ['mcp_servers', 'n'], value: { k: 6, env: { C: '3' } } },
    ]);
    expect(parse(edited)).toEqual({
      ...parse(text),
      mcp_servers: { y: { k: 5, env: { A: '1', B: '2' } }, n: { k: 6, env: { C: '3' } } },
    });
    expect(edited.includes('# about y')).toBe(text.includes('# about y'));
  });
});
