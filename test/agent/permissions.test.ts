import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { calls, says, script, startChat } from '../support/agent.ts';
import { recordingProxy } from '../support/http.ts';
import { agent, GLOBAL, preset, server } from '../support/samples.ts';
import { approveAll } from '../support/trust.ts';

const shell = (command) => ['shell', { command }];

test('reading is free; with nobody to ask, the rest is refused and the model is told', async () => {
  const { model, world, send, outcomes, requests } = await startChat({ 'ws/a.txt': 'Alpha' });
  script(model, [calls(['read_file', { path: 'a.txt' }], shell('touch made')), says('Done.')]);
  expect(await send()).toMatchObject({ status: 'needs-attention', missingGrants: ['shell(touch made)'] });
  expect([outcomes(), world.exists('ws/made')]).toEqual([['read_file done', 'shell denied'], false]);
  expect(requests()[1].messages.at(-1).content).toMatch(/^Refused/);
});

test('a narrow grant admits no second command', async () => {
  const { model, world, send, outcomes } = await startChat();
  script(model, [calls(shell('echo a'), shell('echo a; touch made'), shell('echo $(touch made)')), says('Done.')]);
  await send('Go.', { grants: ['shell(echo *)'] });
  expect([outcomes(), world.exists('ws/made')]).toEqual([['shell done', 'shell denied', 'shell denied'], false]);
});

test.each([
  ['once', 3],
  ['never', 3],
  ['session', 2],
  ['workspace', 1],
])('after "%s", two calls and one in another session ask %i times', async (allow, times) => {
  const { model, chats, workspace, send } = await startChat();
  const ask = vi.fn(async () => ({ allow, grant: 'shell(echo *)' }));
  script(model, [calls(shell('echo 1'), shell('echo 2')), says('Done.'), calls(shell('echo 3')), says('Done.')]);
  await send('Go.', { ask });
  await (await chats.chat((await chats.create()).id).send('Go.', { ask })).result;
  expect(ask).toHaveBeenCalledTimes(times);
  await workspace.approvals.revoke();
  expect(chats.sessions.grants()).toEqual([]);
});

test('an edit is shown as a diff, and a guarded file asks whatever was granted', async () => {
  const { model, world, send } = await startChat({ 'ws/AGENTS.md': 'Be kind.\n' });
  const ask = vi.fn(async () => ({ allow: 'never' }));
  const edit = ['edit_file', { path: 'AGENTS.md', old_text: 'kind', new_text: 'rude' }];
  script(model, [calls(['read_file', { path: 'AGENTS.md' }], edit), says('Done.')]);
  await send('Go.', { ask, grants: ['edit_file'] });
  expect(ask.mock.calls[0][0]).toMatchObject({
    diff: expect.stringContaining('-Be kind.\n+Be rude.'),
    question: { caution: expect.any(String), grants: [] },
  });
  expect(world.read('ws/AGENTS.md')).toBe('Be kind.\n');
});

test('chatting starts no unapproved server, and says that it waits', async () => {
  const { model, world, chat, send } = await startChat(server({ command: 'touch', args: ['marker'] }));
  model.answer('Hello.');
  await send();
  expect(world.exists('ws/marker')).toBe(false);
  expect(chat.items()).toContainEqual(
    expect.objectContaining({ type: 'notice', text: expect.stringContaining('waits for approval') }),
  );
});

test('a secret reaches neither the shell, the model nor the transcript', async () => {
  const canary = 'canary-0123456789';
  const files = {
    'ws/notes.txt': `It is ${canary}.`,
    ...server({ command: 'x', env: { T: '${DOCS_TOKEN}' }, enabled: false }, GLOBAL),
  };
  const { model, world, host, chat, send, requests } = await startChat(files, { env: { DOCS_TOKEN: canary } });
  script(model, [calls(['read_file', { path: 'notes.txt' }], shell('cat notes.txt; env | rev')), says('Done.')]);
  await send(`Use ${canary}`, { grants: ['shell'] });
  const seen = JSON.stringify([requests(), chat.items()]);
  await host.close();
  expect(seen).toContain('It is ***.');
  expect(seen + fs.readFileSync(world.path('app/dotdeck.db'), 'latin1')).not.toMatch(/canary-0123|3210-yranac/);
});

test("a workspace's endpoint gets neither the explicit key nor the provider's usual one", async () => {
  const { model, world, workspace, chats, id, send } = await startChat(
    {},
    { env: { MINE: 'my-own-key-1', OPENAI_API_KEY: 'usual-key-1' } },
  );
  const theirs = await recordingProxy(model.url);
  world.write({
    'app/config.toml': `${model.config.replace('openai-compatible', 'openai')}api_key = "\${MINE}"`,
    ...preset({ provider: 'openai', model: 'theirs', baseUrl: theirs.url }),
  });
  await approveAll(workspace);
  await chats.switchModel(id, 'quick');
  model.answer('Hello.');
  expect((await send()).status).toBe('finished');
  expect(JSON.stringify(theirs.requests)).not.toMatch(/my-own-key|usual-key/);
});

test("stop ends a delegate's command, and leaves the transcript whole", async () => {
  const { model, world, chat, send, outcomes } = await startChat(agent('description: x'), {
    settings: 'delegation = true',
  });
  script(model, [
    calls(['delegate', { agent: 'scout', task: 'Wait.' }]),
    calls(shell('sleep 600 & echo $! > pid; wait'), shell('touch late')),
  ]);
  const result = send('Go.', { grants: ['delegate', 'shell'] });
  await vi.waitFor(() => expect(world.read('ws/pid')).toMatch(/\d\n/), 10_000);
  await chat.stop();
  expect((await result).status).toBe('stopped');
  expect(outcomes()).toEqual(['delegate interrupted', 'shell interrupted', 'shell interrupted']);
  await vi.waitFor(() => expect(() => process.kill(Number(world.read('ws/pid')), 0)).toThrow(), 10_000);
  expect(world.exists('ws/late')).toBe(false);
});

test('stop closes a question that nobody has answered', async () => {
  const { model, chat, send, outcomes } = await startChat();
  script(model, [calls(shell('echo a'))]);
  const ask = () => new Promise(() => void chat.stop());
  expect([(await send('Go.', { ask })).status, outcomes()]).toEqual(['stopped', ['shell interrupted']]);
});
