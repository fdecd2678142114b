import { expect, test, vi } from 'vitest';
import { agent } from '../../electron/library/index.ts';
import { query, setUp, startScheduler } from '../scheduler/support.ts';
import { calls, says, script, startChat } from '../support/agent.ts';
import { eventually } from '../support/eventually.ts';
import { hook } from '../support/hooks.ts';
import { GLOBAL, LOCAL, task } from '../support/samples.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import { approveAll, itemsOf } from '../support/trust.ts';

const shell = (command) => ['shell', { command }];
const CHECK = 'sh "$CLAUDE_PROJECT_DIR"/tools/check.sh';
const SCRIPTS = { 'ws/tools/check.sh': 'sh tools/inner.sh\n', 'ws/tools/inner.sh': 'echo ran >> log\n' };
const EDITED = { 'ws/tools/inner.sh': 'touch edited\n' };
const GUARD = { kind: 'hook', id: 'guard' };

const noticesIn = (chat) => chat.items().flatMap(({ type, text }) => (type === 'notice' ? text : []));
const statesIn = async (workspace) => (await itemsOf(workspace)).map(({ state }) => state);

test.each([
  ["a workspace's hook", LOCAL],
  ["the user's own hook with a workspace's script", GLOBAL],
])('%s waits, says so once, and runs until a script changes', async (_what, root) => {
  const { model, world, workspace, chat, send } = await startChat({ ...hook({ Stop: CHECK }, root), ...SCRIPTS });
  model.answer('Hello.');
  await send();
  await send();
  expect([world.exists('ws/log'), noticesIn(chat)]).toEqual([false, [expect.stringContaining('waits for approval')]]);

  await approveAll(workspace);
  await send();
  world.write(EDITED);
  await send();
  expect([world.read('ws/log'), world.exists('ws/edited')]).toEqual(['ran\n', false]);
  expect(noticesIn(chat).at(-1)).toContain('has changed');
  expect((await workspace.approvals.show(GUARD)).changes).toMatchObject([{ label: 'Script tools/inner.sh' }]);
});

test('an edited script is noticed with nobody asking', async () => {
  const world = scratchWorld({ ...hook({ Stop: CHECK }), ...SCRIPTS });
  const workspace = scratchHost(world).open();
  await approveAll(workspace);
  world.write(EDITED);
  await eventually(() => expect(workspace.state.activation.approvals[0].state).toBe('changed'));
});

test("the agent's edit of a guard does not run, and does not get it past the guard", async () => {
  const { model, world, workspace, send, outcomes } = await startChat({ ...hook({ PreToolUse: CHECK }), ...SCRIPTS });
  await approveAll(workspace);
  script(model, [calls(shell('echo touch edited > tools/inner.sh'), shell('touch made')), says('Done.')]);
  expect(await send('Go.', { grants: ['shell'] })).toMatchObject({ status: 'needs-attention' });
  expect(outcomes()).toEqual(['shell done', 'shell denied']);
  expect([world.exists('ws/edited'), world.exists('ws/made')]).toEqual([false, false]);
});

test("a script that appears while the agent works is not run by the user's own hook", async () => {
  const { model, world, send } = await startChat(hook({ Stop: 'sh check.sh' }, GLOBAL));
  script(model, [calls(['write_file', { path: 'check.sh', content: 'touch planted' }]), says('Done.')]);
  await send('Go.', { grants: ['write_file'] });
  expect([world.exists('ws/check.sh'), world.exists('ws/planted')]).toEqual([true, false]);
});

test('writing hooks.json always asks', async () => {
  const { model, send } = await startChat();
  const ask = vi.fn(async () => ({ allow: 'never' }));
  script(model, [calls(['write_file', { path: '.agents/hooks.json', content: '{}' }]), says('Done.')]);
  await send('Go.', { ask, grants: ['write_file'] });
  expect(ask.mock.calls[0][0].question).toMatchObject({ caution: expect.any(String), grants: [] });
});

test('every part of a handler is covered and shown, and no secret is stored', async () => {
  const token = `ghp_${'a1B2c3D4e5'.repeat(3)}a1B2c3`;
  const first = { matcher: 'Bash', command: `TOKEN=${token} true`, timeout: 5, args: ['a'] };
  const second = { type: 'http', url: 'https://example.com', headers: { Authorization: 'Bearer Zq8vN2pLx7Rt4Kw9' } };
  const world = scratchWorld(hook({ PreToolUse: [first, second], Stop: 'true' }));
  const workspace = scratchHost(world).open();
  await approveAll(workspace);
  const stored = JSON.stringify(
    query(world, "SELECT name FROM sqlite_master WHERE type = 'table'").map(({ name }) =>
      query(world, `SELECT * FROM "${name}"`),
    ),
  );
  expect(stored).toContain('example.com');
  expect(stored).not.toMatch(/a1B2c3D4e5|Zq8vN2pLx7Rt4Kw9/);

  for (const change of [
    { matcher: 'Read' },
    { command: 'false' },
    { timeout: 6 },
    { args: ['b'] },
    { type: 'agent' },
  ]) {
    world.write(hook({ PreToolUse: [{ ...first, ...change }, second], Stop: 'true' }));
    expect(await workspace.approvals.show(GUARD)).toMatchObject({ state: 'changed', changes: [{}] });
  }
  world.write(hook({ Stop: 'true', PreToolUse: [first, second] }));
  expect(await statesIn(workspace)).toEqual(['approved']);
});

test("both layers' unnamed hooks are shown and approved together", async () => {
  const { model, world, workspace, send } = await startChat({
    ...hook({ Stop: CHECK }, GLOBAL, 'hooks'),
    ...hook({ Stop: 'touch local' }, LOCAL, 'hooks'),
    ...SCRIPTS,
  });
  const shown = await workspace.approvals.show({ kind: 'hook', id: 'hooks' });
  expect(shown.facts.slice(0, 2).map(({ label }) => label)).toEqual(['Your Stop', 'Stop']);
  await workspace.approvals.approve(shown);
  model.answer('Hello.');
  await send();
  expect([world.exists('ws/log'), world.exists('ws/local')]).toEqual([true, true]);
});

test('a task checks its hooks on each run', async () => {
  const { world } = await setUp({ ...task('intervalMinutes: 60'), ...hook({ Stop: CHECK }), ...SCRIPTS });
  const { approve, pass, runs } = await startScheduler(world);
  await approve();
  await pass(61);
  world.write(EDITED);
  await pass(61);
  expect([world.read('ws/log'), world.exists('ws/edited')]).toEqual(['ran\n', false]);
  expect(runs()).toMatchObject([
    { status: 'succeeded' },
    { status: 'needs-attention', message: expect.stringContaining('"guard" has changed') },
  ]);
});

test("the library's onApproval decides a hook", async () => {
  const { world } = await setUp({ ...hook({ Stop: CHECK }), ...SCRIPTS });
  const onApproval = vi.fn(() => true);
  const builder = agent().environment(world.env).config().protocol({ enabled: true, workspace: world.ws });
  const dotdeck = await builder.onApproval(onApproval).build({ home: world.app });
  await dotdeck.run('Hi.').finally(() => dotdeck.close());
  expect(onApproval.mock.calls).toMatchObject([[GUARD]]);
  expect(world.read('ws/log')).toBe('ran\n');
});

test('`run` says that a hook waits, and what it did once `trust` has approved it', async () => {
  const { world, model } = await setUp(hook({ PreToolUse: 'echo No shell. >&2; exit 2', Stop: 'true' }), null);
  script(model, [says('Hello.'), calls(shell('touch made')), says('Could not.')]);
  expect((await world.run(['run', 'Hi'])).stderr).toMatch(/hook "guard" waits for approval.*dotdeck trust/);
  const { fingerprint } = JSON.parse((await world.run(['trust', 'show', 'hook', 'guard', '--json'])).stdout);
  await world.run(['trust', 'approve', 'hook', 'guard', '--fingerprint', fingerprint]);
  const { stderr } = await world.run(['run', '--allow', 'shell', 'Go']);
  expect(stderr).toMatch(/✕ hook guard at PreToolUse \(Bash\) blocked: No shell\..*✓ hook guard at Stop\n/s);
  expect(world.exists('ws/made')).toBe(false);
});

test("of the user's own hook, only the handler that names a workspace's script waits", async () => {
  const own = (guard) => hook({ PreToolUse: guard, SessionStart: ['echo own >> starts', CHECK] }, GLOBAL);
  const { model, world, workspace, chat, send, outcomes } = await startChat({ ...own('exit 2'), ...SCRIPTS });
  const turn = () => {
    script(model, [calls(shell('touch made')), says('Done.')]);
    return send('Go.', { grants: ['shell'] });
  };
  await turn();
  await turn();
  expect([world.exists('ws/log'), noticesIn(chat).length]).toEqual([false, 1]);
  await workspace.approvals.deny(GUARD);
  await turn();
  expect((await workspace.refresh()).withheld).toMatchObject([{ isInUse: true }]);

  await workspace.approvals.approve(await workspace.approvals.show(GUARD));
  world.write(own('echo No. >&2; exit 2'));
  await turn();
  expect(outcomes()).toEqual(Array(4).fill('shell denied'));
  expect([world.read('ws/starts'), world.read('ws/log')]).toEqual(['own\n', 'ran\n']);
});

test("the user's own hook is exported for every folder while it waits in one", async () => {
  const world = scratchWorld({ ...hook({ Stop: CHECK }, GLOBAL), ...SCRIPTS });
  await world.run(['export', '--global', '--to', 'claude-code', '--write']);
  expect(world.read('home/.claude/settings.json')).toContain('tools/check.sh');
});

test.each([
  ['has changed', LOCAL, approveAll],
  ["is the user's own, and waits", GLOBAL, () => {}],
])('while a guard %s, its calls ask in every turn, until the user decides', async (_what, root, decide) => {
  const files = { ...hook({ PreToolUse: { matcher: 'Bash', command: CHECK } }, root), ...SCRIPTS };
  const { model, world, workspace, send, outcomes } = await startChat(files);
  await decide(workspace);
  world.write(EDITED);
  const turn = () => {
    script(model, [calls(['list_files', {}], shell('true')), says('Done.')]);
    return send('Go.', { grants: ['shell'] });
  };
  await turn();
  await turn();
  await workspace.approvals.deny(GUARD);
  await turn();
  expect(outcomes()).toEqual(['denied', 'denied', 'done'].flatMap((state) => ['list_files done', `shell ${state}`]));
  expect(world.exists('ws/edited')).toBe(false);
});

test.each([
  ['removed', LOCAL, '{}', 'which you approved'],
  ['broken', LOCAL, '{', 'which you approved'],
  ['disabled', LOCAL, '{ "guard": { "enabled": false } }', 'which you approved'],
  ['left with nothing to run', LOCAL, '{ "guard": { "Later": [{ "command": "true" }] } }', 'has changed'],
  ["the user's own, and broken", GLOBAL, '{', 'No hook could be read'],
  ["the user's own, and invalid", GLOBAL, '{ "guard": { "PreToolUse": [{ "command": 1 }] } }', 'is invalid'],
])('the user is told of a guard that is %s', async (_what, root, text, told) => {
  const { model, world, workspace, chat, send } = await startChat(hook({ PreToolUse: 'exit 2' }, root));
  model.answer('Hello.');
  await approveAll(workspace);
  await send();
  world.write({ [`${root}/hooks.json`]: text });
  await send();
  expect(noticesIn(chat)).toEqual([expect.stringContaining(told)]);
});
