import fs from 'node:fs';
import { expect, test } from 'vitest';
import { calls, says, script } from '../support/agent.ts';
import { GLOBAL, task } from '../support/samples.ts';
import { makeDue, named, setUp, startScheduler } from './support.ts';

test('a task is approved, run, granted, paused and resumed from the command line', async () => {
  const { world, model } = await setUp(task('intervalMinutes: 60\nrunOnStartup: true'), null);
  const write = calls(['write_file', { path: 'out.txt', content: 'Done' }]);
  script(model, [write, says('Could not.'), write, says('Wrote it.')]);

  const unapproved = await world.run(['daemon', '--once', '--startup']);
  expect(unapproved).toMatchObject({ code: 0, stderr: expect.stringContaining('waits for your approval') });
  expect(await world.run(['tasks', 'run', 'tidy'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/approval/),
  });
  const [pending] = await world.json('tasks', 'list');
  expect(pending).toMatchObject({ id: 'tidy', layer: 'workspace', state: 'pending', nextRunAt: null });
  await world.run(['trust', 'approve', 'task', 'tidy', '--fingerprint', pending.approval.fingerprint]);
  await world.run(['daemon', '--once']);
  expect(model.requests()).toEqual([]);

  const refused = await world.run(['tasks', 'run', 'tidy']);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('dotdeck tasks grant tidy write_file') });
  await world.run(['tasks', 'grant', 'tidy', 'write_file']);
  await world.run(['tasks', 'pause', 'tidy']);
  expect((await world.run(['tasks', 'list'])).stdout).toMatch(/tidy.*paused.*You paused it/);
  await world.run(['tasks', 'resume', 'tidy']);
  expect(await world.run(['daemon', '--once', '--startup'])).toMatchObject({
    code: 0,
    stdout: 'tidy: succeeded. Wrote it.\n',
  });
  expect(world.read('ws/out.txt')).toBe('Done');

  const time = expect.stringMatching(/^\d{4}-.*Z$/);
  expect(await world.json('tasks', 'history', 'tidy')).toMatchObject([
    { id: 2, taskId: 'tidy', status: 'succeeded', dueAt: time, startedAt: time, finishedAt: time },
    { status: 'needs-attention' },
  ]);
  expect((await world.run(['tasks', 'transcript', '2'])).stdout).toMatch(/Tidy up.*write_file.*Wrote it/s);
});

test('the commands name a refused tool, a mistyped ID, and what still holds a resumed task', async () => {
  const { world, model } = await setUp(task('intervalMinutes: 60\nrunOnStartup: true', 'Go.', GLOBAL), null);
  script(model, [calls(['write_file', { path: 'x', content: '' }]), says('Could not.')]);
  expect((await world.run(['daemon', '--once', '--startup'])).stdout).toBe(
    'tidy: needs-attention. Nobody was there to allow write_file. Could not.\n',
  );
  expect(await world.run(['tasks', 'history', 'tidi'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no task "tidi"'),
  });
  (await startScheduler(world)).controls.pauseAll(true);
  expect((await world.run(['tasks', 'resume', 'tidy'])).stderr).toContain('All tasks are paused');
});

test('--all sets and clears Pause all, and leaves a task that was paused by itself', async () => {
  const { world } = await setUp({
    ...named('a', 'intervalMinutes: 60', GLOBAL),
    ...named('b', 'intervalMinutes: 60', GLOBAL),
  });
  const states = async () => (await world.json('tasks', 'list')).map(({ state }) => state);
  await world.run(['tasks', 'pause', 'a']);
  expect(await world.json('tasks', 'pause', '--all')).toEqual({ allPaused: true });
  expect(await states()).toEqual(['paused', 'paused']);
  await world.run(['tasks', 'resume', '--all']);
  expect(await states()).toEqual(['paused', 'scheduled']);
});

test("a workspace open in the app is not served under another configuration's policy", async () => {
  const { world, model } = await setUp(task('intervalMinutes: 60\nrunOnStartup: true'));
  const trusting = model.config.replace('[agent]', 'workspace_task_trust = "allow"\n[agent]');
  world.write({ 'other.toml': trusting });
  const { host } = await startScheduler(world);
  host.workspaces.restore();
  host.workspaces.open(world.ws);
  await host.close();
  const daemon = (...args) => world.run(['daemon', '--once', '--startup', ...args], { cwd: 'home' });
  expect(await daemon('--config', '../other.toml')).toMatchObject({ code: 0, stdout: '' });
  world.write({ 'app/config.toml': trusting });
  expect((await daemon()).stdout).toMatch(/tidy: succeeded/);
});

test('a damaged database fails daemon --once, and is left as it is', async () => {
  const damage = 'This is not a database. '.repeat(100);
  const { world, model } = await setUp({
    ...task('intervalMinutes: 1\nrunOnStartup: true', 'Go.', GLOBAL),
    'app/dotdeck.db': damage,
  });
  expect(await world.run(['daemon', '--once', '--startup'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/damaged/),
  });
  expect([world.read('app/dotdeck.db'), model.requests()]).toEqual([damage, []]);
});

test('a schedule runs under the file that made it, by any link and with any profile, and under no other', async () => {
  const { world, model } = await setUp({ ...task('intervalMinutes: 60', 'Go.', GLOBAL), 'app/profiles/work.toml': '' });
  await world.run(['tasks', 'list', '--profile', 'work']);
  makeDue(world);
  fs.renameSync(world.path('app/config.toml'), world.path('dotfile.toml'));
  world.write({ 'other.toml': model.config, 'app/config.toml': { link: '/dotfile.toml' }, alias: { link: '/app' } });
  expect(await world.run(['daemon', '--once', '--config', '../other.toml'])).toMatchObject({
    stdout: '',
    stderr: expect.stringMatching(/tidy does not run.*only under the configuration that made it/),
  });
  const linked = await world.run(['daemon', '--once', '--config', '../dotfile.toml'], {
    env: { DOTDECK_HOME: world.path('alias') },
  });
  expect(linked.stdout).toMatch(/tidy: succeeded/);
});

test('--strict holds a layer that has an error and says so; --preset picks the model of the runs', async () => {
  const { world, model } = await setUp(task('intervalMinutes: 60\nrunOnStartup: true', 'Go.', GLOBAL));
  const preset = { provider: 'openai-compatible', model: 'other-model', baseUrl: `${model.url}/v1` };
  world.write({
    [`${GLOBAL}/models.json`]: { json: { presets: { other: preset } } },
    [`${GLOBAL}/tasks/bad/task.md`]: '---\nintervalMinutes: x\n---\nGo.',
  });
  const strict = await world.run(['daemon', '--once', '--startup', '--strict']);
  expect(strict).toMatchObject({ stdout: '', stderr: expect.stringContaining('Strictness is on') });
  await world.run(['daemon', '--once', '--startup', '--preset', 'other']);
  expect(model.requests().map(({ body }) => body.model)).toEqual(['other-model']);
});

test('tasks honours workspace_root, and does not retire the tasks of the usual folder for it', async () => {
  const { world, model } = await setUp({
    ...task('intervalMinutes: 60'),
    ...named('moved', 'intervalMinutes: 60', 'ws/other'),
  });
  const settings = model.config.replace(
    '[agent]',
    'workspace_task_trust = "allow"\nworkspace_root = "../ws/other"\n[agent]',
  );
  world.write({ 'app/config.toml': settings });
  await world.run(['daemon', '--once']);
  expect(await world.json('tasks', 'list')).toMatchObject([
    { id: 'moved', state: 'scheduled' },
    { id: 'tidy', state: 'paused', reason: expect.stringMatching(/outside/) },
  ]);
});
