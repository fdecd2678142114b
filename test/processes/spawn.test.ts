import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { identityOf, isAlive, ownIdentity } from '../../electron/processes/identity.ts';
import { endOrphans } from '../../electron/processes/orphans.ts';
import { spawnOwned } from '../../electron/processes/spawn.ts';
import { Store } from '../../electron/store/store.ts';
import { isRunning } from '../mcp/support.ts';
import { eventually } from '../support/eventually.ts';
import { scratchWorld } from '../support/scratch.ts';
import { PROJECT_ROOT } from '../support/world.ts';

const firstNumber = async (stream) => Number(String((await once(stream, 'data'))[0]));

function setUp(files = {}) {
  const world = scratchWorld(files);
  const store = new Store(world.app);
  onTestFinished(() => store.close());
  const options = { cwd: world.ws, env: world.env, label: 'test' };
  return {
    world,
    store,
    rows: () => store.all('SELECT * FROM child_processes'),
    shell: (script) => spawnOwned(store, 'sh', ['-c', script], options),
    /** Another Dotdeck process, which starts the script, prints the first thing that it prints, and then does `last`. */
    runOwner(script, last) {
      const source = `
        import { spawnOwned } from './processes/spawn.ts';
        import { Store } from './store/store.ts';
        const { child } = await spawnOwned(new Store(${JSON.stringify(world.app)}), 'sh', ['-c', ${JSON.stringify(script)}], ${JSON.stringify(options)});
        child.stdout.once('data', (pid) => process.stdout.write(pid, () => ${last}));`;
      const cwd = pathToFileURL(`${PROJECT_ROOT}/electron`);
      return Number(spawnSync(process.execPath, ['--input-type=module', '-e', source], { cwd }).stdout);
    },
  };
}

test('a process is alive only under its own start time, and not as a zombie', async () => {
  expect([isAlive(ownIdentity()), isAlive({ pid: process.pid, started: 'earlier' })]).toEqual([true, false]);
  // `sleep` never collects the child that it inherits.
  const parent = await setUp().shell('sleep 60 & echo $!; exec sleep 60');
  const child = identityOf(await firstNumber(parent.child.stdout));
  expect(isAlive(child)).toBe(true);
  process.kill(child.pid, 'SIGKILL');
  await eventually(() => expect(isAlive(child)).toBe(false));
  await parent.end();
});

test('ending asks first', async () => {
  const { shell, rows } = setUp();
  // A trap interrupts `wait`, but is put off until a command in the foreground has ended.
  const { child, exited, end } = await shell('trap "exit 7" TERM; sleep 60 & echo 1; wait');
  await firstNumber(child.stdout);
  expect(rows()).toMatchObject([{ pid: child.pid, owner_pid: process.pid }]);
  await end();
  expect([(await exited).code, rows()]).toEqual([7, []]);
});

test.each([
  ['in its group', 'env -i sleep 60 & echo $!'],
  [
    'outside its group',
    `"${process.execPath}" -p "c = child_process.spawn('sleep', ['60'], { detached: true, stdio: 'ignore' }), c.unref(), c.pid"`,
  ],
])('a leader that exits takes along what it left %s', async (_title, script) => {
  const { shell, rows } = setUp();
  const orphan = await firstNumber((await shell(script)).child.stdout);
  await eventually(() => expect([orphan > 0, isRunning(orphan), rows()]).toEqual([true, false, []]));
});

test('nothing runs that cannot be recorded', async () => {
  const { world, shell } = setUp({ 'app/dotdeck.db': 'not a database, but long enough to be read as one' });
  await expect(shell('touch ran')).rejects.toMatchObject({ code: 'store' });
  expect(world.exists('ws/ran')).toBe(false);
});

test('an owner that exits abruptly still ends its trees', async () => {
  const pid = setUp().runOwner('sleep 60 & echo $!; wait', 'process.exit()');
  await eventually(() => expect([pid > 0, isRunning(pid)]).toEqual([true, false]));
});

test("a killed owner's group is ended even without its leader", async () => {
  const { store, rows, runOwner } = setUp();
  const pid = runOwner('sleep 60 & echo $!; read line', "process.kill(process.pid, 'SIGKILL')");
  await eventually(() => expect(isRunning(rows()[0].pid)).toBe(false));
  expect(isRunning(pid)).toBe(true);
  await endOrphans(store);
  expect([isRunning(pid), rows()]).toEqual([false, []]);
});

test("clean-up spares a reused id and a living owner's tree, and creates no database", async () => {
  const { world, store, rows, shell } = setUp();
  await endOrphans(store);
  expect(world.exists('app')).toBe(false);

  const stranger = spawn('sleep', ['60'], { detached: true });
  onTestFinished(() => void stranger.kill());
  store.run("INSERT INTO child_processes VALUES (?, 'earlier', ?, 'earlier', 'test')", stranger.pid, process.pid);
  const { child, end } = await shell('sleep 60');
  await endOrphans(store);
  expect([isRunning(stranger.pid), isRunning(child.pid), rows().length]).toEqual([true, true, 1]);
  await end();
});

test('a process is ended whose owner was killed the moment that it had started it', async () => {
  const { world, store, rows } = setUp();
  const source = `
    import { ChildProcess } from 'node:child_process';
    import fs from 'node:fs';
    import { spawnOwned } from './processes/spawn.ts';
    import { Store } from './store/store.ts';
    const start = ChildProcess.prototype.spawn;
    ChildProcess.prototype.spawn = function (options) {
      start.call(this, options);
      fs.writeSync(1, String(this.pid));
      process.kill(process.pid, 'SIGKILL');
    };
    await spawnOwned(new Store(${JSON.stringify(world.app)}), 'sleep', ['60'], { cwd: '/', env: process.env, label: 'test' });`;
  const cwd = pathToFileURL(`${PROJECT_ROOT}/electron`);
  const pid = Number(spawnSync(process.execPath, ['--input-type=module', '-e', source], { cwd }).stdout);
  expect(isRunning(pid)).toBe(true);
  await endOrphans(store);
  expect([isRunning(pid), rows()]).toEqual([false, []]);
});
