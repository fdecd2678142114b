import fs from 'node:fs';
import { expect, test } from 'vitest';
import { startFeeds } from '../../electron/desktop/feed.ts';
import { MAX_SPARE_FOLDERS } from '../../electron/inspection/dependencies.ts';
import { prepareExample } from '../../electron/workspaces/example.ts';
import { EXAMPLE_ID } from '../../shared/commands.ts';
import { editorOn } from '../editing/support.ts';
import { errorWithCode } from '../support/errors.ts';
import { eventually } from '../support/eventually.ts';
import { cloneOf, startHooks } from '../support/git.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';

const SETTINGS = 'ws/.claude/settings.json';
const HOOKED = { 'ws/.git/HEAD': '', [SETTINGS]: startHooks('sh bin/start.sh'), 'ws/bin/start.sh': 'echo one\n' };

/** Like the window, this asks for the report once, and then only when it is told to. */
async function show(world, id = world.ws, host = scratchHost(world)) {
  const shown = { changes: 0, report: undefined };
  const ask = async () => {
    shown.report = await audit.report().catch((error) => ({ items: [], error }));
  };
  startFeeds(host, (name, { workspaceId } = {}) => {
    if (name !== 'audit.changed' || workspaceId !== id) return;
    shown.changes += 1;
    void ask();
  });
  host.workspaces.open(id);
  const { audit, tools } = host.workspaces.handleOf(id);
  await ask();
  // After these passes the watches are set, so what follows is seen through them alone.
  await tools.refresh().then(() => tools.refresh().then(() => tools.audit({ fresh: true })));
  const lines = () => shown.report.items.map(({ state, text, scripts }) => [state, text, ...scripts].join(' | '));
  return {
    host,
    audit,
    tools,
    shown,
    shows: (...expected) => eventually(() => expect(lines()).toEqual(expected)),
    acceptAll: () => audit.accept(shown.report.items.map(({ fingerprint }) => fingerprint)),
  };
}

test('the audit is kept, and a change that alters no report is not told of', async () => {
  const world = scratchWorld(HOOKED);
  const { tools, shown, host } = await show(world);
  expect(await tools.audit()).toBe(await tools.audit());
  world.write({ 'ws/bin/other.sh': '', 'ws/bin/start.sh': 'echo one\n' });
  await tools.audit({ fresh: true });
  await host.reactivate();
  await tools.audit({ fresh: true });
  expect(shown.changes).toBe(0);
});

test("an item's file and its script are followed, and so are the decisions of this process", async () => {
  const world = scratchWorld(HOOKED);
  const { shows, acceptAll, audit, shown } = await show(world);
  await acceptAll();
  await shows('accepted | sh bin/start.sh | bin/start.sh');
  world.write({ 'ws/bin/start.sh': 'echo two\n' });
  await shows('changed | sh bin/start.sh | bin/start.sh');
  await audit.revoke([shown.report.items[0].fingerprint]);
  await shows('new | sh bin/start.sh | bin/start.sh');
  world.write({ [SETTINGS]: startHooks('true') });
  await shows('new | true');
});

test.each([
  ['a folder that is missing', 'sh later/deep/run.sh', { 'ws/later/deep/run.sh': '' }, 'later/deep/run.sh'],
  ['an ignored folder', 'sh built/run.sh', { 'ws/built/run.sh': '' }, 'built/run.sh'],
  ['a package', 'python -m tool', { 'ws/tool/deep.py': '' }, 'tool/deep.py'],
  ['package.json', 'npm run go', { 'ws/package.json': { json: { scripts: { go: 'true' } } } }, 'package.json: go'],
])('a named script that appears in %s is followed', async (_, command, files, script) => {
  const world = scratchWorld({
    'ws/.git/HEAD': '',
    'ws/.gitignore': 'built\nlater\n',
    'ws/built/other': '',
    'ws/tool/README': '',
    'ws/package.json': '{}',
    [SETTINGS]: startHooks(command),
  });
  const { shows } = await show(world);
  await shows(`new | ${command}`);
  world.write(files);
  await shows(`new | ${command} | ${script}`);
});

test('a file that was looked for, and a new nested tool folder, are followed', async () => {
  const world = scratchWorld({ 'ws/.git/HEAD': '', 'ws/.claude/CLAUDE.md': '' });
  const { shows } = await show(world);
  world.write({ 'ws/.claude/settings.local.json': startHooks('one') });
  await shows('new | one');
  world.write({ 'ws/packages/api/.claude/settings.json': startHooks('two') });
  await shows('new | one', 'new | two');
});

test('beyond the watched folders, a pull and a focus find an item, and the audit adds few watches', async () => {
  const world = scratchWorld();
  const { pull } = cloneOf(world, { 'd0/deep/main.ts': '', 'd1/deep/main.ts': '' });
  for (let index = 2; index < MAX_SPARE_FOLDERS; index += 1) fs.mkdirSync(world.path(`ws/d${index}`));
  const { shows, host } = await show(world);
  const watches = process.getActiveResourcesInfo().filter((name) => name === 'FSEventWrap').length;
  expect(watches).toBeLessThan(MAX_SPARE_FOLDERS + 50);
  pull({ 'd0/deep/.claude/settings.json': startHooks('one') });
  await shows('new | one');
  world.write({ 'ws/d1/deep/.claude/settings.json': startHooks('two') });
  await host.workspaces.refreshTools();
  await shows('new | one', 'new | two');
});

test("another process's decisions are followed", async () => {
  const world = scratchWorld({ [SETTINGS]: startHooks('one') });
  const { shows } = await show(world);
  await world.run(['audit', 'accept', '--all']);
  await shows('accepted | one');
  await world.run(['trust', 'revoke']);
  await shows('new | one');
});

test('an item that changed after it was shown is not accepted', async () => {
  const world = scratchWorld(HOOKED);
  const { acceptAll, shows } = await show(world);
  world.write({ 'ws/bin/start.sh': 'echo two\n' });
  await expect(acceptAll()).rejects.toThrow(errorWithCode('stale'));
  await shows('new | sh bin/start.sh | bin/start.sh');
});

test('the report comes back once the configuration loads', async () => {
  const world = scratchWorld({ [SETTINGS]: startHooks('one'), 'app/config.toml': '[' });
  const host = scratchHost(world);
  host.workspaces.open(world.ws);
  const { audit } = host.workspaces.handleOf(world.ws);
  await expect(audit.report()).rejects.toThrow(errorWithCode('config'));
  const changed = new Promise((resolve) => audit.once('change', resolve));
  world.remove('app/config.toml');
  await changed;
  expect((await audit.report()).items).toHaveLength(1);
});

test("Global has the user's own set-up, and the example nothing outside itself", async () => {
  const world = scratchWorld({
    '.git/HEAD': '',
    '.claude/settings.json': startHooks('above'),
    'home/.claude/settings.json': startHooks('mine'),
  });
  const { shows, shown, host } = await show(world, 'global');
  expect(shown.report.examined).toMatchObject({ scope: 'global', folder: world.home });
  world.write({ 'home/.claude/settings.json': startHooks('edited') });
  await shows('new | edited');
  prepareExample(host.services);
  const example = await show(world, EXAMPLE_ID, host);
  const named = JSON.stringify(example.shown.report).split(world.root).slice(1);
  expect(named.length).toBeGreaterThan(1);
  expect(named.filter((rest) => !rest.startsWith('/app/example/'))).toEqual([]);
});

test("an item's file can be read and revealed, but not through a link that leads out", async () => {
  const { ask, world, revealed } = editorOn({
    'ws/.git/HEAD': '',
    'ws/api/.claude/settings.local.json': startHooks('one'),
    'ws/web/.claude/settings.local.json': { link: '/home/private.json' },
    'home/private.json': '{}',
    'ws/other.json': '{}',
  });
  const { items } = await ask('audit.report');
  const [own, outside] = ['hook', 'unreadable'].map((kind) => items.find((item) => item.kind === kind).path);
  expect((await ask('source.read', { path: own })).text).toContain('"one"');
  await expect(ask('source.read', { path: outside })).rejects.toThrow(errorWithCode('not_opened'));
  for (const path of [own, outside]) await ask('source.reveal', { path });
  expect(revealed).toEqual([own, outside]);
  await expect(ask('source.reveal', { path: world.path('ws/other.json') })).rejects.toThrow(errorWithCode('refused'));
});
