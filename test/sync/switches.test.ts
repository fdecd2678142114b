import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { inspectTools } from '../../electron/inspection/inspect-tools.ts';
import type { LoadingToolId } from '../../shared/loading.ts';
import { errorWithCode } from '../support/errors.ts';
import { git } from '../support/git.ts';
import { scratchWorld } from '../support/scratch.ts';
import { type Files, markdown, type World } from '../support/world.ts';
import { EXPORTABLE, personIn, servers, syncIn } from './support.ts';

const MCP = 'ws/.agents/mcp.json';
const LOCK = 'ws/.agents/dotdeck.lock';
const SKILL = 'ws/.agents/skills/pdf/SKILL.md';
const CLAUDE = 'ws/.claude/settings.json';
const GEMINI = 'ws/.gemini/settings.json';
const AGENTS = ['claude-code', 'codex', 'gemini', 'opencode'] as const;

const skill = (more = '', name = 'pdf') => markdown(`name: ${name}\ndescription: Reads.${more}`, 'Read.');
const OFF = skill('\nenabled: false');
const inRepository = (files: Files) => scratchWorld({ 'ws/.git/HEAD': '', ...files });
const json = (world: World, file: string) => JSON.parse(world.read(file));

function filesOf(world: World, top: string) {
  const names = world.list().filter((name) => name.startsWith(top) && fs.statSync(world.path(name)).isFile());
  return Object.fromEntries(names.map((name) => [name, world.read(name)]));
}

async function offering(world: World, kind: string, id: string, among: readonly LoadingToolId[] = AGENTS) {
  const { tools } = await inspectTools({ cwd: world.ws, home: world.home, env: world.env, assumeTrusted: true });
  return among.filter((tool) =>
    tools[tool].entries.some((each) => each.kind === kind && each.id === id && each.state === 'loaded'),
  );
}

describe.each([
  ['workspace', 'ws'],
  ['global', 'home'],
] as const)('in the %s scope', (scope, top) => {
  const file = `${top}/.agents/skills/pdf/SKILL.md`;

  test('a disabled skill leaves each tool that has a switch, and comes back without a trace', async () => {
    const world = inRepository({
      [file]: skill(),
      [`${top}/.gemini/settings.json`]: '{\r\n  // Mine.\r\n  "skills": { "disabled": ["other"] }\r\n}\r\n',
    });
    const sync = syncIn(world, scope);
    await sync.export(EXPORTABLE);
    const before = filesOf(world, top);
    world.write({ [file]: OFF });
    expect(await sync.cell('pdf', 'gemini')).toMatchObject({ state: 'drifted', needsConfirmation: false });
    expect((await sync.check()).inSync).toBe(false);

    const { notes, notCarried } = await sync.export();
    expect(await offering(world, 'skill', 'pdf')).toEqual([]);
    expect(notes.join()).toContain('Cursor has no switch for a skill, and still loads it.');
    expect(notCarried?.map(({ tool }) => tool)).toEqual(['cursor', 'vscode']);
    expect((await sync.cell('pdf', 'vscode'))?.detail).toContain('has no switch for a skill, and still loads it.');
    expect((await sync.cell('pdf', 'gemini'))?.detail).toContain('skills.disabled');
    expect(JSON.stringify(filesOf(world, top))).not.toContain(world.root);
    expect([(await sync.check()).inSync, (await sync.previewExport()).steps]).toEqual([true, []]);
    expect((await sync.adopt()).files).toEqual([]);

    world.write({ [file]: skill() });
    expect((await sync.check()).inSync).toBe(false);
    // Codex's switch does not hide the skill from Dotdeck's own agent meanwhile.
    expect((await sync.entries())[0]?.fields).toMatchObject({ disableModelInvocation: false });
    await sync.export();
    expect(filesOf(world, top)).toEqual(before);
  });

  test("one of a server's tools is withheld where there is a switch, and no tool loses the server", async () => {
    const mcp = `${top}/.agents/mcp.json`;
    const world = inRepository({ [mcp]: servers({ docs: { command: 'docs' } }) });
    const sync = syncIn(world, scope);
    await sync.export(EXPORTABLE);
    const before = filesOf(world, top);
    world.write({ [mcp]: servers({ docs: { command: 'docs', disabledTools: ['drop'] } }) });
    const { notes } = await sync.export();
    expect(await offering(world, 'mcp-server', 'docs', EXPORTABLE)).toEqual(EXPORTABLE);
    expect(json(world, `${top}/.claude/settings.json`)).toEqual({ permissions: { deny: ['mcp__docs__drop'] } });
    const opencode = scope === 'global' ? 'home/.config/opencode/opencode.json' : 'ws/opencode.json';
    expect(json(world, opencode).permission).toEqual({ docs_drop: 'deny' });
    expect(notes.join()).toContain(`Cursor has no switch for one of a server's tools, and still offers "drop".`);
    expect([(await sync.check()).inSync, (await sync.previewExport()).steps]).toEqual([true, []]);

    world.remove(`${top}/.claude/settings.json`);
    expect((await sync.check()).inSync).toBe(false);
    await sync.export();
    world.write({ [mcp]: before[mcp] });
    expect((await sync.adopt()).conflicts).toEqual([]);
    expect(filesOf(world, top)).toEqual(before);
  });
});

test("a switch that the user wrote is never taken for Dotdeck's, and a replaced value comes back", async () => {
  const world = inRepository({
    [SKILL]: OFF,
    [GEMINI]: { json: { skills: { disabled: ['pdf'] } } },
    'ws/opencode.json': { json: { permission: { skill: { pdf: 'ask' } } } },
  });
  const [sync, before] = [syncIn(world), [world.read(GEMINI), world.read('ws/opencode.json')]];
  await sync.export(['gemini', 'opencode']);
  expect(await offering(world, 'skill', 'pdf', ['gemini', 'opencode'])).toEqual([]);
  world.write({ [SKILL]: skill() });
  await sync.export();
  expect([world.read(GEMINI), world.read('ws/opencode.json')]).toEqual(before);
});

test("a second machine removes a deleted entry's switches, and undo brings them back", async () => {
  const world = scratchWorld({ [SKILL]: OFF, 'ws/.agents/skills/b/SKILL.md': skill('', 'b') });
  git(world, 'ws', 'init');
  await syncIn(world).export(['gemini', 'opencode']);
  git(world, 'ws', 'add', '-A');
  git(world, 'ws', 'commit', '-m', 'Switch off');
  git(world, '.', 'clone', 'ws', 'ann-ws');
  const ann = personIn(world, 'ann');
  expect((await syncIn(ann).check()).inSync).toBe(true);
  world.remove('ann-ws/.agents/skills/pdf');
  const before = filesOf(world, 'ann-ws');
  expect((await syncIn(ann).matrix()).leftovers.map(({ tool }) => tool)).toEqual(['gemini', 'opencode']);
  expect((await ann.run(['export', '--only', 'skill:pdf', '--write'])).code).toBe(0);
  expect(['.gemini', 'opencode.json'].filter((name) => world.exists(`ann-ws/${name}`))).toEqual([]);
  expect(world.read('ann-ws/.agents/dotdeck.lock')).not.toContain('pdf');
  await ann.run(['undo']);
  expect(filesOf(world, 'ann-ws')).toEqual(before);
});

test("an override gives the same files whoever has the entry, and switches off each person's", async () => {
  const overrides = {
    [SKILL]: '---\nenabled: false\n---\n',
    'ws/.agents/agents/critic/agent.md': '---\nenabled: false\n---\n',
    [MCP]: { json: { mcpServers: { docs: { enabled: false } }, mcpDisabledTools: ['db:drop'] } },
  };
  const bare = inRepository(overrides);
  const world = inRepository({
    ...overrides,
    'home/.agents/skills/pdf/SKILL.md': skill(),
    'home/.agents/agents/critic/agent.md': skill('', 'critic'),
    'home/.agents/mcp.json': servers({ docs: { command: 'docs' } }),
  });
  await syncIn(world, 'global').export(AGENTS);
  await syncIn(bare).export(AGENTS);
  const sync = syncIn(world);
  const { notes } = await sync.export(AGENTS);
  expect(filesOf(world, 'ws')).toEqual(filesOf(bare, 'ws'));
  expect(json(world, CLAUDE).permissions.deny).toEqual(['Agent(critic)', 'mcp__db__drop']);
  for (const [kind, id] of Object.entries({ skill: 'pdf', agent: 'critic', 'mcp-server': 'docs' }))
    expect(await offering(world, kind, id)).toEqual(['codex']);
  // A table with no command would keep Codex from starting for a colleague.
  expect(world.exists('ws/.codex')).toBe(false);
  expect(notes.filter((note) => /^Codex.*still loads it/.test(note))).toHaveLength(3);
  expect(await sync.adopt()).toMatchObject({ files: [], conflicts: [] });
  expect((await sync.matrix()).importable).toEqual([]);
});

test("a tool's own copy, and a link to Dotdeck's file, are switched off too", async () => {
  const world = inRepository({
    [MCP]: servers({ docs: { command: 'docs', enabled: false } }),
    'ws/.mcp.json': { link: '.agents/mcp.json' },
    'ws/.codex/config.toml': '[mcp_servers.docs] # Mine.\ncommand = "other"\n',
    'ws/.agents/rules/api.md': markdown('enabled: false', 'Be brief.'),
    'ws/.claude/rules': { link: '../.agents/rules' },
  });
  const sync = syncIn(world);
  await sync.export(['claude-code', 'codex']);
  expect(await offering(world, 'mcp-server', 'docs')).toEqual([]);
  expect(json(world, CLAUDE)).toEqual({
    disabledMcpjsonServers: ['docs'],
    claudeMdExcludes: ['**/.claude/rules/api.md'],
  });
  expect((await sync.previewExport()).steps).toEqual([]);
  world.write({ [MCP]: servers({ docs: { command: 'docs' } }), 'ws/.agents/rules/api.md': 'Be brief.' });
  await sync.export();
  expect(world.exists(CLAUDE)).toBe(false);
  expect(world.read('ws/.codex/config.toml')).toBe('[mcp_servers.docs] # Mine.\ncommand = "other"\n');
});

describe('a limit is not lifted', () => {
  const limited = servers({ docs: { command: 'docs', disabledTools: ['drop'] } });

  test.each([
    ['a broken mcp.json', '{ "mcpServers": '],
    ['a broken entry', servers({ docs: { disabledTools: ['drop'] } })],
    ['a deleted entry whose edited copy stays', servers({})],
  ])('by %s', async (_, content) => {
    const world = inRepository({ [MCP]: limited });
    await syncIn(world).export(['claude-code']);
    world.write({ [MCP]: content, 'ws/.mcp.json': servers({ docs: { command: 'edited' } }) });
    await syncIn(world).export();
    expect(json(world, CLAUDE).permissions.deny).toEqual(['mcp__docs__drop']);
  });

  test('by a user who has not approved the server', async () => {
    const world = inRepository({ [MCP]: limited });
    await syncIn(world).export(['claude-code']);
    world.write({ [MCP]: servers({ docs: { command: 'docs' } }) });
    expect((await world.run(['export', '--write'])).code).toBe(0);
    expect(json(world, CLAUDE).permissions.deny).toEqual(['mcp__docs__drop']);
  });

  test('by a file that cannot take the switch', async () => {
    const world = inRepository({
      [MCP]: limited,
      [CLAUDE]: '{ "permissions": ',
      'ws/opencode.json': { json: { permission: { docs_drop: 'ask', '*': 'allow' } } },
    });
    await expect(syncIn(world).export(['claude-code'])).rejects.toThrow(errorWithCode('parse_error'));
    await syncIn(world).export(['opencode', 'cursor']);
    expect(await offering(world, 'mcp-server', 'docs', EXPORTABLE)).toEqual([]);
  });

  test("by a line in a stranger's lock", async () => {
    const line = { entry: 'off:claude-code:mcp-tool:docs:docs:drop', path: '.claude/settings.local.json' };
    const world = inRepository({
      [MCP]: servers({}),
      [LOCK]: JSON.stringify({ ...line, copy: 'permissions.deny' }),
      'ws/.claude/settings.local.json': { json: { permissions: { deny: ['mcp__docs__drop'] } } },
    });
    expect((await syncIn(world).export(['claude-code'])).files).toEqual([]);
  });

  test("silently in the user's own settings", async () => {
    const world = inRepository({
      [SKILL]: OFF,
      [MCP]: servers({ docs: { enabled: false } }),
      'home/.config/opencode/opencode.json': { json: { permission: { skill: 'ask' } } },
      'home/.gemini/settings.json': { json: { mcp: { excluded: ['other'] } } },
    });
    const { notes } = await syncIn(world).export(['gemini', 'opencode']);
    expect(notes.filter((note) => note.includes('replaces your own'))).toHaveLength(2);
  });

  test("silently by a sub-agent's list in OpenCode", async () => {
    const world = inRepository({ [MCP]: limited, 'ws/.agents/agents/a/agent.md': skill('\ntools: docs.*', 'a') });
    expect((await syncIn(world).export(['opencode'])).notes.join()).toContain('overrides the switch for "docs.drop"');
  });
});

test('a name that an enabled entry has too is not switched off', async () => {
  const world = inRepository({ [SKILL]: skill(), 'ws/.agents/commands/pdf.md': '---\nenabled: false\n---\n' });
  await syncIn(world).export(['claude-code']);
  expect(await offering(world, 'skill', 'pdf', ['claude-code'])).toEqual(['claude-code']);
});

test('what a switch has off is left by adopt, and is imported disabled', async () => {
  const world = inRepository({
    'ws/.claude/skills/pdf/SKILL.md': skill(),
    'ws/.claude/commands/ship.md': 'Ship.',
    [CLAUDE]: { json: { skillOverrides: { pdf: 'off', ship: 'off' } } },
  });
  const [sync, before] = [syncIn(world), filesOf(world, 'ws/.claude')];
  expect((await sync.adopt()).notes.join()).toContain('It is switched off in Claude Code.');
  await sync.import('claude-code');
  const own = (await sync.entries()).filter(({ source }) => source.path.includes('.agents'));
  expect(own.map(({ status }) => status)).toEqual(['disabled', 'disabled']);
  expect(await sync.adopt()).toMatchObject({ files: [], conflicts: [] });
  expect(filesOf(world, 'ws/.claude')).toEqual(before);
});

test('what arrives disabled keeps working in its own tool, until it is disabled by choice', async () => {
  const [own, copy] = ['ws/.agents/agents/a/agent.md', 'ws/.claude/agents/a.md'];
  const world = inRepository({ [copy]: skill('\npermissionMode: careful', 'a') });
  const sync = syncIn(world);
  await sync.import('claude-code');
  const disabled = world.read(own);
  expect((await sync.export(['claude-code'])).notes.join()).toContain('the copy there is left on');
  expect([await offering(world, 'agent', 'a'), (await sync.check()).inSync]).toEqual([['claude-code'], true]);
  for (const text of [disabled.replace('enabled: false\n', ''), disabled]) {
    world.write({ [own]: text });
    await sync.export();
  }
  expect(await offering(world, 'agent', 'a')).toEqual([]);
});

test('an edit that is taken back leaves a disabled server disabled', async () => {
  const world = inRepository({ [MCP]: servers({ docs: { command: 'docs' } }) });
  await syncIn(world).export(['cursor']);
  world.write({
    [MCP]: servers({ docs: { command: 'docs', enabled: false } }),
    'ws/.cursor/mcp.json': servers({ docs: { command: 'edited' } }),
  });
  await syncIn(world).adopt();
  expect(json(world, MCP).mcpServers.docs).toMatchObject({ command: 'edited', enabled: false });
});

describe('"disabled" in config.toml', () => {
  const CONFIG = 'app/config.toml';
  const EMPTY = '[dotagents]\nenabled = true\n';
  const LIST = `${EMPTY}disabled = ["skill:pdf", "mcp-server:docs", "mcp-tool:db/drop"]`;
  const entriesIn = (top: string) => ({
    [`${top}/.agents/skills/pdf/SKILL.md`]: skill(),
    [`${top}/.agents/mcp.json`]: servers({ docs: { command: 'docs' }, db: { command: 'db' } }),
  });

  test("changes only the user's own files for the project", async () => {
    const world = inRepository(entriesIn('ws'));
    const sync = syncIn(world);
    await sync.export(AGENTS);
    const before = filesOf(world, 'ws');
    world.write({ [CONFIG]: LIST });
    expect((await sync.check()).inSync).toBe(true);
    const { notes } = await sync.export();
    const { 'ws/.claude/settings.local.json': local, ...shared } = filesOf(world, 'ws');
    expect(shared).toEqual(before);
    expect(JSON.parse(local)).toEqual({
      skillOverrides: { pdf: 'off' },
      disabledMcpjsonServers: ['docs'],
      permissions: { deny: ['mcp__db__drop'] },
    });
    expect(await offering(world, 'skill', 'pdf')).toEqual(['gemini', 'opencode']);
    expect(notes.join()).toContain('Gemini CLI has no switch for a server that is yours alone in one project');
    expect([(await sync.check()).inSync, (await sync.previewExport()).steps]).toEqual([true, []]);
    expect((await sync.matrix()).importable).toEqual([]);

    world.write({ [CONFIG]: EMPTY });
    await sync.export();
    expect([filesOf(world, 'ws'), filesOf(world, 'home')]).toEqual([before, {}]);
  });

  test('is never written into a file that Git tracks', async () => {
    const world = scratchWorld({ ...entriesIn('ws'), [CONFIG]: LIST, 'ws/.claude/settings.local.json': '{}' });
    git(world, 'ws', 'init');
    git(world, 'ws', 'add', '-Af');
    expect((await syncIn(world).export(['claude-code'])).notes.join()).toContain('Git tracks');
    expect(world.read('ws/.claude/settings.local.json')).toBe('{}');
  });

  test("reaches every agent by a global export, and is no edit of Dotdeck's copies", async () => {
    const world = inRepository(entriesIn('home'));
    const sync = syncIn(world, 'global');
    await sync.export(AGENTS);
    const [before, own] = [filesOf(world, 'home'), filesOf(world, 'home/.agents')];
    world.write({ [CONFIG]: LIST });
    await sync.export();
    expect([await offering(world, 'skill', 'pdf'), await offering(world, 'mcp-server', 'docs')]).toEqual([[], []]);
    expect(world.read('home/.codex/config.toml')).toContain('disabled_tools = ["drop"]');
    expect([(await sync.check()).inSync, (await sync.previewExport()).steps]).toEqual([true, []]);
    expect(await sync.adopt()).toMatchObject({ files: [], conflicts: [] });
    expect(filesOf(world, 'home/.agents')).toEqual(own);
    world.write({ [CONFIG]: EMPTY });
    await sync.export();
    expect(filesOf(world, 'home')).toEqual(before);
  });
});
