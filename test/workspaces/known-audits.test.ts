import fs from 'node:fs';
import { expect, test } from 'vitest';
import { notifyOfNews } from '../../electron/desktop/audit-notices.ts';
import { createNotifier, MissedNotices } from '../../electron/desktop/notifications.ts';
import { fileHistoryIn } from '../../electron/sync/file-history.ts';
import { MAX_WATCHED_FOLDERS } from '../../electron/workspaces/known-audits.ts';
import { acceptAll, withAudit } from '../support/audit.ts';
import { eventually } from '../support/eventually.ts';
import { cloneOf, startHooks } from '../support/git.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';

const SETTINGS = '.claude/settings.json';
const HOOKED = { [SETTINGS]: startHooks('sh bin/start.sh'), 'bin/start.sh': 'echo one\n' };
const NEVER = 1e9;

/** The app has no window here, and its system shows no notification, so each is among the missed notices. */
async function startApp(world, { poll = NEVER, watch = fs.watch } = {}) {
  const host = scratchHost(world, { servesManyWorkspaces: true });
  const [watched, told, revealed, problems] = [new Set(), [], [], []];
  const system = {
    platform: 'linux',
    watch(...args) {
      const watcher = watch(...args).on('close', () => watched.delete(watcher));
      watched.add(watcher);
      return watcher;
    },
  };
  const audits = await host.knownAudits({ pauses: { stagger: 0, settle: 20, poll }, system });
  const missed = new MissedNotices(() => {});
  const notifier = createNotifier({ isSupported: () => false }, missed);
  notifyOfNews(notifier, audits, host.workspaces, (what) => revealed.push(what));
  audits.on('untold', (news) => told.push(news)).on('problem', (message) => problems.push(message));
  const idle = () => eventually(() => expect(audits.isIdle).toBe(true));
  await idle();
  return {
    ...{ host, audits, missed, watched, told, revealed, problems, idle },
    /** Each workspace that has news is given as its changed and its added items. */
    async shows(...expected) {
      await eventually(() => expect(audits.news.map(({ changed, added }) => [changed, added])).toEqual(expected));
      await idle();
    },
  };
}

async function acceptedClone(files = HOOKED) {
  const world = scratchWorld();
  const { pull } = cloneOf(world, files);
  await acceptAll(world);
  return { world, pull };
}

const acceptOnly = (world, text) =>
  withAudit(world, {}, async (audit) =>
    audit.accept((await audit.report()).items.flatMap((item) => (item.text === text ? item.fingerprint : []))),
  );

test('a pull that changes an accepted script in a closed workspace is told of, until it is accepted', async () => {
  const { world, pull } = await acceptedClone();
  const { shows, missed, revealed, told, host } = await startApp(world);
  expect(told).toEqual([]);
  pull({ 'bin/start.sh': 'echo two\n' });
  await shows([1, 0]);
  const [notice] = missed.list();
  expect(notice).toMatchObject({
    title: expect.stringMatching(/ ws$/),
    body: expect.stringContaining('1 changed item.'),
  });
  missed.open(notice.subject);
  expect(revealed).toEqual([{ workspaceId: world.ws, target: { view: 'audit' } }]);

  pull({ 'README.md': 'Nothing runs this.' });
  pull({ 'bin/start.sh': 'echo three\n' });
  await eventually(() => expect(told).toHaveLength(2));
  await acceptAll(world);
  await shows();
  expect([missed.list(), told.length]).toEqual([[], 2]);
  await host.scheduler().load();
  expect(host.workspaces.served().map(({ path }) => path)).toEqual([null]);
  expect(host.workspaces.all()).toHaveLength(1);
});

test('an item that a pull adds is news, and one that was left unread is not, even once it changes', async () => {
  const world = scratchWorld();
  const { pull } = cloneOf(world, { [SETTINGS]: startHooks('read', 'left') });
  await acceptOnly(world, 'read');
  pull({ [SETTINGS]: startHooks('read', 'left and edited') });
  const { shows, told, audits, host, idle } = await startApp(world);
  expect([audits.news, told]).toEqual([[], []]);
  pull({ [SETTINGS]: startHooks('read', 'left', 'third'), [`deep/er/${SETTINGS}`]: startHooks('nested') });
  await shows([0, 2]);
  await acceptOnly(world, 'third');
  await shows([0, 1]);
  await withAudit(world, {}, async (audit) => {
    const { items } = await audit.report();
    audit.revoke([items.find(({ text }) => text === 'third').fingerprint]);
  });
  await host.reactivate();
  await idle();
  expect([audits.news, told.length]).toMatchObject([[{ added: 1 }], 1]);
});

test('a change while the app was not running is told of at one launch, and has its row at each', async () => {
  const { world, pull } = await acceptedClone();
  pull({ 'bin/start.sh': 'echo two\n', [`api/${SETTINGS}`]: startHooks('nested') });
  const news = [{ workspaceId: world.ws, changed: 1, added: 1 }];
  const first = await startApp(world);
  expect([first.audits.news, first.told]).toEqual([news, news]);
  await first.host.close();
  expect(first.audits.news).toEqual([]);
  const second = await startApp(world);
  expect([second.audits.news, second.told]).toEqual([news, []]);
});

test('a script that is edited by hand is told of once, and no more once it is as it was', async () => {
  const { world } = await acceptedClone();
  const { shows, told, missed, audits, idle } = await startApp(world, { poll: 200 });
  world.write({ 'ws/bin/start.sh': 'echo two\n' });
  await shows([1, 0]);
  world.write({ 'ws/bin/start.sh': 'echo three\n' });
  audits.refresh();
  await idle();
  world.write({ 'ws/bin/start.sh': 'echo one\n' });
  await shows();
  expect([told.length, missed.list()]).toEqual([1, []]);
});

test('an item that only the window sees come is news too, and accepting it there ends that', async () => {
  const { world } = await acceptedClone();
  const { shows, host } = await startApp(world);
  host.workspaces.open(world.ws);
  const { audit } = host.workspaces.handleOf(world.ws);
  await audit.report();
  world.write({ [`ws/api/${SETTINGS}`]: startHooks('nested') });
  await shows([0, 1]);
  await audit.accept((await audit.report()).items.map(({ fingerprint }) => fingerprint));
  await shows();
});

test("a change to the user's own set-up belongs to Global", async () => {
  const world = scratchWorld({ [`home/${SETTINGS}`]: startHooks('mine') });
  await acceptAll(world, { cwd: 'home' });
  const { shows, told } = await startApp(world);
  world.write({ [`home/${SETTINGS}`]: startHooks('edited') });
  await shows([1, 0]);
  expect(told).toMatchObject([{ workspaceId: 'global' }]);
});

test('the watches are few however many folders hold items, and a pull finds a change in the others', async () => {
  const names = Array.from({ length: 40 }, (_, index) => `p${index + 10}/${SETTINGS}`);
  const { world, pull } = await acceptedClone(Object.fromEntries(names.map((name) => [name, startHooks('one')])));
  const { shows, watched } = await startApp(world);
  expect(watched.size).toBeLessThanOrEqual(2 * MAX_WATCHED_FOLDERS + 4);
  pull({ [names.at(-1)]: startHooks('two') });
  await shows([1, 0]);
});

test('a missing folder is passed over until it is back', async () => {
  const { world, pull } = await acceptedClone();
  pull({ 'bin/start.sh': 'echo two\n' });
  const { shows, watched, problems, audits, missed, told } = await startApp(world);
  fs.renameSync(world.ws, world.path('away'));
  await shows();
  await eventually(() => expect([watched.size, problems, missed.list()]).toEqual([0, [], []]));
  fs.renameSync(world.path('away'), world.ws);
  audits.refresh();
  await shows([1, 0]);
  expect(told).toHaveLength(1);
});

const moved = (world) => fs.renameSync(world.ws, world.path('moved'));

test.each([
  ['revoking in the audit', (world) => withAudit(world, {}, (audit) => audit.revoke())],
  ['revoking all trust', (world, host) => host.services.decisions.revoke(world.ws)],
  ['forgetting', (world, host) => moved(world) ?? host.forgetWorkspace(fileHistoryIn(world.app), world.ws)],
  [
    're-linking',
    (world, host) => moved(world) ?? host.relinkWorkspace(fileHistoryIn(world.app), world.ws, world.path('moved')),
  ],
])('%s ends the watch and the news, and leaves no record', async (_, end) => {
  const { world, pull } = await acceptedClone();
  pull({ 'bin/start.sh': 'echo two\n' });
  const { shows, watched, host, missed } = await startApp(world);
  expect([watched.size > 0, missed.list().length]).toEqual([true, 1]);
  await end(world, host);
  await shows();
  await eventually(() => expect([watched.size, missed.list()]).toEqual([0, []]));
  expect(host.services.store.all('SELECT * FROM audit_news')).toEqual([]);
});

test('where nothing can be watched, that is said once, and the poll finds a pull', async () => {
  const { world, pull } = await acceptedClone();
  function watch() {
    throw Object.assign(new Error('No watches are left.'), { code: 'ENOSPC' });
  }
  const { shows, problems } = await startApp(world, { poll: 50, watch });
  pull({ 'bin/start.sh': 'echo two\n' });
  await shows([1, 0]);
  expect(problems).toEqual([expect.stringContaining('ENOSPC')]);
});

test('an audit that cannot be made is said once, and is tried again', async () => {
  const { world, pull } = await acceptedClone();
  pull({ 'bin/start.sh': 'echo two\n' });
  world.write({ 'app/config.toml': '[' });
  const { shows, problems, audits, idle } = await startApp(world);
  audits.refresh();
  await idle();
  world.remove('app/config.toml');
  audits.refresh();
  await shows([1, 0]);
  expect(problems).toEqual([expect.stringContaining('cannot be audited')]);
});
