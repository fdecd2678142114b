import { afterEach, expect, test, vi } from 'vitest';
import { nextDue } from '../../electron/scheduler/timing.ts';
import { describeSchedule } from '../../shared/schedule.ts';
import { GLOBAL, task } from '../support/samples.ts';
import { setUp, startScheduler } from './support.ts';

afterEach(() => void vi.unstubAllEnvs());

const [BERLIN, NEW_YORK] = ['Europe/Berlin', 'America/New_York'];
const DAILY = 'schedule: "0 9 * * *"';

// Each case starts on Monday at 16:00 UTC, and wakes in the other zone on Tuesday at 10:00 UTC.
test.each([
  ['westwards, a daily task runs once that day', BERLIN, NEW_YORK, DAILY, ['05T14:00', '06T14:00']],
  ["eastwards, that day's run is not lost", NEW_YORK, BERLIN, DAILY, ['05T08:00', '06T08:00']],
  ['eastwards, a week is not lost', NEW_YORK, BERLIN, 'schedule: "0 9 * * 2"', ['05T08:00']],
  ['an interval is left alone', BERLIN, NEW_YORK, 'intervalMinutes: 1440', ['05T16:00']],
])('%s', async (_, from, to, timing, expected) => {
  for (const isRestarted of [false, true]) {
    vi.stubEnv('TZ', from);
    const { world } = await setUp(task(timing, 'Go.', GLOBAL));
    const clock = { now: Date.parse('2027-01-04T16:00Z') };
    const before = await startScheduler(world, { clock });
    await before.pass(0);
    if (isRestarted) await before.host.close();
    vi.stubEnv('TZ', to);
    clock.now = Date.parse('2027-01-05T10:00Z');
    const { pass, runs } = isRestarted ? await startScheduler(world, { clock }) : before;
    for (const hours of [0, 4, 2, 16, 6]) await pass(hours * 60);
    expect(runs().map(({ dueAt }) => new Date(dueAt).toISOString().slice(8, 16))).toEqual(expected);
  }
});

const iso = (time) => new Date(time).toISOString().slice(0, 16);

test.each([
  `${DAILY}\ntimezone: Asia/Tokyo`,
  `${DAILY}\ntimeZone: asia/tokyo`,
  'schedule: {type: daily, times: ["09:00"], timezone: Asia/Tokyo}',
])("%j runs at nine in Tokyo, also after the machine's zone changes", async (timing) => {
  vi.stubEnv('TZ', BERLIN);
  const { world } = await setUp(task(timing, 'Go.', GLOBAL));
  const { pass, runs, find } = await startScheduler(world, { clock: { now: Date.parse('2027-01-04T16:00Z') } });
  expect([iso(find().nextRunAt), describeSchedule(find())]).toEqual([
    '2027-01-05T00:00',
    expect.stringContaining('(Asia/Tokyo)'),
  ]);
  vi.stubEnv('TZ', NEW_YORK);
  for (const hours of [1, 7, 24]) await pass(hours * 60);
  expect(runs().map(({ dueAt }) => iso(dueAt))).toEqual(['2027-01-05T00:00', '2027-01-06T00:00']);
});

test.each([
  ['skips', '30 2 * * *', '2027-03-27T12:00Z', ['2027-03-28T01:00', '2027-03-29T00:30']],
  ['repeats', '30 2 * * *', '2027-10-30T12:00Z', ['2027-10-31T00:30', '2027-11-01T01:30']],
])("a time that the task's own zone %s runs once", (_, schedule, from, expected) => {
  vi.stubEnv('TZ', NEW_YORK);
  const timing = { schedule, intervalMinutes: null, timezone: BERLIN };
  const first = nextDue(timing, Date.parse(from));
  expect([first, nextDue(timing, first)].map(iso)).toEqual(expected);
});

test.each(['Tokyo', 'Asia/Tokio', 'BST', 'UTC+9', '[a]'])(
  'the zone %s is an error, and the task does not run',
  async (zone) => {
    const { world } = await setUp(task(`${DAILY}\ntimezone: ${zone}`, 'Go.', GLOBAL));
    const { find } = await startScheduler(world);
    expect(find()).toMatchObject({ state: 'paused', reason: expect.stringContaining('"timezone" must be') });
  },
);

test('a changed zone asks again under the same fingerprint, and moves the next run', async () => {
  const { world } = await setUp(task(`${DAILY}\ntimezone: Asia/Tokyo`));
  const { host, workspace, approve, find } = await startScheduler(world, {
    clock: { now: Date.parse('2027-01-04T16:00Z') },
  });
  await approve();
  const { approval } = find();
  world.write(task(`${DAILY}\ntimezone: UTC`));
  await host.refresh();
  expect(find().approval).toEqual({ ...approval, state: 'changed' });
  expect((await workspace.approvals.show(approval)).changes).toEqual([
    { label: 'Time zone', before: 'Asia/Tokyo', after: 'UTC' },
  ]);
  await approve();
  expect(iso(find().nextRunAt)).toBe('2027-01-05T09:00');
});

test('after the clock jumps years ahead and back, twice, the next daily run runs', async () => {
  vi.stubEnv('TZ', 'UTC');
  const { world } = await setUp(task(DAILY, 'Go.', GLOBAL));
  const { pass, runs, find, clock } = await startScheduler(world, { clock: { now: Date.parse('2027-01-04T16:00Z') } });
  const years = 3 * 365 * 1440;
  for (const minutes of [years, -years, years, -years]) await pass(minutes);
  expect(iso(find().nextRunAt)).toBe('2027-01-05T09:00');
  await pass(17 * 60);
  expect(runs().slice(2)).toMatchObject([{ status: 'succeeded', dueAt: clock.now, startedAt: clock.now }]);
  // A small step back does not bring that time round again.
  for (const minutes of [-300, 300]) await pass(minutes);
  expect(runs()).toHaveLength(3);
});
