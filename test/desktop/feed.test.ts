import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { startFeeds, WorkspaceFeed } from '../../electron/desktop/feed.ts';
import { applyDelta } from '../../renderer/snapshot/deltas.ts';
import { unruly } from '../e2e/support/servers.ts';
import { errorWithCode } from '../support/errors.ts';
import { config } from '../support/resolution.ts';
import { GLOBAL, LOCAL, server, skillIn } from '../support/samples.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import { approveAll } from '../support/trust.ts';
import { skill } from '../support/world.ts';

async function follow(world, id = world.ws, host = scratchHost(world)) {
  const deltas = [];
  host.workspaces.open(id);
  const feed = new WorkspaceFeed(host.workspaces.handleOf(id), host.services.environment, (delta) =>
    deltas.push(delta),
  );
  // Once this returns, the watches are set, so what follows is seen through them alone.
  await feed.workspace.refresh();
  await feed.snapshot();
  const shows = (...expected) =>
    vi.waitFor(async () => {
      const { entries, failure } = await feed.snapshot();
      expect(failure ? [failure.message] : entries.map(({ fields }) => fields.description ?? fields.body)).toEqual(
        expected,
      );
    }, 10_000);
  return { feed, deltas, shows, host };
}

test('a save sends that entry alone, even if only its body changed', async () => {
  const world = scratchWorld({ ...skillIn(`${LOCAL}/skills/a`, 'A'), ...skillIn(`${LOCAL}/skills/b`, 'B') });
  const { deltas } = await follow(world);
  world.write({ [`${LOCAL}/skills/b/new.tmp`]: skill('B', 'New steps.') });
  fs.renameSync(world.path(LOCAL, 'skills/b/new.tmp'), world.path(LOCAL, 'skills/b/SKILL.md'));
  await vi.waitFor(
    () => expect(deltas).toEqual([{ sequence: 1, changed: [expect.objectContaining({ id: 'b' })], removedKeys: [] }]),
    10_000,
  );
});

test('a change whose event is lost is seen once the events around it have ended', async () => {
  const world = scratchWorld({ ...skillIn(`${LOCAL}/skills/a`, 'A'), ...skillIn(`${LOCAL}/skills/b`, 'B') });
  // A write through a hard link elsewhere raises no event in the watched folder.
  fs.linkSync(world.path(LOCAL, 'skills/a/SKILL.md'), world.path('unwatched.md'));
  const { shows } = await follow(world);
  fs.writeFileSync(world.path('unwatched.md'), skill('Unannounced'));
  world.write(skillIn(`${LOCAL}/skills/b`, 'Saved'));
  await shows('Unannounced', 'Saved');
});

test('a .agents folder appears, is edited, is replaced and goes', async () => {
  const world = scratchWorld();
  const { shows } = await follow(world);
  for (const description of ['Made', 'Edited']) {
    world.write(skillIn(`${LOCAL}/skills/group/a`, description));
    await shows(description);
  }
  world.write(skillIn('ws/next/skills/group/a', 'Swapped'));
  fs.renameSync(world.path(LOCAL), world.path('ws/old'));
  fs.renameSync(world.path('ws/next'), world.path(LOCAL));
  await shows('Swapped');
  world.write(skillIn(`${LOCAL}/skills/group/a`, 'Edited again'));
  await shows('Edited again');
  world.remove(LOCAL);
  await shows();
});

test.each([
  ['a folder by another', 'mv skills/a ../old; mv ../next skills/a'],
  ['a folder by a link', 'rm -r skills/a; ln -s ../.spare skills/a'],
  ['a file by a link', 'rm skills/a/SKILL.md; ln -s ../../.spare/SKILL.md skills/a/SKILL.md'],
])('replacing %s is seen amid other changes', async (_, commands) => {
  const world = scratchWorld({
    ...skillIn(`${LOCAL}/skills/a`, 'A'),
    ...skillIn(`${LOCAL}/skills/b`, 'B'),
    ...skillIn('ws/next', 'Next'),
    ...skillIn(`${LOCAL}/.spare`, 'Next'),
  });
  const { shows } = await follow(world);
  // The watcher sends a first event at once, and merges those that follow it.
  execFileSync('sh', ['-c', `touch skills/b/SKILL.md; ${commands}`], { cwd: world.path(LOCAL) });
  await shows('Next', 'B');
});

test('edits are seen in folders that git checkout has just made', async () => {
  const world = scratchWorld({ 'ws/AGENTS.md': 'Rules' });
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      cwd: world.ws,
      env: world.env,
      stdio: 'ignore',
    });
  const commit = (branch, files) => [
    git('checkout', '-b', branch),
    world.write(files),
    git('add', '.'),
    git('commit', '-m', branch),
  ];
  git('init');
  commit('one', skillIn(`${LOCAL}/skills/a`, 'A'));
  commit('two', skillIn(`${LOCAL}/skills/deep/b`, 'B'));
  git('checkout', 'one');
  const { shows } = await follow(world);
  git('checkout', 'two');
  await shows('Rules', 'A', 'B');
  world.write({ ...skillIn(`${LOCAL}/skills/deep/b`, 'B2') });
  await shows('Rules', 'A', 'B2');
  world.write({ 'ws/AGENTS.md': 'New rules' });
  await shows('New rules', 'A', 'B2');
});

test("a link's target and another tool's skill folder are followed", async () => {
  const world = scratchWorld({
    ...config('trusted_roots = ["../team"]'),
    ...skillIn('team/a', 'A'),
    [`${LOCAL}/skills/a`]: { link: '/team/a' },
  });
  const { shows } = await follow(world);
  world.write(skillIn('team/a', 'A2'));
  await shows('A2');
  world.write(skillIn('home/.claude/skills/b', 'B'));
  await shows('A2', 'B');
});

test('two workspaces share the global layer, and closing one leaves the other watching', async () => {
  const world = scratchWorld(skillIn(`${GLOBAL}/skills/a`, 'A'));
  const first = await follow(world);
  const second = await follow(world, 'global', first.host);
  world.write(skillIn(`${GLOBAL}/skills/x/y/b`, 'B'));
  await Promise.all([first.shows('A', 'B'), second.shows('A', 'B')]);
  await first.host.workspaces.close(world.ws);
  world.write(skillIn(`${GLOBAL}/skills/x/y/b`, 'B2'));
  await second.shows('A', 'B2');
});

test('a broken configuration is reported, and mending it recovers', async () => {
  const world = scratchWorld(skillIn(`${LOCAL}/skills/a`, 'A'));
  const { shows } = await follow(world);
  world.write(config('strictness = 3'));
  await shows(expect.stringContaining('config.toml:3:1: dotagents.strictness'));
  world.write(config());
  await shows('A');
});

test('a large snapshot comes in pages, which a save meanwhile does not disturb', async () => {
  const ids = Array.from({ length: 600 }, (_, index) => `s${String(index).padStart(3, '0')}`);
  const world = scratchWorld(Object.assign({}, ...ids.map((id) => skillIn(`${LOCAL}/skills/${id}`))));
  const { feed } = await follow(world);
  const { entries, entryCount, sequence } = await feed.snapshot();
  world.remove(`${LOCAL}/skills/s000`);
  await feed.workspace.refresh();
  expect(entryCount).toBe(600);
  expect([...entries, ...feed.entries(sequence, entries.length)].map(({ id }) => id)).toEqual(ids);
  await feed.snapshot();
  expect(() => feed.entries(sequence, entries.length)).toThrow(errorWithCode('stale'));
});

test("a save sends its own file's problems, and no other's", async () => {
  const world = scratchWorld(Object.assign({}, ...['a', 'b', 'c'].map((id) => skillIn(`${LOCAL}/skills/${id}`))));
  const { feed, deltas } = await follow(world);
  const before = await feed.snapshot();
  expect(before.diagnostics).toHaveLength(3);
  world.write({ [`${LOCAL}/skills/b/SKILL.md`]: '---\nname: b\ndescription: Mended.\n---\n' });
  await feed.workspace.refresh();
  expect(deltas).toMatchObject([{ diagnostics: { start: 1, removed: 1, added: [] } }]);
  expect(applyDelta(before, deltas[0]).diagnostics).toEqual((await feed.snapshot()).diagnostics);
});

test('a workspace that the scheduler holds keeps no listener and no server of a closed feed', async () => {
  const world = scratchWorld({ ...server(unruly()), ...skillIn(`${LOCAL}/skills/a`, 'A') });
  const [host, sent] = [scratchHost(world), []];
  const { workspaces } = host;
  const feedOf = startFeeds(host, (name) => sent.push(name));
  workspaces.open(world.ws);
  const { workspace } = feedOf(world.ws);
  await approveAll(workspace);
  await host.scheduler().load();
  await workspace.servers.start('docs');
  await feedOf(world.ws).snapshot();
  const listeners = () => ['change', 'servers'].map((name) => workspace.listenerCount(name));
  const before = listeners();

  for (let round = 0; round < 3; round += 1) {
    await workspaces.close(world.ws);
    workspaces.open(world.ws);
    expect(workspaces.get(world.ws)).toBe(workspace);
    await feedOf(world.ws).snapshot();
  }
  expect(listeners()).toEqual(before);
  expect(workspace.servers.list()).toMatchObject([{ state: 'stopped' }]);

  sent.length = 0;
  world.write(skillIn(`${LOCAL}/skills/a`, 'B'));
  await vi.waitFor(() => expect(sent.filter((name) => name === 'workspace.delta')).toHaveLength(1), 10_000);
});

test("an acceptance of a tool's finding is never called gone while the tools are still being checked", async () => {
  const world = scratchWorld({
    'ws/CLAUDE.md': '@docs/gone.md',
    [`${LOCAL}/dotdeck.toml`]: '[accepted.broken_import]\n"CLAUDE.md" = "Built"\n"old.md" = "Built"\n',
  });
  const { feed, deltas } = await follow(world);
  await vi.waitFor(async () => expect((await feed.snapshot()).diagnostics).toHaveLength(1), 10_000);
  expect((await feed.snapshot()).accepted).toMatchObject([{ code: 'broken_import', accepted: 'Built' }]);
  expect(deltas.flatMap(({ diagnostics }) => diagnostics?.added ?? [])).toMatchObject([
    { code: 'unmatched_acceptance', source: { line: 3 } },
  ]);
});
