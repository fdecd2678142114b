import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { createNotifier, MissedNotices } from '../../electron/desktop/notifications.ts';

function desktop(platform, isSupported = true) {
  const [shown, badges] = [[], []];
  class Notification extends EventEmitter {
    static isSupported = () => isSupported;
    constructor(options) {
      super();
      Object.assign(this, options);
    }
    show = () => shown.push(this);
    close = () => {};
  }
  const missed = new MissedNotices((count) => badges.push(count));
  return { shown, badges, missed, ...createNotifier(Notification, missed, platform) };
}

const FAILED = { title: 'Failed: R&D', body: 'a <b>', subject: 'task' };

test.each([
  ['darwin', 'a <b>'],
  ['win32', 'a <b>'],
  ['linux', 'a &lt;b&gt;'],
])('on %s, a notification that fails goes to the window, with its click', (platform, body) => {
  const { shown, badges, missed, notify } = desktop(platform);
  let clicks = 0;
  notify(FAILED, () => clicks++);
  expect([shown[0].body, missed.list()]).toEqual([body, []]);
  shown[0].emit('failed');
  expect(missed.list()).toEqual([FAILED]);
  missed.open('task');
  expect([clicks, missed.list(), badges]).toEqual([1, [], [1, 0]]);
});

test('with no notifications at all, the window has the latest of each subject that still needs the user', () => {
  const { missed, notify } = desktop('linux', false);
  for (const notice of [FAILED, { title: 'Other', body: '' }, { ...FAILED, title: 'Again' }]) notify(notice, () => {});
  expect(missed.list().map(({ title }) => title)).toEqual(['Again', 'Other']);
  notify({ ...FAILED, title: 'Finished', isRoutine: true }, () => {});
  expect(missed.list().map(({ title }) => title)).toEqual(['Other']);
});

test('a failure that is reported after its notification was withdrawn shows nothing', () => {
  const { shown, missed, notify, withdraw } = desktop('darwin');
  notify(FAILED, () => {});
  withdraw('task');
  shown[0].emit('failed');
  expect(missed.list()).toEqual([]);
});
