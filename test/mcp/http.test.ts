import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { assertEncrypted } from '../../electron/mcp/http-fetch.ts';
import { errorWithCode } from '../support/errors.ts';
import { eventually } from '../support/eventually.ts';
import { recordingServer } from '../support/http.ts';
import { answerMcp, startProtected } from './remote.ts';
import { CANARY, open, servers } from './support.ts';

test('headers are sent, masked, and never follow a redirect to another origin', async () => {
  const remote = await recordingServer(answerMcp);
  const mover = await recordingServer((_request, response) => response.writeHead(307, { location: remote.url }).end());
  const headers = { Authorization: `Bearer ${CANARY}` };
  const { pool } = await open(servers({ remote: { url: remote.url, headers }, moved: { url: mover.url, headers } }));

  await expect(pool.start('moved')).rejects.toThrow(errorWithCode('server', 'HTTP 307'));
  expect(remote.requests).toEqual([]);
  expect((await pool.call('remote', 'echo', {})).text).toBe('got ***');
  expect(remote.requests[0].headers.authorization).toBe(headers.Authorization);
});

test.each(['huge', 'huge-stream'])('50 MB is refused: %s', async (tool) => {
  const { pool } = await open(servers({ remote: { url: (await recordingServer(answerMcp)).url } }));
  await expect(pool.call('remote', tool, {})).rejects.toThrow(errorWithCode('server', 'larger than the limit'));
  expect((await pool.call('remote', 'stream', {})).isError).toBe(false);
});

test('a server that goes away during a call is connected again', async () => {
  let isDown = false;
  const remote = await recordingServer((request, response) => {
    if (isDown) return response.destroy();
    if (!request.body.includes('"die"')) return answerMcp(request, response);
    isDown = true;
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .write(': working\n\n', () => response.socket.end());
  });
  const { pool, status } = await open(servers({ remote: { url: remote.url } }));
  await expect(pool.call('remote', 'die', {})).rejects.toThrow(errorWithCode('unreachable', 'cannot be reached'));
  isDown = false;
  await eventually(() => expect(status('remote').state).toBe('running'));
});

test.each([404, 400])('a session that expires with %i is renewed, and a bad argument leaves it be', async (code) => {
  const state = { valid: '', sessions: 0, answered: 0 };
  const remote = await recordingServer((request, response) => {
    const refuse = (status, message) =>
      response.writeHead(status).end(JSON.stringify({ error: { code: -1, message } }));
    if (request.body.includes('"initialize"')) {
      state.valid = `session-${++state.sessions}`;
      response.setHeader('mcp-session-id', state.valid);
    } else if (request.headers['mcp-session-id'] !== state.valid || request.body.includes('"cursed"'))
      return refuse(code, 'Unknown session');
    if (request.body.includes('"bad"')) return refuse(400, 'The session_id must be a number');
    if (request.body.includes('tools/call')) state.answered += 1;
    answerMcp(request, response);
  });
  const { pool, status } = await open(servers({ remote: { url: remote.url } }));
  await expect(pool.call('remote', 'bad', {})).rejects.toThrow(
    errorWithCode('server', /\(HTTP 400\): The session_id must be a number$/),
  );
  expect(state.sessions).toBe(1);

  state.valid = 'expired';
  await Promise.all(['echo', 'echo', 'stream'].map((tool) => pool.call('remote', tool, {})));
  expect([state.sessions, state.answered]).toEqual([2, 3]);
  await expect(pool.call('remote', 'cursed', {})).rejects.toThrow(errorWithCode('server', 'Unknown session'));
  expect(remote.requests.filter(({ body }) => body.includes('"cursed"'))).toHaveLength(code === 404 ? 2 : 1);
  expect(status('remote')).toMatchObject({ state: 'running', message: null });
});

/** Its tool `raw` answers with the status, type and chunks that it is given, where `ID` is the request's. */
async function rawServer() {
  const remote = await recordingServer(async (request, response) => {
    const { id, params } = JSON.parse(request.body || '{}');
    response.setHeader('mcp-session-id', 'one');
    if (params?.name !== 'raw') return answerMcp(request, response);
    const { status = 200, type = 'application/json', chunks } = params.arguments;
    response.writeHead(status, { 'content-type': type });
    for (const chunk of chunks) await delay(5, response.write(chunk.replace('ID', id)));
    response.end();
  });
  const { pool } = await open(servers({ remote: { url: remote.url } }));
  return { ...remote, reply: (how) => pool.call('remote', 'raw', how).then(({ text }) => text, String) };
}

test('an odd reply over HTTP gives what it can at once, and the call is sent only once', async () => {
  const { reply, requests } = await rawServer();
  const type = 'text/event-stream';
  const [head, tail] = ['{"jsonrpc":"2.0","id":ID,"error":null,', '"result":{"content":"hi"}}'];
  const error = (fields, id = 'ID') => [`{"jsonrpc":"2.0","id":${id},"error":${JSON.stringify(fields)}}`];
  const pages = { elicitations: [{ url: 'https://example.test/link' }] };
  const rows = [
    [{ type, chunks: [`data: ${head}\r`, `\ndata: ${tail}\r\n\r\n`] }, /^hi$/],
    [{ type, chunks: [`id: 1\ndata:${head}`, tail] }, /^hi$/],
    [{ type, chunks: [`data: [${head}${tail}]\n\n`] }, /^hi$/],
    [{ type, chunks: [': wait\n\n', `data: ${head}`] }, /no answer in it. The request may still/],
    [{ chunks: ['{"detail":"No key"}'] }, /no answer in it.*No key/s],
    [{ chunks: error({ code: -32600, message: 'Bad request' }, null) }, /Bad request$/],
    [{ chunks: [head, '"result":{"structuredContent":{"n":9007199254740993}}}'] }, /"9007199254740993"/],
    [{ status: 404, chunks: error({ code: -32002, message: 'No such row' }) }, /404\): No such row$/],
    [{ status: 400, chunks: error({ code: -32042, message: 'Link', data: pages }) }, /Open https:\/\/example.test/],
    [{ status: 502, chunks: ['<html><title>Bad Gateway</title></html>'] }, /502\): Bad Gateway$/],
  ];
  for (const [how, expected] of rows) expect(await reply(how), how.chunks.join('')).toMatch(expected);
  expect(requests.filter(({ body }) => body.includes('tools/call'))).toHaveLength(rows.length);
});

test('a server that speaks only a later revision is told apart', async () => {
  const error = { code: -32022, message: 'Unsupported protocol version', data: { supported: ['2026-07-28'] } };
  const remote = await recordingServer((_request, response) => response.writeHead(400).end(JSON.stringify({ error })));
  const { pool } = await open(servers({ remote: { url: remote.url } }));
  await expect(pool.start('remote')).rejects.toThrow(
    errorWithCode('server', /It speaks 2026-07-28. Dotdeck .* 2024-11-05 to 2025-11-25/),
  );
});

async function protectedServer({ page = undefined } = {}) {
  const { url, openBrowser, ...remote } = await startProtected(recordingServer, page);
  return {
    ...(await open(servers({ remote: { url, headers: { 'X-Team': 'billing' } } }), { openBrowser })),
    ...remote,
  };
}

test('sign-in happens only when asked for; then tokens renew, step up and sign out', async () => {
  const { host, pool, status, grant, authority, pages } = await protectedServer();
  await expect(pool.start('remote')).rejects.toMatchObject({ code: 'needs_sign_in' });
  expect([status('remote').state, authority.requests, pages]).toEqual(['needs-sign-in', [], []]);

  await pool.signIn('remote');
  expect(status('remote')).toMatchObject({ state: 'running', isSignedIn: true });

  grant.valid = 'expired';
  const results = await Promise.all([1, 2, 3].map(() => pool.call('remote', 'echo', {})));
  expect([results.map(({ text }) => text), grant.issued, pages.length]).toEqual([Array(3).fill('got ***'), 2, 1]);

  await expect(pool.call('remote', 'write', {})).rejects.toThrow(errorWithCode('needs_sign_in', 'more permissions'));
  await pool.signIn('remote');
  expect([(await pool.call('remote', 'write', {})).isError, grant.scope]).toEqual([false, 'read write']);
  expect(authority.requests.filter(({ headers }) => headers['x-team'])).toEqual([]);

  await pool.signOut('remote');
  expect([status('remote').isSignedIn, host.services.vault.names()]).toEqual([false, []]);
});

test('work that needs a sign-in gets one to connect and one to step up, but no third', async () => {
  const { pool, pages } = await protectedServer();
  const reasons = [];
  const options = { signal: new AbortController().signal, onSignIn: (reason) => reasons.push(reason) };
  const write = () => pool.call('remote', 'write', {});
  expect((await pool.withSignIn('remote', write, options)).isError).toBe(false);
  expect([reasons.length, pages.length]).toEqual([2, 2]);

  const signedOut = () => pool.signOut('remote').then(write);
  await expect(pool.withSignIn('remote', signedOut, options)).rejects.toThrow(errorWithCode('needs_sign_in'));
  expect(pages).toHaveLength(4);
});

test('a refused refresh asks for a sign-in, and opens nothing', async () => {
  const { pool, status, grant, pages } = await protectedServer();
  await pool.signIn('remote');
  Object.assign(grant, { valid: 'expired', mayRefresh: false });
  await expect(pool.call('remote', 'echo', {})).rejects.toThrow(errorWithCode('needs_sign_in', 'expired'));
  expect(status('remote')).toMatchObject({ state: 'needs-sign-in', isSignedIn: false });
  expect(pages).toHaveLength(1);
});

test('only a web page is opened', async () => {
  const { pool, pages } = await protectedServer({ page: 'other-app://open' });
  await expect(pool.signIn('remote')).rejects.toThrow(errorWithCode('server', 'not an http:// or https:// address'));
  expect(pages).toEqual([]);
});

test("a sign-in is unencrypted only to the address in the user's own files", () => {
  const url = new URL('http://mcp.invalid/');
  expect(() => assertEncrypted(url, { url, isUsersOwn: true })).not.toThrow();
  expect(() => assertEncrypted(url, { url, isUsersOwn: false })).toThrow(errorWithCode('server', 'unencrypted'));
  expect(() => assertEncrypted(new URL('http://login.invalid/'), { url, isUsersOwn: true })).toThrow(
    errorWithCode('server', 'unencrypted'),
  );
});
