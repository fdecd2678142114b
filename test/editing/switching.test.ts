import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadConfig } from '../../electron/config/load.ts';
import { parsePattern, type SwitchPattern } from '../../electron/config/switch-patterns.ts';
import { createEditingService } from '../../electron/desktop/handlers/edit-context.ts';
import { switchHandlers } from '../../electron/desktop/handlers/switch.ts';
import { inspectTools } from '../../electron/inspection/inspect-tools.ts';
import { inspectOptionsOf } from '../../electron/inspection/options.ts';
import { resolve } from '../../electron/protocol/resolve.ts';
import { planSwitching } from '../../electron/sync/switching.ts';
import type { SwitchTarget } from '../../shared/context.ts';
import { installed, node } from '../mcp/support.ts';
import { errorWithCode } from '../support/errors.ts';
import { git } from '../support/git.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import { approveAll, itemsOf } from '../support/trust.ts';
import { type Files, markdown, type World } from '../support/world.ts';
import { personIn, servers, syncIn } from '../sync/support.ts';

const skillAt = (folder: string, more = ''): Files => ({
  [`${folder}/SKILL.md`]: markdown(`${more}name: ${folder.split('/').at(-1)}\ndescription: Does a thing.`, 'Steps.'),
});
const inUse = (...folders: string[]): Files =>
  Object.fromEntries(folders.map((name) => [`home/${name}`, { folder: true }]));
const AGENTS = ['claude-code', 'codex', 'gemini', 'opencode'] as const;
const ALL_TOOLS = inUse('.claude', '.codex', '.gemini', '.config/opencode');

/** The journal and the database are left out, and so is Git's data. */
function snapshot(world: World, below = '') {
  const names = world.list().filter((name) => name.startsWith(below) && !/\.git\b|app(?!\/config\.toml$)/.test(name));
  return Object.fromEntries(names.map((name) => [name, fs.statSync(world.path(name)).isFile() && world.read(name)]));
}

/** The built command is slow to start, so only the tests of its own words and exit codes use it. */
async function succeeds(world: World, ...args: string[]) {
  const { code, stdout, stderr } = await world.run(args);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

const resolveIn = async ({ env, ws }: World, cwd = ws) => resolve(await loadConfig({ env, cwd }));

/** This does what the command does, in this process and with no figures. No server has been measured. */
async function tries(world: World, command: 'disable' | 'enable', ...args: string[]) {
  const { env, ws } = world;
  const resolution = await resolveIn(world);
  const inspection = await inspectTools(inspectOptionsOf(resolution.config, env));
  const listings = { ofOwn: () => undefined, ofTool: () => undefined };
  const targets = args.filter((arg) => arg !== '--global').map((arg) => parsePattern(arg) as SwitchPattern);
  const { plan, hasFailed } = await planSwitching(
    { resolution, inspection, listings, env, approvals: [], lookUp: () => undefined, overrides: { env, cwd: ws } },
    { enabled: command === 'enable', targets, isGlobal: args.includes('--global') },
  );
  if (plan.steps.length > 0) syncIn(world).apply(plan);
  return { hasFailed, notes: plan.notes.join('\n') };
}

async function does(...args: Parameters<typeof tries>) {
  const { hasFailed, notes } = await tries(...args);
  expect(hasFailed, notes).toBe(false);
  return notes;
}

/** The result names the tools, Dotdeck among them, that list or start something of this name. */
async function loadersOf(world: World, id: string) {
  const { tools } = await inspectTools({ cwd: world.ws, home: world.home, env: world.env, assumeTrusted: true });
  const others = AGENTS.filter((tool) => tools[tool].entries.some((each) => each.id === id && each.state === 'loaded'));
  const isOwn = (await resolveIn(world)).entries.some((each) => each.id === id && each.status === 'effective');
  return isOwn ? [...others, 'dotdeck'] : others;
}

const statusesIn = async (world: World, cwd?: string) =>
  (await resolveIn(world, cwd)).entries.map(({ kind, id, status }) => `${kind}:${id} ${status}`).sort();

describe('entries of .agents', () => {
  const SAVED: Files = {
    ...skillAt('ws/.agents/skills/pdf-a'),
    ...skillAt('ws/.agents/skills/PDF-b', 'enabled: true\n'),
    ...skillAt('ws/.agents/skills/other'),
    'ws/.agents/rules/plain.md': '\ufeffUse tabs.\r\n',
    'ws/.agents/commands/git/push.md': markdown('description: Pushes. # why', 'Push.'),
    'ws/.agents/mcp.json':
      '{\r\n\t// Ours.\r\n\t"mcpServers": {\r\n\t\t"acme/db": { "command": "db" },\r\n\t\t"on": {\r\n\t\t\t"command": "on",\r\n\t\t\t"enabled": true,\r\n\t\t},\r\n\t},\r\n}',
    'ws/.agents/tasks/daily/task.md': markdown('intervalMinutes: 60', 'Tidy.'),
  };
  const TARGETS = ['SKILL:Pdf-*', 'rule:plain', 'command:git:*', 'mcp-server:*', 'task:daily'];

  test('a dry run writes nothing, and undo and enable each give back every byte', async () => {
    const world = scratchWorld(SAVED);
    const before = snapshot(world);
    expect(await succeeds(world, 'disable', ...TARGETS, '--dry-run')).toContain('+enabled: false');
    expect(world.exists('app')).toBe(false);
    const { tokens, applied } = await world.json('disable', ...TARGETS);
    expect(applied).toBe(true);
    expect(tokens[0].after).toBeLessThan(tokens[0].before);
    expect((await statusesIn(world)).filter((each) => !each.endsWith('disabled'))).toEqual(['skill:other effective']);
    expect(await does(world, 'disable', 'skill:pdf-a')).toContain('Already off');
    expect(await world.json('undo', '--list')).toHaveLength(1);
    await succeeds(world, 'undo');
    expect(snapshot(world)).toEqual(before);

    await does(world, 'disable', ...TARGETS);
    await does(world, 'enable', 'mcp-server:on');
    await does(world, 'enable', ...TARGETS);
    expect(snapshot(world)).toEqual(before);
  });

  test('a colleague with no journal enables them, and a hand edit stays', async () => {
    const world = scratchWorld(SAVED);
    await does(world, 'disable', ...TARGETS, 'mcp-tool:acme/db/drop');
    fs.cpSync(world.ws, world.path('b-ws'), { recursive: true });
    await does(personIn(world, 'b'), 'enable', ...TARGETS, 'mcp-tool:acme/db/*');
    for (const name of ['skills/pdf-a/SKILL.md', 'rules/plain.md', 'commands/git/push.md', 'tasks/daily/task.md'])
      expect(world.read(`b-ws/.agents/${name}`)).toBe(SAVED[`ws/.agents/${name}`]);
    expect(world.read('b-ws/.agents/mcp.json')).toContain('"acme/db": { "command": "db" },\r\n');

    world.write({ 'ws/.agents/mcp.json': world.read('ws/.agents/mcp.json').replace('Ours', 'Mine') });
    await does(world, 'enable', 'mcp-server:*');
    expect(world.read('ws/.agents/mcp.json')).toContain('// Mine.');
    expect(world.read('ws/.agents/mcp.json')).not.toContain('false');
  });

  test('a target that finds nothing, or is malformed, stops all the others', async () => {
    const world = scratchWorld({ ...SAVED, 'ws/.agents/mcp.json': '{ "mcpServers": { "db": ' });
    const before = snapshot(world);
    const slip = await world.run(['disable', 'skill:pdf-a', 'skill:othre', 'mcp-server:db']);
    expect(slip.code).toBe(1);
    expect(slip.stderr).toMatch(/Examined 3 skills .* Did you mean other\?.*cannot be read: \.agents\/mcp\.json/);
    expect((await world.run(['disable', 'skills:pdf-a'])).code).toBe(2);
    await expect(tries(world, 'disable', 'skill:other', '--global')).rejects.toThrow('Leave out --global');
    expect(snapshot(world)).toEqual(before);
  });

  test('a file that does not parse stays, and is named, while the rest is switched', async () => {
    const broken = '---\nname: [\n---\n';
    const world = scratchWorld({ ...skillAt('ws/.agents/skills/a'), 'ws/.agents/skills/b/SKILL.md': broken });
    expect((await tries(world, 'disable', 'skill:b')).hasFailed).toBe(true);
    expect(await does(world, 'disable', 'skill:*')).toContain('b/SKILL.md is left as it is');
    expect(await statusesIn(world)).toEqual(['skill:a disabled', 'skill:b invalid']);
    expect(world.read('ws/.agents/skills/b/SKILL.md')).toBe(broken);
  });

  test('the export command that it prints makes every tool stop loading the skill', async () => {
    const world = scratchWorld({ ...ALL_TOOLS, ...skillAt('ws/.agents/skills/pdf') });
    git(world, 'ws', 'init');
    await syncIn(world).export(['claude-code']);
    const output = await succeeds(world, 'disable', 'skill:pdf');
    expect(output).toMatch(/Codex: \d+ before, 0 after the export/);
    expect(output).toContain('still loads it when you write its $name');
    const [, command = ''] = /Run: dotdeck (.*)/.exec(output) ?? [];
    expect(await loadersOf(world, 'pdf')).toEqual(['claude-code', 'codex', 'gemini', 'opencode']);
    await succeeds(world, ...command.split(' '));
    expect(await loadersOf(world, 'pdf')).toEqual([]);
    expect(await succeeds(world, 'enable', 'skill:pdf')).toContain('Run: dotdeck export --write');
    await syncIn(world).export();
    expect(await loadersOf(world, 'pdf')).toHaveLength(5);
  });
});

describe("the user's own entries", () => {
  const GLOBAL: Files = {
    ...skillAt('home/.agents/skills/mine'),
    'home/.agents/mcp.json': servers({ gh: { command: 'gh', env: { TOKEN: 'hunter2-hunter2' } } }),
    'home/.agents/tasks/daily/task.md': markdown('intervalMinutes: 60', 'Tidy.'),
    'home/.agents/hooks.json': { json: { guard: { PreToolUse: [{ command: 'true' }] } } },
  };

  test.each([true, false])(
    'are switched for one workspace, with the home untouched (.agents: %s)',
    async (hasFolder) => {
      const world = scratchWorld({
        ...GLOBAL,
        ...(hasFolder && { 'ws/.agents/agents.md': 'Hi.' }),
        other: { folder: true },
      });
      const [before, targets] = [snapshot(world), ['skill:mine', 'mcp-server:gh', 'hook:guard']];
      await does(world, 'disable', ...targets);
      expect(snapshot(world, 'home')).toEqual(
        Object.fromEntries(Object.entries(before).filter(([name]) => name.startsWith('home'))),
      );
      expect(world.exists('ws/.agents')).toBe(hasFolder);
      expect((await statusesIn(world)).filter((each) => /(mine|gh|guard) effective/.test(each))).toEqual([]);
      expect((await statusesIn(world, world.path('other'))).join()).not.toContain('disabled');
      await does(world, 'enable', ...targets);
      expect(snapshot(world)).toEqual(before);
    },
  );

  test('no override is written where another tool would read it as an entry', async () => {
    const world = scratchWorld({
      ...ALL_TOOLS,
      ...GLOBAL,
      'ws/.agents/mcp.json': servers({ db: { command: 'db' } }),
      'ws/.mcp.json': { link: '.agents/mcp.json' },
    });
    await syncIn(world, 'global').export(AGENTS);
    const [before, own] = [snapshot(world), snapshot(world, 'ws/.agents')];
    expect(await does(world, 'disable', 'skill:mine', 'mcp-server:gh')).toContain('Codex has no switch');
    expect(snapshot(world, 'ws/.agents')).toEqual(own);
    expect([await loadersOf(world, 'mine'), await loadersOf(world, 'gh')]).toEqual([['codex'], ['codex']]);
    await does(world, 'enable', 'skill:mine', 'mcp-server:gh');
    expect(snapshot(world)).toEqual(before);
  });

  test('a rule is switched off in Claude Code for one workspace, and a global export is not offered for it', async () => {
    const world = scratchWorld({
      ...ALL_TOOLS,
      ...GLOBAL,
      'home/.agents/rules/tabs.md': 'Use tabs.',
      'ws/.agents/agents.md': 'Hi.',
    });
    await syncIn(world, 'global').export(['claude-code']);
    await does(world, 'disable', 'rule:tabs', 'skill:mine');
    expect(JSON.parse(world.read('ws/.claude/settings.local.json')).claudeMdExcludes).toEqual([
      expect.stringMatching(/rules\/tabs\.md$/),
    ]);
    expect((await syncIn(world).export(['codex'])).notes.join()).toMatch(/Codex has no switch .* still loads it\.$/);
  });

  test('a tool that dotdeck.toml names gets its switch, though it has no file yet', async () => {
    const world = scratchWorld({ ...GLOBAL, 'ws/.agents/dotdeck.toml': 'tools = ["opencode"]' });
    await does(world, 'disable', 'skill:mine');
    expect(await loadersOf(world, 'mine')).toEqual(['codex', 'gemini']);
  });

  test('--global edits them and never the repository, and only --global lifts that', async () => {
    const world = scratchWorld({ ...GLOBAL, ...skillAt('ws/.agents/skills/mine') });
    const [before, workspace] = [snapshot(world), snapshot(world, 'ws')];
    expect(await world.run(['disable', 'task:daily'])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('Add --global'),
    });
    expect(await does(world, 'disable', 'skill:mine', 'task:daily', '--global')).toContain('still has its own');
    expect(snapshot(world, 'ws')).toEqual(workspace);
    expect(world.read('home/.agents/skills/mine/SKILL.md')).toContain('enabled: false');
    expect((await tries(world, 'enable', 'task:daily')).hasFailed).toBe(true);
    await does(world, 'enable', 'skill:mine', 'task:daily', '--global');
    expect(snapshot(world)).toEqual(before);
  });

  test('a linked or installed skill keeps its file, and is still off everywhere', async () => {
    const world = scratchWorld({
      ...ALL_TOOLS,
      ...skillAt('clone/linked'),
      ...skillAt('home/.agents/skills/fetched'),
      'home/.agents/skills/linked': { link: '/clone/linked' },
      'home/.agents/.skill-lock.json': { json: { version: 3, skills: { fetched: { source: 'a/b' } } } },
    });
    const [before, files] = [snapshot(world), snapshot(world, 'home/.agents')];
    await does(world, 'disable', 'skill:*', '--global');
    expect(snapshot(world, 'home/.agents')).toEqual(files);
    expect([await loadersOf(world, 'linked'), await loadersOf(world, 'fetched')]).toEqual([[], []]);
    await does(world, 'enable', 'skill:*', '--global');
    expect(snapshot(world)).toEqual(before);
  });

  test('enable takes an item off the list of config.toml, or says why it stays', async () => {
    const config = '# Mine.\ndisabled = ["skill:m*", "hook:guard"]\n[dotagents]\nenabled = true\n';
    const world = scratchWorld({ ...GLOBAL, 'app/config.toml': config });
    const refused = await tries(world, 'enable', 'skill:mine');
    expect(refused.hasFailed).toBe(true);
    expect(refused.notes).toMatch(/config\.toml:2\..*dotdeck enable 'skill:m\*' --global/);
    expect(await does(world, 'enable', 'skill:m*', '--global')).toContain('the next export there lifts that');
    expect(world.read('app/config.toml')).toBe(config.replace('"skill:m*", ', ''));
  });

  test("a global server's tool is switched for one workspace, and nothing of the server enters it", async () => {
    const world = scratchWorld({ ...GLOBAL, 'ws/.agents/agents.md': 'Hi.' });
    await does(world, 'disable', 'mcp-tool:GH/delete_*');
    const { entries } = await resolveIn(world);
    expect(entries.find(({ id }) => id === 'gh')?.fields).toMatchObject({ disabledTools: ['delete_*'] });
    expect(JSON.stringify(snapshot(world, 'ws'))).not.toContain('hunter2');
  });
});

test("a server's tools are checked against its listing, and switching them keeps its approval", async () => {
  const world = scratchWorld({ 'ws/.agents/mcp.json': servers({ notes: node(installed('server-everything')) }) });
  const [before, workspace] = [snapshot(world), scratchHost(world).open()];
  await approveAll(workspace);
  await world.run(['mcp', 'tools']);
  expect((await world.run(['disable', 'mcp-tool:notes/ecko'])).stderr).toContain('Did you mean echo?');
  const { tokens } = await world.json('disable', 'mcp-tool:notes/ECHO', 'mcp-tool:notes/get-s*');
  expect(tokens[0].after).toBeLessThan(tokens[0].before);
  expect(JSON.parse(world.read('ws/.agents/mcp.json')).mcpServers.notes.disabledTools).toEqual([
    'echo',
    'get-structured-content',
    'get-sum',
  ]);
  expect((await itemsOf(workspace)).map(({ state }) => state)).toEqual(['approved']);
  await does(world, 'enable', 'mcp-tool:notes/*');
  expect(snapshot(world)).toEqual(before);
});

test('a pattern of unknown tools is refused where an export would take the whole server away', async () => {
  const world = scratchWorld({ 'ws/.agents/mcp.json': servers({ db: { command: 'db' }, web: { command: 'web' } }) });
  await syncIn(world).export(['claude-code']);
  expect(await does(world, 'disable', 'mcp-tool:web/drop_*')).toContain('The figures leave out a server');
  await syncIn(world).export(AGENTS);
  const before = snapshot(world);
  await expect(tries(world, 'disable', 'mcp-tool:db/drop_*')).rejects.toThrow(/from Codex and Gemini CLI.*--measure/);
  expect(snapshot(world)).toEqual(before);
  await does(world, 'disable', 'mcp-tool:db/drop_all');
  await syncIn(world).export();
  expect(await loadersOf(world, 'db')).toHaveLength(5);
});

test('a copy with keys of its own stays, is switched off, and is no drift', async () => {
  const world = scratchWorld({
    'ws/.claude/commands/ship.md': markdown('description: Ships.\nallowed-tools: Read', 'Ship.'),
    'ws/.codex/config.toml': '[mcp_servers.db]\ncommand = "db"\nsupports_parallel_tool_calls = true\n',
    'ws/opencode.json': { json: { mcp: { db: { type: 'local', command: ['db'], mine: 1 } } } },
  });
  const [sync, targets] = [syncIn(world), ['command:ship', 'mcp-server:db']];
  await sync.adopt();
  const before = snapshot(world);
  await does(world, 'disable', ...targets);
  expect((await sync.check()).inSync).toBe(false);
  expect((await sync.export()).notes.join()).not.toContain('overwrite');
  expect([await loadersOf(world, 'ship'), await loadersOf(world, 'db')]).toEqual([[], []]);
  expect([(await sync.check()).inSync, (await sync.adopt()).files]).toEqual([true, []]);
  await does(world, 'enable', ...targets);
  await sync.export();
  expect(snapshot(world)).toEqual(before);
});

test('what arrived disabled is switched off in its own tool once the user asks', async () => {
  const world = scratchWorld({
    'ws/.claude/agents/a.md': markdown('name: a\ndescription: A.\npermissionMode: careful', 'Do.'),
  });
  await syncIn(world).import('claude-code');
  await does(world, 'disable', 'agent:a');
  await syncIn(world).export(['claude-code']);
  expect(await loadersOf(world, 'a')).toEqual([]);
});

test('a switch in a file that its tool rejects is told with the cause', async () => {
  const world = scratchWorld({
    ...skillAt('ws/.claude/skills/theirs'),
    ...skillAt('ws/.agents/skills/ours'),
    'ws/.claude/settings.local.json': '{} // Mine.',
    'ws/.gemini/settings.json': '\ufeff{}',
  });
  const notes = await does(world, 'disable', 'skill:*');
  expect(notes).toMatch(/may still load it here\. \.claude\/settings\.local\.json: .*no comment/);
  expect(notes).toMatch(/Its switch is in \.gemini\/settings\.json\. .*byte order mark/);
});

describe("entries of other tools' files", () => {
  const THEIRS: Files = {
    ...ALL_TOOLS,
    ...skillAt('ws/.claude/skills/theirs'),
    'ws/.mcp.json': servers({ db: { command: 'db' } }),
    'ws/.codex/config.toml': '[mcp_servers.db] # Ours.\ncommand = "db"\nenabled = true\n',
    'ws/opencode.json': '{ "permission": "allow" }',
    'ws/.claude/settings.local.json': '{\n\t"permissions": { "deny": [] }\n}',
  };

  test('each tool gets its own switch, the personal one first, and no .agents is made', async () => {
    const world = scratchWorld(THEIRS);
    git(world, 'ws', 'init');
    const [before, home] = [snapshot(world), snapshot(world, 'home')];
    const targets = ['skill:theirs', 'mcp-tool:db/drop', 'mcp-server:db'];
    const output = await does(world, 'disable', ...targets);
    expect(output).toContain('Claude Code by .claude/settings.local.json, for you alone');
    expect(output).toContain('Codex by .codex/config.toml, for everyone');
    expect([await loadersOf(world, 'theirs'), await loadersOf(world, 'db')]).toEqual([[], []]);
    expect([world.exists('ws/.agents'), world.exists('ws/.claude/settings.json')]).toEqual([false, false]);
    expect(snapshot(world, 'home')).toEqual(home);
    await does(world, 'enable', 'skill:theirs', 'mcp-tool:db/D*', 'mcp-server:db');
    expect(snapshot(world)).toEqual(before);

    await does(world, 'disable', 'mcp-server:db');
    world.write({ 'ws/.codex/config.toml': `model = "x"\n${world.read('ws/.codex/config.toml')}` });
    await does(world, 'enable', 'mcp-server:db');
    expect(world.read('ws/.codex/config.toml')).toBe(`model = "x"\n${THEIRS['ws/.codex/config.toml']}`);
  });

  test("the user's server of the same name does not take the place of the workspace's", async () => {
    const db = servers({ db: { command: 'db' } });
    const world = scratchWorld({ 'ws/.agents/mcp.json': db, 'home/.claude.json': db });
    await does(world, 'disable', 'mcp-server:db');
    expect(await loadersOf(world, 'db')).toEqual([]);
  });

  test('a tool with no switch here says what would work, and that works', async () => {
    const world = scratchWorld({
      'home/.codex/config.toml': '[mcp_servers.gh]\ncommand = "gh"\n',
      'home/.claude.json': servers({ web: { command: 'web' } }),
    });
    const refused = await tries(world, 'disable', 'mcp-server:gh');
    expect(refused).toEqual({ hasFailed: true, notes: expect.stringContaining('Add --global') });
    await does(world, 'disable', 'mcp-server:*', '--global');
    expect([await loadersOf(world, 'gh'), await loadersOf(world, 'web')]).toEqual([[], []]);
    expect(snapshot(world, 'ws')).toEqual({ ws: false });
    expect(await tries(world, 'enable', 'mcp-server:gh')).toEqual({
      hasFailed: true,
      notes: expect.stringContaining('Still off'),
    });
  });

  test.each([
    ['does not parse', '{ "permissions": '],
    ['leads out of the repository', { link: '/home/.claude/settings.json' }],
  ])('a settings file that %s stays as it is, and the other tools are switched', async (_, content) => {
    const world = scratchWorld({
      ...THEIRS,
      'home/.claude/settings.json': '{}',
      'ws/.claude/settings.local.json': content,
    });
    const saved = world.read('ws/.claude/settings.local.json');
    expect(await does(world, 'disable', 'skill:theirs')).toMatch(/skill:theirs: \S*settings\.local\.json/);
    expect(world.read('ws/.claude/settings.local.json')).toBe(saved);
    expect(await loadersOf(world, 'theirs')).toEqual(['claude-code']);
  });
});

test("the window's plan exports just these switches, has the tokens, and is one change to undo", async () => {
  const world = scratchWorld({
    ...ALL_TOOLS,
    ...skillAt('ws/.agents/skills/a'),
    ...skillAt('ws/.agents/skills/ab'),
    ...skillAt('home/.codex/skills/hers'),
  });
  git(world, 'ws', 'init');
  await syncIn(world).export(['claude-code', 'codex', 'gemini']);
  world.write({ 'ws/.agents/rules/unexported.md': 'Use tabs.' });
  const [before, host] = [snapshot(world), scratchHost(world)];
  host.workspaces.open(world.ws);
  const context = { host, workspaces: host.workspaces, userHome: world.home };
  const editing = createEditingService(context);
  const planFor = (enabled: boolean, ...targets: SwitchTarget[]) =>
    switchHandlers(context, editing)['switch.plan']({
      workspaceId: world.ws,
      request: { enabled, targets, isGlobal: false },
    });

  await expect(planFor(false, { kind: 'skill', id: 'a*' })).rejects.toEqual(errorWithCode('not_found'));
  const plan = await planFor(false, { kind: 'skill', id: 'a' });
  const { notes } = await planFor(false, { kind: 'skill', id: 'hers' });
  expect(notes.join()).toContain('Switch it off everywhere instead.');
  expect(plan.tokens?.filter((each) => each.after < each.before).map(({ tool }) => tool)).toEqual(
    expect.arrayContaining(['dotdeck', 'claude-code', 'codex']),
  );
  expect(plan.notes.join()).toContain('Nothing changes for OpenCode');
  await editing.apply(plan.id);
  expect(await loadersOf(world, 'a')).toEqual(['opencode']);
  expect(await loadersOf(world, 'ab')).toHaveLength(5);
  expect(world.exists('ws/.claude/rules')).toBe(false);
  await succeeds(world, 'undo');
  expect(snapshot(world)).toEqual(before);

  for (const enabled of [false, true]) await editing.apply((await planFor(enabled, { kind: 'skill', id: 'a' })).id);
  expect(snapshot(world)).toEqual(before);
});

test('enabling lifts the policy that Dotdeck wrote for Codex, and never the one that a skill came with', async () => {
  const world = scratchWorld({
    ...inUse('.codex'),
    ...skillAt('ws/.codex/skills/tidy'),
    ...skillAt('ws/.codex/skills/deploy'),
    'ws/.codex/skills/deploy/agents/openai.yaml': 'policy:\n  allow_implicit_invocation: false\n',
  });
  const before = snapshot(world);
  await does(world, 'disable', 'skill:*');
  expect(await loadersOf(world, 'tidy')).toEqual([]);
  await does(world, 'enable', 'skill:*');
  expect(snapshot(world)).toEqual(before);
});
