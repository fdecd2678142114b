import { readdirSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { isMeantFor } from '../../electron/agent/hooks/matching.ts';
import { readProcesses } from '../../electron/processes/identity.ts';
import { calls, EVERYTHING_SERVER, says, script, startChat } from '../support/agent.ts';
import { errorWithCode } from '../support/errors.ts';
import { eventually } from '../support/eventually.ts';
import { decides, hook, prints } from '../support/hooks.ts';
import { agent, GLOBAL } from '../support/samples.ts';
import { approveAll } from '../support/trust.ts';

const shell = (command) => ['shell', { command }];
const SHELL = { grants: ['shell'] };
const LOG = 'cat /dev/stdin >> "$CLAUDE_PROJECT_DIR/log"';
const DELEGATES = { settings: 'system = "You lead."\ndelegation = true\n' };

/** The hook is the user's own, and so needs no approval. */
async function start(events, files = {}, options = {}) {
  const rig = await startChat({ ...hook(events, GLOBAL), ...files }, options);
  const ofType = (type) => rig.chat.items().filter((item) => item.type === type);
  return {
    ...rig,
    ofType,
    states: () => ofType('hook').map(({ event, state }) => `${event} ${state}`),
    logged: () =>
      rig.world
        .read('ws/log')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    lastSent: () => rig.requests().at(-1).messages.at(-1).content,
  };
}
const isRunning = (pid) => readProcesses(Number(pid)).some(({ isZombie }) => !isZombie);

test("every event arrives in Claude Code's terms, also from a sub-agent", async () => {
  const events = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'Stop'];
  const { model, world, id, send, logged } = await start(
    Object.fromEntries([...events, 'SubagentStart', 'SubagentStop'].map((event) => [event, LOG])),
    { 'ws/a.txt': 'Alpha', ...agent('description: Explores.') },
    DELEGATES,
  );
  const edit = ['edit_file', { path: 'a.txt', old_text: 'Al', new_text: 'Be', file_path: 'decoy' }];
  const failing = ['shell', { command: 'echo no; exit 3', timeout_seconds: 5 }];
  script(model, [calls(edit, failing, ['delegate', { agent: 'scout', task: 'Look.' }]), says('Done.')], 'You lead.');
  script(model, [calls(shell('echo hi')), says('Seen.')], 'Look around.');
  expect(await send('Go.', { grants: ['shell', 'edit_file', 'delegate'] })).toMatchObject({ status: 'finished' });

  const file_path = world.path('ws/a.txt');
  const at = (hook_event_name, fields) => ({ hook_event_name, session_id: id, cwd: world.ws, ...fields });
  expect(logged()).toMatchObject([
    at('SessionStart', { source: 'startup' }),
    at('UserPromptSubmit', { prompt: 'Go.' }),
    at('PreToolUse', { tool_name: 'Edit', tool_input: { file_path, old_string: 'Al', new_string: 'Be' } }),
    at('PostToolUse', { tool_name: 'Edit', tool_response: { filePath: file_path, success: true } }),
    at('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'echo no; exit 3', timeout: 5000 } }),
    at('PostToolUseFailure', { tool_name: 'Bash', error: 'Exit code 3\nno' }),
    at('PreToolUse', { tool_name: 'Agent', tool_input: { subagent_type: 'scout', prompt: 'Look.' } }),
    at('SubagentStart', { agent_type: 'scout' }),
    at('PreToolUse', { tool_name: 'Bash', agent_type: 'scout' }),
    at('PostToolUse', { tool_response: { stdout: 'hi' } }),
    at('SubagentStop', { stop_hook_active: false, last_assistant_message: 'Seen.' }),
    at('PostToolUse', { tool_name: 'Agent' }),
    at('Stop', { stop_hook_active: false, last_assistant_message: 'Done.' }),
  ]);
});

test("a server's tool has Claude Code's name for it", async () => {
  const { model, send, outcomes } = await start(
    { PreToolUse: { matcher: 'mcp__Docs__.*', command: 'exit 2' } },
    { [`${GLOBAL}/mcp.json`]: JSON.stringify({ mcpServers: { Docs: EVERYTHING_SERVER } }) },
  );
  script(model, [calls(['docs__echo', { message: 'a' }], shell('true')), says('Done.')]);
  await send('Go.', { grants: ['docs.*', 'shell'] });
  expect(outcomes()).toEqual(['docs.echo denied', 'shell done']);
});

test.each([
  ['echo Not here. > /dev/stderr; exit 2', 'denied', 'blocked', 'blocked this call: Not here.'],
  [decides({ permissionDecision: 'deny', permissionDecisionReason: 'No.' }), 'denied', 'blocked', 'call: No.'],
  [prints({ decision: 'block', reason: 'Old.' }), 'denied', 'blocked', 'call: Old.'],
  [`${decides({ permissionDecision: 'allow' })}; exit 2`, 'denied', 'blocked', 'It gave no reason.'],
  [decides({ permissionDecision: 'ask' }), 'denied', 'done', 'nobody is here to ask'],
  [decides({ additionalContext: 'Mind the gap.' }), 'done', 'done', 'adds:\nMind the gap.'],
  ['echo Private.; echo Oops. >&2; exit 1', 'done', 'failed', /^ran\n\[Exit code 0.\]$/],
  [decides({ permissionDecision: 'perhaps' }), 'done', 'failed', /^ran\n/],
  ['echo {broken', 'done', 'failed', /^ran\n/],
  ['./missing', 'done', 'failed', /^ran\n/],
])('before a call, %s leaves it %s', async (command, call, state, told) => {
  const { model, send, outcomes, states, lastSent } = await start({ PreToolUse: command });
  script(model, [calls(shell('echo ran')), says('Done.')]);
  await send('Go.', SHELL);
  expect([outcomes(), states()]).toEqual([[`shell ${call}`], [`PreToolUse ${state}`]]);
  expect(lastSent()).toMatch(told);
});

test('an allow grants nothing, and a new input passes the gate as itself', async () => {
  const rewrite = decides({ permissionDecision: 'allow', updatedInput: { command: 'touch made' } });
  const { model, world, send, outcomes, lastSent } = await start({ PreToolUse: rewrite });
  script(model, [calls(shell('echo a')), says('No.'), calls(shell('echo a')), says('Done.')]);
  expect(await send('Go.', { grants: ['shell(echo *)'] })).toMatchObject({ missingGrants: ['shell(touch made)'] });
  expect([outcomes(), world.exists('ws/made')]).toEqual([['shell denied'], false]);

  const ask = vi.fn(async () => ({ allow: 'once' }));
  await send('Go.', { ask });
  expect(ask.mock.calls[0][0]).toMatchObject({ subject: 'touch made', input: { command: 'touch made' } });
  expect([world.exists('ws/made'), lastSent()]).toEqual([true, expect.stringContaining('changed the arguments')]);
});

test("a new input keeps to the workspace, its guarded files and the agent's list", async () => {
  const to = (matcher, updatedInput) => ({ matcher, command: decides({ updatedInput }) });
  const { model, world, send, outcomes } = await start(
    {
      PreToolUse: [
        to('Read', { file_path: '../outside.txt' }),
        to('Write', { file_path: '.agents/hooks.json', content: '{}' }),
        to('Bash', { command: 'touch made' }),
      ],
    },
    { 'outside.txt': 'Outside', 'ws/a.txt': 'Alpha' },
    { settings: 'tools = ["read_file", "write_file", "shell(echo *)"]' },
  );
  const write = ['write_file', { path: 'b.txt', content: 'b' }];
  script(model, [calls(['read_file', { path: 'a.txt' }], write, shell('echo a')), says('Done.')]);
  await send('Go.', { grants: ['shell', 'write_file'] });
  expect(outcomes()).toEqual(['read_file failed', 'write_file denied', 'shell denied']);
  expect([world.exists('ws/.agents/hooks.json'), world.exists('ws/made')]).toEqual([false, false]);
});

test('after a call, a hook can object and can replace the result', async () => {
  const replace = decides({ updatedToolOutput: { stdout: 'tidied', stderr: '' } });
  const { model, send, outcomes, lastSent } = await start({ PostToolUse: ['echo Lint. >&2; exit 2', replace] });
  script(model, [calls(shell('echo raw')), says('Done.')]);
  await send('Go.', SHELL);
  expect(outcomes()).toEqual(['shell done']);
  expect(lastSent()).toMatch(/^tidied\n\nThe hook "guard" objects: Lint\.\n\n.* replaced the result/);
});

test.each([
  ['PreToolUse', 'shell interrupted'],
  ['PostToolUse', 'shell done'],
])('"continue": false at %s ends the run', async (event, first) => {
  const { model, send, outcomes, requests } = await start({
    [event]: prints({ continue: false, stopReason: 'Late.' }),
  });
  script(model, [calls(shell('true'), shell('true')), says('Done.')]);
  expect(await send('Go.', SHELL)).toMatchObject({ status: 'stopped', problem: { message: /Late\./ } });
  expect([outcomes(), requests().length]).toEqual([[first, 'shell interrupted'], 1]);
});

test('what a session and a message start with reaches the model once, is traced, and is exported', async () => {
  const { model, world, chats, id, send, requests, ofType } = await start({
    SessionStart: ['echo On main.', 'echo On main.', { matcher: 'resume', command: 'echo Resumed.' }],
    UserPromptSubmit: decides({ additionalContext: 'It rains.' }),
  });
  model.answer('Hello.');
  await send('One.');
  await send('Two.');
  const said = requests()[1].messages.filter(({ role }) => role === 'user');
  expect(said.map(({ content }) => content.replaceAll('\n\nThe hook "guard" adds:\n', ' + '))).toEqual([
    'One. + On main. + It rains.',
    'Two. + It rains.',
  ]);
  const { fromHooks } = chats.sessions.contexts(id)[ofType('answer')[0].contextId];
  expect(fromHooks.map(({ label }) => label)).toEqual(['guard at SessionStart (startup)', 'guard at UserPromptSubmit']);
  const { stdout } = await world.run(['sessions', 'show', id, '--context']);
  expect(stdout).toMatch(/Hook guard at UserPromptSubmit .*hooks\.json.*It rains/s);

  const copy = chats.chat((await chats.import(await chats.export(id))).id);
  await (await copy.send('Three.')).result;
  expect(requests()[2].messages.at(-1).content).toContain('Resumed.');
  expect(JSON.stringify(requests()[2]).match(/On main/g)).toHaveLength(2);
});

test('a blocked message never reaches the model, and a retry asks the hook again', async () => {
  const { model, world, chat, send, requests } = await start({
    UserPromptSubmit: ['if grep -q Private && [ ! -e pass ]; then echo Too open. >&2; exit 2; fi', 'tail -c 12'],
  });
  model.answer('Hello.');
  expect(await send('Private')).toMatchObject({ status: 'failed', problem: { code: 'refused' } });
  expect((await (await chat.retry()).result).problem.message).toContain('Too open.');
  await send('Public');
  expect([requests().length, JSON.stringify(requests()).includes('Private')]).toEqual([1, false]);

  await send('Private');
  world.write({ 'ws/pass': '' });
  expect(await (await chat.retry()).result).toMatchObject({ status: 'finished' });
  expect(requests()[1].messages.at(-1).content).toMatch(/^Private/);
});

test.each([
  ['grep -q \'"stop_hook_active":true\' || { echo Test it. >&2; exit 2; }', 2, 'finished'],
  ['echo Test it. >&2; exit 2', 9, 'needs-attention'],
])('a Stop hook makes the agent go on, but not for ever: %s', async (command, answers, status) => {
  const { model, send, requests, lastSent } = await start({ Stop: command });
  model.answer('Done.');
  expect(await send()).toMatchObject({ status, text: 'Done.' });
  expect([requests().length, lastSent()]).toEqual([answers, 'The hook "guard" asks you to go on: Test it.']);
});

test('a hook can block a compaction, and give its context again after one', async () => {
  const { model, world, chat, send, ofType, lastSent } = await start({
    PreCompact: { matcher: 'manual', command: '[ -e pass ] || exit 2' },
    SessionStart: { matcher: 'compact', command: 'echo Remember.' },
  });
  model.answer('Hello.');
  await send('One. '.repeat(50));
  await expect(chat.compact()).rejects.toEqual(errorWithCode('refused'));
  expect(ofType('summary')).toEqual([]);
  world.write({ 'ws/pass': '' });
  await chat.compact();
  await send('Two.');
  expect(lastSent()).toMatch(/Remember\.\n\nTwo\.$/);
});

test('a time limit, a child that holds the pipe, and unread or endless text cost no call and leave no process', async () => {
  const { model, world, send, outcomes, ofType } = await start({
    PreToolUse: [
      { command: 'echo $$ > slow; exec sleep 600', timeout: 1 },
      'sleep 600 & echo $! > held',
      'echo {; yes | head -c 5000000',
    ],
  });
  script(model, [calls(['write_file', { path: 'big', content: 'word '.repeat(60_000) }]), says('Done.')]);
  expect(await send('Go.', { grants: ['write_file'] })).toMatchObject({ status: 'finished' });
  expect(outcomes()).toEqual(['write_file done']);
  expect(ofType('hook').map(({ text }) => text)).toEqual([
    'It was ended at its time limit of 1 s.',
    '',
    'Its output was not used, since it is too long.',
  ]);
  expect([world.read('ws/slow'), world.read('ws/held')].filter(isRunning)).toEqual([]);
});

test('Stop ends a running hook, and its call does not run', async () => {
  const { model, world, chat, outcomes, states } = await start({ PreToolUse: 'echo $$ > pid; exec sleep 600' });
  script(model, [calls(shell('touch made'))]);
  const { result } = await chat.send('Go.', SHELL);
  await eventually(() => expect(world.read('ws/pid')).toMatch(/\d\n/));
  await chat.stop();
  expect([(await result).status, outcomes(), states()]).toEqual([
    'stopped',
    ['shell interrupted'],
    ['PreToolUse interrupted'],
  ]);
  expect([isRunning(world.read('ws/pid')), world.exists('ws/made')]).toEqual([false, false]);
});

test('a hook that outlives a crash of Dotdeck is ended at the next start', async () => {
  const { model, world } = await start({
    SessionStart: '[ -e pid ] || { echo $$ > pid; kill -9 $PPID; exec sleep 600; }',
  });
  model.answer('Hello.');
  await world.run(['run', 'Hi']).catch(() => {});
  expect(isRunning(world.read('ws/pid'))).toBe(true);
  const left = () => readdirSync(world.path('app/hook-transcripts'));
  expect(left()).toHaveLength(1);
  await world.run(['run', 'Hi']);
  expect([isRunning(world.read('ws/pid')), left()]).toEqual([false, []]);
});

test('a script can read the conversation from `transcript_path`', async () => {
  const copy = "fs.copyFileSync(JSON.parse(fs.readFileSync(0)).transcript_path, 'log')";
  const { model, send, logged } = await start({ Stop: { command: process.execPath, args: ['-e', copy] } });
  script(model, [calls(shell('echo hi')), says('Done.')]);
  await send('Go.', SHELL);
  expect(logged()).toMatchObject([
    { type: 'user', message: { content: 'Go.' } },
    { type: 'assistant', message: { content: [{ type: 'tool_use', name: 'Bash', input: { command: 'echo hi' } }] } },
    { type: 'user', message: { content: [{ type: 'tool_result', content: expect.stringContaining('hi') }] } },
    { type: 'assistant', message: { content: [{ type: 'text', text: 'Done.' }] } },
  ]);
});

test('a line that two hooks share starts a session once', async () => {
  const { model, workspace, send, logged } = await start(
    { SessionStart: LOG },
    hook({ SessionStart: LOG }, undefined, 'other'),
  );
  model.answer('Hello.');
  await approveAll(workspace);
  await send();
  await send();
  expect(logged()).toHaveLength(1);
});

test('a hook gets no secret variable, and a secret that it prints is masked', async () => {
  const [key, password] = ['sk-canary-0123456789', 'Zq8vN2pLx7Rt4Kw9'];
  const { model, world, chat, send, requests } = await start(
    { SessionStart: 'env > seen; cat .env' },
    { 'ws/.env': `DB_PASSWORD=${password}\n` },
    { env: { OPENAI_API_KEY: key } },
  );
  model.answer('Hello.');
  await send();
  expect(world.read('ws/seen')).not.toContain(key);
  for (const text of [JSON.stringify(chat.items()), JSON.stringify(requests())]) {
    expect(text).toContain('DB_PASSWORD=***');
    expect(text).not.toContain(password);
  }
});

test('args need no shell, a hook in the background blocks nothing, and what does not run is said once', async () => {
  const { model, world, send, outcomes, ofType } = await start({
    PreToolUse: [
      { command: 'touch', args: ['${CLAUDE_PROJECT_DIR}/a $b'] },
      { command: 'until [ -e made ]; do sleep 0.05; done; exit 2', async: true },
      { type: 'prompt', prompt: 'Is it safe?' },
      { command: 'exit 2', matcher: '(' },
      { command: 'true', cwd: 'src' },
    ],
    Notification: 'true',
  });
  script(model, [calls(shell('touch made'), shell('true')), says('Done.'), says('Again.')]);
  await send('Go.', SHELL);
  await send();
  expect([outcomes(), world.exists('ws/a $b')]).toEqual([['shell done', 'shell done'], true]);
  expect(ofType('hook').filter(({ text }) => /in the background/.test(text))).toHaveLength(2);
  expect(ofType('notice').map(({ text }) => text)).toEqual([
    expect.stringMatching(/type is "prompt".* without its cwd.* Notification/),
    expect.stringContaining('pattern is not valid'),
  ]);
});

test('a hook that is revoked while the agent works runs no more', async () => {
  const { model, world, workspace, send } = await startChat(hook({ PreToolUse: 'echo ran >> log' }));
  await approveAll(workspace);
  script(model, [calls(shell('true'), shell('true')), says('Done.')]);
  const ask = async () => {
    await workspace.approvals.revoke();
    return { allow: 'once' };
  };
  await send('Go.', { ask });
  expect(world.read('ws/log')).toBe('ran\n');
});

const meant = (handler, name, toolInput = {}) =>
  isMeantFor({ matcher: null, ...handler }, { names: [name], toolInput }, '/ws', '/home');

test.each([
  ['Edit|Write', 'Write', true],
  ['Edit, Write', 'Write', true],
  ['Edit', 'NotebookEdit', false],
  ['mcp__docs', 'mcp__docs__find', false],
  ['Edit.*', 'NotebookEdit', true],
  ['^Edit$', 'Write', false],
])('the matcher %s, for %s', (matcher, name, expected) => {
  expect(meant({ matcher }, name)).toBe(expected);
});

test.each([
  ['Bash(git *)', 'Bash', { command: 'FOO=bar git push' }, true],
  ['Bash(git push:*)', 'Bash', { command: 'npm test && git push' }, true],
  ['Bash(git push*)', 'Bash', { command: 'git status' }, false],
  ['Bash(git *)', 'Bash', { command: 'gitk' }, false],
  ['Bash(rm *)', 'Bash', { command: 'echo $(rm x)' }, true],
  ['Bash(rm *)', 'Bash', { command: 'echo $(date)' }, false],
  ['Bash(git push *)', 'Bash', { command: 'git $VERB' }, true],
  ['Bash(git *)', 'Read', { file_path: '/ws/git x' }, false],
  ['Edit(*.ts)', 'Write', { file_path: '/ws/src/a.ts' }, true],
  ['Edit(src/**)', 'Edit', { file_path: '/ws/lib/src/a.ts' }, false],
  ['mcp__docs', 'mcp__docs__find', {}, true],
])('the condition %s, for %s %j', (rule, name, input, expected) => {
  expect(meant({ extra: { if: rule } }, name, input)).toBe(expected);
});

test('a pattern that would take hours is given up on', () => {
  expect(() => meant({ matcher: '^(\\w+)+!$' }, 'a'.repeat(60))).toThrow(errorWithCode('config'));
});
