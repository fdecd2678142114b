import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { calls, says, script, startChat } from '../support/agent.ts';
import { skillFile } from '../support/samples.ts';
import { CLI, skill } from '../support/world.ts';

const isPosix = process.platform !== 'win32';

/** `dotdeck run`, with its input left open. */
function startRun(world, ...args) {
  const child = spawn(process.execPath, [CLI, 'run', ...args], { cwd: world.ws, env: world.env });
  onTestFinished(() => void child.kill());
  const run = { child, stderr: '', code: once(child, 'exit').then(([code]) => code) };
  child.stderr.setEncoding('utf8').on('data', (text) => (run.stderr += text));
  return run;
}

async function start(files?) {
  const started = await startChat(files);
  started.model.answer('Done.');
  return { ...started, sent: () => started.requests().map(({ messages }) => messages.at(-1).content) };
}

test.each([
  [['Review this'], 'data\n', 'Review this\n\n<stdin>\ndata\n</stdin>'],
  [['Review', '-'], '\ufeffdata', 'Review\n\n<stdin>\ndata\n</stdin>'],
  [['Review'], Buffer.from('\ufeffdéjà', 'utf16le'), 'Review\n\n<stdin>\ndéjà\n</stdin>'],
  [['Review'], '', 'Review'],
  [['-'], 'data', 'data'],
  [[], 'data', 'data'],
  [['/lint docs'], 'data', expect.stringMatching(/Lint docs now\.\s+<stdin>\ndata\n<\/stdin>$/)],
])('run %j with piped input', async (words, input, message) => {
  const { world, id, sent } = await start(skillFile(skill('Lints.', 'Lint $ARGUMENTS now.')));
  expect(await world.run(['run', '--session', id, ...words], { input })).toEqual({
    code: 0,
    stdout: 'Done.\n',
    stderr: '',
  });
  expect(sent()).toEqual([message]);
});

test.each([
  ['is not text', Buffer.from([0x50, 0x4b, 0, 3])],
  ['is larger than 10 MiB', 'x'.repeat(10 * 1024 * 1024 + 1)],
])('input that %s is refused', async (why, input) => {
  const { world, sent } = await start();
  expect(await world.run(['run', 'Review'], { input })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(why),
  });
  expect(sent()).toEqual([]);
});

test('an idle pipe is given up aloud, unless "-" waits for it or it has begun', async () => {
  const { world, sent } = await start();
  const [waiting, begun] = [startRun(world, 'Waiting', '-'), startRun(world, 'Begun')];
  begun.child.stdin.write('early ');
  const idle = startRun(world, 'Idle');
  expect([await idle.code, idle.stderr, sent()]).toEqual([
    0,
    expect.stringContaining('Nothing came on standard input'),
    ['Idle'],
  ]);
  for (const { child } of [waiting, begun]) child.stdin.end('late');
  expect([await waiting.code, await begun.code]).toEqual([0, 0]);
  expect(sent().sort()).toEqual([
    'Begun\n\n<stdin>\nearly late\n</stdin>',
    'Idle',
    'Waiting\n\n<stdin>\nlate\n</stdin>',
  ]);
});

test('a reader that closes the pipe stops the agent, and the exit code says so', async () => {
  const { model, world, chat, id } = await startChat();
  model.answer('A line.\n'.repeat(2000), { latency: 20, chunkSize: 8 });
  const { child, code } = startRun(world, 'Go.', '--session', id);
  child.stdin.end();
  await once(child.stdout, 'data');
  child.stdout.destroy();
  expect(await code).toBe(1);
  expect(chat.items().slice(1)).toMatchObject([
    { state: 'cut' },
    { level: 'stopped', text: expect.stringMatching(/^Stopped/) },
  ]);
});

test.runIf(isPosix)("a command's output comes as it is printed, and a closed pipe ends the command", async () => {
  const { model, world, chat, id } = await startChat();
  const command = 'echo $$ > pid; while :; do printf "\\033[31mtick\\033[0m\\r\\n"; sleep 0.1; done';
  script(model, [calls(['shell', { command }]), says('Done.')]);
  const run = startRun(world, 'Go.', '--session', id, '--allow', 'shell');
  run.child.stdin.end();
  await vi.waitFor(() => expect(run.stderr).toMatch(/^▸ shell echo .*\n( {2}│ tick\n){3}/), 20_000);
  run.child.stderr.destroy();
  expect(await run.code).toBe(1);
  expect(() => process.kill(Number(world.read('ws/pid')), 0)).toThrow();
  expect(chat.items()[2]).toMatchObject({ state: 'interrupted', output: expect.stringContaining('tick') });
  expect((await world.run(['sessions', 'show', id])).stdout).toContain('  │ tick\n');
});
