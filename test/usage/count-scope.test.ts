import fs from 'node:fs';
import { expect, test } from 'vitest';
import type { Context } from '../../electron/desktop/handlers/context.ts';
import { usageHandlers } from '../../electron/desktop/handlers/usage.ts';
import { prepareExample } from '../../electron/workspaces/example.ts';
import { EXAMPLE_ID } from '../../shared/commands.ts';
import { toolUseSchema } from '../../shared/context.ts';
import { ENOUGH, entryKeyOf } from '../../shared/context-words.ts';
import { VIEWED_TOOL_IDS, type ViewedToolId } from '../../shared/loading.ts';
import { errorWithCode } from '../support/errors.ts';
import { cloneOf, git } from '../support/git.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import type { Files, World } from '../support/world.ts';
import { claude, codex, countsOf, daysAgo, lines, serversNamed, skillsIn, useIn } from './count-support.ts';

test("a workspace's entry counts the sessions in it and its worktrees, and a global one counts all", async () => {
  const world = scratchWorld({
    ...skillsIn('home/.claude/skills', 'mine'),
    'ws-two': { folder: true },
    door: { link: '/ws' },
  });
  cloneOf(world, skillsIn('.claude/skills', 'ours'));
  git(world, 'ws', 'worktree', 'add', '../tree');
  for (const folder of ['ws', 'ws/gone/deep', 'door', 'tree', 'ws-two', 'home'])
    world.write(claude.session(world.path(folder), [claude.loads('ours'), claude.loads('mine')]));
  world.write(claude.session(world.ws, [claude.loads('ours')], 40));
  for (const cwd of ['ws', 'tree']) {
    const use = await useIn(world, 'claude-code', { cwd, since: daysAgo(30) });
    expect(countsOf(use)).toEqual({ 'skill ours': 4, 'skill mine': 6 });
    expect(use.examined).toMatchObject({ sessions: 6, days: 1, workspaceSessions: 4, workspaceDays: 1 });
  }
  world.write(skillsIn('fresh/.claude/skills', 'ours'));
  expect(countsOf(await useIn(world, 'claude-code', { cwd: 'fresh' }))).toEqual({
    'skill ours': null,
    'skill mine': 6,
  });
});

test('a session with no answer counts only if it used an entry', async () => {
  const world = scratchWorld(skillsIn('ws/.claude/skills', 'ours', 'idle'));
  const typed = (name: string) => {
    const timestamp = new Date(daysAgo(1)).toISOString();
    const record = { ...claude.hears(`<command-name>/${name}</command-name>`), cwd: world.ws, timestamp };
    return { [`home/.claude/projects/p/${name}.jsonl`]: lines(record) };
  };
  world.write(typed('login'));
  expect(countsOf(await useIn(world, 'claude-code'))).toEqual({ 'skill ours': null, 'skill idle': null });
  world.write(typed('ours'));
  const use = await useIn(world, 'claude-code');
  expect(countsOf(use)).toEqual({ 'skill ours': 1, 'skill idle': 0 });
  expect(use.examined).toMatchObject({ sessions: 1, days: 1 });
});

test('a use goes to the entry that wins where its session started', async () => {
  const world = scratchWorld({ 'ws/.mcp.json': serversNamed('db'), 'home/.claude.json': serversNamed('db') });
  for (const folder of ['ws', 'ws', 'home'])
    world.write(claude.session(world.path(folder), [claude.calls('mcp__db__query')]));
  const { entries } = await useIn(world, 'claude-code');
  expect(Object.fromEntries(entries.map(({ path, uses }) => [path, uses]))).toEqual({
    [world.path('ws/.mcp.json')]: 2,
    [world.path('home/.claude.json')]: 1,
  });
});

/** The files are a month old, and Codex has had these sessions in the workspace, with no use. */
function idleWorld(files: Files, { sessions, days } = ENOUGH) {
  const world = scratchWorld(files);
  for (const name of Object.keys(files)) fs.utimesSync(world.path(name), new Date(), new Date(daysAgo(30)));
  for (let index = 0; index < sessions; index++) world.write(codex.session(world.ws, [], 1 + (index % days)));
  return world;
}

async function removableIn(world: World, tool: ViewedToolId = 'codex') {
  return (await useIn(world, tool)).entries.flatMap(({ id, isRemovable }) => (isRemovable ? id : []));
}

async function doubtsIn(world: World) {
  const { entries } = await useIn(world, 'codex');
  return entries.flatMap(({ id, doubt }) => (doubt ? `${id}: ${doubt.reason} in ${doubt.tool}` : [])).sort();
}

test('removal is suggested only after enough sessions on enough days in the scope', async () => {
  const files = { ...skillsIn('ws/.agents/skills', 'ours'), ...skillsIn('home/.agents/skills', 'mine') };
  expect(await removableIn(idleWorld(files, { ...ENOUGH, days: ENOUGH.days - 1 }))).toEqual([]);
  const world = idleWorld(files, { ...ENOUGH, sessions: ENOUGH.sessions - 1 });
  expect(await removableIn(world)).toEqual([]);
  world.write(codex.session(world.home));
  expect(await removableIn(world)).toEqual(['mine']);
  expect(await doubtsIn(world)).toEqual(['ours: few-sessions in codex']);
});

test('what is new, switched off or used in another tool is kept', async () => {
  const world = idleWorld({
    ...skillsIn('ws/.agents/skills', 'idle', 'off', 'in-claude', 'moved', 'elsewhere'),
    'home/.codex/config.toml':
      '[mcp_servers.my-db]\ncommand = "a"\n[mcp_servers.spare]\ncommand = "b"\n[[skills.config]]\nname = "off"\nenabled = false\n',
  });
  world.write({
    ...skillsIn('ws/.agents/skills', 'new'),
    ...claude.session(world.ws, [claude.loads('in-claude'), claude.calls('mcp__my_db__query')]),
    ...claude.session(world.home, [claude.loads('elsewhere')]),
    ...codex.session(world.ws, [codex.calls('exec_command', { cmd: 'cat .codex/skills/moved/SKILL.md' })]),
  });
  expect(await removableIn(world)).toEqual(['elsewhere', 'idle', 'spare']);
  expect(await doubtsIn(world)).toEqual(
    expect.arrayContaining(['in-claude: used-by-name in claude-code', 'new: new in codex']),
  );
  expect((await useIn(world, 'codex')).examined.gaps).toEqual([
    expect.stringMatching(/^Claude Code used 2 entries that Codex did not/),
  ]);
});

test('what a tool with no readable records also loads is kept, and that is said', async () => {
  const world = idleWorld({
    ...skillsIn('ws/.agents/skills', 'shared'),
    'home/.codex/config.toml': '[mcp_servers.own]\ncommand = "a"\n',
  });
  world.write({ 'home/.cursor/mcp.json': '{}' });
  expect(await removableIn(world)).toEqual(['own']);
  expect(await doubtsIn(world)).toEqual(['shared: unknown-use in cursor']);
  expect((await useIn(world, 'codex')).examined.gaps).toEqual([
    expect.stringMatching(/^Cursor also loads 1 unused entry\./),
  ]);
});

function windowOf(world: World) {
  const host = scratchHost(world);
  const events: unknown[] = [];
  const { workspaces } = host;
  const handlers = usageHandlers({ host, workspaces, send: (...event) => events.push(event) } as unknown as Context);
  workspaces.openFolder(world.ws);
  const read = async (workspaceId = world.ws) =>
    handlers['usage.read']({ workspaceId, tools: [...VIEWED_TOOL_IDS], sinceDays: 30 });
  return { host, workspaces, handlers, events, read };
}

test("the window gets each tool's uses under the keys of its view, with progress", async () => {
  const world = scratchWorld({
    ...skillsIn('ws/.agents/skills', 'deploy'),
    'ws/.claude/skills': { link: '../.agents/skills' },
  });
  world.write(claude.session(world.ws, [claude.loads('deploy')]));
  const { workspaces, events, read } = windowOf(world);
  const uses = await read();
  const { tools } = await workspaces.handleOf(world.ws).tools.view({ alsoTools: [...VIEWED_TOOL_IDS] });
  for (const use of uses) {
    expect(toolUseSchema.parse(use)).toEqual(use);
    const keys = tools.find(({ tool }) => tool === use.tool).entries.map(entryKeyOf);
    expect(use.entries.length).toBeGreaterThan(0);
    expect(keys).toEqual(expect.arrayContaining(use.entries.map(entryKeyOf)));
  }
  expect(countsOf(uses[0])).toEqual({ 'skill deploy': 1 });
  expect(events).toContainEqual(['usage.progress', expect.objectContaining({ tool: 'claude-code' })]);
});

test('cancelling, closing and quitting each end a reading', async () => {
  const world = scratchWorld(skillsIn('ws/.claude/skills', 'deploy'));
  const { host, workspaces, handlers, read } = windowOf(world);
  const workspaceId = world.ws;
  for (const end of [
    () => handlers['usage.cancel']({ workspaceId }),
    () => workspaces.close(workspaceId),
    () => host.close(),
  ]) {
    workspaces.open(workspaceId);
    await read();
    const ended = expect(read()).rejects.toEqual(errorWithCode('stopped'));
    await end();
    await ended;
  }
});

test("the example reads none of the user's transcripts", async () => {
  const world = scratchWorld();
  world.write(claude.session(world.ws));
  const { host, events, read } = windowOf(world);
  prepareExample(host.services);
  host.workspaces.open(EXAMPLE_ID);
  const uses = await read(EXAMPLE_ID);
  expect(uses.map(({ examined }) => examined.sessions)).toEqual(VIEWED_TOOL_IDS.map(() => 0));
  expect([events, world.exists('app/usage')]).toEqual([[], false]);
});
