import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startFeeds } from '../../electron/desktop/feed.ts';
import { MAX_SPARE_FOLDERS } from '../../electron/inspection/dependencies.ts';
import { LiveInspection } from '../../electron/inspection/live-inspection.ts';
import { prepareExample } from '../../electron/workspaces/example.ts';
import { applyDelta } from '../../renderer/snapshot/deltas.ts';
import { EXAMPLE_ID } from '../../shared/commands.ts';
import { inspectionSchema } from '../../shared/inspection.ts';
import { errorWithCode } from '../support/errors.ts';
import { eventually } from '../support/eventually.ts';
import { config } from '../support/resolution.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import { skill } from '../support/world.ts';

const REPOSITORY = { 'ws/.git/HEAD': 'ref: refs/heads/main\n' };

function show(world, id = world.ws, host = scratchHost(world)) {
  const sent = [];
  const feedOf = startFeeds(host, (name, payload) => sent.push({ name, ...payload }));
  host.workspaces.open(id);
  const { tools } = host.workspaces.handleOf(id);
  const entries = async (tool, start = {}) =>
    (await tools.view({ ...start, alsoTools: 'all' })).tools.find((each) => each.tool === tool).entries;
  const paths = async () => (await entries('cursor')).map((entry) => path.relative(world.root, entry.path)).sort();
  return {
    host,
    tools,
    sent,
    entries,
    paths,
    feed: feedOf(id),
    changes: () => sent.filter(({ name }) => name === 'tools.changed'),
    /** Once this returns, the watches are set, so what follows is seen through them alone. */
    settled: () => tools.view().then(() => tools.refresh().then(() => tools.refresh())),
    shows: (...expected) => eventually(async () => expect(await paths()).toEqual(expected)),
  };
}

test('an inspection that cannot start does not pass for a clean one, and a refresh tries it again', async () => {
  const world = scratchWorld({ ...REPOSITORY, 'ws/GEMINI.md': 'Be\u200b brief.' });
  const { host, tools, feed, sent } = show(world);
  vi.spyOn(host.services.environment, 'ofShell').mockImplementation(() => {
    throw new Error('A part of Dotdeck is gone.');
  });
  const added = () => sent.findLast(({ diagnostics }) => diagnostics)?.diagnostics.added;
  const shows = (code) => eventually(() => expect(added()).toMatchObject([{ code }]));
  await feed.snapshot();
  await shows('tools_not_checked');
  vi.restoreAllMocks();
  await tools.refresh();
  await shows('invisible_text');
});

test('a tool that is not present has entries only when it is asked for', async () => {
  const world = scratchWorld({ 'ws/CLAUDE.md': 'Be brief.' });
  const { tools } = show(world);
  const filled = async (asked) =>
    inspectionSchema.parse(await tools.view(asked)).tools.flatMap(({ tool, entries }) => (entries[0] ? tool : []));
  expect(await filled({})).toEqual(['claude-code', 'dotdeck']);
  expect(await filled({ alsoTools: ['gemini'] })).toEqual(['claude-code', 'gemini', 'dotdeck']);
  expect(await filled({ alsoTools: 'all' })).toHaveLength(7);
});

test('the start may be any folder of the repository, and no other', async () => {
  const world = scratchWorld({
    ...REPOSITORY,
    'ws/app/main.ts': '',
    'ws/api/AGENTS.md': 'API',
    'ws/ci/.github/workflows/test.yml': '',
    'ws/.claude/skills/a/AGENTS.md': 'Part of a skill',
    'ws/out': { link: '/home' },
  });
  const { tools, entries } = show(world, world.path('ws/app'));
  const view = await tools.view({ startIn: world.path('ws/api') });
  expect(view.examined).toMatchObject({ start: world.path('ws/api'), root: world.ws });
  expect(view.startFolders).toEqual(['ws', 'ws/api', 'ws/app'].map((name) => world.path(name)));
  expect(await entries('dotdeck', { startIn: world.path('ws/api') })).toEqual(await entries('dotdeck'));
  for (const startIn of [world.home, world.path('ws/out'), 'api', `${world.ws}/..`])
    await expect(tools.view({ startIn })).rejects.toThrow(errorWithCode('refused'));
  await expect(tools.view({ startIn: world.path('ws/gone') })).rejects.toThrow(errorWithCode('not_a_folder'));
});

test('the global layer starts in the home', async () => {
  const world = scratchWorld({ 'home/.claude/CLAUDE.md': 'Mine', 'home/project/CLAUDE.md': 'Theirs' });
  const { tools, paths } = show(world, 'global');
  expect(await tools.view()).toMatchObject({ examined: { start: world.home }, startFolders: [world.home] });
  expect(await paths()).toEqual(['home/.claude/CLAUDE.md']);
  await expect(tools.view({ startIn: world.path('home/project') })).rejects.toThrow(errorWithCode('refused'));
});

test("the example shows nothing of the user's home, or of the folders above it", async () => {
  const world = scratchWorld({
    '.git/HEAD': '',
    'CLAUDE.md': 'Above',
    'app/AGENTS.md': 'Above',
    'home/.claude/CLAUDE.md': 'Mine',
    'moved/AGENTS.md': 'Mine',
  });
  const host = scratchHost(world, { env: { CODEX_HOME: world.path('moved') } });
  prepareExample(host.services);
  const view = await show(world, EXAMPLE_ID, host).tools.view({ alsoTools: 'all' });
  const named = JSON.stringify(view).split(world.root).slice(1);
  expect(named.length).toBeGreaterThan(20);
  expect(named.filter((rest) => !rest.startsWith('/app/example/'))).toEqual([]);
});

test('agent files that come, move and go are followed, also in folders that had none', async () => {
  const world = scratchWorld({ ...REPOSITORY, 'ws/src/deep/main.ts': '' });
  const { settled, shows, changes } = show(world);
  await settled();
  world.write({ 'ws/src/deep/GEMINI.md': 'Here' });
  await shows('ws/src/deep/GEMINI.md');
  expect(changes()).toContainEqual({ name: 'tools.changed', workspaceId: world.ws });
  world.remove('ws/src');
  await shows();
  world.write({ 'ws/new/er/.cursor/rules/a.mdc': 'A', 'home/.claude/skills/b/SKILL.md': skill('B') });
  await shows('home/.claude/skills/b/SKILL.md', 'ws/new/er/.cursor/rules/a.mdc');
  fs.renameSync(world.path('ws/new/er/.cursor/rules/a.mdc'), world.path('ws/new/er/.cursor/rules/c.mdc'));
  world.remove('home/.claude');
  await shows('ws/new/er/.cursor/rules/c.mdc');
});

test('an agent file that only the listing finds is followed too', async () => {
  const world = scratchWorld({ ...REPOSITORY, 'ws/skills/a/SKILL.md': skill('A'), 'ws/docs/old.mdc': 'Old' });
  const { settled, shows } = show(world);
  await settled();
  world.remove('ws/docs/old.mdc');
  await shows('ws/skills/a/SKILL.md');
  world.write({ 'ws/docs/new.prompt.md': 'New' });
  await shows('ws/docs/new.prompt.md', 'ws/skills/a/SKILL.md');
  fs.renameSync(world.path('ws/skills'), world.path('moved'));
  await shows('ws/docs/new.prompt.md');
});

test('a related file is named only while it is there', async () => {
  const world = scratchWorld({ ...REPOSITORY, 'ws/.codex/config.toml': '[mcp_servers.docs]\ncommand = "docs"\n' });
  const { settled, entries } = show(world);
  const related = async () => (await entries('codex')).find(({ id }) => id === 'docs').related;
  expect(await related()).toEqual([]);
  await settled();
  world.write({ 'home/.codex/config.toml': '' });
  await eventually(async () => expect(await related()).toEqual([world.path('home/.codex/config.toml')]));
});

test('an edit is told of without a new listing, and a change that alters nothing is not', async () => {
  const world = scratchWorld({
    ...REPOSITORY,
    'ws/.claude/commands/a.md': 'One',
    'ws/main.ts': '',
    'home/.claude.json': { json: { numStartups: 1 } },
    'home/.claude/history.jsonl': '',
  });
  const { settled, tools, changes } = show(world);
  await settled();
  const { listing } = tools.latest;
  world.write({
    'home/.claude.json': { json: { numStartups: 2 } },
    'home/.claude/history.jsonl': '{}',
    'ws/main.ts': 'edited',
  });
  await tools.inspect();
  expect(changes()).toEqual([]);
  world.write({ 'ws/.claude/commands/a.md': 'Only the body differs.' });
  await eventually(() => expect(changes()).not.toEqual([]));
  expect(tools.latest.listing).toBe(listing);
});

test('beyond the folders that are watched, a file is found on a refresh or a switch of branch', async () => {
  const folders = Array.from({ length: MAX_SPARE_FOLDERS }, (_, index) => [`ws/d${index}`, { folder: true }]);
  const world = scratchWorld({ ...Object.fromEntries(folders), 'ws/d0/deep/main.ts': '' });
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      cwd: world.ws,
      env: world.env,
      stdio: 'ignore',
    });
  const commit = (branch) => [git('checkout', '-b', branch), git('add', '.'), git('commit', '-m', branch)];
  git('init');
  commit('one');
  world.write({ 'ws/d0/deep/GEMINI.md': 'Two' });
  commit('two');
  git('checkout', 'one');
  const { settled, shows, paths, host } = show(world);
  await settled();
  git('checkout', 'two');
  await shows('ws/d0/deep/GEMINI.md');
  world.write({ 'ws/d1/deep/CLAUDE.md': 'New' });
  await host.workspaces.refreshTools();
  expect(await paths()).toContain('ws/d1/deep/CLAUDE.md');
});

test('trusting a folder in the configuration opens the links that lead there', async () => {
  const world = scratchWorld({ 'team/rule.mdc': 'Team', 'ws/.cursor/rules/a.mdc': { link: '/team/rule.mdc' } });
  const { entries, changes } = show(world);
  expect(await entries('codex')).toMatchObject([{ isUnopened: true }]);
  world.write(config('trusted_roots = ["../team"]'));
  await eventually(() => expect(changes()).not.toEqual([]));
  expect(await entries('codex')).toMatchObject([{ isUnopened: undefined }]);
});

test('a workspace that only the scheduler holds is never inspected', async () => {
  const world = scratchWorld({ 'ws/CLAUDE.md': 'Be brief.' });
  const { workspaces } = scratchHost(world);
  await workspaces.serve({ paths: [world.ws], knownTo: null, optionsOf: (workspace) => ({ workspace }) });
  await workspaces.refreshTools();
  expect(workspaces.served().map(({ tools }) => tools.latest)).toEqual([undefined, undefined]);
});

test('closing a workspace ends its watches, also in the middle of an inspection', async () => {
  const world = scratchWorld({ ...REPOSITORY, 'ws/a/CLAUDE.md': 'Be brief.' });
  const watches = () => process.getActiveResourcesInfo().filter((name) => name === 'FSEventWrap').length;
  await eventually(() => expect(watches()).toBe(0));
  const { settled, host, tools } = show(world);
  await settled();
  expect(watches()).toBeGreaterThan(0);
  void tools.refresh();
  await host.workspaces.close(world.ws);
  await eventually(() => expect(watches()).toBe(0));
  await expect(tools.view()).rejects.toThrow(errorWithCode('unknown_workspace'));
});

function liveOn(world, options) {
  const inspect = { cwd: world.ws, home: world.home, env: {} };
  const live = new LiveInspection({ inspect, onChange() {}, onProblems() {}, ...options });
  onTestFinished(() => live.close());
  return live;
}

test('a failure is an error and a warning, until its cause is gone', async () => {
  const world = scratchWorld();
  world.remove('ws');
  const live = liveOn(world);
  await expect(live.answer()).rejects.toThrow(errorWithCode('not_a_folder'));
  expect(live.diagnostics).toMatchObject([{ code: 'tools_not_checked', severity: 'warning' }]);
  world.write({ ws: { folder: true } });
  await live.refresh();
  expect(live.diagnostics).toEqual([]);
});

test.each([
  ['ws/src', []],
  ['ws/.claude', ['watch_failed']],
])('when %s cannot be watched, the warnings are %j', async (name, codes) => {
  const world = scratchWorld({ 'ws/src/main.ts': '', 'ws/.claude/CLAUDE.md': 'Be brief.' });
  const refused = [];
  function watch(folder, ...rest) {
    if (folder !== world.path(name)) return fs.watch(folder, ...rest);
    refused.push(folder);
    throw Object.assign(new Error('No watches are left.'), { code: 'ENOSPC' });
  }
  const live = liveOn(world, { system: { platform: 'linux', watch } });
  for (let round = 0; round < 3; round += 1) await live.refresh();
  expect(refused).not.toEqual([]);
  expect(live.diagnostics.map(({ code }) => code)).toEqual(codes);
});

test("the tools' problems come by a delta, in order among Dotdeck's, and stop nothing under strictness", async () => {
  const world = scratchWorld({
    ...config('strictness = "strict"'),
    'ws/.opencode/skills/a/SKILL.md': skill('Does a.'),
    'ws/.agents/skills/b/SKILL.md': '---\nname: b\ndescription: Does b.\n---\n',
    'ws/.agents/stray.txt': '',
    'ws/AGENTS.md': 'Hidden\u202etext',
  });
  const { feed, sent } = show(world);
  const first = await feed.snapshot();
  const codes = () =>
    sent
      .filter(({ name }) => name === 'workspace.delta')
      .reduce(applyDelta, first)
      .diagnostics.map(({ code }) => code);
  expect(codes()).toEqual(['unknown_artifact', 'invisible_text']);
  await eventually(() => expect(codes()).toEqual(['unknown_artifact', 'rejected_by_tool', 'invisible_text']));
  expect((await feed.snapshot()).summary).toEqual(first.summary);
  world.remove('ws/.opencode/skills/a');
  await eventually(() => expect(codes()).toEqual(['unknown_artifact', 'invisible_text']));
});

test("a tool's record of trust is followed, also for a start that assumes it", async () => {
  const world = scratchWorld({
    ...REPOSITORY,
    'ws/GEMINI.md': 'Be brief.',
    'home/.gemini/settings.json': { json: { security: { folderTrust: { enabled: true } } } },
  });
  const { settled, entries } = show(world);
  const states = async (start) =>
    (await entries('gemini', start)).flatMap(({ kind, state }) => (kind === 'instructions' ? state : []));
  expect([await states(), await states({ assumeTrusted: true })]).toEqual([['untrusted'], ['loaded']]);
  await settled();
  world.write({ 'home/.gemini/trustedFolders.json': { json: { [world.ws]: 'TRUST_FOLDER' } } });
  await eventually(async () => expect(await states()).toEqual(['loaded']));
  world.remove('ws/GEMINI.md');
  await eventually(async () => expect(await states({ assumeTrusted: true })).toEqual([]));
});

test("a server that is added to Claude Code's state file is followed, though the file is replaced whole", async () => {
  const world = scratchWorld({ 'home/.claude.json': '{}' });
  const { settled, entries, changes } = show(world);
  await settled();
  world.write({ 'home/next.tmp': { json: { mcpServers: { docs: { command: 'docs' } } } } });
  fs.renameSync(world.path('home/next.tmp'), world.path('home/.claude.json'));
  await eventually(() => expect(changes()).not.toEqual([]));
  expect(await entries('claude-code')).toContainEqual(expect.objectContaining({ id: 'docs', state: 'loaded' }));
});
