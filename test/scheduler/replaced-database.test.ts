import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { MINUTE } from '../../electron/scheduler/timing.ts';
import { publishedWorkspaces } from '../../electron/workspaces/stored.ts';
import { GLOBAL, task } from '../support/samples.ts';
import { heldRuns, query, setUp, startScheduler } from './support.ts';

async function moveAway(world) {
  // The store looks at its file once for all the queries of one moment.
  await setImmediate();
  for (const name of fs.globSync('dotdeck.db*', { cwd: world.app }))
    fs.renameSync(world.path('app', name), world.path(name));
}

test('a run stops when its database is moved away, and its approval is gone', async () => {
  const { world } = await setUp(task('intervalMinutes: 60'));
  const { controls, approve, find, pass, runs } = await startScheduler(world, heldRuns());
  await approve();
  const { ended } = await controls.run(find().key);
  await moveAway(world);
  await pass(60);
  expect(await ended).toMatchObject({ status: 'stopped' });
  expect([find().state, runs()]).toEqual(['pending', []]);
});

test("a run's ending is never written to another run with its number", async () => {
  const { world } = await setUp(task('intervalMinutes: 60', 'Go.', GLOBAL));
  const [old, fresh] = [heldRuns(), heldRuns()];
  const first = await startScheduler(world, old);
  const stranded = await first.controls.run(first.find().key);
  await moveAway(world);
  old.ends[0]('failed');
  const second = await startScheduler(world, { ...fresh, clock: { now: first.clock.now + MINUTE } });
  const { run } = await second.controls.run(second.find().key);
  await stranded.ended;
  first.scheduler.scheduleStore.finish(stranded.run, {
    status: 'failed',
    message: '',
    usage: run.usage,
    missingGrants: [],
  });
  expect(second.runs()).toMatchObject([{ id: stranded.run.id, status: 'running' }]);
});

test('a backup that is put back repeats no occurrence, and holds no run for ever', async () => {
  const { world } = await setUp(task('schedule: "0 * * * *"', 'Go.', GLOBAL));
  const { ends, execute } = heldRuns();
  const { scheduler, controls, find, clock, statuses } = await startScheduler(world, { execute });
  const runHour = async () => {
    clock.now += 60 * MINUTE;
    await scheduler.tick();
    ends.at(-1)();
    await scheduler.activeRuns.idle();
  };
  const { ended } = await controls.run(find().key);
  query(world, `VACUUM INTO '${world.path('backup.db')}'`);
  ends[0]();
  await ended;
  await runHour();

  await moveAway(world);
  fs.renameSync(world.path('backup.db'), world.path('app/dotdeck.db'));
  await scheduler.tick();
  expect([ends.length, statuses()]).toEqual([2, ['interrupted']]);
  await runHour();
  expect(statuses()).toEqual(['interrupted', 'succeeded']);
});

test("the app's open workspaces are served again from the new database", async () => {
  const { world } = await setUp(task('intervalMinutes: 60'));
  world.write({ 'app/config.toml': world.read('app/config.toml').replace('\n', '\nworkspace_task_trust = "allow"\n') });
  const { host, scheduler, pass, statuses } = await startScheduler(world, { paths: [] });
  host.workspaces.restore();
  host.workspaces.open(world.ws);
  await host.workspaces.servedAt(world.ws).workspace.loaded();
  await moveAway(world);
  for (const minutes of [1, 0, 60]) await pass(minutes);
  const published = publishedWorkspaces(host.services.store, scheduler.scheduleStore.configuration);
  expect([statuses(), published]).toEqual([['succeeded'], [world.ws]]);
});
