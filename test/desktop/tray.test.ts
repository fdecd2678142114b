import { existsSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { noticeOfRun } from '../../electron/desktop/notifications.ts';
import { trayModel } from '../../electron/desktop/tray/model.ts';
import { SLEPT } from '../../electron/scheduler/timing.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import { PROJECT_ROOT } from '../support/world.ts';

const NOW = Date.UTC(2030, 0, 1);
const task = (name, more = {}) => ({
  ...{ key: `key-${name}`, name, workspace: null, nextRunAt: NOW + 1000 },
  ...{ actions: ['run'], recent: [], needsAttention: false, approval: null, ...more },
});
const running = task('a', { recent: [{ status: 'running' }], actions: ['stop'] });
const troubled = task('b', { needsAttention: true });
const approval = { workspace: '/code/shop', item: { kind: 'task', id: 'deploy', fingerprint: 'f' } };

const modelOf = (facts) =>
  trayModel(
    { tasks: [], approvals: [], auditNews: [], allPaused: false, problem: null, ...facts },
    NOW,
    scratchHost(scratchWorld()).workspaces,
  );
const itemOf = (facts, label) =>
  modelOf(facts)
    .sections.flat()
    .find((item) => item.label === label);
const sectionOf = (facts, title) =>
  modelOf(facts)
    .sections.find(([first]) => first.label === title)
    .slice(1);

describe('the tray', () => {
  test.each([
    [{}, 'idle', 'No tasks are scheduled'],
    [{ tasks: [task('a'), task('b', { nextRunAt: null })] }, 'idle', '1 task scheduled'],
    [{ allPaused: true }, 'paused', 'All tasks are paused'],
    [{ allPaused: true, tasks: [running] }, 'running', '1 task running'],
    [{ tasks: [running, troubled], approvals: [approval] }, 'attention', '2 items waiting for you'],
    [{ problem: 'The database is damaged.' }, 'attention', 'Tasks cannot run'],
  ])('state %#', (facts, state, headline) => {
    expect(modelOf(facts)).toMatchObject({ state, headline });
    for (const ending of ['', '@2x', 'Template', 'Template@2x'])
      expect(existsSync(path.join(PROJECT_ROOT, 'assets/tray', `${state}${ending}.png`))).toBe(true);
  });

  test('a task that waits for approval is listed once, and opens its dialog', () => {
    const pending = task('deploy', {
      needsAttention: true,
      approval: { state: 'pending' },
      nextRunAt: null,
      actions: [],
    });
    const facts = { tasks: [pending], approvals: [approval] };
    expect(modelOf(facts).headline).toBe('1 item waiting for you');
    expect(sectionOf(facts, 'Waiting for approval')).toEqual([
      {
        label: 'Review task deploy (shop)…',
        action: { type: 'reveal', workspaceId: '/code/shop', target: { view: 'approvals', item: approval.item } },
      },
    ]);
    expect(itemOf(facts, '&Run now')).toEqual({ label: '&Run now' });
  });

  test("a workspace's changed and added items have a row that opens its audit, and its name is only text", () => {
    const workspaceId = '/code/R&D\tCtrl+Q';
    const facts = { auditNews: [{ workspaceId, changed: 1, added: 2 }] };
    expect(modelOf(facts)).toMatchObject({ state: 'attention', headline: '3 items waiting for you' });
    expect(sectionOf(facts, 'Run by other tools')).toEqual([
      {
        label: 'Read 1 changed and 2 added items (R&&D Ctrl+Q)…',
        action: { type: 'reveal', workspaceId, target: { view: 'audit' } },
      },
    ]);
  });

  test('the next runs are the soonest, and long lists end in a row that runs nothing', () => {
    const tasks = Array.from({ length: 1000 }, (_, index) => task(`t${index}`, { nextRunAt: NOW + 1e9 - index }));
    const next = sectionOf({ tasks }, 'Next runs');
    expect(next.map(({ label }) => label.split(' · ').at(-1))).toEqual([
      't999',
      't998',
      't997',
      't996',
      't995',
      '995 more…',
    ]);
    const { items } = itemOf({ tasks }, '&Run now');
    expect(items[0].action).toEqual({ type: 'run', key: 'key-t0' });
    expect(items.at(-1)).toMatchObject({
      label: '975 more…',
      action: { type: 'reveal', target: { taskKey: 'key-t25' } },
    });
  });

  test.each([false, true])('Pause all, when it is %s, does the opposite', (allPaused) => {
    expect(itemOf({ allPaused }, '&Pause all')).toMatchObject({ checked: allPaused, action: { paused: !allPaused } });
  });

  test.each([
    ['R&D', 'R&&D'],
    ['safe\u202Etxt', 'safe⟦U+202E⟧txt'],
    [' two\r\nlines\tCtrl+Q', 'two lines Ctrl+Q'],
    ['x'.repeat(40), 'x'.repeat(40)],
    ['&'.repeat(200), `${'&&'.repeat(39)}…`],
    ['👍🏽'.repeat(41), `${'👍🏽'.repeat(39)}…`],
  ])('the name %j is shown as text', (name, label) => {
    expect(itemOf({ tasks: [task(name)] }, '&Run now').items[0].label).toBe(label);
  });
});

test.each([
  [{ status: 'succeeded' }, null, { title: 'Finished: Digest', body: 'Words.' }],
  [{ status: 'failed' }, null, { title: 'Failed: Digest', body: 'Words.' }],
  [{ status: 'failed' }, 'failures', { title: 'Paused after repeated failures: Digest', body: 'Words.' }],
  [
    { status: 'needs-attention', missingGrants: ['shell'] },
    null,
    { title: 'Needs attention: Digest', body: 'It may not use shell.' },
  ],
  [{ status: 'stopped' }, null, undefined],
  [{ status: 'interrupted' }, null, undefined],
  [{ status: 'interrupted', message: SLEPT }, null, { title: 'Cut short: Digest', body: SLEPT }],
  [{ status: 'offline', usage: { outputTokens: 0 } }, null, undefined],
  [{ status: 'offline', usage: { outputTokens: 9 } }, null, { title: 'Cut short: Digest', body: 'Words.' }],
])('the notification for %j, held by %s', (run, heldBy, notice) => {
  expect(noticeOfRun({ taskName: 'Digest', message: 'Words.', missingGrants: [], ...run }, heldBy)).toEqual(notice);
});
