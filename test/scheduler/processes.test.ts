import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { readProcesses } from '../../electron/processes/identity.ts';
import { MINUTE } from '../../electron/scheduler/timing.ts';
import { isRunning } from '../mcp/support.ts';
import { calls, says } from '../support/agent.ts';
import { eventually } from '../support/eventually.ts';
import { GLOBAL, task } from '../support/samples.ts';
import { CLI } from '../support/world.ts';
import { makeDue, named, query, setUp, stall } from './support.ts';

async function startDaemon(world) {
  const child = spawn(process.execPath, [CLI, 'daemon'], { cwd: world.ws, env: world.env });
  const exited = once(child, 'exit');
  const daemon = { pid: child.pid, stderr: '', end: (signal) => child.kill(signal) && exited };
  child.stderr.on('data', (chunk) => {
    daemon.stderr += chunk;
  });
  onTestFinished(async () => void (await daemon.end('SIGKILL')));
  await eventually(() => expect(daemon.stderr).toContain('The scheduler is running'));
  return daemon;
}

test('two daemons and a single pass never share an occurrence, and a yearly task stays put', async () => {
  const ids = ['a', 'b', 'c', 'd'];
  const { world, model } = await setUp({
    ...Object.assign({}, ...ids.map((id) => named(id, 'intervalMinutes: 60\nrunOnStartup: true', GLOBAL))),
    ...named('yearly', 'intervalMinutes: 525600', GLOBAL),
    ...task('intervalMinutes: 1'),
  });
  const daemons = await Promise.all([startDaemon(world), startDaemon(world)]);
  const succeeded = () =>
    query(
      world,
      "SELECT task_id AS id FROM runs JOIN schedules ON key = schedule_key WHERE status = 'succeeded' ORDER BY 1",
    ).map(({ id }) => id);
  await eventually(() => expect(succeeded()).toEqual(ids));
  query(world, `UPDATE schedules SET next_due_at = ${Date.now()} WHERE task_id != 'yearly'`);
  await world.run(['daemon', '--once']);
  await eventually(() => expect(succeeded()).toEqual([...ids, ...ids].sort()));
  await eventually(() => expect(daemons[0].stderr).toMatch(/tidy in .* waits for your approval/));

  for (const daemon of daemons)
    expect([await daemon.end('SIGTERM'), daemon.stderr]).toEqual([[0, null], expect.not.stringMatching(/Warning/)]);
  expect(model.requests()).toHaveLength(8);
  expect(query(world, "SELECT next_due_at - planned_at AS wait FROM schedules WHERE task_id = 'yearly'")).toEqual([
    { wait: 525_600 * MINUTE },
  ]);
});

test('kill -9 in a run leaves it interrupted, and the next one on time', async () => {
  const { world, model } = await setUp(task('intervalMinutes: 60', 'Go.', GLOBAL), null);
  stall(model);
  const doomed = await startDaemon(world);
  const dueAt = Date.now();
  makeDue(world, dueAt);
  await eventually(() => expect(model.requests()).toHaveLength(1));
  await doomed.end('SIGKILL');

  model.mock.clearFixtures();
  model.answer('Done.');
  await startDaemon(world);
  const runs = () => query(world, 'SELECT status, due_at AS dueAt FROM runs');
  expect(runs()).toEqual([{ status: 'interrupted', dueAt }]);
  expect(query(world, 'SELECT next_due_at AS next, failures FROM schedules')).toEqual([
    { next: dueAt + 60 * MINUTE, failures: 0 },
  ]);
  const next = Date.now() + 300;
  makeDue(world, next);
  await eventually(() => expect(runs().slice(1)).toEqual([{ status: 'succeeded', dueAt: next }]));
});

test("a dead daemon's command has ended before another daemon starts the next run", async () => {
  const { world, model } = await setUp(task('intervalMinutes: 60', 'Go.', GLOBAL), null);
  const orphan = () => Number(world.read('home/pid'));
  const seen = [];
  model.mock.on({ predicate: () => true }, () => {
    if (!world.exists('home/pid')) return calls(['shell', { command: 'trap "" TERM; echo $$ > ~/pid; exec sleep 60' }]);
    seen.push(isRunning(orphan()));
    return says('Done.');
  });
  await world.run(['tasks', 'grant', 'tidy', 'shell']);
  const daemons = await Promise.all([startDaemon(world), startDaemon(world)]);
  makeDue(world);
  await eventually(() => expect(orphan()).toBeGreaterThan(0));
  makeDue(world);
  const [{ pid }] = query(world, "SELECT owner ->> 'pid' AS pid FROM runs");
  await daemons.find((daemon) => daemon.pid === pid).end('SIGKILL');
  await eventually(() => expect(seen).toEqual([false]));
});

test('a task that a suspended command holds says so', async () => {
  const { world, model } = await setUp(task('intervalMinutes: 60', 'Go.', GLOBAL), null);
  stall(model);
  const daemon = await startDaemon(world);
  const child = spawn(process.execPath, [CLI, 'tasks', 'run', 'tidy'], { cwd: world.ws, env: world.env });
  onTestFinished(() => void child.kill('SIGKILL'));
  await eventually(() => expect(model.requests()).toHaveLength(1));
  // The process must not be caught in the middle of a write, which would hold the whole database.
  const database = new Database(world.path('app/dotdeck.db'));
  database.exec('BEGIN IMMEDIATE');
  child.kill('SIGSTOP');
  await eventually(() => expect(readProcesses(child.pid)[0].isSuspended).toBe(true));
  database.exec('ROLLBACK').close();

  const reason = `process ${child.pid}, which is suspended`;
  expect(await world.json('tasks', 'list')).toMatchObject([
    { state: 'paused', needsAttention: true, reason: expect.stringContaining(reason) },
  ]);
  expect((await world.run(['tasks', 'run', 'tidy'])).stderr).toContain(reason);
  await eventually(() => expect(daemon.stderr).toContain(reason));
  child.kill('SIGCONT');
  expect(await world.json('tasks', 'list')).toMatchObject([{ state: 'scheduled', reason: null }]);
});

test('daemons follow a database that is moved away: a denied task stops, and each occurrence runs once', async () => {
  const { world, model } = await setUp({
    ...task('intervalMinutes: 60'),
    ...named('mine', 'intervalMinutes: 60\nrunOnStartup: true', GLOBAL),
  });
  const [{ fingerprint }] = await world.json('trust', 'list');
  await world.run(['trust', 'approve', 'task', 'tidy', '--fingerprint', fingerprint]);
  await startDaemon(world);
  const runs = () => query(world, 'SELECT task_id AS id, status FROM runs JOIN schedules ON key = schedule_key');
  await eventually(() => expect(runs()).toEqual([{ id: 'mine', status: 'succeeded' }]));

  for (const name of fs.globSync('dotdeck.db*', { cwd: world.app }))
    fs.renameSync(world.path('app', name), world.path(name));
  expect((await world.run(['trust', 'deny', 'task', 'tidy'])).code).toBe(0);
  await eventually(() =>
    expect(query(world, "SELECT 1 FROM scheduler_facts WHERE name = 'scheduler'")).toHaveLength(1),
  );
  await startDaemon(world);
  const old = new Database(world.path('dotdeck.db'));
  old.exec(`UPDATE schedules SET next_due_at = ${Date.now()}`).close();
  makeDue(world);
  await eventually(() => expect(runs()).toEqual([{ id: 'mine', status: 'succeeded' }]));
  await world.run(['daemon', '--once']);
  expect(model.requests().map(({ body }) => body.messages.at(-1).content)).toEqual(['Do mine.', 'Do mine.']);
});

test('a single pass exits 1 when it cannot store a schedule, a claim or an ending', async () => {
  const { world } = await setUp(task('intervalMinutes: 60', 'Go.', GLOBAL));
  await world.run(['tasks', 'list']);
  world.write(named('other', 'intervalMinutes: 60', GLOBAL));
  for (const write of ['INSERT ON schedules', 'INSERT ON runs', 'UPDATE ON runs']) {
    query(world, `CREATE TRIGGER full_disk BEFORE ${write} BEGIN SELECT raise(FAIL, 'full'); END`);
    expect(await world.run(['daemon', '--once']), write).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('cannot be used'),
    });
    query(world, 'DROP TRIGGER full_disk');
    makeDue(world);
  }
  expect((await world.run(['daemon', '--once'])).code).toBe(0);
});

test.each([true, false])('a single pass exits 1 in a read-only home (with a database: %s)', async (hasDatabase) => {
  const { world } = await setUp(task('intervalMinutes: 60', 'Go.', GLOBAL));
  if (hasDatabase) await world.run(['tasks', 'list']);
  if (hasDatabase) fs.chmodSync(world.path('app/dotdeck.db'), 0o444);
  fs.chmodSync(world.app, 0o555);
  onTestFinished(() => fs.chmodSync(world.app, 0o755));
  // Root may write anywhere, unless it gives up the right to.
  const asUser = process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override'] : [];
  const [program, ...args] = [...asUser, process.execPath, CLI, 'daemon', '--once'];
  const { status, stderr } = spawnSync(program, args, { cwd: world.ws, env: world.env, encoding: 'utf8' });
  expect([status, stderr]).toEqual([1, expect.stringContaining('cannot be used')]);
});
