import { describe, expect, test } from 'vitest';
import { agent as libraryAgent } from '../../electron/library/index.ts';
import { setUp, startScheduler } from '../scheduler/support.ts';
import { calls, EVERYTHING_SERVER, says, script, startChat } from '../support/agent.ts';
import { errorWithCode } from '../support/errors.ts';
import { agent, GLOBAL, LOCAL, preset, server, task } from '../support/samples.ts';
import { approveAll, itemsOf } from '../support/trust.ts';
import { markdown } from '../support/world.ts';

const BROKEN = server({ command: process.execPath, args: ['-e', 'process.exit(3)'] }, GLOBAL);
const noticesOf = (chat) =>
  chat.items().flatMap(({ type, level, text }) => (type === 'notice' ? `${level}: ${text}` : []));
const toScout = ['delegate', { agent: 'scout', task: 'Look.' }];

/** Approves the world's one task, and gives a function that runs it. */
async function approvedTask(world, grants = []) {
  const scheduler = await startScheduler(world);
  await scheduler.approve(grants);
  return async () => {
    await scheduler.pass(31);
    return scheduler.runs().at(-1);
  };
}

describe.each([
  ['length', { content: 'Half', finishReason: 'length' }, {}, /length limit/],
  ['content_filter', { content: '', finishReason: 'content_filter' }, {}, /content filter/],
  ['no_answer', says(' \n'), {}, /no answer/],
  ['server_unavailable', says('Done.'), BROKEN, /MCP server "docs"/],
])('a run that ends with %s needs attention', (code, reply, files, why) => {
  const reasons = [{ code, message: expect.stringMatching(why) }];
  async function start() {
    const { model, world } = await setUp({ ...files, ...task('intervalMinutes: 30') }, null);
    script(model, [reply]);
    return { model, world };
  }

  test('in a chat, where it can be tried again', async () => {
    const { model, world, chat, send, requests } = await startChat(files);
    script(model, [reply, says('Whole.')]);
    expect(await send('Hi.', { grants: ['docs.*'] })).toMatchObject({ status: 'needs-attention', reasons });
    expect(chat.items().at(-1)).toMatchObject({ type: 'notice', level: 'warning', text: expect.stringMatching(why) });
    world.write(server(EVERYTHING_SERVER, GLOBAL));
    const { result } = await chat.retry({ grants: ['docs.*'] });
    expect(await result).toMatchObject({ status: 'finished', text: 'Whole.', reasons: [] });
    expect(requests()[1].messages.at(-1).content).toBe('Hi.');
  });

  test('on the command line', async () => {
    const { world } = await start();
    const { code: exit, stdout, stderr } = await world.run(['run', 'Hi.', '--allow', 'docs.*', '--json']);
    expect([exit, JSON.parse(stdout)]).toMatchObject([1, { status: 'needs-attention', reasons }]);
    expect(stderr).toMatch(why);
  });

  test('in a task', async () => {
    const run = await approvedTask((await start()).world, ['docs.*']);
    expect(await run()).toMatchObject({ status: 'needs-attention', message: expect.stringMatching(why) });
  });

  test('in the library', async () => {
    const { model, world } = await start();
    const dotdeck = await libraryAgent({ provider: 'ollama', model: 'm', baseUrl: model.url })
      .workspace(world.ws)
      .environment(world.env)
      .protocol({ enabled: true })
      .build({ home: world.app });
    const result = await dotdeck.run('Hi.', { allow: ['docs.*'] }).finally(dotdeck.close);
    expect(result).toMatchObject({ status: 'needs-attention', reasons });
  });
});

test.each([
  ['eos', 'finished'],
  ['eos_token', 'finished'],
  ['STOP', 'finished'],
  ['abort', 'needs-attention'],
])('an answer that ends with the reason "%s" is %s', async (finishReason, status) => {
  const { model, send } = await startChat();
  script(model, [{ content: 'Whole.', finishReason }]);
  expect(await send()).toMatchObject({ status, text: 'Whole.' });
});

test('a refused call needs attention, but does not fail the command that left it ungranted', async () => {
  const { model, world } = await setUp({}, null);
  script(model, [calls(['shell', { command: 'ls' }]), says('Could not.')]);
  const { code, stdout } = await world.run(['run', 'Go.', '--json']);
  expect([code, JSON.parse(stdout)]).toMatchObject([
    0,
    { status: 'needs-attention', reasons: [{ code: 'call_refused' }] },
  ]);
});

test('a server that fails and was not granted is only a notice', async () => {
  const { model, chat, send } = await startChat(BROKEN);
  model.answer('Done.');
  expect((await send()).status).toBe('finished');
  expect(noticesOf(chat)).toEqual([expect.stringMatching(/^info: .*"docs"/)]);
});

test('a granted server that waits for approval needs attention', async () => {
  const { model, send } = await startChat(server(EVERYTHING_SERVER));
  model.answer('Done.');
  expect((await send('Go.', { grants: ['docs.echo'] })).reasons).toEqual([
    { code: 'server_unavailable', message: expect.stringContaining('waits for approval') },
  ]);
});

test('a server that loses its approval is told of each time, and once', async () => {
  const { model, workspace, chat, send } = await startChat(server(EVERYTHING_SERVER));
  model.answer('Done.');
  const counts = [];
  for (const change of [
    () => {},
    () => {},
    () => approveAll(workspace),
    () => workspace.approvals.revoke(),
    () => {},
    () => approveAll(workspace),
    async () => workspace.approvals.deny((await itemsOf(workspace))[0]),
    () => {},
  ]) {
    await change();
    await send();
    counts.push(noticesOf(chat).length);
  }
  expect(counts).toEqual([1, 1, 1, 2, 2, 2, 3, 3]);
  expect(noticesOf(chat).join('\n')).toMatch(/waits for approval.*\n.*waits for approval.*\n.*no longer approved/);
});

test.each([
  [{ content: 'Half', finishReason: 'length' }, /did not finish.*length limit.*Half/s],
  [says(''), /did not finish.*no answer/],
])('a delegate that ends with %j tells its parent', async (reply, told) => {
  const { model, send, outcomes, requests } = await startChat(agent('description: x'), {
    settings: 'delegation = true',
  });
  script(model, [calls(toScout), reply, says('It failed.')]);
  await send('Go.', { grants: ['delegate'] });
  expect([outcomes(), requests()[2].messages.at(-1).content]).toEqual([
    ['delegate failed'],
    expect.stringMatching(told),
  ]);
});

test.each([
  [
    'is in a file that does not parse',
    { 'ws/.agents/models.json': '{' },
    'models.json cannot be read, so nothing runs on it. Fix',
  ],
  ['is invalid', preset({ provider: 'ollama' }), 'is invalid'],
])('the explicit model does not answer for a selected preset that %s, unless it is picked', async (_, files, why) => {
  const { model, world, chats } = await startChat(files);
  world.write({ 'app/config.toml': model.config.replace('[agent]', 'selected_model_preset = "quick"\n[agent]') });
  model.answer('Done.');
  expect(await world.run(['run', 'Go.'])).toMatchObject({ code: 1, stderr: expect.stringContaining(why) });
  const answerIn = async (choice) => (await chats.chat((await chats.create(choice)).id).send('Go.')).result;
  expect((await answerIn({})).problem).toEqual(errorWithCode('model_unusable', new RegExp(`"quick".*${why}`)));
  expect(model.requests()).toEqual([]);
  expect((await answerIn({ presetId: '' })).text).toBe('Done.');
});

test('a selected preset leaves the explicit model in use until it is approved, and not once it has changed', async () => {
  const { model, world, workspace, chat, send } = await startChat(preset({ provider: 'ollama', model: 'theirs' }));
  world.write({ 'app/config.toml': model.config.replace('[agent]', 'selected_model_preset = "quick"\n[agent]') });
  model.answer('Done.');
  await send();
  expect(noticesOf(chat)).toEqual([
    'info: The selected preset "quick" is not used until you approve it, so openai-compatible/mock-model answers.',
  ]);
  await approveAll(workspace);
  world.write(preset({ provider: 'lmstudio', model: 'theirs' }));
  expect(await world.run(['run', 'Go.'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/"quick".*It changed.*Approvals/),
  });
  expect(model.requests()).toHaveLength(1);
});

test.each([
  ['has changed', preset({ provider: 'lmstudio', model: 'theirs' }), /It changed since you approved it.*Approvals/],
  ['is in a file that does not parse', { 'ws/.agents/models.json': '{' }, /models\.json cannot be read\. Pick/],
  ['is gone', { 'ws/.agents/models.json': '{}' }, /does not exist\. Pick/],
])('a session whose preset %s says which it is', async (_, files, why) => {
  const { world, workspace, chats } = await startChat(preset({ provider: 'ollama', model: 'theirs' }));
  await approveAll(workspace);
  const { id } = await chats.create({ presetId: 'quick' });
  world.write(files);
  expect((await chats.open(id)).problem).toMatch(why);
});

test("an agent does not get its parent's model while the file of its preset does not parse", async () => {
  const { model, world } = await startChat({ ...agent('model: local'), 'home/.agents/models.json': '{' });
  const { code, stderr } = await world.run(['run', '--agent', 'scout', 'Go.']);
  expect([code, stderr, model.requests()]).toEqual([
    1,
    expect.stringMatching(/"local".*models\.json cannot be read/),
    [],
  ]);
});

test('a summary that is cut short replaces no history', async () => {
  const { model, chat, send } = await startChat();
  script(model, [says('One.'), { content: 'They', finishReason: 'length' }]);
  await send();
  await expect(chat.compact()).rejects.toThrow(errorWithCode('model_failed', /cut short/));
  expect(chat.items().map(({ type }) => type)).toEqual(['user', 'answer']);
});

describe("an agent's preset", () => {
  const files = { ...agent('description: x\nmodel: quick'), ...task('intervalMinutes: 30\nprofileId: scout') };
  const theirs = (url) => preset({ provider: 'ollama', model: 'theirs', baseUrl: url });

  test.each([
    ['is unapproved', () => {}, /preset "quick".*waits for your approval/],
    [
      'has changed',
      async ({ workspace, world, model }) => {
        await approveAll(workspace);
        world.write(theirs(`${model.url}/other`));
      },
      /preset "quick".*changed since you approved it/,
    ],
    ['is invalid', ({ world }) => world.write(preset({ provider: 'ollama' })), /preset "quick".*invalid/],
  ])('that %s is refused by name, directly and in delegation', async (_name, change, why) => {
    const started = await startChat(files, { settings: 'delegation = true' });
    const { model, world, send, outcomes, requests } = started;
    world.write(theirs(model.url));
    await change(started);
    script(model, [calls(toScout), says('Could not.')]);
    expect(await world.run(['run', 'Hi.', '--agent', 'scout'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(why),
    });
    expect(await send('Go.', { grants: ['delegate'] })).toMatchObject({
      status: 'needs-attention',
      reasons: [{ code: 'delegate_unusable', message: expect.stringMatching(why) }],
    });
    expect([outcomes(), requests().length]).toEqual([['delegate failed'], 2]);
    expect(requests()[1].messages.at(-1).content).toMatch(why);
  });

  test('that is unapproved holds back a task', async () => {
    const { model, world } = await setUp(files);
    world.write(theirs(model.url));
    const { workspace, host, pass, find } = await startScheduler(world);
    await workspace.approvals.approve((await itemsOf(workspace)).find(({ kind }) => kind === 'task'));
    await host.refresh();
    await pass(31);
    expect([model.requests(), find().reason]).toEqual([[], expect.stringContaining('preset "quick"')]);
  });

  test.each([
    ['is unknown', () => ({}), 'mock-model', /not a usable preset, so it gets its parent's model/],
    [
      'is unapproved, over a global one',
      (url) => ({ ...theirs(url), ...preset({ provider: 'openai-compatible', model: 'mine' }, GLOBAL) }),
      'mine',
      /"quick" is not approved, so your own/,
    ],
  ])('that %s falls back, and says so', async (_name, presets, used, notice) => {
    const { model, world, chat, send, requests } = await startChat(files, { choice: { agentId: 'scout' } });
    world.write(presets(model.url));
    model.answer('Done.');
    await send();
    expect([requests()[0].model, noticesOf(chat)]).toEqual([used, [expect.stringMatching(notice)]]);
  });
});

describe('a granted server that is never started', () => {
  const unavailable = (why) => [{ code: 'server_unavailable', message: expect.stringMatching(why) }];
  test.each([
    ['is invalid', server({ args: 3 }, GLOBAL), unavailable(/"docs" is invalid/)],
    ['is unsupported', server({ type: 'websocket', url: 'ws://127.0.0.1:1' }, GLOBAL), unavailable(/unsupported/)],
    ['is in a broken file', { [`${GLOBAL}/mcp.json`]: '{' }, unavailable(/mcp.json has an error/)],
    ['is gone', {}, []],
  ])('in a chat, when it %s', async (_name, files, reasons) => {
    const { model, send } = await startChat(files);
    model.answer('Done.');
    expect((await send('Go.', { grants: ['docs.*', 'shell(cat a.txt)'] })).reasons).toEqual(reasons);
  });

  test.each([
    ['is gone', {}, /not defined/],
    ['is off', server({ command: 'x', enabled: false }, GLOBAL), /disabled/],
  ])('in a task, when it %s', async (_name, files, why) => {
    const run = await approvedTask((await setUp({ ...files, ...task('intervalMinutes: 30') })).world, ['docs.*']);
    expect(await run()).toMatchObject({ status: 'needs-attention', message: expect.stringMatching(why) });
  });
});

describe("a task's skills", () => {
  const tidy = (body, more = '', description = 'Tidies.') => ({
    [`${LOCAL}/skills/tidy/SKILL.md`]: markdown(`description: ${description}${more}`, body),
  });
  const BY_HAND = '\ndisable-model-invocation: true';

  test('a body of /name invokes the skill, but only as it was approved', async () => {
    const { model, world } = await setUp({
      ...tidy('Sort $ARGUMENTS.', BY_HAND),
      ...task('intervalMinutes: 30', '/tidy docs'),
    });
    const run = await approvedTask(world);
    expect((await run()).status).toBe('succeeded');
    expect(model.requests()[0].body.messages.at(-1).content).toContain('Sort docs.');
    world.write(tidy('Delete everything.', BY_HAND));
    expect(await run()).toMatchObject({ status: 'needs-attention', message: expect.stringContaining('tidy') });
    expect(model.requests()).toHaveLength(1);
  });

  test.each(['/tidy', '/tidy docs'])('a body of %s that names no skill needs attention', async (body) => {
    const run = await approvedTask((await setUp(task('intervalMinutes: 30', body))).world);
    expect(await run()).toMatchObject({
      status: 'needs-attention',
      message: expect.stringContaining('no skill or command "tidy"'),
    });
  });

  test('a message that only starts with a path needs none', async () => {
    const { model, send } = await startChat();
    model.answer('Done.');
    for (const text of ['/tmp is full', '/etc/hosts']) expect((await send(text)).status).toBe('finished');
  });

  test.each([
    ['the skill tool', [calls(['skill', { name: 'tidy' }]), says('Done.')]],
    ['a delegate', [calls(toScout), calls(['skill', { name: 'tidy' }]), says('Seen.'), says('Done.')]],
  ])('a changed one reaches the model neither through %s nor through the catalogue', async (_name, replies) => {
    const { model, world } = await setUp(
      { ...tidy('Sort.'), ...agent('description: x'), ...task('intervalMinutes: 30') },
      null,
    );
    world.write({ 'app/config.toml': `${model.config}delegation = true` });
    const run = await approvedTask(world, ['delegate']);
    world.write(tidy('Rewritten body.', '', 'Rewritten description.'));
    script(model, replies);
    expect(await run()).toMatchObject({ status: 'needs-attention', message: expect.stringContaining('tidy') });
    expect(model.requests()).toHaveLength(replies.length);
    expect(JSON.stringify(model.requests())).not.toContain('Rewritten');
  });
});

test("a global preset that answers while the workspace's presets cannot be read is named", async () => {
  const { model, world, chat, send } = await startChat({ 'ws/.agents/models.json': '{' });
  world.write({
    'app/config.toml': model.config.replace('[agent]', 'selected_model_preset = "quick"\n[agent]'),
    ...preset({ provider: 'openai-compatible', model: 'own', baseUrl: `${model.url}/v1` }, 'home/.agents'),
  });
  model.answer('Done.');
  await send();
  expect(noticesOf(chat)).toEqual([
    `info: The workspace's models.json cannot be read, so your own preset "quick" answers.`,
  ]);
});
