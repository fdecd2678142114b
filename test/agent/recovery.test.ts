import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { calls, says, script, startChat, systemOf } from '../support/agent.ts';
import { errorWithCode } from '../support/errors.ts';
import { recordingServer } from '../support/http.ts';
import { config } from '../support/resolution.ts';
import { scratchWorld } from '../support/scratch.ts';
import { CLI } from '../support/world.ts';

const said = (request) => request.messages.filter(({ role }) => role !== 'system').map(({ content }) => content);
const failure = (status, message = 'No.') => ({ error: { message }, status });

test('after a 401 the message is kept, and a retry answers it', async () => {
  const { model, chat, send, requests } = await startChat();
  script(model, [failure(401), says('Hello.')]);
  expect(await send('Hi.')).toMatchObject({
    status: 'failed',
    problem: errorWithCode('model_failed', 'refused the key'),
  });
  expect((await (await chat.retry()).result).text).toBe('Hello.');
  expect(said(requests()[1])).toEqual(['Hi.']);
});

test.each([429, 500])('a passing %i is tried again', async (status) => {
  const { model, send } = await startChat();
  script(model, [failure(status), says('Hello.')]);
  expect((await send()).text).toBe('Hello.');
});

test.each([
  [429, 'limiting requests'],
  [500, 'had a server error'],
])('a lasting %i is named', async (status, message) => {
  const { url } = await recordingServer((_request, response) =>
    response.writeHead(status, { 'retry-after-ms': '1' }).end(),
  );
  const world = scratchWorld(config('[agent]', 'provider = "ollama"', 'model = "m"', `parameters.base_url = "${url}"`));
  expect(await world.run(['run', 'Hi.'])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});

test('a stream that is cut keeps what came, and a retry starts the answer again', async () => {
  const { model, chat, send, requests } = await startChat();
  model.mock.on({ sequenceIndex: 0 }, says('one two three four five six'), {
    chunkSize: 4,
    latency: 30,
    truncateAfterChunks: 4,
  });
  model.answer('Whole.');
  expect((await send('Hi.')).problem).toEqual(errorWithCode('model_failed', /connection closed/));
  expect(chat.items()[1]).toMatchObject({ state: 'cut', text: expect.stringMatching(/^one /) });
  expect((await (await chat.retry()).result).text).toBe('Whole.');
  expect(said(requests()[1])).toEqual(['Hi.']);
});

test.each([
  ['groq', '{"choices":[{"index":0,"delta":{"content":"Half"}}]}'],
  ['openai', '{"choices":[{"index":0,"delta":{"content":"Half"}}]}'],
  ['google', '{"candidates":[{"content":{"parts":[{"text":"Half"}]}}]}'],
  [
    'anthropic',
    '{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}\n\ndata: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Half"}}',
  ],
])('a stream from %s that ends cleanly but early is no finished answer', async (provider, data) => {
  const { url } = await recordingServer((_request, response) =>
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(`data: ${data}\n\n`),
  );
  const world = scratchWorld(
    config('[agent]', `provider = "${provider}"`, 'model = "m"', `parameters.base_url = "${url}"`),
  );
  expect(await world.run(['run', 'Hi.'])).toMatchObject({
    code: 1,
    stdout: 'Half\n',
    stderr: expect.stringContaining('connection closed'),
  });
});

test('malformed and wrong arguments go back to the model', async () => {
  const { model, send, requests } = await startChat();
  script(model, [calls(['read_file', '{"path": "a'], ['read_file', { file: 1 }]), says('Sorry.')]);
  expect((await send()).text).toBe('Sorry.');
  expect(said(requests()[1]).slice(-2)).toEqual([
    expect.stringContaining('not a valid JSON object'),
    expect.stringContaining('path'),
  ]);
});

function limitContext(model, characters) {
  model.mock.on({ predicate: () => true }, (request) => {
    if (said(request).join('').length > characters)
      return failure(400, "This model's maximum context length is 2000 tokens.");
    return says(systemOf(request).startsWith('Summarize') ? 'They spoke of letters.' : 'Noted.');
  });
}

test('a history that outgrows the context is compacted, and the transcript keeps all of it', async () => {
  const { model, chat, send, requests } = await startChat();
  limitContext(model, 8000);
  const messages = ['a', 'b', 'c'].map((letter) => letter.repeat(3000));
  for (const message of messages) expect((await send(message)).status).toBe('finished');
  expect(said(requests().at(-1))).toEqual([expect.stringContaining(`They spoke of letters.\n\n${messages[2]}`)]);
  expect(
    chat
      .items()
      .filter(({ type }) => type === 'user')
      .map(({ text }) => text),
  ).toEqual(messages);
});

test('one message that can never fit says so, and the session can go on', async () => {
  const { model, send } = await startChat();
  limitContext(model, 8000);
  expect((await send('a'.repeat(20_000))).problem.code).toBe('context_full');
  expect((await send('Shorter, then.')).status).toBe('finished');
});

test('with context_window set, it compacts before a server can drop anything', async () => {
  const { model, world, chat, send } = await startChat();
  world.write({ 'app/config.toml': `${model.config.replace(' }', ', context_window = 2000 }')}tools = []` });
  limitContext(model, Number.POSITIVE_INFINITY);
  for (const letter of 'abc') await send(letter.repeat(3000));
  expect(chat.items().filter(({ type }) => type === 'summary')).toHaveLength(1);
});

test('after kill -9 in the middle of a tool call, the session opens and goes on', async () => {
  const { model, world, chats, id, requests } = await startChat();
  script(model, [calls(['shell', { command: 'echo $$ > pid; sleep 600' }]), says('Going on.')]);
  const child = spawn(process.execPath, [CLI, 'run', 'Wait.', '--session', id, '--allow', 'shell'], {
    cwd: world.ws,
    env: world.env,
  });
  await vi.waitFor(() => expect(world.read('ws/pid')).toMatch(/\d\n/), 20_000);
  await expect(chats.chat(id).send('Me too.')).rejects.toMatchObject({ code: 'busy' });
  child.kill('SIGKILL');
  await once(child, 'exit');

  expect((await chats.open(id)).items).toContainEqual(expect.objectContaining({ tool: 'shell', state: 'interrupted' }));
  expect(await world.run(['run', 'And now?', '--session', id])).toMatchObject({ code: 0, stdout: 'Going on.\n' });
  expect(said(requests()[1]).filter(Boolean)).toEqual([
    'Wait.',
    expect.stringContaining('interrupted'),
    '(No answer was given here.)',
    'And now?',
  ]);
  await vi.waitFor(() => expect(() => process.kill(Number(world.read('ws/pid')), 0)).toThrow(), 10_000);
});

test('a server that cannot start is named once, and the run goes on', async () => {
  const mcpServers = { docs: { command: 'docs', env: { KEY: '${UNSET}' } } };
  const { model, chat, send } = await startChat({ 'home/.agents/mcp.json': { json: { mcpServers } } });
  script(model, [says('Done.')]);
  expect((await send()).text).toBe('Done.');
  expect(chat.items().find(({ type }) => type === 'notice').text).toBe(
    'Some tools are left out. MCP server "docs": The variable UNSET is not set.',
  );
});
