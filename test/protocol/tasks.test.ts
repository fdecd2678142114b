import { expect, test } from 'vitest';
import { config, each, inspect, invalid, testCases } from '../support/resolution.ts';
import { agent, GLOBAL, LOCAL, task } from '../support/samples.ts';
import { markdown } from '../support/world.ts';

const HOURLY = 'intervalMinutes: 60';
const weekly = { type: 'weekly', times: ['09:00', '17:30'], daysOfWeek: [0, 6] };

testCases({
  'the defaults': {
    files: task(`kind: task\n${HOURLY}`),
    status: 'effective',
    fields: {
      intervalMinutes: 60,
      schedule: null,
      runOnStartup: false,
      profileId: null,
      timeoutMinutes: 10,
      prompt: 'Tidy up.',
      fingerprint: expect.stringMatching(/^[0-9a-f]{64}$/),
    },
  },
  'a prompt is needed': { files: task(HOURLY, ''), ...invalid('missing_field') },
  'a schedule is needed': { files: task('runOnStartup: true'), ...invalid('missing_field') },
  ...each('an interval', ['1', '"15"', '5256000'], (minutes) => ({
    files: task(`intervalMinutes: ${minutes}`),
    fields: { intervalMinutes: Number(JSON.parse(minutes)) },
  })),
  ...each('no interval', ['0', '-5', '1.5', '5256001', '10m', '1,000', '0x10', 'Infinity'], (minutes) => ({
    files: task(`intervalMinutes: ${minutes}`),
    ...invalid('invalid_value'),
    at: 'task.md:2',
  })),
  ...each('a time limit', [1, 1440], (minutes) => ({
    files: task(`${HOURLY}\ntimeoutMinutes: ${minutes}`),
    fields: { timeoutMinutes: minutes },
  })),
  ...each(
    'a wrong value',
    ['timeoutMinutes: 0', 'timeoutMinutes: 1441', 'kind: note', 'runOnStartup: sometimes'],
    (line) => ({ files: task(`${HOURLY}\n${line}`), ...invalid('invalid_value') }),
  ),
  ...each(
    'a schedule wins',
    ['*/5 9-17 * * MON-FRI', '0 0 29 2 *', { type: 'daily', times: ['00:00'] }, weekly],
    (schedule) => ({
      files: task(`${HOURLY}\nschedule: ${JSON.stringify(schedule)}`),
      fields: { schedule, intervalMinutes: null },
    }),
  ),
  'an unquoted cron expression that YAML rejects': {
    files: task('schedule: */5 * * * *'),
    fields: { schedule: '*/5 * * * *' },
    problems: ['warning frontmatter_not_yaml'],
  },
  ...each(
    'no schedule',
    [
      '* * * * * *',
      '* * * *',
      '@reboot',
      '0 0 31 2 *',
      '61 * * * *',
      '2099-01-01T00:00:00',
      { type: 'monthly', times: ['09:00'] },
      { type: 'daily' },
      { type: 'daily', times: [] },
      { type: 'daily', times: ['24:00'] },
      { type: 'daily', times: ['9am'] },
      { type: 'weekly', times: ['09:00'] },
      { ...weekly, daysOfWeek: [7] },
    ],
    (schedule) => ({ files: task(`${HOURLY}\nschedule: ${JSON.stringify(schedule)}`), ...invalid('invalid_value') }),
  ),
  'runs as a profile': {
    files: { 'app/profiles/Night.toml': '', ...task(`${HOURLY}\nprofileId: night`) },
    status: 'effective',
    fields: { profileId: 'night' },
  },
  'runs as an agent': {
    files: { ...agent('name: a', undefined, GLOBAL), ...task(`${HOURLY}\nprofileId: Scout`) },
    status: 'effective',
  },
  'runs as no one known': {
    files: task(`${HOURLY}\nprofileId: ghost`),
    ...invalid('unresolved_reference'),
    at: 'task.md:3',
  },
  'runs as a disabled agent': {
    files: { ...agent('enabled: false'), ...task(`${HOURLY}\nprofileId: scout`) },
    ...invalid('unresolved_reference'),
  },
  'a global task may not name a workspace agent': {
    files: { ...agent('name: a'), ...task(`${HOURLY}\nprofileId: scout`, 'Go.', GLOBAL) },
    ...invalid('unresolved_reference'),
  },
  'a global task keeps its global agent when a workspace shadows that': {
    files: {
      ...agent('name: a', undefined, GLOBAL),
      ...agent('name: b'),
      ...task(`${HOURLY}\nprofileId: scout`, 'Go.', GLOBAL),
    },
    status: 'effective',
  },
  'a task with an unknown reference shadows nothing': {
    files: { ...task(HOURLY, 'Go.', GLOBAL), ...task(`${HOURLY}\nprofileId: ghost`) },
    entries: ['effective global task tidy', 'invalid workspace task tidy'],
    problems: ['error unresolved_reference'],
  },
});

async function fingerprint(files) {
  const { entries } = await inspect(files);
  const found = entries.findLast((entry) => entry.kind === 'task').fields.fingerprint;
  expect(found).toMatch(/^[0-9a-f]{64}$/);
  return found;
}

const plain = task(`name: Tidy\n${HOURLY}`);
const asScout = { ...task(`${HOURLY}\nprofileId: scout`), ...agent('name: a', { tools: ['read'] }) };
const delegating = { ...config('[agent]', 'delegation = true'), ...plain, ...agent('name: a') };
const globalTask = task(`name: Tidy\n${HOURLY}`, 'Tidy up.', GLOBAL);

test.each([
  ['the layer', plain, globalTask],
  ['the ID', plain, task(`id: other\nname: Tidy\n${HOURLY}`)],
  ['the name', plain, task(`name: Sweep\n${HOURLY}`)],
  ['the interval', plain, task('name: Tidy\nintervalMinutes: 61')],
  ['the schedule', task('schedule: 0 9 * * *'), task('schedule: 0 8 * * *')],
  ['runOnStartup', plain, task(`name: Tidy\n${HOURLY}\nrunOnStartup: true`)],
  ['the time limit', plain, task(`name: Tidy\n${HOURLY}\ntimeoutMinutes: 11`)],
  ['profileId', asScout, { ...asScout, ...task(HOURLY) }],
  ['the prompt', plain, task(`name: Tidy\n${HOURLY}`, 'Delete it all.')],
  ["the workspace's system prompt", plain, { ...plain, [`${LOCAL}/system-prompt.md`]: 'New.' }],
  ["the workspace's instructions", plain, { ...plain, [`${LOCAL}/agents.md`]: 'New.' }],
  ["the repository's instructions", plain, { ...plain, 'ws/AGENTS.md': 'New.' }],
  ["its agent's config.json", asScout, { ...asScout, ...agent('name: a', { tools: ['shell'] }) }],
  [
    "a delegate's prompt",
    delegating,
    { ...delegating, [`${LOCAL}/agents/scout/agent.md`]: markdown('name: a', 'New.') },
  ],
])('the fingerprint changes with %s', async (_, before, after) => {
  expect(await fingerprint(after)).not.toBe(await fingerprint(before));
});

test.each([
  ['key order and spelling', plain, task('interval-minutes: "60"\nname: Tidy')],
  ['line endings', task(HOURLY, 'a\nb'), task(`${HOURLY}\r`, 'a\r\nb\r')],
  ['comments and unknown keys', plain, task(`# ours\nname: Tidy\n${HOURLY}\nowner: ops`)],
  ['enabled', plain, task(`name: Tidy\n${HOURLY}\nenabled: false`)],
  ['a default written out', plain, task(`name: Tidy\n${HOURLY}\ntimeoutMinutes: 10`)],
  ['the global prompts', plain, { ...plain, [`${GLOBAL}/agents.md`]: 'New.' }],
  ['an agent that it cannot reach', plain, { ...plain, ...agent('name: a') }],
  [
    "the layout of its agent's config.json",
    asScout,
    { ...asScout, [`${LOCAL}/agents/scout/config.json`]: '// ours\n{"tools":["read",]}' },
  ],
  ['the workspace, for a global task', globalTask, { ...globalTask, [`${LOCAL}/agents.md`]: 'New.' }],
])('the fingerprint does not change with %s', async (_, before, after) => {
  expect(await fingerprint(after)).toBe(await fingerprint(before));
});
