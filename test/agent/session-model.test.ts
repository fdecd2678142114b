import { describe, expect, test } from 'vitest';
import { calls, says, script, startChat } from '../support/agent.ts';
import { agent, GLOBAL, preset } from '../support/samples.ts';
import { scratchModel } from '../support/scratch.ts';
import { skill } from '../support/world.ts';

const REFUSED = { error: { message: 'No.' }, status: 401 };
const CHANGED = { code: 'model_changed' };

async function start(files?, options?) {
  const [started, other] = await Promise.all([startChat(files, options), scratchModel()]);
  other.answer('From the other.');
  return { ...started, other, configure: (text) => started.world.write({ 'app/config.toml': text }) };
}

describe.each([
  ['answered', says('Yes.')],
  ['failed', REFUSED],
])('after a first turn that %s', (_name, first) => {
  test.each([
    ['provider', ({ other }) => other.config.replace('openai-compatible', 'ollama')],
    ['address', ({ other }) => other.config],
    ['path', ({ model }) => model.config.replace('/v1', '/other/v1')],
  ])('another %s gets nothing: no message, retry or summary', async (_what, changed) => {
    const started = await start();
    const { model, other, chats, chat, id, send, configure } = started;
    script(model, [first]);
    await send('Private.');
    const { length } = chat.items();
    configure(changed(started));
    for (const act of [send, () => chat.retry(), () => chat.compact()])
      await expect(act()).rejects.toMatchObject(CHANGED);
    expect([model.requests().length, other.requests(), chat.items().length]).toEqual([1, [], length]);
    expect((await chats.open(id)).modelChange.from).toBe(
      `mock-model (openai-compatible at ${new URL(model.url).host})`,
    );

    configure(model.config);
    model.answer('Again.');
    expect((await send()).text).toBe('Again.');
  });
});

test('the command says how to switch, and then goes on', async () => {
  const { model, other, world, id, send, configure } = await start();
  model.answer('Yes.');
  await send();
  configure(other.config);
  const run = (...more) => world.run(['run', 'More.', '--session', id, ...more]);
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringMatching(/Nothing was sent.*--switch-model/) });
  expect(await run('--switch-model')).toMatchObject({ code: 0, stdout: 'From the other.\n' });
  expect((await run()).code).toBe(0);
});

test('a name that never answered is neither kept nor replaced unasked', async () => {
  const { model, chats, id, send, requests, configure } = await start();
  script(model, [REFUSED, says('Yes.')]);
  await send();
  configure(model.config.replace('mock-model', 'fixed'));
  await expect(send()).rejects.toMatchObject(CHANGED);
  await chats.switchModel(id, null);
  await send();
  expect(requests().map((request) => request.model)).toEqual(['mock-model', 'fixed']);
});

test.each([
  ['that the session picked', { presetId: 'quick' }],
  ['of its agent', { agentId: 'scout' }],
])('an edit of the preset %s redirects nothing', async (_name, choice) => {
  const at = (baseUrl) => preset({ provider: 'openai-compatible', model: 'small', baseUrl }, GLOBAL);
  const { model, other, world, send } = await start({ ...at(undefined), ...agent('model: quick') }, { choice });
  model.answer('Yes.');
  await send();
  world.write(at(`${other.url}/v1`));
  await expect(send()).rejects.toMatchObject(CHANGED);
  expect(other.requests()).toEqual([]);
});

test('selecting a preset moves no session, and a variable in the address cannot either', async () => {
  const { model, other, world, id, configure } = await start();
  model.answer('Yes.');
  world.write(preset({ provider: 'ollama', model: 'small', baseUrl: other.url }, GLOBAL));
  const config = model.config.replace(model.url, '${WHERE}');
  const run = async (WHERE) => (await world.run(['run', 'Hi.', '--session', id], { env: { WHERE } })).stdout;
  configure(config);
  await run(model.url);
  configure(config.replace('[agent]', 'selected_model_preset = "quick"\n[agent]'));
  expect([await run(model.url), await run(other.url), other.requests()]).toEqual(['Yes.\n', '', []]);
});

test('an imported session goes only where it went before', async () => {
  const { model, other, chats, id, send, configure } = await start();
  model.answer('Yes.');
  await send();
  const copy = chats.chat((await chats.import(await chats.export(id))).id);
  configure(other.config);
  await expect(copy.send('More.')).rejects.toMatchObject(CHANGED);
  configure(model.config);
  expect((await (await copy.send('More.')).result).status).toBe('finished');
});

test.each([
  ['with a model but no address', says('Yes.'), '', { provider: 'openai-compatible', model: 'mock-model' }],
  ['with no model, after a failure', REFUSED, null, null],
])('a session as version 0.1.0 stored it, %s, is held to its last request', async (_name, first, presetId, stored) => {
  const { model, other, chats, id, send, configure } = await start();
  script(model, [first, says('Again.')]);
  await send();
  chats.sessions.setModel(id, presetId, stored);
  configure(other.config.replace(other.url, 'https://models.example'));
  await expect(send()).rejects.toMatchObject(CHANGED);
  expect((await chats.open(id)).session.model.model).toBe('mock-model');
  configure(model.config);
  expect([(await send()).text, other.requests()]).toEqual(['Again.', []]);
});

test("a skill is told the reasoning effort of the session's model, however it is loaded", async () => {
  const files = { 'ws/.agents/skills/think/SKILL.md': skill('Thinks.', 'Effort: ${CLAUDE_EFFORT}.') };
  const { model, world, send, requests } = await startChat(files);
  world.write({ 'app/config.toml': model.config.replace('parameters = {', '$& reasoning_effort = "low",') });
  script(model, [calls(['skill', { name: 'think' }]), says('Done.')]);
  await send('/think');
  const loaded = requests()[1].messages.filter(({ content }) => content?.includes('Effort: low.'));
  expect(loaded.map(({ role }) => role)).toEqual(['user', 'tool']);
});
