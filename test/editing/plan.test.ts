import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { applyPlan } from '../../electron/editing/plan/apply.ts';
import { Journal } from '../../electron/editing/plan/journal.ts';
import { PlanBuilder } from '../../electron/editing/plan/plan-builder.ts';
import { planUndo } from '../../electron/editing/undo.ts';
import { errorWithCode } from '../support/errors.ts';
import { scratchWorld } from '../support/scratch.ts';
import { snapshotOf } from './support.ts';

function builderIn(files) {
  const world = scratchWorld(files);
  const builder = new PlanBuilder({ roots: [world.ws], agentsFolders: [], workspace: world.ws });
  const journal = new Journal(world.app);
  return { world, builder, journal, apply: () => applyPlan(builder.toPlan('Change'), journal) };
}

test.each(['ws/../home/a', 'ws/out/a', 'ws/file', 'ws/dangling', 'ws/.git/hooks/a'])('%s is out of scope', (name) => {
  const links = { 'ws/out': { link: '/home' }, 'ws/file': { link: '/home/a' }, 'ws/dangling': { link: '/home/b' } };
  const { world, builder } = builderIn({ 'home/a': 'Private.', ...links });
  const file = `${world.root}/${name}`;
  for (const attempt of [
    () => builder.readText(file),
    () => builder.writeText(file, ''),
    () => builder.copy(file, world.path('ws/c')),
  ])
    expect(attempt).toThrow(errorWithCode('path_escape'));
});

test.each(['a', 'new'])('a folder that becomes a link after the preview is not written through: %s', (name) => {
  const { world, builder, apply } = builderIn({ 'ws/first': '1', 'ws/sub/a': 'Same.', 'home/a': 'Same.' });
  builder.writeText(world.path('ws/first'), '2');
  builder.writeText(world.path('ws/sub', name), 'Changed.');
  world.remove('ws/sub');
  world.write({ 'ws/sub': { link: '/home' } });
  const before = [world.home, world.ws].map(snapshotOf);
  expect(apply).toThrow(errorWithCode('file_changed'));
  expect([world.home, world.ws].map(snapshotOf)).toEqual(before);
});

test('nothing is written when the journal cannot be, and it is private', () => {
  const { world, builder, apply } = builderIn({ 'app/journal': 'A file.' });
  builder.writeText(world.path('ws/a'), 'New.');
  expect(apply).toThrow(errorWithCode('io_error', /journal cannot be written/));
  expect(world.exists('ws/a')).toBe(false);
  world.remove('app');
  const id = apply();
  const modes = ['app/journal', `app/journal/${id}.steps`].map((name) => fs.statSync(world.path(name)).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600]);
});

test('an undo keeps a folder that has gained a file, and can itself be undone', () => {
  const { world, builder, journal, apply } = builderIn({});
  builder.writeText(world.path('ws/sub/a'), 'New.');
  const id = apply();
  world.write({ 'ws/sub/mine': 'By hand.' });
  const undoId = applyPlan(planUndo(journal, id), journal);
  expect([fs.readdirSync(world.path('ws/sub')), journal.nextToUndo(world.ws)]).toEqual([['mine'], undefined]);
  applyPlan(planUndo(journal, undoId), journal);
  expect([world.read('ws/sub/a'), journal.nextToUndo(world.ws)]).toEqual(['New.', id]);
});

test('an undo gives a folder back its mode, whatever the umask', () => {
  const { world, builder, journal, apply } = builderIn({ 'ws/team/a': 'Ours.' });
  fs.chmodSync(world.path('ws/team'), 0o777);
  const before = snapshotOf(world.ws);
  builder.remove(world.path('ws/team'));
  applyPlan(planUndo(journal, apply()), journal);
  expect(snapshotOf(world.ws)).toEqual(before);
});

const runOutOfRoom = (world) =>
  promisify(execFile)(process.execPath, [`${import.meta.dirname}/out-of-room.ts`, world.ws, world.app]);

test.runIf(process.platform === 'linux')('running out of room midway puts back what was reached', async () => {
  const { world, journal } = builderIn({ 'ws/first': 'Old.', 'ws/gone': 'Old.', 'ws/last': 'Old.' });
  const before = snapshotOf(world.ws);
  await expect(runOutOfRoom(world)).rejects.toThrow(/last could not be written \(EFBIG\).* were put back/);
  expect([snapshotOf(world.ws), journal.list(world.ws)]).toEqual([before, []]);
});

test.runIf(process.platform === 'linux')('what there is no room to put back is undone later', async () => {
  const { world, journal } = builderIn({ 'ws/first': 'Old.'.repeat(5000), 'ws/gone': 'Old.', 'ws/last': 'Old.' });
  const before = snapshotOf(world.ws);
  await expect(runOutOfRoom(world)).rejects.toThrow(/could not be put back/);
  const [record] = journal.list(world.ws);
  expect([record.state, world.read('ws/first')]).toEqual(['incomplete', 'New.']);
  applyPlan(planUndo(journal, record.id), journal);
  expect(snapshotOf(world.ws)).toEqual(before);
});
