import { expect, test } from 'vitest';
import { readJson } from '../../electron/formats/json.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { servers, syncIn } from './support.ts';

const MCP = 'ws/.agents/mcp.json';

test('secrets become references, are never shown, and a second import changes nothing', async () => {
  const world = scratchWorld({
    'home/.cursor/mcp.json': servers({
      GitHub: {
        command: 'gh',
        args: ['--token', 'hunter2'],
        env: { API_KEY: 'hunter3', LOG_LEVEL: 'info' },
        envFile: '.env',
      },
    }),
  });
  const tools = syncIn(world, 'global');
  const [matrix, plan] = [await tools.matrix(), await tools.import('cursor')];
  expect(plan).toMatchObject({
    variables: ['API_KEY', 'GITHUB_TOKEN'],
    notes: [expect.stringContaining('without: envFile')],
  });
  expect(readJson(world.read('home/.agents/mcp.json'))).toEqual({
    mcpServers: {
      GitHub: {
        transport: 'stdio',
        command: 'gh',
        args: ['--token', '${GITHUB_TOKEN}'],
        env: { API_KEY: '${API_KEY}', LOG_LEVEL: 'info' },
      },
    },
  });
  expect((await tools.matrix()).importable).toEqual([]);
  const exported = await tools.export(['cursor'], true);
  expect(exported.files).toEqual([]);
  expect(JSON.stringify([matrix, plan, exported])).not.toContain('hunter');
});

test.each([
  ['keep', { docs: 'ours' }],
  ['replace', { docs: 'theirs' }],
  ['rename', { docs: 'ours', 'docs-claude-code': 'theirs' }],
] as const)('a conflict, with %s', async (onConflict, commands) => {
  const world = scratchWorld({
    [MCP]: '{ "servers": { "Docs": { "command": "ours" /* why */ } } }',
    'ws/.mcp.json': servers({ docs: { command: 'theirs' } }),
  });
  const tools = syncIn(world);
  expect((await tools.matrix()).importable).toMatchObject([{ id: 'docs', state: 'conflict' }]);
  const { notes } = await tools.import('claude-code', [{ kind: 'mcp-server', id: 'docs', onConflict }]);
  expect(notes[0]?.toLowerCase()).toContain(`"${Object.keys(commands).at(-1)}"`);
  expect(await tools.entries()).toMatchObject(
    Object.entries(commands).map(([id, command]) => ({ id, fields: { command } })),
  );
  expect(world.read(MCP)).toContain('/* why */');
});

test.each([
  [
    'vscode',
    '.vscode/mcp.json',
    {
      json: {
        servers: { a: { command: 'x', args: ['${workspaceFolder}/src', '${input:api-key}', '${input:dbUrl}'] } },
      },
    },
    { args: ['./src', '${API_KEY}', '${DB_URL}'] },
  ],
  [
    'gemini',
    '.gemini/settings.json',
    servers({ a: { httpUrl: 'https://a.test/$V', timeout: 9 } }),
    { url: 'https://a.test/${V}', timeout: 9 },
  ],
  [
    'codex',
    '.codex/config.toml',
    '[mcp_servers.a]\nurl = "https://a.test"\nenv_http_headers = { K = "V" }\ntool_timeout_sec = 2',
    { headers: { K: '${V:-}' }, timeout: 2000 },
  ],
  [
    'codex',
    '.codex/config.toml',
    'mcp_servers.a.command = "x" # why\nmcp_servers.a.env_vars = ["A", { name = "B", source = "local" }]',
    { env: { A: '${A:-}', B: '${B:-}' } },
  ],
  [
    'opencode',
    'opencode.jsonc',
    '{ "mcp": { "a": { "type": "local", "command": ["x", 1], }, }, } // end',
    { command: 'x', args: ['1'] },
  ],
] as const)('reads %s', async (tool, file, content, fields) => {
  const tools = syncIn(scratchWorld({ [`ws/${file}`]: content }));
  await tools.import(tool);
  expect(await tools.entries()).toMatchObject([{ id: 'a', status: 'effective', fields }]);
});

test.each([
  ['.mcp.json', servers({ a: { type: 'sse', url: 'https://a.test' } }), 'the transport "sse"'],
  ['.mcp.json', servers({ a: { args: ['x'] } }), 'neither "command" nor "url"'],
  ['.mcp.json', servers({ a: { command: 'x', args: 'y' } }), '"args" must be a list'],
  ['.cursor/mcp.json', servers({ a: { command: '${command:pick}' } }), 'only the editor can fill in'],
  ['opencode.json', { json: { agent: { a: { prompt: '{file:./a.txt}' } } } }, 'its prompt from a file'],
  ['.claude/agents/a.md', markdown('name: ../../a', 'Hi.'), 'cannot name a folder'],
])('says why %s cannot be imported', async (file, content, why) => {
  const { importable } = await syncIn(scratchWorld({ [`ws/${file}`]: content })).matrix();
  expect(importable).toMatchObject([{ state: 'impossible', detail: expect.stringContaining(why) }]);
});

test("a server that is off stays off, and one private to this workspace is not the user's", async () => {
  const world = scratchWorld();
  world.write({
    'home/.claude.json': {
      json: { projects: { [world.ws]: { mcpServers: { a: { command: 'x', disabled: true } } } } },
    },
  });
  expect((await syncIn(world, 'global').matrix()).importable).toEqual([]);
  await syncIn(world).import('claude-code');
  expect(await syncIn(world).entries()).toMatchObject([{ id: 'a', status: 'disabled' }]);
});

test("a workspace's server cannot reach the global layer through a link", async () => {
  const world = scratchWorld({
    'ws/cursor/mcp.json': servers({ a: { command: 'x' } }),
    'home/.cursor': { link: '/ws/cursor' },
  });
  expect(await syncIn(world, 'global').import('cursor')).toMatchObject({
    files: [],
    notes: [expect.stringContaining('need approval')],
  });
});

test('skills come with their files, and agents with their limits', async () => {
  const world = scratchWorld({
    'ws/.agents/skills/pdf/SKILL.md': markdown('name: pdf\ndescription: Ours.'),
    'ws/.claude/skills/pdf/SKILL.md': markdown('name: pdf\ndescription: Theirs.'),
    'ws/.claude/skills/pdf/scripts/run.sh': 'echo',
    'ws/.claude/agents/file.md': markdown(
      'name: Critic\ndescription: Finds faults.\ntools: Read, Grep\nmodel: opus',
      'Look.',
    ),
  });
  const tools = syncIn(world);
  const { notes } = await tools.import('claude-code', [
    { kind: 'skill', id: 'pdf', onConflict: 'rename', renameTo: 'pdf-2' },
    { kind: 'agent', id: 'critic' },
  ]);
  expect(notes).toEqual(['Claude Code, agent "Critic": imported without: model.']);
  expect(world.read('ws/.agents/skills/pdf-2/scripts/run.sh')).toBe('echo');
  expect(world.read('ws/.agents/skills/pdf-2/SKILL.md')).toBe(markdown('name: pdf-2\ndescription: Theirs.'));
  expect((await tools.entries()).find(({ kind }) => kind === 'agent')).toMatchObject({
    spelling: 'Critic',
    fields: { tools: ['Read', 'Grep'], prompt: 'Look.' },
  });
});

test('instructions are gathered, and their old text is replaced with no question', async () => {
  const world = scratchWorld({
    'ws/GEMINI.md': '\ufeffBe brief.\r\n',
    'ws/.cursorrules': 'Use tabs.',
  });
  const tools = syncIn(world);
  await tools.import('gemini');
  expect((await tools.cell('instructions', 'gemini'))?.state).toBe('in-sync');
  await tools.import('cursor');
  expect(world.read('ws/.agents/agents.md')).toBe('Be brief.\n\nUse tabs.\n');
  expect(await tools.cell('instructions', 'gemini')).toMatchObject({ state: 'drifted', needsConfirmation: false });
  await tools.export(['gemini']);
  expect(world.read('ws/GEMINI.md').match(/Be brief|Use tabs/g)).toEqual(['Be brief', 'Use tabs']);
});

test('a cloned skill is imported without its Git data, and then counts as the same', async () => {
  const world = scratchWorld({
    'ws/.claude/skills/lint/SKILL.md': markdown('name: lint\ndescription: Lints.'),
    'ws/.claude/skills/lint/.git/HEAD': 'ref: refs/heads/main',
  });
  const tools = syncIn(world);
  await tools.import('claude-code');
  expect(world.exists('ws/.agents/skills/lint/.git')).toBe(false);
  expect(await tools.cell('lint', 'claude-code')).toMatchObject({ state: 'in-sync' });
  expect((await tools.matrix()).importable).toEqual([]);
});

test('an OAuth client is imported with a variable for its secret, and does not follow a server to a new address', async () => {
  const oauth = { clientId: 'c', clientSecret: 'hunter-7f3a9c1e', scopes: ['read'], tokenUrl: 'https://a.test/token' };
  const world = scratchWorld({
    [MCP]: servers({ b: { url: 'https://b.test', oauth: { clientId: 'c', clientSecret: '${B}' } } }),
    'ws/.gemini/settings.json': servers({ a: { httpUrl: 'https://a.test', oauth }, b: { httpUrl: 'https://c.test' } }),
  });
  const plan = await syncIn(world).import(
    'gemini',
    ['a', 'b'].map((id) => ({ kind: 'mcp-server', id, onConflict: 'replace' })),
  );
  expect(plan.notes.join()).toContain('without: oauth.tokenUrl');
  expect(JSON.stringify(plan)).not.toContain('hunter');
  const { a, b } = readJson(world.read(MCP)).mcpServers;
  expect([a.oauth, b.oauth]).toEqual([
    { clientId: 'c', clientSecret: '${A_CLIENT_SECRET}', scopes: ['read'] },
    undefined,
  ]);
});
