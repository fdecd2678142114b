import timers from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { KEPT_RUNS } from '../../electron/scheduler/runs.ts';
import { MINUTE } from '../../electron/scheduler/timing.ts';
import { calls, says, script, systemOf } from '../support/agent.ts';
import { errorWithCode } from '../support/errors.ts';
import { agent, GLOBAL, task } from '../support/samples.ts';
import { heldRuns, named, newClock, query, setUp, stall, startScheduler } from './support.ts';

const HOURLY = 'intervalMinutes: 60';
const global = (lines = HOURLY) => task(lines, 'Tidy up.', GLOBAL);
const several = (count) =>
  Object.assign({}, ...Array.from({ length: count }, (_, index) => named(`t${index}`, HOURLY, GLOBAL)));

test('interval, cron, daily and weekly tasks each catch up once after a month asleep', async () => {
  const { world } = await setUp({
    ...named('interval', HOURLY, GLOBAL),
    ...named('cron', 'schedule: "*/20 * * * *"', GLOBAL),
    ...named('daily', 'schedule: {"type": "daily", "times": ["09:30"]}', GLOBAL),
    ...named('weekly', 'schedule: {"type": "weekly", "daysOfWeek": [2], "times": ["08:00"]}', GLOBAL),
  });
  const { clock, pass, runs } = await startScheduler(world);
  const start = clock.now;
  await pass(19);
  expect(runs()).toEqual([]);
  for (const minutes of [30 * 1440, 0, 0]) await pass(minutes);
  expect(runs().map(({ taskId, dueAt, startedAt }) => [taskId, (dueAt - start) / MINUTE, startedAt])).toEqual(
    Object.entries({ cron: 20, interval: 60, daily: 90, weekly: 1440 }).map((row) => [...row, clock.now]),
  );
});

test('runOnStartup fires for a scheduler that starts alone, and never at a reconcile', async () => {
  const { world } = await setUp(global(`${HOURLY}\nrunOnStartup: true`));
  const first = await startScheduler(world);
  await first.pass(0);
  const second = await startScheduler(world);
  world.write(named('later', `${HOURLY}\nrunOnStartup: true`, GLOBAL));
  for (const each of [first, second]) await each.pass(0).then(() => each.pass(1));
  expect(first.runs()).toMatchObject([{ taskId: 'tidy', trigger: 'startup' }]);
  await Promise.all([first.host.close(), second.host.close()]);
  const third = await startScheduler(world);
  await third.pass(0);
  expect(third.runs()).toHaveLength(3);
});

test('profileId names a profile or an agent; each has one session, and each run a fresh context', async () => {
  const { world, model } = await setUp({
    'app/profiles/work.toml': '[agent]\nmodel = "work-model"',
    ...agent('description: Scouts.', undefined, GLOBAL),
    ...named('a', `${HOURLY}\nprofileId: work`, GLOBAL),
    ...named('b', `${HOURLY}\nprofileId: scout`, GLOBAL),
  });
  const { pass, clock } = await startScheduler(world);
  await pass(60);
  const firstRun = new Date(clock.now).toISOString();
  await pass(60);
  const last = (id) => model.requests().findLast(({ body }) => body.messages.at(-1).content === `Do ${id}.`).body;
  expect(last('a')).toMatchObject({ model: 'work-model', messages: [{ role: 'system' }, { role: 'user' }] });
  expect(systemOf(last('a'))).toContain(`last succeeded: ${firstRun}`);
  expect(systemOf(last('b'))).toContain('Look around.');
  expect(query(world, 'SELECT profile_id AS id FROM sessions ORDER BY 1')).toEqual([{ id: 'scout' }, { id: 'work' }]);
});

test('a call that was not granted is refused, told to the model and offered as a grant', async () => {
  const { world, model } = await setUp(task(HOURLY), null);
  const { approve, pass, runs, find } = await startScheduler(world);
  await approve(['shell(echo *)']);
  script(model, [
    calls(['shell', { command: 'echo granted' }], ['write_file', { path: 'x', content: '' }]),
    says('Half done.'),
  ]);
  await pass(60);
  const results = model.requests()[1].body.messages.filter(({ role }) => role === 'tool');
  expect(results.map(({ content }) => content)).toEqual([
    expect.stringContaining('granted'),
    expect.stringMatching(/refused/i),
  ]);
  expect(runs()).toMatchObject([{ status: 'needs-attention', missingGrants: ['write_file'] }]);
  expect([world.exists('ws/x'), find().needsAttention]).toEqual([false, true]);
});

test.each([
  ['its model', []],
  ['a delegate', [calls(['delegate', { agent: 'scout', task: 'Look.' }])]],
])('a run fails at its time limit while it waits for %s', async (_, replies) => {
  const files = { ...global(`${HOURLY}\ntimeoutMinutes: 1`), ...agent('description: Scouts.', undefined, GLOBAL) };
  const { world, model } = await setUp(files, null);
  world.write({ 'app/config.toml': `${model.config}delegation = true` });
  script(model, replies);
  stall(model);
  const { controls, find } = await startScheduler(world);
  await controls.setGrants(find().key, ['delegate']);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const { ended } = await controls.run(find().key);
  await vi.waitFor(() => expect(model.requests()).toHaveLength(replies.length + 1), 20_000);
  expect(systemOf(model.requests().at(-1).body).includes('Look around.')).toBe(replies.length > 0);
  vi.advanceTimersByTime(MINUTE);
  expect(await ended).toMatchObject({ status: 'failed', message: 'It reached its time limit of 1 min.' });
});

test('three failures in a row pause a task until it is resumed', async () => {
  const { world, model } = await setUp(global(), null);
  const failure = { error: { message: 'No.' }, status: 400 };
  script(model, [failure, failure, says('Done.'), failure, failure, failure, says('Done.')]);
  const { controls, pass, find, statuses } = await startScheduler(world);
  for (let hour = 0; hour < 8; hour++) await pass(60);
  expect(statuses()).toEqual(['failed', 'failed', 'succeeded', 'failed', 'failed', 'failed']);
  expect(find()).toMatchObject({ state: 'paused', heldBy: 'failures', needsAttention: true });
  controls.resume(find().key);
  await pass(60);
  expect(statuses().slice(6)).toEqual(['succeeded']);
});

test('a good run by hand ends the hold after three failures, and makes up for nothing', async () => {
  const { world, model } = await setUp(global(), null);
  const failure = { error: { message: 'No.' }, status: 400 };
  script(model, [failure, failure, failure, says('Done.')]);
  const { controls, pass, find, statuses, clock } = await startScheduler(world);
  for (let hour = 0; hour < 6; hour++) await pass(60);
  await (await controls.run(find().key)).ended;
  await pass(0);
  expect(statuses()).toEqual(['failed', 'failed', 'failed', 'succeeded']);
  const nextRunAt = clock.now + 60 * MINUTE;
  expect(find()).toMatchObject({ state: 'scheduled', heldBy: null, reason: null, needsAttention: false, nextRunAt });
});

test('having no network is no failure, and is tried again soon', async () => {
  const { world, model } = await setUp(global());
  const { pass, find, statuses, clock } = await startScheduler(world);
  model.mock.setChaos({ disconnectRate: 1 });
  // The test skips the pauses between the attempts.
  const pause = vi.spyOn(timers, 'setTimeout').mockResolvedValue(undefined);
  onTestFinished(() => pause.mockRestore());
  for (const minutes of [60, 2, 10]) await pass(minutes);
  expect(statuses()).toEqual(['offline', 'offline', 'offline']);
  expect(find()).toMatchObject({ state: 'scheduled', nextRunAt: clock.now + 30 * MINUTE });
});

test('a run that sleep broke is interrupted, even if it ends before any tick has noticed', async () => {
  const { world } = await setUp(global());
  const { ends, execute } = heldRuns();
  const { controls, find, clock } = await startScheduler(world, { execute });
  const { ended } = await controls.run(find().key);
  clock.now += 60 * MINUTE;
  ends[0]('failed');
  expect(await ended).toMatchObject({ status: 'interrupted', message: expect.stringMatching(/slept/) });
});

test('a file that is away for a while, or saved half-way, keeps its time; one that is back too late makes up for nothing', async () => {
  const { world } = await setUp(global());
  const { host, pass, find, clock, runs } = await startScheduler(world);
  const { nextRunAt } = find();
  const file = `${GLOBAL}/tasks/tidy/task.md`;
  const awayFor = async (minutes) => {
    world.remove(file);
    await host.refresh();
    await pass(minutes);
    expect(find()).toBeUndefined();
    world.write({ [file]: '---\nintervalMinutes: 6' });
    await host.refresh();
    world.write(global());
    await pass(1);
  };
  await awayFor(20);
  expect(find().nextRunAt).toBe(nextRunAt);
  await awayFor(90);
  expect([find().nextRunAt, runs()]).toEqual([clock.now + 60 * MINUTE, []]);
});

test('a task with an error in its file names the cause', async () => {
  const { world } = await setUp(global('intervalMinutes: often'));
  const { find } = await startScheduler(world);
  expect(find()).toMatchObject({ state: 'paused', reason: expect.stringMatching(/has an error\..*intervalMinutes/) });
});

test('a process that lacks a variable names it, and leaves the run to one that has it', async () => {
  const { world, model } = await setUp(global());
  world.write({ 'app/config.toml': `${model.config}api_key = "\${TASK_KEY}"` });
  const clock = newClock();
  const [lacking, having] = [
    await startScheduler(world, { clock }),
    await startScheduler(world, { clock, env: { TASK_KEY: 'key-of-the-mock' } }),
  ];
  const onWaiting = vi.fn();
  lacking.scheduler.on('waiting', onWaiting);
  for (const minutes of [60, 1]) await lacking.pass(minutes);
  expect(onWaiting.mock.calls).toMatchObject([[{ id: 'tidy', reason: expect.stringContaining('TASK_KEY') }]]);
  expect(lacking.runs()).toEqual([]);
  await having.pass(0);
  expect(having.statuses()).toEqual(['succeeded']);
});

test('three runs at once at most, across processes; a single pass waits for room', async () => {
  const { world } = await setUp(several(5));
  const [clock, { ends, execute }] = [newClock(), heldRuns()];
  const [first, second] = [await startScheduler(world, { clock, execute }), await startScheduler(world, { clock })];
  clock.now += 60 * MINUTE;
  await first.scheduler.tick();
  await second.scheduler.tick();
  const once = second.scheduler.runOnce(false);
  await expect(first.controls.run(first.find('t4').key)).rejects.toThrow(errorWithCode('busy', 'limit'));
  await expect(first.controls.run(first.find('t0').key)).rejects.toThrow(errorWithCode('busy', 'already running'));
  expect(first.statuses()).toEqual(['running', 'running', 'running']);
  ends[0]();
  await once;
  expect(first.statuses()).toEqual(['succeeded', 'running', 'running', 'succeeded', 'succeeded']);
});

test('pausing all holds every task, and each catches up once afterwards', async () => {
  const { world } = await setUp(global());
  const { controls, pass, runs } = await startScheduler(world);
  controls.pauseAll(true);
  await pass(300);
  expect(runs()).toEqual([]);
  controls.pauseAll(false);
  for (const minutes of [0, 1]) await pass(minutes);
  expect(runs()).toHaveLength(1);
});

test('history is bounded, transcripts included', async () => {
  const { world } = await setUp(global());
  const { pass, runs } = await startScheduler(world);
  for (let run = 0; run < KEPT_RUNS + 2; run++) await pass(60);
  expect([runs().length, runs()[0].id]).toEqual([KEPT_RUNS, 3]);
  const sql = 'SELECT count(DISTINCT run_id) AS runs, (SELECT count(*) FROM contexts) AS contexts FROM items';
  expect(query(world, sql)).toEqual([{ runs: KEPT_RUNS, contexts: KEPT_RUNS }]);
});

test('while a claim cannot be stored nothing runs, the cause is told once, and then all goes on', async () => {
  const { world, model } = await setUp(global());
  const { scheduler, pass, statuses } = await startScheduler(world);
  const onProblem = vi.fn();
  scheduler.on('problem', onProblem);
  query(world, "CREATE TRIGGER full_disk BEFORE INSERT ON runs BEGIN SELECT raise(FAIL, 'full'); END");
  for (const minutes of [60, 0, 0]) await pass(minutes);
  expect([model.requests().length, onProblem.mock.calls]).toEqual([0, [[expect.stringMatching(/cannot be used/)]]]);
  query(world, 'DROP TRIGGER full_disk');
  await pass(0);
  expect(statuses()).toEqual(['succeeded']);
});
