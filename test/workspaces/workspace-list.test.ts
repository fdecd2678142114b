import { expect, test, vi } from 'vitest';
import { setUp, startScheduler } from '../scheduler/support.ts';
import { errorWithCode } from '../support/errors.ts';
import { task } from '../support/samples.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';

const ids = (listed) => listed.map(({ id }) => id);

test('the window and the scheduler share one workspace, which closes when the last lets go', async () => {
  const world = scratchWorld();
  const host = scratchHost(world);
  const { workspaces } = host;
  workspaces.open(world.ws);
  const shared = workspaces.get(world.ws);
  await host.scheduler().load();
  expect(workspaces.served().map(({ path }) => path)).toEqual([null, world.ws]);
  expect(workspaces.servedAt(world.ws).workspace).toBe(shared);

  await workspaces.close(world.ws);
  expect(() => workspaces.get(world.ws)).toThrow(errorWithCode('unknown_workspace'));
  expect(workspaces.all()).toContain(shared);
  await host.scheduler().load();
  expect(workspaces.all()).not.toContain(shared);
});

test('a workspace stays open while the window is still stopping its work, and can be taken up again', async () => {
  const world = scratchWorld();
  const { workspaces } = scratchHost(world);
  workspaces.open(world.ws);
  const shared = workspaces.get(world.ws);
  await workspaces.serve({ paths: [world.ws], knownTo: null, optionsOf: (workspace) => ({ workspace }) });

  const closing = [workspaces.close(world.ws), workspaces.stopServing()];
  workspaces.open(world.ws);
  expect(workspaces.get(world.ws)).toBe(shared);
  await Promise.all(closing);
  expect(workspaces.all()).toEqual([shared]);
});

test('a closed workspace is listed as scheduled while its tasks run, and then as recent', async () => {
  const { world } = await setUp(task('intervalMinutes: 60'));
  const { host, scheduler, controls, approve, find } = await startScheduler(world);
  const { workspaces } = host;
  await approve();
  workspaces.restore();
  workspaces.open(world.ws);
  await workspaces.close(world.ws);
  const onChange = vi.fn();
  workspaces.on('change', onChange);
  const listed = () => {
    workspaces.noteTasks(scheduler.list());
    return [ids(workspaces.state.scheduled), ids(workspaces.state.recent), onChange.mock.calls.length];
  };

  expect(listed()).toEqual([[world.ws], [], 1]);
  expect(listed()).toEqual([[world.ws], [], 1]);
  controls.pause(find().key);
  expect(listed()).toEqual([[], [world.ws], 2]);
  await workspaces.close(world.ws, { staysRecent: false });
  expect(() => workspaces.activate(world.ws)).toThrow(errorWithCode('unknown_workspace'));
  expect(JSON.parse(world.read('app/workspaces.json'))).toEqual({ open: [], recent: [], activeId: 'global' });
});
