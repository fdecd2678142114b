import { setTimeout } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { named, query, stall } from '../scheduler/support.ts';
import { eventually } from '../support/eventually.ts';
import { GLOBAL, LOCAL, skillIn, task } from '../support/samples.ts';
import { setUp } from './support.ts';

const AT_START = 'intervalMinutes: 60\nrunOnStartup: true';

test('tasks run only after startScheduler(); later ones are put to onApproval, one at a time', async () => {
  const { model, world, builder, build } = await setUp(named('a', AT_START));
  model.answer('Done.');
  const [questions, ended] = [[], []];
  const onApproval = async ({ id }) => {
    questions.push(`ask ${id}`);
    // A change while a question is open must not open another.
    if (id === 'b') world.write(named('c', AT_START));
    await setTimeout(id === 'b' ? 300 : 0);
    questions.push(`answer ${id}`);
    return true;
  };
  const dotdeck = await build(builder.protocol({ enabled: true }).onApproval(onApproval));
  expect([await dotdeck.tasks(), model.requests()]).toMatchObject([[{ id: 'a', state: 'scheduled' }], []]);

  await dotdeck.startScheduler({ onRunEnd: ({ taskId, status }) => ended.push(`${taskId} ${status}`) });
  world.write(named('b', AT_START));
  await eventually(() => expect(ended.toSorted()).toEqual(['a succeeded', 'b succeeded', 'c succeeded']));
  expect(questions).toEqual(['ask a', 'answer a', 'ask b', 'answer b', 'ask c', 'answer c']);
});

test('a task that changes while onApproval decides is asked about again', async () => {
  const { world, builder, build } = await setUp(task(AT_START));
  const onApproval = vi.fn(() => {
    world.write(task(AT_START, 'Edited.'));
    return true;
  });
  const dotdeck = await build(builder.protocol({ enabled: true }).onApproval(onApproval));
  expect(onApproval).toHaveBeenCalledTimes(2);
  expect(await dotdeck.tasks()).toMatchObject([{ prompt: 'Edited.', state: 'scheduled' }]);
});

test('close() in the middle of a run records it as interrupted, and not as a failure', async () => {
  const { model, world, builder, build } = await setUp(task(AT_START, 'Go.', GLOBAL));
  stall(model);
  const dotdeck = await build(builder.manifest(await builder.protocol({ enabled: true }).preview()));
  await dotdeck.startScheduler();
  await eventually(() => expect(model.requests()).toHaveLength(1));
  await dotdeck.close();
  expect(query(world, 'SELECT status, failures FROM runs JOIN schedules ON key = schedule_key')).toEqual([
    { status: 'interrupted', failures: 0 },
  ]);
  expect(query(world, "SELECT * FROM scheduler_facts WHERE name = 'scheduler'")).toEqual([]);
});

test('a task whose run was refused a skill is put to onApproval again, and keeps its grants', async () => {
  const lint = (description) => skillIn(`${LOCAL}/skills/lint`, description);
  const { model, world, builder, build } = await setUp({ ...task(AT_START, '/lint'), ...lint('Old.') });
  model.answer('Done.');
  const onApproval = vi.fn(() => true).mockReturnValueOnce({ grants: ['shell'] });
  const start = () => build(builder.protocol({ enabled: true }).onApproval(onApproval));
  const runOf = (dotdeck) => new Promise((onRunEnd) => dotdeck.startScheduler({ onRunEnd }));

  const first = await start();
  world.write(lint('New.'));
  expect(await runOf(first)).toMatchObject({ status: 'needs-attention' });
  await eventually(async () => expect(await first.tasks()).toMatchObject([{ refusedSkills: [], grants: ['shell'] }]));
  await first.close();
  expect(await runOf(await start())).toMatchObject({ status: 'succeeded' });
  expect(onApproval.mock.calls.map(([{ skills }]) => skills[0].state)).toEqual(['unrecorded', 'text-changed']);
});

test('a task whose time zone changes is put to onApproval again', async () => {
  const zoned = (zone) => task(`schedule: "0 9 * * *"\ntimezone: ${zone}`);
  const { world, builder, build } = await setUp(zoned('Asia/Tokyo'));
  const dotdeck = await build(builder.protocol({ enabled: true }).onApproval(() => true));
  await dotdeck.startScheduler();
  world.write(zoned('Europe/Paris'));
  await eventually(async () =>
    expect(await dotdeck.tasks()).toMatchObject([{ timezone: 'Europe/Paris', state: 'scheduled' }]),
  );
});
