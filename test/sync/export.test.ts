import fs from 'node:fs';
import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { Journal } from '../../electron/editing/plan/journal.ts';
import { planUndo } from '../../electron/editing/undo.ts';
import { readJson } from '../../electron/formats/json.ts';
import { errorWithCode } from '../support/errors.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { EXPORTABLE, servers, syncIn } from './support.ts';

const MCP = 'ws/.agents/mcp.json';
const ONE = { [MCP]: servers({ Docs: { command: 'docs' } }) };
const SKILL = { 'ws/.agents/skills/review/SKILL.md': markdown('name: review\ndescription: Reviews.') };

describe('servers', () => {
  const local = (token: string) => ({ command: 'serve', args: ['-v'], env: { TOKEN: token, LEVEL: 'info' } });
  const remote = (token: string) => ({ url: 'https://mcp.test/', headers: { Authorization: `Bearer ${token}` } });
  const typed = (token: string) => ({
    Local: { type: 'stdio', ...local(token) },
    web: { type: 'http', ...remote(token) },
  });
  const { command, args } = local('');

  test.each([
    ['claude-code', '.mcp.json', { mcpServers: typed('${TOKEN}') }],
    ['cursor', '.cursor/mcp.json', { mcpServers: { Local: local('${env:TOKEN}'), web: remote('${env:TOKEN}') } }],
    ['gemini', '.gemini/settings.json', { mcpServers: { ...typed('${TOKEN}'), Local: local('${TOKEN}') } }],
    ['vscode', '.vscode/mcp.json', { servers: typed('${env:TOKEN}') }],
    [
      'opencode',
      'opencode.json',
      {
        mcp: {
          Local: { type: 'local', command: ['serve', '-v'], environment: local('{env:TOKEN}').env },
          web: { type: 'remote', ...remote('{env:TOKEN}') },
        },
      },
    ],
    [
      'codex',
      '.codex/config.toml',
      {
        mcp_servers: {
          Local: { command, args, env_vars: ['TOKEN'], env: { LEVEL: 'info' } },
          web: { url: 'https://mcp.test/', bearer_token_env_var: 'TOKEN' },
        },
      },
    ],
  ] as const)('a variable comes out right for %s', async (tool, file, expected) => {
    const world = scratchWorld({ [MCP]: servers({ Local: local('${TOKEN}'), web: remote('${env:TOKEN}') }) });
    await syncIn(world).export([tool]);
    expect((tool === 'codex' ? parse : readJson)(world.read(`ws/${file}`))).toEqual(expected);
  });

  test.each([
    ['codex', { command: 'x', args: ['${A}'] }, 'cannot expand the variable in its "args"'],
    ['codex', { command: 'x', env: { A: '${B}' } }, 'under its own name'],
    ['codex', { url: 'https://a.test', headers: { Key: 'a ${B}' } }, 'only whole from one variable'],
    ['cursor', { command: 'x', args: ['${A:-1}'] }, 'has a default'],
    ['gemini', { command: 'x', args: ['$A'] }, 'bare $NAME'],
    ['claude-desktop', { command: 'x' }, 'no servers in this scope'],
  ] as const)('%s cannot express %j, and says why', async (tool, server, why) => {
    const cell = await syncIn(scratchWorld({ [MCP]: servers({ x: server }) })).cell('x', tool);
    expect(cell).toMatchObject({ state: 'inexpressible', detail: expect.stringContaining(why) });
  });

  test("Codex's file keeps every other byte, through a change of transport and a removal", async () => {
    const own = '\ufeff# mine\r\nmodel = "o3"  # fast\r\n\r\n[mcp_servers.other]\r\ncommand = \'o\'\r\n';
    const world = scratchWorld({ 'ws/.codex/config.toml': own, [MCP]: servers({ a: local('${TOKEN}') }) });
    const tools = syncIn(world);
    await tools.export(['codex']);
    world.write({ [MCP]: servers({ a: { url: 'https://a.test' } }) });
    await tools.export(['codex']);
    expect(world.read('ws/.codex/config.toml')).toBe(`${own}\r\n[mcp_servers.a]\r\nurl = "https://a.test"\r\n`);
    world.write({ [MCP]: servers({}) });
    await tools.export(['codex']);
    expect(world.read('ws/.codex/config.toml')).toBe(own);
  });

  test('what Dotdeck did not write is replaced only when confirmed, and its other keys stay', async () => {
    const theirs = (name: string) =>
      `{\n  // mine\n  "mcpServers": { "docs": { "command": "${name}", "trust": true } }\n}`;
    const world = scratchWorld({ ...ONE, 'ws/.gemini/settings.json': theirs('old') });
    const tools = syncIn(world);
    expect(await tools.cell('docs', 'gemini')).toMatchObject({ state: 'drifted', needsConfirmation: true });
    expect((await tools.export(['gemini'])).files).toEqual([]);
    await tools.export(['gemini'], true);
    expect(world.read('ws/.gemini/settings.json')).toBe(theirs('docs'));

    world.write({ [MCP]: servers({ Docs: { command: 'newer' } }) });
    expect(await tools.cell('docs', 'gemini')).toMatchObject({ state: 'drifted', needsConfirmation: false });
    world.write({ 'ws/.gemini/settings.json': theirs('by-hand'), [MCP]: servers({}) });
    expect((await tools.export(['gemini'])).files).toEqual([]);
  });

  test('a disabled server is taken back, but a broken mcp.json removes nothing', async () => {
    const world = scratchWorld(ONE);
    const tools = syncIn(world);
    await tools.export(['cursor']);
    world.write({ [MCP]: '{ "mcpServers": {' });
    expect(await tools.export(['cursor'])).toMatchObject({ files: [], notes: [expect.stringContaining('closing }')] });
    world.write({ [MCP]: servers({ Docs: { command: 'docs', enabled: false } }) });
    await tools.export(['cursor']);
    expect(readJson(world.read('ws/.cursor/mcp.json'))).toEqual({ mcpServers: {} });
    expect((await tools.cell('docs', 'cursor'))?.state).toBe('withheld');
  });

  test('a server that lost its sign-in is not in sync', async () => {
    const tools = syncIn(
      scratchWorld({ [MCP]: servers({ a: { url: 'https://a.test', oauth: { clientId: 'c' }, timeout: 5 } }) }),
    );
    expect((await tools.export(['cursor'])).notes).toEqual([expect.stringContaining('timeout, oauth')]);
    expect(await tools.cell('a', 'cursor')).toMatchObject({ state: 'inexpressible', dropped: ['timeout', 'oauth'] });
  });

  test('a reference that the tool does not expand is drift where an import would tell them apart, and is named', async () => {
    const same = servers({ a: { command: 'x', env: { A: '${A}' } } });
    const toml = '[mcp_servers.a]\ncommand = "x"\n[mcp_servers.a.env]\nA = "${A}"\n';
    const tools = syncIn(scratchWorld({ [MCP]: same, 'ws/.cursor/mcp.json': same, 'ws/.codex/config.toml': toml }));
    expect(await tools.cell('a', 'cursor')).toMatchObject({
      state: 'in-sync',
      detail: expect.stringContaining('as text'),
    });
    expect((await tools.cell('a', 'codex'))?.state).toBe('drifted');
    await tools.export(['codex'], true);
    expect((await tools.cell('a', 'codex'))?.state).toBe('in-sync');
  });

  test('a literal secret is not copied', async () => {
    const world = scratchWorld({ [MCP]: servers({ a: { command: 'x', env: { API_KEY: 'hunter2' } } }) });
    expect((await syncIn(world).export(['cursor'])).variables).toEqual(['API_KEY']);
    expect(world.read('ws/.cursor/mcp.json')).toContain('"API_KEY": "${env:API_KEY}"');
  });
});

describe('the target', () => {
  test('a hand edit between preview and write is kept', async () => {
    const world = scratchWorld({ ...ONE, 'ws/.mcp.json': '{}' });
    const tools = syncIn(world);
    const plan = await tools.previewExport(['cursor', 'claude-code']);
    world.write({ 'ws/.mcp.json': '{ "mine": 1 }' });
    expect(() => tools.apply(plan)).toThrow(errorWithCode('file_changed'));
    expect([world.read('ws/.mcp.json'), world.exists('ws/.cursor')]).toEqual(['{ "mine": 1 }', false]);
  });

  test('one with a missing brace is refused', async () => {
    const tools = syncIn(scratchWorld({ ...ONE, 'ws/.mcp.json': '{\n"mcpServers": {}' }));
    await expect(tools.export(['claude-code'], true)).rejects.toThrow(
      errorWithCode('parse_error', /\.mcp\.json: Line 2: .*a closing \} is missing/),
    );
    expect((await tools.cell('docs', 'claude-code'))?.state).toBe('unreadable');
  });

  test('a link stays a link', async () => {
    const world = scratchWorld({ ...ONE, 'ws/shared.json': '{}', 'ws/.mcp.json': { link: 'shared.json' } });
    await syncIn(world).export(['claude-code']);
    expect(fs.readlinkSync(world.path('ws/.mcp.json'))).toBe('shared.json');
    expect(world.read('ws/shared.json')).toContain('"Docs"');
  });

  test("a link to Dotdeck's own file is never rewritten", async () => {
    const world = scratchWorld({
      [MCP]: servers({ a: { command: 'x', env: { A: '${A}' } } }),
      'ws/.cursor/mcp.json': { link: '../.agents/mcp.json' },
    });
    const tools = syncIn(world);
    expect((await tools.export(['cursor'], true)).files).toEqual([]);
    expect((await tools.cell('a', 'cursor'))?.state).toBe('native');
  });

  test("a workspace export carries nothing of the user's, and leaves the user's files alone", async () => {
    const world = scratchWorld({
      ...ONE,
      ...SKILL,
      'home/.agents/mcp.json': servers({ personal: { command: 'p' } }),
      'home/.claude.json': '{}',
    });
    const inHome = () => world.list().filter((name) => name.startsWith('home'));
    const before = inHome();
    expect(JSON.stringify(await syncIn(world).export(EXPORTABLE))).not.toContain('personal');
    world.remove('ws/.mcp.json');
    world.write({ 'ws/.mcp.json': { link: '/home/.claude.json' } });
    await expect(syncIn(world).export(['claude-code'])).rejects.toThrow(
      errorWithCode('parse_error', 'outside what this action may touch'),
    );
    expect([inHome(), world.read('home/.claude.json')]).toEqual([before, '{}']);
  });

  test('undo takes a whole export back', async () => {
    const world = scratchWorld({ ...ONE, ...SKILL, 'ws/.agents/agents.md': 'Be brief.' });
    const inWorkspace = () => world.list().filter((name) => name.startsWith('ws'));
    const [before, tools] = [inWorkspace(), syncIn(world)];
    const { journalId } = await tools.export(EXPORTABLE);
    tools.apply(planUndo(new Journal(world.app), journalId ?? ''));
    expect(inWorkspace()).toEqual(before);
  });
});

describe('skills', () => {
  test('Claude Code needs a link, and the others read .agents', async () => {
    const world = scratchWorld(SKILL);
    const tools = syncIn(world);
    expect(await tools.cell('review', 'claude-code')).toMatchObject({ state: 'missing', detail: 'Not linked.' });
    expect(await tools.cell('review', 'codex')).toMatchObject({ state: 'native' });
    expect((await tools.export(EXPORTABLE)).files).toEqual([
      {
        path: world.path('ws/.claude/skills/review'),
        action: 'link',
        target: '../../.agents/skills/review',
        hunks: [],
      },
    ]);
    expect(await tools.cell('review', 'claude-code')).toMatchObject({ state: 'in-sync' });
    expect((await tools.matrix()).importable).toEqual([]);
    world.remove('ws/.agents/skills/review');
    expect((await tools.export(['claude-code'])).files).toMatchObject([{ action: 'unlink' }]);
  });

  test("another tool's skills in the target folder stay", async () => {
    const theirs = markdown('description: Theirs.');
    const world = scratchWorld({
      ...SKILL,
      'ws/.claude/skills/review/SKILL.md': theirs,
      'ws/.claude/skills/other/SKILL.md': theirs,
    });
    const tools = syncIn(world);
    expect(await tools.export(['claude-code'])).toMatchObject({
      files: [],
      notes: [expect.stringContaining('left as it is')],
    });
    await tools.export(['claude-code'], true);
    expect(world.read('ws/.claude/skills/review/SKILL.md')).toContain('Reviews.');
    expect(world.read('ws/.claude/skills/other/SKILL.md')).toBe(theirs);
  });

  test('a skill counts as edited in the tool only where Dotdeck had linked it', async () => {
    const other = { 'ws/.claude/skills/review/SKILL.md': markdown('description: Other.') };
    const world = scratchWorld({ ...SKILL, ...other });
    const tools = syncIn(world);
    const detail = async () => (await tools.cell('review', 'claude-code'))?.detail;
    expect(await detail()).toBe('Claude Code has another version, which Dotdeck did not write.');
    await tools.export(['claude-code'], true);
    world.remove('ws/.claude/skills/review');
    world.write(other);
    expect(await detail()).toBe('Edited in Claude Code since the last export.');
  });

  test.each([
    ['a/skill.md', 'name: a', 'codex', 'inexpressible', 'SKILL.md, in capitals'],
    ['a/SKILL.md', 'name: Other', 'vscode', 'inexpressible', "not its folder's"],
    ['a/SKILL.md', 'enabled: true', 'gemini', 'inexpressible', 'no name'],
    ['a/SKILL.md', 'name: Other', 'claude-code', 'missing', 'Not linked'],
    ['a/SKILL.md', 'name: Other', 'codex', 'native', 'reads'],
    ['a/SKILL.md', `name: ${'a'.repeat(65)}`, 'codex', 'inexpressible', 'longer than 64'],
    ['a/SKILL.md', 'name: a\nhint: use when: asked', 'codex', 'native', 'reads'],
    ['a/SKILL.md', 'name: a\nhint: "use" when asked', 'codex', 'inexpressible', 'not valid YAML'],
    ['a/skill.md', 'name: a', 'claude-code', 'inexpressible', 'SKILL.md, in capitals'],
    ['a/SKILL.md', 'name: a', 'claude-desktop', 'inexpressible', 'It reads no skills'],
  ])('%s with "%s" in %s', async (file, line, tool, state, why) => {
    const world = scratchWorld({ [`ws/.agents/skills/${file}`]: markdown(`${line}\ndescription: A.`) });
    expect(await syncIn(world).cell('a', tool)).toMatchObject({ state, detail: expect.stringContaining(why) });
  });
});

describe('instructions and agents', () => {
  test("a file's own text survives an export, a second one and a removal", async () => {
    const own = '# Mine\r\n\r\nUse tabs.\r\n';
    const world = scratchWorld({ 'ws/.agents/agents.md': 'Be brief.', 'ws/GEMINI.md': own });
    const tools = syncIn(world);
    await tools.export(['gemini']);
    world.write({ 'ws/.agents/agents.md': 'Be kind.' });
    await tools.export(['gemini']);
    expect(world.read('ws/GEMINI.md').replace(/ \(.*\)/, '')).toBe(
      `${own}\r\n<!-- dotdeck:begin -->\r\nBe kind.\r\n<!-- dotdeck:end -->\r\n`,
    );
    world.remove('ws/.agents/agents.md');
    await tools.export(['gemini']);
    expect(world.read('ws/GEMINI.md')).toBe(own);
  });

  test('no CLAUDE.md is made where it would hide AGENTS.md', async () => {
    const world = scratchWorld({ 'ws/.agents/agents.md': 'Be brief.', 'ws/AGENTS.md': 'Use tabs.\n' });
    const { files } = await syncIn(world).export(['claude-code', 'codex']);
    expect(files.map(({ path }) => path)).toEqual([world.path('ws/AGENTS.md')]);
  });

  test('an agent is left out where it would lose its limits, and keeps keys added by hand', async () => {
    const agent = (prompt: string) => ({
      'ws/.agents/agents/critic/agent.md': markdown('description: "Finds: faults"\ntools: [read_file]', prompt),
    });
    const world = scratchWorld(agent('Look.'));
    const tools = syncIn(world);
    expect((await tools.export(['claude-code', 'codex'])).notes).toEqual([
      expect.stringContaining('Codex, agent "critic": not exported. Codex can only make an agent read-only'),
    ]);
    const file = 'ws/.claude/agents/critic.md';
    world.write({ [file]: world.read(file).replace('tools:', 'model: opus # mine\ntools:'), ...agent('Look hard.') });
    await tools.export(['claude-code']);
    expect(world.read(file)).toBe(
      "---\nname: critic\ndescription: 'Finds: faults'\nmodel: opus # mine\ntools: Read\n---\n\nLook hard.\n",
    );
  });
});
