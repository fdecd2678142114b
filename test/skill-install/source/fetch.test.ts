// Each server here is the test's own, on loopback.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { readProcesses } from '../../../electron/processes/identity.ts';
import { gitFailed } from '../../../electron/skill-install/source/failures.ts';
import { addressOf, type Progress } from '../../../electron/skill-install/source/index.ts';
import { lacksSshd, startSshd } from '../../acp-server/sshd.ts';
import { errorWithCode } from '../../support/errors.ts';
import { skillSource, skillText } from '../../support/skill-source.ts';
import { readAll, sourceWorld } from './support.ts';

/** `git http-backend` serves the world. With `stopAt`, an answer stops after that many bytes and stays open. */
async function served({ password, stopAt = Number.POSITIVE_INFINITY }: { password?: string; stopAt?: number } = {}) {
  const made = sourceWorld();
  const { world } = made;
  const source = skillSource(world, { 'pdf/SKILL.md': skillText('pdf'), 'data.bin': randomBytes(600_000) });
  const stopped = Promise.withResolvers<void>();
  const server = http.createServer(async (request, response) => {
    if (password && request.headers.authorization !== `Basic ${btoa(`me:${password}`)}`)
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="Skills"' }).end();
    const [PATH_INFO, QUERY_STRING] = (request.url ?? '').split('?');
    const env = {
      ...world.env,
      PATH_INFO,
      QUERY_STRING,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      GIT_PROTOCOL: request.headers['git-protocol'] as string,
      GIT_PROJECT_ROOT: world.root,
      GIT_HTTP_EXPORT_ALL: '1',
    };
    const backend = spawn('git', ['http-backend'], { env });
    request.pipe(backend.stdin).on('error', () => {});
    const answer = await buffer(backend.stdout);
    const head = answer.toString('latin1', 0, answer.indexOf('\r\n\r\n'));
    const body = answer.subarray(head.length + 4);
    const type = /Content-Type: (.*)/.exec(head)?.[1] ?? 'text/plain';
    response.writeHead(Number(/Status: (\d+)/.exec(head)?.[1] ?? 200), { 'content-type': type });
    return body.length <= stopAt
      ? response.end(body)
      : response.write(body.subarray(0, stopAt), () => stopped.resolve());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  const url = `http://127.0.0.1:${(server.address() as { port: number }).port}/source`;
  return { ...made, source, url, stop, stopped: stopped.promise };
}

const failure = (words: string | RegExp) => errorWithCode('fetch_failed', words);

test('a fetch is shallow, tells its progress, and leaves nothing once closed', async () => {
  const { source, url, open, address, leftOver } = await served();
  const large = open({ limits: { downloadBytes: 2 ** 18 } });
  await expect(large.latest(address(url))).rejects.toThrow(errorWithCode('limit_exceeded', '0.3 MiB'));
  await large.close();

  const commit = source.commit({ 'data.bin': null });
  const told: Progress[] = [];
  const sources = open({ limits: { downloadBytes: 2 ** 18 }, onProgress: (each) => told.push(each) });
  expect(await readAll(await sources.latest(address(url)))).toMatchObject([{ name: 'pdf', commit }]);
  expect(told[0]).toEqual({ text: `Connecting to ${url}`, percent: null });
  expect(told.at(-1)?.percent).toBe(100);
  expect(leftOver()).toHaveLength(1);
  await sources.close();
  expect(leftOver()).toEqual([]);
});

test('a server that wants a password gets one from a credential helper, and never from a prompt', async () => {
  const { world, url, open, address, skillsOf } = await served({ password: 'hunter2' });
  const ask = world.path('ask');
  world.write({ ask: { program: `#!/bin/sh\ntouch "${ask}ed"\n` }, 'home/.gitconfig': `[core]\naskPass = ${ask}\n` });
  const sources = open({ env: { GIT_ASKPASS: ask, SSH_ASKPASS: ask, GIT_TERMINAL_PROMPT: '1', LANGUAGE: 'de' } });
  await expect(sources.latest(address(url))).rejects.toThrow(failure(/private.*credential helper/));
  expect(world.exists('asked')).toBe(false);

  const locked = addressOf({ source: url.replace('//', '//me:wrong-one@'), sourceType: 'git' }, world.ws);
  const told: Progress[] = [];
  const error = await open({ onProgress: (each) => told.push(each) })
    .latest(locked)
    .catch((thrown) => thrown);
  expect(error).toEqual(failure('refused access'));
  expect(JSON.stringify([error.message, told])).not.toContain('wrong-one');

  world.write({
    'home/.gitconfig': '[credential]\nhelper = store\n',
    'home/.git-credentials': `${new URL(url).origin.replace('//', '//me:hunter2@')}\n`,
  });
  expect(await skillsOf(url)).toHaveLength(1);
});

test.each([
  ['stalls', { silenceMs: 300 }, failure('sent nothing for 0.3 seconds')],
  ['sends too much', { downloadBytes: 2 ** 17 }, errorWithCode('limit_exceeded')],
  ['is cancelled', {}, errorWithCode('cancelled')],
  ['is closed', {}, errorWithCode('cancelled')],
])('a fetch that %s half-way leaves no process and no folder', async (title, limits, error) => {
  const { world, store, url, open, address, stopped, leftOver } = await served({ stopAt: 400_000 });
  const running = () =>
    readProcesses().filter((each) => !each.isZombie && each.hasVariable(`TMPDIR=${world.path('tmp')}`));
  const cancel = new AbortController();
  const sources = open({ limits, signal: cancel.signal });
  const ended = expect(sources.latest(address(url))).rejects.toThrow(error);
  if (title.startsWith('is')) {
    await stopped;
    expect(running().length).toBeGreaterThan(1);
    if (title === 'is cancelled') cancel.abort();
    else await sources.close();
  }
  await ended;
  await sources.close();
  expect([running(), leftOver(), store.all('SELECT * FROM child_processes')]).toEqual([[], [], []]);
});

test.skipIf(lacksSshd)("the user's own ssh command is used, and it asks about no host and no passphrase", async () => {
  const { world, open, address } = sourceWorld();
  const source = skillSource(world, { 'SKILL.md': skillText('pdf') });
  const { configFile } = await startSshd(world, world.home);
  const ask = world.path('ask');
  world.write({
    ask: { program: `#!/bin/sh\ntouch "${ask}ed"\n` },
    'home/.gitconfig': `[core]\nsshCommand = ssh -F ${configFile}\n`,
  });
  const sources = open({ env: { SSH_ASKPASS: ask, SSH_ASKPASS_REQUIRE: 'force' } });
  const from = (host: string) => sources.latest(address(`${host}:${source.folder}`));
  await Promise.all([
    expect(from('far')).resolves.toMatchObject({ commit: source.first }),
    expect(from('stranger')).rejects.toThrow(failure("does not know the server's host key")),
    expect(from('locked')).rejects.toThrow(failure('ssh-add')),
  ]);
  expect(world.exists('asked')).toBe(false);
});

test('the folder that a killed Dotdeck left is removed a day later', async () => {
  const { world, source, open, address, leftOver } = await served();
  for (const name of ['dotdeck-source-old', 'dotdeck-source-new', 'other']) world.write({ [`tmp/${name}/x`]: '' });
  for (const name of ['dotdeck-source-old', 'other']) fs.utimesSync(world.path('tmp', name), 1, 1);
  const sources = open();
  await sources.latest(address(source.url));
  await sources.close();
  expect(leftOver()).toEqual(['dotdeck-source-new', 'other']);
});

test('a failure names its cause', async () => {
  const { world, url, source, stop, open, address, latest } = await served();
  await expect(latest(`${url}-other`)).rejects.toThrow(failure('no such repository'));
  await expect(latest(`${source.url}-other`)).rejects.toThrow(failure('no such repository'));
  await expect(latest(url, 'next')).rejects.toThrow(failure('no branch, tag or commit "next"'));
  await expect(open({ env: { PATH: world.home } }).latest(address(url))).rejects.toThrow(failure('Install Git'));
  await expect(open({ env: { TMPDIR: world.path('absent') } }).latest(address(url))).rejects.toThrow(
    failure('temporary folder'),
  );
  stop();
  await expect(latest(url)).rejects.toThrow(failure('cannot be reached'));
});

test.each([
  ["fatal: unable to access 'https://git.example/a/': Could not resolve host: git.example", 'offline'],
  ['ssh: Could not resolve hostname git.example: Name or service not known', 'offline'],
  ['@ WARNING: REMOTE HOST IDENTIFICATION HAS CHANGED! @\nHost key verification failed.', 'not the one'],
  ['ERROR: Repository not found.', 'private'],
  ['fatal: server certificate verification failed. CAfile: none', 'http.sslCAInfo'],
  ["fatal: repository 'https://git.example/TLS-certificates/' not found", 'private'],
  ['remote: \u001b[2JGone\u0007', /said: remote: Gone$/],
])("Git's %j is explained", (stderr, words) => {
  expect(gitFailed('fetch', 'acme/skills', stderr)).toEqual(failure(words));
});
