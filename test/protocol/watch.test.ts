import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadConfig } from '../../electron/config/load.ts';
import { readOnDemand } from '../../electron/protocol/resolution-source.ts';
import { LiveResolution } from '../../electron/protocol/watch/live-resolution.ts';
import { eventually } from '../support/eventually.ts';
import { LOCAL, skillIn } from '../support/samples.ts';
import { scratchWorld } from '../support/scratch.ts';
import { CLI } from '../support/world.ts';

const SKILLS = `${LOCAL}/skills`;

/** Follows a workspace with the real watcher, and records each watch that it opens. */
async function follow(world, { platform = process.platform, beforeWatch = (_folder) => {} } = {}) {
  const [outcomes, opened, open] = [[], [], new Map()];
  const watch = (folder, options, listener) => {
    beforeWatch(folder);
    const watcher = fs.watch(folder, options, listener).on('close', () => open.delete(watcher));
    opened.push(folder);
    open.set(watcher, { folder, ...options });
    return watcher;
  };
  const live = new LiveResolution({
    load: () => loadConfig({ env: world.env, cwd: world.ws }),
    fallbackNames: [],
    onChange: (outcome) => outcomes.push(outcome),
    system: { platform, watch },
  });
  onTestFinished(() => live.close());
  await live.refresh();
  await live.refresh();
  const latest = () => outcomes.at(-1).resolution;
  const shows = (...expected) =>
    eventually(() => expect(latest().entries.map(({ fields }) => fields.description)).toEqual(expected));
  const warnings = () => latest().diagnostics.filter(({ code }) => code === 'watch_failed');
  return { live, outcomes, opened, open, latest, shows, warnings };
}

/** Stops the full look that ends each burst, so that only a watch can tell of a change. */
function withoutTimers() {
  const real = globalThis.setTimeout;
  const stub = vi
    .spyOn(globalThis, 'setTimeout')
    .mockImplementation((run, ms) => real(ms === 2000 ? () => {} : run, ms));
  onTestFinished(() => stub.mockRestore());
}

describe.runIf(process.platform === 'linux')('with a watch on each folder', () => {
  test('folders that come and go leave the other watches alone, and none of their own behind', async () => {
    const world = scratchWorld(skillIn(`${SKILLS}/a`, 'A'));
    const { live, opened, open } = await follow(world);
    const [first, count] = [opened.splice(0), open.size];
    for (let round = 0; round < 20; round++) {
      fs.mkdirSync(world.path(SKILLS, 'passing'));
      await live.refresh();
      fs.rmdirSync(world.path(SKILLS, 'passing'));
    }
    await live.refresh();
    expect(first).toContain(world.path(SKILLS, 'a'));
    expect(new Set(opened)).toEqual(new Set([world.path(SKILLS, 'passing')]));
    await eventually(() => expect(open.size).toBe(count));
    await live.close();
    await eventually(() => expect(open.size).toBe(0));
  });

  test('rules, commands and hooks are seen as they come, change and go', async () => {
    withoutTimers();
    const world = scratchWorld({ [`${LOCAL}/README.md`]: '' });
    const { latest } = await follow(world);
    const texts = () => latest().entries.map(({ fields }) => fields.body ?? fields.handlers[0].command);
    for (const text of ['one', 'two']) {
      world.write({ [`${LOCAL}/rules/a/b.mdc`]: text, [`${LOCAL}/workflows/git/c.md`]: text });
      world.write({ [`${LOCAL}/hooks.json`]: { json: { d: { Stop: [{ command: text }] } } } });
      await eventually(() => expect(texts()).toEqual([text, text, text]));
    }
    for (const name of ['rules/a', 'workflows', 'hooks.json']) world.remove(`${LOCAL}/${name}`);
    await eventually(() => expect(texts()).toEqual([]));
  });

  test("a skill's resources are not watched, and a change in them reads nothing", async () => {
    withoutTimers();
    const world = scratchWorld({ ...skillIn(`${SKILLS}/a`, 'A'), [`${SKILLS}/a/.venv/lib/x.py`]: '' });
    const { outcomes, opened, latest, shows } = await follow(world);
    expect(opened.filter((folder) => folder.includes('.venv'))).toEqual([]);
    const { disk } = latest().scan;
    outcomes.length = 0;
    world.write({ [`${SKILLS}/a/.venv/more/y.py`]: '', [`${SKILLS}/a/scripts/run.sh`]: '', [`${SKILLS}/a/log`]: 'x' });
    world.write(skillIn(`${SKILLS}/a`, 'Saved'));
    await shows('Saved');
    expect(outcomes.map(({ resolution }) => resolution.scan.disk === disk)).toEqual([true]);
  });

  test('a folder that is made again under its name is watched again, also if no event told of it', async () => {
    const world = scratchWorld(skillIn(`${SKILLS}/a`, 'A'));
    withoutTimers();
    const { live, open, shows } = await follow(world);
    for (const isAnnounced of [true, false]) {
      if (!isAnnounced) {
        const [[parent], [own]] = [SKILLS, `${SKILLS}/a`].map((name) =>
          [...open].find(([, { folder }]) => folder === world.path(name)),
        );
        for (const watcher of [parent, own]) watcher.removeAllListeners('change');
      }
      world.remove(`${SKILLS}/a`);
      world.write(skillIn(`${SKILLS}/a`, 'Again'));
      if (!isAnnounced) await live.refresh();
      await shows('Again');
      await live.refresh();
      world.write(skillIn(`${SKILLS}/a`, 'Edited'));
      await shows('Edited');
    }
  });

  test('a folder that is gone just as its watch starts is watched once it is back', async () => {
    const world = scratchWorld(skillIn(`${SKILLS}/a`, 'A'));
    withoutTimers();
    let failures = 1;
    const beforeWatch = (folder) => {
      if (folder === world.path(SKILLS, 'a') && failures-- > 0) fs.watch(world.path('gone'));
    };
    const { shows, warnings } = await follow(world, { beforeWatch });
    world.write(skillIn(`${SKILLS}/a`, 'Edited'));
    await shows('Edited');
    expect(warnings()).toEqual([]);
  });

  test('a watch that fails is reported and tried again, and meanwhile its folder is still read', async () => {
    const world = scratchWorld(skillIn(`${SKILLS}/a`, 'A'));
    let isFull = true;
    const beforeWatch = (folder) => {
      if (isFull && folder === world.path(SKILLS, 'a')) throw Object.assign(new Error('Full.'), { code: 'ENOSPC' });
    };
    const { opened, shows, warnings } = await follow(world, { beforeWatch });
    expect(warnings()).toMatchObject([
      {
        severity: 'warning',
        source: { path: world.path(SKILLS, 'a') },
        message: expect.stringContaining('max_user_watches'),
      },
    ]);
    isFull = false;
    world.write(skillIn(`${SKILLS}/a`, 'Edited'));
    await shows('Edited');
    await eventually(() => expect(warnings()).toEqual([]));
    expect(opened).toContain(world.path(SKILLS, 'a'));
  });

  test('so is one that breaks after it has started', async () => {
    const world = scratchWorld(skillIn(`${SKILLS}/a`, 'A'));
    const { live, open, shows, warnings } = await follow(world);
    const [watcher] = [...open].find(([, { folder }]) => folder === world.path(SKILLS, 'a'));
    watcher.emit('error', Object.assign(new Error('Too many.'), { code: 'EMFILE' }));
    await eventually(() => expect(warnings()).toHaveLength(1));
    await live.refresh();
    await eventually(() => expect(warnings()).toEqual([]));
    world.write(skillIn(`${SKILLS}/a`, 'Edited'));
    await shows('Edited');
  });

  test('a link comes to life when its target appears', async () => {
    const world = scratchWorld({ [`${SKILLS}/a`]: { link: '../.spare/deep/a' }, [`${LOCAL}/.spare/deep/note`]: '' });
    const { shows } = await follow(world);
    world.write(skillIn(`${LOCAL}/.spare/deep/a`, 'A'));
    await shows('A');
  });

  test('a link comes to life when its target appears behind another link', async () => {
    const world = scratchWorld({
      [`${SKILLS}/a`]: { link: '../.spare/link/../a' },
      [`${LOCAL}/.spare/link`]: { link: 'deep/inner' },
      [`${LOCAL}/.spare/deep/inner/note`]: '',
    });
    const { shows } = await follow(world);
    world.write(skillIn(`${LOCAL}/.spare/deep/a`, 'A'));
    await shows('A');
  });

  test('the daemon holds as many descriptors after 500 folders came and went, and ends on SIGTERM', async () => {
    const world = scratchWorld(skillIn(`${SKILLS}/a`, 'A'));
    const daemon = spawn(process.execPath, [CLI, 'daemon'], { cwd: world.ws, env: world.env });
    onTestFinished(() => void daemon.kill('SIGKILL'));
    await once(daemon.stderr, 'data');
    const descriptors = () => fs.readdirSync(`/proc/${daemon.pid}/fd`).length;
    const before = descriptors();
    for (let round = 0; round < 500; round++) {
      await fs.promises.mkdir(world.path(SKILLS, `d${round}`));
      await new Promise((resolve) => setTimeout(resolve, 2));
      await fs.promises.rmdir(world.path(SKILLS, `d${round}`));
    }
    // Opening the database and the watcher may still have been under way at the first count.
    await eventually(() => expect(descriptors()).toBeLessThanOrEqual(before + 4));
    daemon.kill('SIGTERM');
    expect(await once(daemon, 'exit')).toEqual([0, null]);
  });
});

test.each(['darwin', 'win32'])('on %s one watch covers each tree, and none covers the workspace', async (platform) => {
  const world = scratchWorld({ ...skillIn(`${SKILLS}/a`, 'A'), ...skillIn(`${SKILLS}/b`, 'B') });
  const { open, shows } = await follow(world, { platform });
  const watches = [...open.values()];
  expect(watches.filter(({ recursive }) => recursive).map(({ folder }) => folder)).toEqual([world.path(LOCAL)]);
  expect(watches.filter(({ folder }) => folder.startsWith(world.path(SKILLS)))).toEqual([]);
  world.write({ ...skillIn(`${SKILLS}/b`, 'Saved'), ...skillIn(`${SKILLS}/group/c`, 'C') });
  await shows('A', 'Saved', 'C');
});

test("a skill's policy is followed as it comes, changes and goes", async () => {
  const world = scratchWorld(skillIn(`${SKILLS}/a`, 'A'));
  withoutTimers();
  const { latest } = await follow(world);
  const isHidden = (expected) =>
    eventually(() => expect(latest().entries[0].fields.disableModelInvocation).toBe(expected));
  for (const isAllowed of [false, true, false]) {
    world.write({ [`${SKILLS}/a/agents/openai.yaml`]: `policy:\n  allow_implicit_invocation: ${isAllowed}\n` });
    await isHidden(!isAllowed);
  }
  world.write(skillIn(`${SKILLS}/a`, 'Saved'));
  await eventually(() =>
    expect(latest().entries[0].fields).toMatchObject({ description: 'Saved', disableModelInvocation: true }),
  );
  world.remove(`${SKILLS}/a/agents`);
  await isHidden(false);
});

test.each([
  ['watched', (load, onChange) => new LiveResolution({ load, onChange, fallbackNames: [] })],
  ['read on demand', readOnDemand],
])('where files are %s, a listener that throws fails that refresh alone', async (_name, create) => {
  const world = scratchWorld(skillIn(`${SKILLS}/a`, 'A'));
  let [isBroken, latest] = [false, undefined];
  const source = create(
    () => loadConfig({ env: world.env, cwd: world.ws }),
    (outcome) => {
      if (isBroken) throw new Error('A bug in a listener.');
      latest = outcome;
    },
  );
  await source.refresh();
  isBroken = true;
  const warned = once(process, 'warning');
  await expect(source.refresh()).rejects.toThrow('A bug in a listener.');
  expect(await warned).toMatchObject([{ message: 'A bug in a listener.' }]);
  isBroken = false;
  world.write(skillIn(`${SKILLS}/a`, 'Later'));
  await source.refresh();
  expect(latest.resolution.entries[0].fields.description).toBe('Later');
  await source.close();
});
