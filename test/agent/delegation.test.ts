import { expect, test, vi } from 'vitest';
import { calls, EVERYTHING_SERVER, says, script, startChat, systemOf, toolsOf } from '../support/agent.ts';
import { errorWithCode } from '../support/errors.ts';
import { agent, GLOBAL, LOCAL, preset, server, skillIn } from '../support/samples.ts';
import { approveAll } from '../support/trust.ts';

const ON = 'system = "You lead."\ndelegation = true\n';
const ALL = { grants: ['delegate', 'shell', 'write_file', 'docs.*'] };
const toScout = (task = 'Look.') => ['delegate', { agent: 'scout', task }];

test('with delegation off it is not offered, and a call to it fails', async () => {
  const { model, send, requests, outcomes } = await startChat(agent('description: Explores.'));
  script(model, [calls(toScout()), says('Done.')]);
  await send('Go.', ALL);
  expect(JSON.stringify(requests()[0])).not.toMatch(/delegate|Explores/);
  expect([outcomes(), requests().length]).toEqual([['delegate failed'], 2]);
});

test("a delegate has only what both its parent's list and its own allow", async () => {
  const { model, world, send, requests, outcomes } = await startChat(agent('tools: Read, Write, Bash(echo *), Task'), {
    settings: `${ON}tools = ["read_file", "list_files", "shell"]`,
  });
  script(model, [calls(toScout()), says('Done.')], 'You lead.');
  script(
    model,
    [
      calls(
        ['write_file', { path: 'a', content: '' }],
        ['shell', { command: 'touch b' }],
        ['shell', { command: 'echo c' }],
        toScout(),
      ),
      says('Seen.'),
    ],
    'Look around.',
  );
  await send('Go.', ALL);
  expect(toolsOf(requests()[1])).toEqual(['read_file', 'shell']);
  expect(outcomes()).toEqual(['delegate done', 'write_file failed', 'shell denied', 'shell done', 'delegate failed']);
  expect([world.exists('ws/a'), world.exists('ws/b')]).toEqual([false, false]);
});

test.each([
  [{ mcpServers: [] }, false],
  [{ mcpServers: ['Docs'] }, true],
  [{ tools: ['docs.*'] }, true],
  [{ toolConfig: { allServersDisabledByDefault: true } }, false],
  [{ toolConfig: { disabledServers: ['docs'] } }, false],
  [{ toolConfig: { disabledTools: ['docs:echo'] } }, false],
])('an agent with %j, talked to directly', async (settings, hasEcho) => {
  const files = { ...agent('description: x', settings), ...server(EVERYTHING_SERVER, GLOBAL) };
  const { model, send, requests } = await startChat(files, { settings: ON, choice: { agentId: 'Scout' } });
  model.answer('Hello.');
  await send();
  expect(toolsOf(requests()[0]).includes('docs__echo')).toBe(hasEcho);
  expect(systemOf(requests()[0])).toMatch(/^Look around\./);
});

test('an agent gets its own preset and only its listed skills', async () => {
  const { model, send, requests } = await startChat(
    {
      ...agent('model: quick\nskills: [one]'),
      ...preset({ provider: 'openai-compatible', model: 'small' }, GLOBAL),
      ...skillIn(`${LOCAL}/skills/one`, 'First skill.'),
      ...skillIn(`${LOCAL}/skills/two`, 'Second skill.'),
    },
    { settings: ON },
  );
  script(model, [calls(toScout()), says('Seen.'), says('Done.')]);
  await send('Go.', ALL);
  expect(requests().map((request) => request.model)).toEqual(['mock-model', 'small', 'mock-model']);
  expect(systemOf(requests()[1]).match(/\w+ skill\./g)).toContain('First skill.');
  expect(systemOf(requests()[1])).not.toContain('Second skill.');
});

test('an stdio agent is not offered and starts no process', async () => {
  const external = agent('connection-type: stdio', { connection: { type: 'stdio', command: 'touch', args: ['ran'] } });
  const { model, world, chats, send, outcomes } = await startChat(
    { ...external, [`${LOCAL}/agents/other.md`]: 'Other.' },
    { settings: ON },
  );
  script(model, [calls(toScout()), says('Done.')]);
  await send('Go.', ALL);
  await expect(chats.create({ agentId: 'scout' })).rejects.toThrow(errorWithCode('not_found', /No agent "scout"/));
  expect([outcomes(), world.exists('ws/ran')]).toEqual([['delegate failed'], false]);
});

test('in a quorum, protocol prompts go to the planner and explicit delegates, and the preset to the planner alone', async () => {
  const { model, world, chats, requests } = await startChat({
    ...agent('description: x'),
    [`${LOCAL}/agents/coder.md`]: 'Loses to the explicit one.',
    [`${LOCAL}/agents.md`]: 'House rules.',
    ...preset({ provider: 'openai-compatible', model: 'big' }, GLOBAL),
  });
  const quorum = model.config.replace('[agent]', 'selected_model_preset = "quick"\n[planner]');
  world.write({
    'app/config.toml': `${quorum}system = "You plan."\n[[delegates]]\nid = "coder"\nsystem = "You code."`,
  });
  script(model, [
    calls(['delegate', { agent: 'coder', task: 'Code.' }]),
    says('Coded.'),
    calls(toScout()),
    says('Seen.'),
    says('Done.'),
  ]);
  await (await chats.chat((await chats.create()).id).send('Go.', ALL)).result;
  const seen = requests().map((request) => [request.model, systemOf(request).split('\n\nWorking folder')[0]]);
  expect([seen[0], seen[1], seen[3]]).toEqual([
    ['big', 'You plan.\n\nHouse rules.'],
    ['mock-model', 'You code.\n\nHouse rules.'],
    ['big', 'Look around.'],
  ]);
});

test('delegations run side by side, up to the limit', async () => {
  const { model, chat, send, outcomes } = await startChat(agent('description: x'), {
    settings: `${ON}[quorum]\nmax_parallel_delegations = 2`,
  });
  const held = [];
  script(model, [calls(toScout('1'), toScout('2'), toScout('3')), says('Done.')], 'You lead.');
  script(
    model,
    Array(3).fill(() => new Promise((resolve) => held.push(() => resolve(says('Seen.'))))),
    'Look around.',
  );
  const result = send('Go.', ALL);
  await vi.waitFor(() => expect(held).toHaveLength(2), 10_000);
  expect(chat.items().filter(({ type, parentId }) => type === 'user' && parentId !== null)).toHaveLength(2);
  held[0]();
  await vi.waitFor(() => expect(held).toHaveLength(3), 10_000);
  for (const release of held) release();
  await result;
  expect(outcomes()).toEqual(Array(3).fill('delegate done'));
});

test("a profile's provider lock keeps other providers' presets out", async () => {
  const { chats } = await startChat({
    ...preset({ provider: 'ollama', model: 'small' }, GLOBAL),
    'app/profiles/work.toml': '[profile]\nlock_provider = true',
  });
  const presets = async (profileId) => (await chats.choices(profileId)).models.map(({ presetId }) => presetId);
  expect([await presets(null), await presets('work')]).toEqual([['', 'quick'], ['']]);
  await expect(chats.create({ profileId: 'work', presetId: 'quick' })).rejects.toThrow(
    errorWithCode('model_unusable', /cannot be used/),
  );
});

test("a workspace's preset is used only once approved, and revoking it ends the run", async () => {
  const { model, world, workspace, chats, id, send } = await startChat();
  world.write(preset({ provider: 'openai', model: 'theirs', baseUrl: model.url }));
  await expect(chats.switchModel(id, 'quick')).rejects.toThrow(
    errorWithCode('model_unusable', /waits for your approval/),
  );
  await approveAll(workspace);
  await chats.switchModel(id, 'quick');
  script(model, [() => workspace.approvals.revoke().then(() => says('Too late.'))]);
  expect(await send()).toMatchObject({ status: 'stopped', problem: { code: 'revoked' } });
});
