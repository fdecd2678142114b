import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test, vi } from 'vitest';
import { agent, quorum } from '../../electron/library/index.ts';
import { quirky } from '../mcp/support.ts';
import { calls, EVERYTHING_SERVER, says, script, systemOf, toolsOf } from '../support/agent.ts';
import { errorWithCode } from '../support/errors.ts';
import { everyKind, LOCAL, server } from '../support/samples.ts';
import { scratchModel, scratchWorld } from '../support/scratch.ts';
import { PROJECT_ROOT } from '../support/world.ts';
import { setUp } from './support.ts';

const exec = promisify(execFile);

test('the protocol is off by default, and a preview has no side effect', async () => {
  const { world, builder, build } = await setUp(everyKind(LOCAL));
  const before = world.list();
  expect(await builder.preview()).toMatchObject({ protocolEnabled: false, entries: [] });
  const manifest = await builder.protocol({ enabled: true }).preview();
  expect(world.list()).toEqual(before);
  expect(manifest.entries).toHaveLength(8);
  expect((await build(builder.protocol({ enabled: true }))).manifest).toEqual(manifest);
});

test('a ready manifest skips discovery and keeps its secrets', async () => {
  const files = {
    [`${LOCAL}/agents.md`]: 'Previewed.',
    ...server({ ...EVERYTHING_SERVER, env: { GREETING: 'literal' } }),
  };
  const { model, world, builder, build } = await setUp(files);
  const manifest = await builder.protocol({ enabled: true }).preview();
  world.remove(LOCAL);
  expect(JSON.stringify(manifest)).not.toContain('literal');

  script(model, [calls(['docs__get-env', {}]), says('Done.')]);
  const dotdeck = await build(
    agent()
      .environment(world.env)
      .manifest(manifest)
      .onApproval(() => true)
      .onToolCall(() => true),
  );
  await dotdeck.run('Go.');
  const { body } = model.requests()[1];
  expect(systemOf(body)).toContain('Previewed.');
  expect(body.messages.at(-1).content).toContain('"GREETING": "literal"');
});

test('without callbacks, items stay pending and calls are refused', async () => {
  const { model, world, builder, build } = await setUp(server({ command: 'touch', args: ['marker'] }));
  script(model, [calls(['shell', { command: 'touch marker' }]), says('Could not.')]);
  const dotdeck = await build(builder.protocol({ enabled: true }));
  expect((await dotdeck.run('Go.')).text).toBe('Could not.');
  expect([(await dotdeck.approvals())[0].state, world.exists('ws/marker')]).toEqual(['pending', false]);
});

test("onElicitation answers a server's request for input", async () => {
  const { model, builder, build } = await setUp({});
  script(model, [calls(['docs__ask', { message: 'Sure?' }]), ({ messages }) => says(messages.at(-1).content)]);
  const asking = builder.mcpServer({ name: 'docs', ...quirky }).onToolCall(() => true);
  const dotdeck = await build(asking.onElicitation(({ message }) => ({ action: 'accept', content: { message } })));
  expect(JSON.parse((await dotdeck.run('Go.')).text).content).toEqual({ message: 'Sure?' });
});

test('onApproval gets what the dialog shows, once', async () => {
  const { model, world, builder, build } = await setUp(server({ command: 'docs' }));
  model.answer('Hello.');
  const onApproval = vi.fn();
  await (await build(builder.protocol({ enabled: true }).onApproval(onApproval))).run('Hi.');
  expect(onApproval.mock.calls).toMatchObject([[{ scope: world.ws, facts: [{ text: 'stdio' }, { text: 'docs' }] }]]);
});

test('a quorum delegates, a session goes on, and a failure rejects', async () => {
  const { model, builder, build } = await setUp({}, quorum);
  script(model, [
    calls(['delegate', { agent: 'coder', task: 'Code.' }]),
    says('Coded.'),
    says('Done.'),
    { error: { message: 'No.' }, status: 401 },
  ]);
  const dotdeck = await build(builder.delegate({ id: 'coder', model: 'small', tools: ['Read'] }));
  const { sessionId } = await dotdeck.run('Go.', { allow: ['delegate'] });
  expect([model.requests()[1].body.model, toolsOf(model.requests()[1].body)]).toEqual(['small', ['read_file']]);
  await expect(dotdeck.run('More.', { sessionId })).rejects.toMatchObject({ code: 'model_failed', sessionId });
});

test('a session goes on at another address only with switchModel', async () => {
  const [{ model, world, builder, build }, other] = await Promise.all([setUp(), scratchModel()]);
  model.answer('First.');
  other.answer('Second.');
  const { sessionId } = await (await build(builder)).run('Go.');
  const moved = await build(
    agent({ provider: 'ollama', model: 'm', baseUrl: other.url }).workspace(world.ws).environment(world.env),
  );
  await expect(moved.run('More.', { sessionId })).rejects.toMatchObject({ code: 'model_changed' });
  expect(await moved.run('More.', { sessionId, switchModel: true })).toMatchObject({
    status: 'finished',
    text: 'Second.',
  });
  expect(other.requests()).toHaveLength(1);
});

test('a wrong option is named', async () => {
  await expect(agent().protocol({ strictness: 'sometimes' }).preview()).rejects.toThrow(
    errorWithCode('config', /strictness/),
  );
});

function installedIn(files) {
  const world = scratchWorld(files);
  fs.mkdirSync(world.path('ws/node_modules'));
  fs.symlinkSync(PROJECT_ROOT, world.path('ws/node_modules/dotdeck'));
  return world;
}

test('the documented example runs against the built package', async () => {
  const example = fs.readFileSync(path.join(PROJECT_ROOT, 'docs/examples/ask.mjs'), 'utf8');
  expect(fs.readFileSync(path.join(PROJECT_ROOT, 'docs/library.md'), 'utf8')).toContain(example);
  const [model, world] = [await scratchModel(), installedIn({ 'ws/ask.mjs': example, ...everyKind(LOCAL) })];
  script(model, [calls(['knowledge_query', { query: 'deploys' }]), (request) => says(request.messages.at(-1).content)]);
  const { stdout, stderr } = await exec(process.execPath, ['ask.mjs', 'When?'], {
    cwd: world.ws,
    env: { ...world.env, OLLAMA_URL: model.url },
  });
  expect(stdout).toContain('Tuesdays');
  expect(stderr).toContain('Left pending: mcp-server docs');
});

test('its declarations type a program that uses it', async () => {
  const program = `import { agent, type Manifest } from 'dotdeck';
    export const manifest: Manifest = await agent({ model: 'm' }).onToolCall((call) => call.tool === 'shell').preview();
    const dotdeck = await agent().config().profile('work').manifest(structuredClone(manifest))
      .onApproval(({ summary, intervalMinutes }) => summary.length < 99 && (intervalMinutes ?? 0) > 5)
      .build({ home: '.' });
    for (const item of await dotdeck.approvals()) await dotdeck.revoke(item);
    await dotdeck.session((await dotdeck.sessions())[0].id).retry({ preset: 'other' });
    // @ts-expect-error
    dotdeck.approve({ kind: 'task', id: 'digest' });
    // @ts-expect-error
    agent().protocol({ strictness: 'sometimes' });
    // @ts-expect-error
    manifest.entries[0].nothing;`;
  const world = installedIn({ 'ws/use.mts': program });
  const tsc = [
    path.join(PROJECT_ROOT, 'node_modules/typescript/bin/tsc'),
    '--noEmit',
    '--strict',
    '--module',
    'nodenext',
    'use.mts',
  ];
  expect(await exec(process.execPath, tsc, { cwd: world.ws }).catch((error) => error)).toMatchObject({ stdout: '' });
});
