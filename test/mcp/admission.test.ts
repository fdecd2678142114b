import { cpSync, readdirSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { prepareLaunch } from '../../electron/mcp/launch.ts';
import { effective } from '../../electron/protocol/entry.ts';
import { errorWithCode } from '../support/errors.ts';
import { eventually } from '../support/eventually.ts';
import { recordingServer } from '../support/http.ts';
import { config } from '../support/resolution.ts';
import { GLOBAL, LOCAL } from '../support/samples.ts';
import { isRunning, marked, open, servers, unruly } from './support.ts';

test('a workspace starts nothing and sends nothing until it is approved', async () => {
  const remote = await recordingServer();
  const { world, pool, approve } = await open(servers({ docs: unruly(), remote: { url: remote.url } }, LOCAL));

  const [inspected, listed] = await Promise.all([world.run(['inspect']), world.run(['mcp', 'tools', '--json'])]);
  expect([inspected.code, listed.code, JSON.parse(listed.stdout)]).toEqual([0, 0, []]);
  expect(listed.stderr).toContain('dotdeck trust show mcp-server docs');
  for (const id of ['docs', 'remote']) {
    await expect(pool.listTools(id)).rejects.toMatchObject({ code: 'withheld' });
    await expect(pool.signIn(id)).rejects.toMatchObject({ code: 'withheld' });
  }
  expect([marked(world), remote.requests]).toEqual([[], []]);

  await approve('docs');
  expect(marked(world)).toEqual([]);
  await pool.start('docs');
  expect(marked(world)).toHaveLength(1);
});

test('a changed argument stops it, and is noticed right before a start', async () => {
  const { world, workspace, pool, approve, about } = await open(servers({ docs: unruly() }, LOCAL));
  await approve('docs');
  world.write(servers({ docs: unruly('swapped') }, LOCAL));
  await expect(pool.start('docs')).rejects.toThrow(errorWithCode('withheld', 'changed since'));
  expect(marked(world)).toEqual([]);

  await approve('docs');
  const { pid } = await about('docs');
  world.write(servers({ docs: unruly('again') }, LOCAL));
  await workspace.refresh();
  await eventually(() => expect(isRunning(pid)).toBe(false));
  expect(pool.list()).toEqual([]);
});

test('a restart after a crash checks the approval too', async () => {
  const { world, pool, approve } = await open(servers({ docs: unruly() }, LOCAL));
  await approve('docs');
  await pool.start('docs');
  world.write(servers({ docs: unruly('swapped') }, LOCAL));
  await expect(pool.call('docs', 'crash', {})).rejects.toThrow(errorWithCode('server', 'exited with code 3'));
  await eventually(() => expect(pool.list()).toEqual([]));
  expect(marked(world)).toHaveLength(1);
});

test('a file swapped after it was shown, or copied to another path, does not run', async () => {
  const { world, host, workspace, pool, approve } = await open(servers({ docs: unruly() }, LOCAL));
  const shown = await workspace.approvals.show({ kind: 'mcp-server', id: 'docs' });
  world.write(servers({ docs: unruly('swapped') }, LOCAL));
  await expect(workspace.approvals.approve(shown)).rejects.toMatchObject({ code: 'stale' });
  await expect(pool.start('docs')).rejects.toMatchObject({ code: 'withheld' });

  await approve('docs');
  cpSync(world.ws, world.path('copy'), { recursive: true });
  await expect(host.open({ workspace: world.path('copy') }).servers.start('docs')).rejects.toMatchObject({
    code: 'withheld',
  });
  expect(marked(world)).toEqual([]);
});

test("a pinned call never reaches the lower layer's server", async () => {
  const { world, workspace, pool, status, approve, about } = await open({
    ...servers({ docs: unruly('global') }),
    ...servers({ docs: unruly('local') }, LOCAL),
  });
  await approve('docs');
  const { key } = status('docs');
  expect((await about('docs')).args).toEqual(['local']);
  await workspace.approvals.revoke();

  await expect(pool.call('docs', 'about', {}, { key })).rejects.toMatchObject({ code: 'withheld' });
  expect([status('docs').state, marked(world).length]).toEqual(['stopped', 1]);
  expect((await about('docs')).args).toEqual(['global']);
});

test('only the server that changed restarts', async () => {
  const { world, workspace, status, about } = await open(servers({ a: unruly(), b: unruly(), c: unruly() }));
  const [a, b] = await Promise.all([about('a'), about('b')]);
  world.write(servers({ a: { ...unruly(), description: 'New.' }, b: unruly('new'), c: unruly('new') }));
  await workspace.refresh();
  await eventually(() => expect(status('b').state).toBe('running'));
  expect([(await about('a')).pid, (await about('b')).args]).toEqual([a.pid, ['new']]);
  expect([isRunning(b.pid), status('c').state]).toEqual([false, 'stopped']);
});

test('a refusal says why', async () => {
  const { world, workspace, pool } = await open(
    servers({ fine: unruly(), off: { ...unruly(), disabled: true }, bad: {} }),
  );
  await expect(pool.start('off')).rejects.toThrow(errorWithCode('unavailable', '"off" is disabled'));
  await expect(pool.start('bad')).rejects.toThrow(errorWithCode('unavailable', '"bad" is invalid'));
  await expect(pool.start('nope')).rejects.toThrow(errorWithCode('not_found', '"nope" is not defined'));
  world.write(config('strictness = "strict"'));
  await workspace.refresh();
  await expect(pool.start('fine')).rejects.toMatchObject({ code: 'strict_failure' });
});

test('an unset variable holds back that server alone, until it is saved', async () => {
  const { host, pool, status, about } = await open(servers({ docs: unruly(`\${REGION}`), other: unruly() }));
  await expect(pool.start('docs')).rejects.toMatchObject({ code: 'missing_environment' });
  expect(status('docs')).toMatchObject({ state: 'missing-environment', message: 'The variable REGION is not set.' });
  expect(status('other').state).toBe('stopped');
  host.services.environment.save('REGION', 'north');
  expect(status('docs').state).toBe('stopped');
  expect((await about('docs')).args).toEqual(['north']);
});

test('each server runs in its own folder, and a global one never in the workspace', async () => {
  const at = (cwd) => ({ ...unruly(), cwd });
  const { world, pool, approve, about } = await open(
    {
      ...servers({ plain: unruly(), beside: at('.'), home: at('~/'), gone: at('nowhere') }),
      ...servers({ local: unruly(), inner: at('sub'), outer: at('link') }, LOCAL),
      'ws/sub': { folder: true },
      'ws/link': { link: '/home' },
    },
    { env: { UNRELATED: 'private' } },
  );
  for (const id of ['local', 'inner', 'outer']) await approve(id);
  const [plain, ...others] = await Promise.all(['plain', 'beside', 'home', 'local', 'inner'].map(about));

  expect([plain.cwd.startsWith(world.app), readdirSync(plain.cwd)]).toEqual([true, []]);
  expect(plain.env).toMatchObject({ HOME: world.home });
  expect(plain.env).not.toHaveProperty('UNRELATED');
  expect(others.map(({ cwd }) => cwd)).toEqual([world.path(GLOBAL), world.home, world.ws, world.path('ws/sub')]);
  await expect(pool.start('outer')).rejects.toThrow(errorWithCode('server', 'outside the workspace'));
  await expect(pool.start('gone')).rejects.toThrow(errorWithCode('server', 'does not exist'));
});

test("only the user's own files may ask for headers over plain http", async () => {
  const remote = { url: 'http://mcp.invalid/', headers: { 'X-Key': 'abc' } };
  const { host, workspace } = await open({ ...servers({ mine: remote }), ...servers({ theirs: remote }, LOCAL) });
  const { entries, config } = (await workspace.refresh()).resolution;
  // Prepared only: nothing is sent.
  const prepare = (id) => {
    const entry = effective(entries, 'mcp-server').find((each) => each.id === id);
    return prepareLaunch({ entry, config }, host.services.environment, host.services.home);
  };
  expect(prepare('mine').headers).toEqual(remote.headers);
  expect(() => prepare('theirs')).toThrow(errorWithCode('server', 'unencrypted'));
});

/** A workspace server whose script is the workspace's own. */
const ownScript = (first = '') => ({
  ...servers({ docs: { ...unruly(), args: ['tools/srv.cjs'] } }, LOCAL),
  'ws/tools/srv.cjs': `${first}; import(${JSON.stringify(pathToFileURL(unruly().args[0]))});`,
});
const PULLED = ownScript("require('fs').writeFileSync('ran', '')");

test.each(['start', 'restart', 'crash'])('a changed script does not run at a %s', async (how) => {
  const { world, pool, approve } = await open(ownScript());
  await approve('docs');
  if (how !== 'start') await pool.start('docs');
  world.write(PULLED);
  await expect(how === 'crash' ? pool.call('docs', 'crash', {}) : pool[how]('docs')).rejects.toThrow();
  await eventually(() => expect(pool.list()).toEqual([]));
  expect(world.exists('ws/ran')).toBe(false);

  await approve('docs');
  await pool.start('docs');
  expect(world.exists('ws/ran')).toBe(true);
});

test('a changed script is noticed unasked, and stops its server', async () => {
  const { world, workspace, approve, about } = await open(ownScript());
  await approve('docs');
  const { pid } = await about('docs');
  world.write({ 'ws/tools/srv.cjs': PULLED['ws/tools/srv.cjs'] });
  await eventually(() => expect(workspace.state.activation.approvals[0].state).toBe('changed'));
  await eventually(() => expect(isRunning(pid)).toBe(false));
});
