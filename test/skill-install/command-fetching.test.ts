import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { shellWord } from '../../electron/base/shell-word.ts';
import { recordingServer } from '../support/http.ts';
import { scratchWorld } from '../support/scratch.ts';
import { skillSource, skillText } from '../support/skill-source.ts';
import { CLI } from '../support/world.ts';

test('Ctrl-C during a fetch ends git, removes what it fetched and changes nothing', async () => {
  const world = scratchWorld({ tmp: { folder: true } });
  const [asked, hungUp] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  // The server never answers, so the connection closes only when the last of git's processes has gone.
  const server = await recordingServer((_, response) => {
    response.on('close', hungUp.resolve);
    asked.resolve();
  });
  const child = spawn(process.execPath, [CLI, 'skills', 'add', `${server.url}/skills.git`, '--write'], {
    cwd: world.ws,
    env: { ...world.env, TMPDIR: world.path('tmp') },
  });
  onTestFinished(() => void child.kill());
  const fetched = () => world.list().filter((name) => name.endsWith('HEAD'));
  await asked.promise;
  expect(fetched()).not.toEqual([]);

  child.kill('SIGINT');
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  expect({ stdout, stderr, code }).toEqual({
    stdout: '',
    stderr: 'dotdeck: Cancelled. Nothing was changed.\n',
    code: 1,
  });
  await hungUp.promise;
  expect(fetched()).toEqual([]);
  expect(fs.readdirSync(world.ws)).toEqual([]);
});

test('a terminal shows progress, which is cleared before the result', async () => {
  const world = scratchWorld();
  const source = skillSource(world, { 'SKILL.md': skillText('pdf') });
  const command = [process.execPath, CLI, 'skills', 'add', source.url, '--list'].map(shellWord).join(' ');
  const terminal = spawn('script', ['-qec', command, '/dev/null'], { cwd: world.ws, env: world.env });
  const [progress, result] = (await text(terminal.stdout)).split('\r\u001b[K');
  expect(progress).toMatch(/^\r\w[^\n]+$/);
  expect(result).toContain('has 1 skill.');
});

test("Git gets the proxy's settings as other programs do, so a source on this machine is asked directly", async () => {
  const world = scratchWorld({});
  const [proxy, server] = [await recordingServer(), await recordingServer()];
  const child = spawn(process.execPath, [CLI, 'skills', 'add', `${server.url}/skills.git`], {
    cwd: world.ws,
    env: { ...world.env, http_proxy: proxy.url },
  });
  expect(await once(child, 'close')).toEqual([1, null]);
  expect([proxy.requests, server.requests.map(({ url }) => url)]).toEqual([
    [],
    ['/skills.git/info/refs?service=git-upload-pack'],
  ]);
});
