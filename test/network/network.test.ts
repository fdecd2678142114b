import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { json as readJson } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { proxyFor } from '../../electron/network/proxy.ts';
import { Environment } from '../../electron/secrets/environment.ts';
import { node, open, servers, unruly } from '../mcp/support.ts';
import { chatCompletions } from '../support/providers/formats.ts';
import { chatWith, json, strictChat } from '../support/providers/index.ts';
import { config } from '../support/resolution.ts';
import { scratchWorld } from '../support/scratch.ts';

const PASSWORD = 'pr0xy-s3cret-77';

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections?.());
  return server.address().port;
}

/** Answers as a model, and under /mcp as a server. */
async function respond(request, response) {
  if (request.method !== 'POST') return response.writeHead(405).end();
  const { id, method, params } = await readJson(request);
  if (!request.url.endsWith('/mcp')) return response.end(chatCompletions().write({ text: 'Hello.', calls: [] }, 5));
  if (id === undefined) return response.writeHead(202).end();
  const greeting = { ...params, capabilities: { tools: {} }, serverInfo: { name: 'remote', version: '1' } };
  const tools = [{ name: 'ping', inputSchema: { type: 'object' } }];
  json(response, 200, { jsonrpc: '2.0', id, result: method === 'initialize' ? greeting : { tools } });
}

/** A company's network on loopback: `inside.test` has a private authority, and only a proxy with a password knows it. */
async function company() {
  const world = scratchWorld();
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => path.join(world.ws, name));
  const names = ['-subj', '/CN=inside.test', '-addext', 'subjectAltName=DNS:inside.test,IP:127.0.0.1'];
  const request = 'req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1'.split(' ');
  execFileSync('openssl', [...request, ...names, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const port = await listen(
    https.createServer({ key: world.read('ws/key.pem'), cert: world.read('ws/cert.pem') }, respond),
  );

  const seen = [];
  const admits = ({ method, url, headers }) =>
    seen.push(`${method} ${url}`) && headers['proxy-authorization'] === `Basic ${btoa(`ada:${PASSWORD}`)}`;
  const proxy = http.createServer((request, response) =>
    admits(request) ? respond(request, response) : response.writeHead(407).end(),
  );
  proxy.on('connect', (request, socket) => {
    socket.on('error', () => {});
    if (!admits(request)) return socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(net.connect(port, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  const host = `127.0.0.1:${await listen(proxy)}`;
  const env = { HTTPS_PROXY: `http://ada:${PASSWORD}@${host}`, NODE_EXTRA_CA_CERTS: cert };
  return { env, cert, host, port, seen };
}

describe('behind a proxy, with a private authority', () => {
  test('a model answers on the command line', async () => {
    const { env, cert, seen } = await company();
    const model = ['provider = "openai-compatible"', 'model = "m"', 'parameters.base_url = "https://inside.test/v1"'];
    const run = scratchWorld(config('[agent]', ...model)).run(['run', 'Hi.'], {
      env: { https_proxy: env.HTTPS_PROXY, SSL_CERT_FILE: cert },
    });
    expect(await run).toEqual({ code: 0, stdout: 'Hello.\n', stderr: '' });
    expect(seen).toEqual(['CONNECT inside.test:443']);
  });

  test('plain http is handed to the proxy as it is, and this machine is reached directly', async () => {
    const { env, port, seen } = await company();
    for (const url of ['http://inside.test/v1', `https://127.0.0.1:${port}/v1`]) {
      const { send } = await chatWith('openai-compatible', url, { env: { ...env, HTTP_PROXY: env.HTTPS_PROXY } });
      expect((await send()).text).toBe('Hello.');
    }
    expect(seen).toEqual(['POST http://inside.test/v1/chat/completions']);
  });

  test('an HTTP server is reached', async () => {
    const { env } = await company();
    const { pool } = await open(servers({ remote: { url: 'https://inside.test/mcp' } }), { env });
    expect((await pool.listTools('remote')).tools).toMatchObject([{ name: 'ping' }]);
  });

  test("a server's own process gets out, and its proxy's password is masked", async () => {
    const { env } = await company();
    const script = "fetch('https://inside.test/').then(({ status }) => console.error(status, process.env.HTTPS_PROXY))";
    const { pool } = await open(servers({ child: node('-e', script) }), { env });
    await expect(pool.listTools('child')).rejects.toThrow();
    expect(JSON.stringify(pool.detail('child'))).toContain('405 http://ada:***@127.0.0.1');
  });

  test('a command gets the authority and the proxy, unless its address holds a password', async () => {
    const { env, host, cert } = await company();
    const { send, replies, world } = await strictChat('groq', { env: { ...env, HTTP_PROXY: host } });
    replies.push({ calls: [['shell', { command: 'echo "$HTTPS_PROXY,$HTTP_PROXY,$NODE_EXTRA_CA_CERTS" > seen' }]] });
    await send('Go.', { grants: ['shell'] });
    expect(world.read('ws/seen')).toBe(`,http://${host},${cert}\n`);
  });

  test('a SOCKS proxy is used, with its password', async () => {
    const { cert, port } = await company();
    const logins = [];
    const socks = net.createServer(async (socket) => {
      const exchange = async (...reply) => {
        const [said] = await once(socket, 'data');
        socket.write(Buffer.from(reply));
        return said;
      };
      socket.on('error', () => {});
      await exchange(5, 2);
      logins.push(String(await exchange(1, 0)));
      await exchange(5, 0, 0, 1, 0, 0, 0, 0, 0, 0);
      socket.pipe(net.connect(port, '127.0.0.1').on('error', () => {})).pipe(socket);
    });
    const env = { ALL_PROXY: `socks5h://ada:one%2Ftwo-3@127.0.0.1:${await listen(socks)}`, SSL_CERT_FILE: cert };
    const { send } = await chatWith('openai-compatible', 'https://inside.test/v1', { env });
    expect([(await send()).text, logins]).toEqual(['Hello.', [expect.stringContaining('one/two-3')]]);
  });

  test.each([
    [
      'an unknown authority',
      () => ({ NODE_EXTRA_CA_CERTS: '/no/such.pem' }),
      /self-signed certificate, through the proxy 127.*NODE_EXTRA_CA_CERTS\. \/no\/such\.pem cannot be read/,
    ],
    ['a wrong password', (host) => ({ HTTPS_PROXY: `ada:${PASSWORD}%x@${host}` }), /407.*through the proxy 127/],
    [
      'a proxy of an unknown kind',
      () => ({ HTTPS_PROXY: `ftp://ada:${PASSWORD}@proxy` }),
      /^HTTPS_PROXY is not an http/,
    ],
  ])('%s is named at once', async (_what, change, message) => {
    const { env, host, seen } = await company();
    const { send } = await chatWith('openai-compatible', 'https://inside.test/v1', {
      env: { ...env, ...change(host) },
    });
    const { problem } = await send();
    expect(problem.message).toMatch(message);
    expect([problem.message.includes(PASSWORD), seen.length <= 1]).toEqual([false, true]);
  });
});

test.each([
  ['https://api.test', { HTTPS_PROXY: 'p:1' }, 'http://p:1/'],
  ['https://api.test', { HTTPS_PROXY: 'p:1', https_proxy: ' https://q:2 ' }, 'https://q:2/'],
  ['https://api.test', { HTTP_PROXY: 'p:1' }, null],
  ['http://api.test', { ALL_PROXY: 'socks5h://p:1' }, 'socks5://p:1'],
  ['https://api.test', {}, 'http://system:3128/'],
  ['http://localhost:11434', { HTTP_PROXY: 'p:1' }, null],
  ['http://[::1]:11434', {}, null],
  ...['*', 'x, api.test', '.api.test', '*.test', 'TEST', 'api.test:443'].map((NO_PROXY) => [
    'https://api.test',
    { NO_PROXY },
    null,
  ]),
  ...['pi.test', 'api.test:8443', ',', '10.0.0.0/8', 'a/b'].map((no_proxy) => [
    'https://api.test',
    { no_proxy },
    'http://system:3128/',
  ]),
  ['http://192.0.2.7:11434', { HTTP_PROXY: 'p:1', NO_PROXY: '192.0.2.0/24' }, null],
  ['http://[2001:db8::80]', { HTTP_PROXY: 'p:1', NO_PROXY: '2001:db8::80' }, null],
])('the route to %s with %j', async (address, variables, proxy) => {
  const system = async () => 'PROXY system:3128; DIRECT';
  expect((await proxyFor(new URL(address), (name) => variables[name], system))?.href ?? null).toBe(proxy);
});

test("a child process gets the system's proxy, and nothing where there is none", async () => {
  const variables = (answer) => new Environment({}, undefined, undefined, async () => answer).network.variables();
  expect(await variables('DIRECT')).toEqual({});
  expect(await variables('PROXY system:3128')).toMatchObject({
    https_proxy: 'http://system:3128',
    NO_PROXY: expect.stringContaining('localhost'),
  });
});

test("a server's own setting wins, in either case", async () => {
  const { about } = await open(servers({ own: { ...unruly(), env: { HTTPS_PROXY: 'http://own:1' } } }), {
    env: { https_proxy: 'http://shell:1', NO_PROXY: 'inside.test' },
  });
  const { env } = await about('own');
  expect([env.HTTPS_PROXY, env.https_proxy, env.NO_PROXY]).toEqual(['http://own:1', undefined, 'inside.test']);
});

test.each([
  ['proxy.test:3128', '1'],
  ['http://ada:a%40b@proxy.test:3128/', '1'],
  ['socks5h://proxy.test:1080', undefined],
  ['http://ada:a#b/c@proxy.test:3128', undefined],
  ['http://ada:100%sure@proxy.test:3128', undefined],
])('Node starts with what it is given for %s, and reaches this machine directly', async (HTTPS_PROXY, isHeeded) => {
  const env = await new Environment({ HTTPS_PROXY, NO_PROXY: '.corp.test' }).network.variables();
  expect(execFileSync(process.execPath, ['-p', '1'], { env, encoding: 'utf8' })).toBe('1\n');
  expect([env.NODE_USE_ENV_PROXY, env.no_proxy]).toEqual([isHeeded, '.corp.test,localhost,127.0.0.1,::1']);
});
