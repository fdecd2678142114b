import { setTimeout as delay } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { ThinkTagFilter } from '../../../electron/agent/built-in/model/think-tag.ts';
import { errorWithCode } from '../../support/errors.ts';
import { recordingServer } from '../../support/http.ts';
import { chatWith, json, strictChat } from '../../support/providers/index.ts';

const event = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ id: 'r', choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
const EVENTS = { 'content-type': 'text/event-stream' };

async function chatAnswered(provider, respond, options = {}) {
  const server = await recordingServer(({ url }, response) =>
    /^\/api\/(show|v1\/models)/.test(url) ? json(response, 200, { models: [] }) : respond(response),
  );
  return { ...server, ...(await chatWith(provider, server.url, options)) };
}

const PAGE = '<!DOCTYPE html><html><head><title>Sign in to the Wi-Fi</title></head><body>Welcome</body></html>';
const raw = JSON.stringify({ error: { message: 'Credit is too low' } });

test.each([
  [
    'xai',
    400,
    '{"code":"Client specified an invalid argument","error":"Incorrect API key"}',
    '(HTTP 400: Incorrect API key)',
  ],
  ['mistral', 400, '{"object":"error","message":"Invalid model: m"}', '(HTTP 400: Invalid model: m)'],
  ['mistral', 422, '{"message":{"detail":[{"loc":["body","x"],"msg":"Extra inputs"}]}}', 'body.x: Extra inputs'],
  [
    'openrouter',
    402,
    JSON.stringify({ error: { message: 'Provider returned error', metadata: { raw } } }),
    'credit. (HTTP 402: Credit is too low)',
  ],
  ['openai-compatible', 400, '[{"error":{"code":400,"message":"API key not valid"}}]', 'API key not valid'],
  ['openai-compatible', 403, 'Blocked by policy\n', '(HTTP 403: Blocked by policy)'],
  ['anthropic', 403, PAGE, '(HTTP 403: Sign in to the Wi-Fi)'],
  ['openai', 429, '{"error":{"message":"Quota exceeded","code":"insufficient_quota"}}', 'Quota exceeded'],
  ...['anthropic', 'google', 'openai', 'groq', 'mistral', 'openrouter', 'ollama'].flatMap((provider) => [
    [
      provider,
      200,
      PAGE,
      'a web page, such as a sign-in page. Check the base URL and the network. (Sign in to the Wi-Fi)',
    ],
    [provider, 200, '{"error":"No model is loaded"}', 'No model is loaded'],
  ]),
  ...['openai-compatible', 'openai', 'groq', 'deepseek', 'mistral', 'openrouter'].flatMap((provider) => [
    [
      provider,
      200,
      'data: {"error":{"message":"Out of memory","type":"invalid_request_error"}}\n\n',
      'failed: Out of memory',
    ],
    [provider, 200, 'data: {"error":"Out of memory"}\n\ndata: [DONE]\n\n', 'failed: Out of memory'],
  ]),
  [
    'ollama',
    200,
    '{"message":{"content":"Half"}}\n{"error":"The runner stopped"}\n',
    'Ollama failed: The runner stopped',
  ],
  ['ollama', 200, '{"message":{"content":"Half"}}\n{"messa', 'connection closed'],
  ['groq', 200, '', 'connection closed'],
  [
    'lmstudio',
    200,
    `${event({ content: 'Half' })}error: {"message":"Slot lost"}\n\ndata: [DONE]\n\n`,
    'failed: Slot lost',
  ],
  ['groq', 200, 'data: {"choices":[{"delta":{"content":"Hi"}}]}\n\n', 'try the provider openai-compatible'],
  ['groq', 400, '{"error":"`max_tokens` must be less than the `context_window`"}', 'rejected the request'],
  ['deepseek', 400, `{"error":"${'请求无效。'.repeat(200)}"}`, '(HTTP 400: 请求无效。'],
])("%s answers %i %s, and the user reads the provider's words", async (provider, status, body, words) => {
  const { send, requests } = await chatAnswered(provider, (response) => response.writeHead(status).end(body));
  expect((await send()).problem).toEqual({ code: 'model_failed', message: expect.stringContaining(words) });
  expect(requests.filter(({ body }) => /"(messages|contents)"/.test(body))).toHaveLength(1);
});

test.each(['openai-compatible', 'openai', 'groq', 'cerebras', 'deepseek', 'mistral', 'openrouter'])(
  'on %s, a stream that ends with [DONE] and no reason is whole, also with a call',
  async (provider) => {
    const call = { index: 0, id: 'abcdefghi', type: 'function', function: { name: 'list_files', arguments: '{}' } };
    const deltas = [{ tool_calls: [call] }, { content: 'All of it.' }];
    const { send } = await chatAnswered(provider, (response) =>
      response.end(`${event(deltas.shift())}data: [DONE]\n\n`),
    );
    expect(await send()).toMatchObject({ status: 'finished', text: 'All of it.' });
  },
);

test.each([
  [{ 'retry-after': '50' }, '', 'Waiting 50 s before attempt 2 of 3.'],
  [{ 'retry-after': '90' }, '', 'Waiting 90 s'],
  [{}, '{"error":{"details":[{"retryDelay":"37s"}]}}', 'Waiting 37 s'],
])('a wait is told at once, and Stop ends it: %j %s', async (headers, body, notice) => {
  const { chat, notices } = await chatAnswered('groq', (response) => response.writeHead(429, headers).end(body));
  const { result } = await chat.send('Go.');
  await vi.waitFor(() => expect(notices()[0]).toContain(`Groq is limiting requests. ${notice}`), 20_000);
  await chat.stop();
  expect((await result).status).toBe('stopped');
});

test('a wait of hours is not sat out', async () => {
  const { send } = await chatAnswered('groq', (response) => response.writeHead(429, { 'retry-after': '10800' }).end());
  expect((await send()).problem).toEqual(errorWithCode('model_failed', /limiting requests.*asks for a wait of 3 h/));
});

async function repeat(response, text, pause = 0) {
  while (!response.destroyed) {
    await new Promise((done) => response.write(text, done));
    await delay(pause);
  }
}

test.each([
  ['never answers', () => {}],
  ['sends only keep-alives', (response) => repeat(response.writeHead(200, EVENTS), ': alive\n\n', 10)],
  ['sends only empty events', (response) => repeat(response.writeHead(200, EVENTS), event({ content: '' }), 10)],
  ['stalls half way', (response) => response.writeHead(200, EVENTS).write(event({ content: 'Half' }))],
])('a model that %s is given up on', async (_what, respond) => {
  const { send } = await chatAnswered('openai-compatible', respond, { parameters: ['idle_timeout = 0.3'] });
  expect((await send()).problem).toEqual(errorWithCode('model_failed', /wrote nothing for 0.3 s.*idle_timeout/));
});

test.each(['content', 'reasoning_content'])(
  '%s that never ends is stopped, and is written a bounded number of times',
  async (field) => {
    const { send, chat, host } = await chatAnswered('openai-compatible', (response) =>
      repeat(response.writeHead(200, EVENTS), event({ [field]: 'on and on '.repeat(1000) }), 1),
    );
    const run = vi.spyOn(host.services.store, 'run');
    vi.useFakeTimers({ toFake: ['setTimeout'] });
    // Each chunk then comes after a save was due, as on a slow stream.
    const { problem } = await send('Go.', {
      onEvent: () => queueMicrotask(() => vi.isFakeTimers() && vi.advanceTimersByTime(250)),
    }).finally(vi.useRealTimers);
    expect(problem).toEqual(errorWithCode('model_failed', /passed 1,000,000 characters without ending/));
    expect(chat.items()[1].text).toHaveLength(field === 'content' ? 1_000_000 : 0);
    expect(run.mock.calls.flat().join('').length).toBeLessThan(7_000_000);
  },
);

test('an endless error is cut', async () => {
  const { send } = await chatAnswered('groq', (response) => repeat(response.writeHead(400), 'no '.repeat(100_000)));
  expect((await send()).problem).toEqual(
    errorWithCode('model_failed', /^Groq rejected the request\. \(HTTP 400: (no ){100,300}…\)$/),
  );
});

test('a leading <think> block is neither shown nor sent back', async () => {
  const { send, chat, replies, requests } = await strictChat('lmstudio');
  replies.push({ text: '\n<think>Hmm.</think>\n\nUse the <think> tag, and </think> after it.' });
  const text = 'Use the <think> tag, and </think> after it.';
  expect([(await send()).text, chat.items()[1].text]).toEqual([text, text]);
  await send();
  expect(requests[1].turns[1].text).toBe(text);
});

test.each([
  ['<think>a < b</think> Yes. ', true, 'Yes. '],
  ['<think></think>', true, ''],
  [' <b>No</b> <think>x</think>', true, ' <b>No</b> <think>x</think>'],
  ['<thi', false, '<thi'],
  ['<think> is a tag.', true, '<think> is a tag.'],
  ['<think>And so on, and', false, ''],
])('%j gives the same text however it is split', (whole, isComplete, text) => {
  return fc.assert(
    fc.property(fc.array(fc.nat(whole.length)), (cuts) => {
      const ends = [...cuts.toSorted((a, b) => a - b), whole.length];
      const filter = new ThinkTagFilter();
      const pieces = ends.map((end, index) => filter.push(whole.slice(ends[index - 1] ?? 0, end)));
      expect(pieces.join('') + filter.flush(isComplete)).toBe(text);
    }),
    { seed: 7 },
  );
});

test.each([
  ['an empty reason', `${event({ content: 'All.' }, '')}data: [DONE]\n\n`],
  ['a comment after its end', `${event({ content: 'All.' })}data: [DONE]\r\n\r\n: bye\n\n`],
])('a stream with %s is whole', async (_what, body) => {
  const { send } = await chatAnswered('openai-compatible', (response) => response.end(body));
  expect(await send()).toMatchObject({ status: 'finished', text: 'All.' });
});

test('a connection that breaks before any text is tried again', async () => {
  const answers = [
    (response) => response.writeHead(200, EVENTS).write(': wait\n\n', () => response.destroy()),
    (response) => response.end(event({ content: 'All.' }, 'stop')),
  ];
  const { send } = await chatAnswered('groq', (response) => answers.shift()(response));
  expect((await send()).text).toBe('All.');
});
