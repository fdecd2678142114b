import { expect, onTestFinished, test } from 'vitest';
import { ServerPool } from '../../electron/mcp/pool.ts';
import { secretsIn } from '../../electron/protocol/known-secrets.ts';
import { errorWithCode } from '../support/errors.ts';
import { eventually } from '../support/eventually.ts';
import { busyTree, CANARY, isRunning, marked, open, servers, unruly, wrapped } from './support.ts';

test.each([
  ['hangs', { ...unruly('hang'), timeout: 400 }, 'did not start within 0.4 s'],
  ['crashes', unruly('crash'), /exited with code 3.*out of cheese/s],
  ['pages for ever', unruly('endless'), 'never ends'],
  ['is not installed', { command: 'no-such-server' }, `The PATH searched: ${process.env.PATH.split(':')[0]}`],
])('a server that %s at its start fails alone', async (_title, bad, message) => {
  const { world, pool, status } = await open(servers({ bad, good: { ...unruly(), env: {} } }));
  await Promise.all([expect(pool.start('bad')).rejects.toThrow(errorWithCode('server', message)), pool.start('good')]);
  expect(status('bad')).toMatchObject({ state: 'failed', message: expect.stringMatching(message) });
  expect(status('good')).toMatchObject({ state: 'running', identity: 'unruly 1.0' });
  await eventually(() => expect(marked(world).filter(isRunning)).toEqual([]));
});

test('a crash restarts it, a few times', async () => {
  const { world, pool, status } = await open(servers({ docs: unruly() }));
  await expect(pool.call('docs', 'crash', {})).rejects.toThrow(errorWithCode('server', 'out of cheese'));
  expect(status('docs').state).toBe('restarting');
  await eventually(() => expect(status('docs').state).toBe('running'));

  world.write({ 'home/broken': '' });
  await expect(pool.call('docs', 'crash', {})).rejects.toThrow(errorWithCode('server', 'exited with code 3'));
  await eventually(() => expect(status('docs').state).toBe('failed'));
  expect(status('docs').message).toContain('gave up after 3 restarts');
  expect(marked(world)).toHaveLength(4);
});

test('a call that hangs can be cancelled, or times out, and the server stays', async () => {
  const { world, workspace, pool, about } = await open(servers({ docs: unruly() }));
  const { pid } = await about('docs');
  await expect(pool.call('docs', 'hang', {}, { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
    code: 'cancelled',
  });
  world.write(servers({ docs: { ...unruly(), timeout: 100 } }));
  await workspace.refresh();
  await expect(pool.call('docs', 'hang', {})).rejects.toThrow(
    errorWithCode('server', 'did not finish the call of "hang" within 0.1 s'),
  );
  expect(isRunning(pid)).toBe(true);
});

test('noise on stdout is named, a flood is bounded, and 50 MB is refused', async () => {
  const { pool, status, about } = await open(servers({ docs: unruly('chatty') }));
  await pool.start('docs');
  expect(pool.detail('docs').stderr).toContain('[stdout, not JSON-RPC] Listening on stdio!');

  await pool.call('docs', 'flood', {});
  await eventually(() => expect(pool.detail('docs').stderr).toMatch(/the flood is over\n$/));
  expect(pool.detail('docs').stderr.length).toBeLessThanOrEqual(16_000);

  await expect(pool.call('docs', 'huge', {})).rejects.toThrow(
    errorWithCode('server', 'larger than the limit of 16 MB'),
  );
  expect((await about('docs')).args).toEqual(['chatty']);
  expect(status('docs').message).toContain('Restarted. It sent a message larger');
});

test('lists are paged to the end, and follow a notice of change', async () => {
  const { pool } = await open(servers({ docs: unruly() }));
  const before = await pool.listTools('docs');
  expect(before.tools).toHaveLength(10);
  await pool.call('docs', 'about', {});
  expect(before.isStale()).toBe(false);
  await pool.call('docs', 'grow', {});
  expect(before.isStale()).toBe(true);
  const after = await pool.listTools('docs');
  expect([after.tools.at(-1).name, after.isStale()]).toEqual(['grown', false]);
});

test('an unused server stops, and one in use does not', async () => {
  const { world, host, workspace } = await open(servers({ docs: unruly() }));
  const pool = new ServerPool({ ...host.services, refresh: () => workspace.refresh(), onChange() {}, idleMs: 10 });
  onTestFinished(() => pool.close());
  await pool.reconcile(await workspace.refresh());
  expect((await pool.call('docs', 'flood', {})).text).toBe('flooded');
  await eventually(() => expect(marked(world).map(isRunning)).toEqual([false]));
  expect(pool.list()[0].state).toBe('stopped');
});

test.each([
  ['a stop', 'stopped', ({ pool }) => pool.stop('docs')],
  ['quitting', 'replaced', ({ host }) => host.close()],
])('%s leaves nothing of a busy server behind a wrapper that ignores SIGTERM', async (_title, code, end) => {
  const opened = await open(servers({ docs: wrapped }));
  const call = expect(opened.pool.call('docs', 'busy', {})).rejects.toThrow(errorWithCode(code));
  const tree = await busyTree(opened.world);
  await Promise.all([end(opened), call]);
  expect(tree.filter(isRunning)).toEqual([]);
});

test.each([
  ['a variable', unruly()],
  ['the file', { ...unruly(), env: { API_TOKEN: CANARY } }],
])('a secret from %s never leaves the pool', async (_title, docs) => {
  const { pool } = await open(servers({ docs }), { env: { API_TOKEN: CANARY } });
  const outputs = [
    (await pool.listTools('docs')).tools,
    await pool.call('docs', 'leak', {}),
    // The cut falls inside the secret.
    await pool.call('docs', 'long', { padding: 99_990 }),
    await pool.call('docs', 'refuse', {}).catch(String),
    await pool.call('docs', 'crash', {}).catch(String),
    pool.list(),
    pool.detail('docs'),
  ].map((output) => JSON.stringify(output));
  for (const output of outputs) expect(output).toContain('***');
  expect(outputs[2]).toContain('[Cut after 100,000 of');
  expect(outputs.join()).not.toContain(CANARY.slice(0, 6));
});

test.each([
  [{ args: ['--api-key', CANARY, '--root', 'documents'] }, [CANARY]],
  [{ args: ['-c', `serve --token=${CANARY} --port 12345678`] }, [CANARY]],
  [{ args: ['--header', `Authorization: Bearer ${CANARY}`] }, [`Bearer ${CANARY}`, CANARY]],
  [{ args: [`{"apiKey":"${CANARY}"}`, '--key', process.execPath] }, [CANARY]],
  [{ env: { DATABASE: `postgres://reporting:${CANARY}@db/app`, KEY_FILE: 'keys/one.pem' } }, [CANARY]],
  [{ env: { DB_PASS: CANARY, API_AUTH: 'required' } }, [CANARY]],
  [{ args: [`ghp_${'A1'.repeat(18)}`] }, [`ghp_${'A1'.repeat(18)}`]],
  [{ env: { DB_PASSWORD: 'password' }, headers: { 'X-Stage': 'Production' } }, []],
  [{ headers: { 'X-Access': CANARY, Accept: 'application/json' } }, [CANARY]],
  [{ url: `https://mcp.invalid/?project=invoices&api_key=${CANARY}` }, [CANARY]],
])('the secrets in %j', (settings, secrets) => {
  expect(new Set(secretsIn({ args: [], env: {}, url: '', headers: {}, ...settings }))).toEqual(new Set(secrets));
});
