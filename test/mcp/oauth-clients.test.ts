import { generateKeyPairSync, verify } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { toManifest } from '../../electron/protocol/manifest.ts';
import { errorWithCode } from '../support/errors.ts';
import { recordingServer } from '../support/http.ts';
import { LOCAL } from '../support/samples.ts';
import { startProtected } from './remote.ts';
import { CANARY, open, servers } from './support.ts';

const BASIC = `Basic ${btoa(`robot:${CANARY}`)}`;
const withSecret = { clientId: 'robot', clientSecret: '${ROBOT}' };
const forItself = { grantType: 'client_credentials' };

async function openWith(oauth, { files = {}, root = undefined, env = {} } = {}) {
  const { url, openBrowser, authority, ...remote } = await startProtected(recordingServer);
  authority.registers = false;
  const mcp = servers({ remote: { url, oauth } }, root);
  const opened = await open({ ...mcp, ...files }, { openBrowser, env: { ROBOT: CANARY, ...env } });
  const tokenRequests = () =>
    authority.requests
      .filter((request) => request.url === '/token')
      .map(({ headers, body }) => ({ login: headers.authorization, ...Object.fromEntries(new URLSearchParams(body)) }));
  return { ...opened, ...remote, url, authority, tokenRequests };
}

test('a pre-registered client signs in at its own port, and its secret is not saved', async () => {
  const holder = createServer().listen(0, '127.0.0.1');
  await once(holder, 'listening');
  const { port } = holder.address();
  const { pool, host, pages, grant, tokenRequests } = await openWith({
    ...withSecret,
    callbackPort: port,
    scopes: ['a', 'b'],
  });
  await expect(pool.signIn('remote')).rejects.toThrow(errorWithCode('server', `port ${port}, which another program`));
  await once(holder.close(), 'close');

  await pool.signIn('remote');
  const redirect = `http://localhost:${port}/callback`;
  const query = Object.fromEntries(new URL(pages[0]).searchParams);
  expect(query).toMatchObject({ client_id: 'robot', redirect_uri: redirect, scope: 'a b' });
  grant.valid = 'expired';
  expect((await pool.call('remote', 'echo', {})).text).toBe('got ***');
  expect(tokenRequests()).toMatchObject([
    { login: BASIC, grant_type: 'authorization_code' },
    { login: BASIC, grant_type: 'refresh_token' },
  ]);
  const { vault } = host.services;
  expect(vault.names().map(vault.get)).toEqual([expect.not.stringContaining(CANARY)]);
});

test('with no client and no registration, the failure says what to set', async () => {
  const { pool } = await openWith(undefined);
  await expect(pool.signIn('remote')).rejects.toThrow(
    errorWithCode('server', /dynamic client registration\n.*"clientId"/),
  );
});

test('client credentials need nobody, and are asked again when the token expires', async () => {
  const { pool, grant, pages, tokenRequests } = await openWith({ ...withSecret, ...forItself });
  await pool.start('remote');
  grant.valid = 'expired';
  const results = await Promise.all([1, 2].map(() => pool.call('remote', 'echo', {})));
  expect([results.map(({ text }) => text), pages]).toEqual([['got ***', 'got ***'], []]);
  const request = { login: BASIC, grant_type: 'client_credentials', scope: 'read' };
  expect(tokenRequests()).toMatchObject([request, request]);
  await expect(pool.call('remote', 'write', {})).rejects.toThrow(
    errorWithCode('server', "scope that its client's token lacks: write"),
  );
});

test("a refusal that quotes the client's login does not give its secret away", async () => {
  const { pool, authority } = await openWith({ ...withSecret, ...forItself });
  authority.refuses = true;
  await expect(pool.start('remote')).rejects.toThrow(errorWithCode('server', /invalid_client: Basic \*\*\*$/));
});

test('a disabled server may have an unfinished client', async () => {
  const { workspace } = await open(servers({ off: { url: 'https://mcp.invalid', disabled: true, oauth: forItself } }));
  expect((await workspace.refresh()).resolution.diagnostics).toEqual([]);
});

test.each([
  ['a file', 'ES256', { privateKeyFile: 'keys/robot.pem' }],
  ['a variable, on one line', 'EdDSA', { privateKey: '${KEY}' }],
])('a key from %s signs a JWT with %s', async (_title, alg, source) => {
  const isEc = alg === 'ES256';
  const pair = isEc ? generateKeyPairSync('ec', { namedCurve: 'P-256' }) : generateKeyPairSync('ed25519');
  const pem = pair.privateKey.export({ format: 'pem', type: isEc ? 'sec1' : 'pkcs8' });
  const { pool, authority, tokenRequests } = await openWith(
    { clientId: 'robot', ...forItself, ...source },
    {
      files: { 'home/.agents/keys/robot.pem': `\ufeff${pem.replaceAll('\n', '\r\n')}` },
      env: { KEY: pem.replaceAll('\n', '\\n') },
    },
  );
  await pool.start('remote');
  const parts = tokenRequests()[0].client_assertion.split('.');
  const [header, claims, signature] = parts.map((part) => Buffer.from(part, 'base64url'));
  expect([JSON.parse(header), JSON.parse(claims)]).toMatchObject([{ alg }, { sub: 'robot', aud: authority.url }]);
  const key = { key: pair.publicKey, dsaEncoding: 'ieee-p1363' };
  expect(verify(isEc ? 'sha256' : null, Buffer.from(parts.slice(0, 2).join('.')), key, signature)).toBe(true);
});

test.each([
  [{ ...withSecret, issuer: 'https://login.invalid' }, 'but its "issuer" is https://login.invalid'],
  [{ clientId: 'robot', privateKeyFile: 'gone.pem' }, /gone.pem, is not a file/],
  [{ clientId: 'robot', privateKeyFile: 'mcp.json' }, 'must be in PEM form'],
])('nothing is sent for a token with %j', async (oauth, message) => {
  const { pool, tokenRequests } = await openWith({ ...oauth, ...forItself });
  await expect(pool.start('remote')).rejects.toThrow(errorWithCode('server', message));
  expect(tokenRequests()).toEqual([]);
});

test("a workspace's OAuth settings are shown in its approval, and a change of them asks again", async () => {
  const oauth = { ...withSecret, ...forItself };
  const { pool, world, workspace, approve, url, authority } = await openWith(oauth, { root: LOCAL });
  await expect(pool.start('remote')).rejects.toThrow(errorWithCode('withheld'));
  expect(authority.requests).toEqual([]);
  const show = () => workspace.approvals.show({ kind: 'mcp-server', id: 'remote' });
  expect(await show()).toMatchObject({
    facts: expect.arrayContaining([{ label: 'OAuth clientSecret', text: '${ROBOT}', prose: false }]),
    variables: [{ name: 'ROBOT', isSet: true }],
    notes: [expect.stringContaining('client secret to whichever authorization server')],
  });
  await approve('remote');
  await pool.start('remote');

  world.write(servers({ remote: { url, oauth: { ...oauth, clientSecret: 'literal-4d9c2b7e1f' } } }, LOCAL));
  const { resolution } = await workspace.refresh();
  expect(await show()).toMatchObject({ state: 'changed', changes: [{ label: 'OAuth clientSecret' }] });
  expect(resolution.diagnostics.map(({ code }) => code)).toEqual(['literal_secret']);
  expect(JSON.stringify(toManifest(resolution))).not.toContain('literal-4d');
  await expect(pool.start('remote')).rejects.toThrow(errorWithCode('withheld'));
});
