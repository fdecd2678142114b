import * as fc from 'fast-check';
import { encode } from 'gpt-tokenizer';
import { describe, expect, test } from 'vitest';
import { cutToTokens } from '../../../electron/agent/built-in/context-window.ts';
import { estimateTokens } from '../../../electron/base/tokens.ts';
import { errorWithCode } from '../../support/errors.ts';
import { recordingServer } from '../../support/http.ts';
import { chatCompletions } from '../../support/providers/formats.ts';
import { chatWith, json, listedServers, strictChat } from '../../support/providers/index.ts';
import { LOCAL } from '../../support/samples.ts';
import { markdown, skill } from '../../support/world.ts';

const CODE = Array.from(
  { length: 430 },
  (_, line) => `export const value${line} = compute(${line}, "some text");`,
).join('\n');
const CHINESE = '我们需要在下周之前完成数据库迁移，并且确保所有用户的数据不会丢失。';
const readsCode = { calls: [['read_file', { path: 'code.ts' }]] };
const files = { 'ws/code.ts': CODE };

describe('Ollama', () => {
  test('as it comes, gets the question and a whole file', async () => {
    const { send, replies, requests, notices } = await strictChat('ollama', { files });
    replies.push(readsCode);
    expect((await send('What is in code.ts?')).status).toBe('finished');
    const { body, turns, tokens } = requests.at(-1);
    expect(body).toMatchObject({ truncate: false, shift: false, options: { num_ctx: 32_768 } });
    expect(body.messages.at(-1)).toMatchObject({
      tool_name: 'read_file',
      content: expect.stringContaining('value429'),
    });
    expect([turns[0].text, tokens > 4096, notices()]).toEqual(['What is in code.ts?', true, []]);
  });

  test.each([
    ["the model's maximum", { window: 8192 }, 8192],
    ['context_window', { parameters: ['context_window = 65536'] }, 65_536],
    ['num_ctx', { parameters: ['num_ctx = 16000'] }, 16_000],
    ['context_window, up to the maximum', { window: 8192, parameters: ['context_window = 65536'] }, 8192],
    ["a Modelfile's longer context", { described: { parameters: 'stop  "x"\nnum_ctx    49152' } }, 49_152],
    ["no Modelfile's shorter one", { described: { parameters: 'num_ctx    2048' } }, 32_768],
  ])('num_ctx follows %s', async (_what, options, length) => {
    const { send, requests } = await strictChat('ollama', options);
    await send();
    expect(requests[0].body.options.num_ctx).toBe(length);
  });

  test('where memory is short, the context is halved until the model loads', async () => {
    const rules = [(_request, { options }) => options.num_ctx > 8192 && 'model requires more system memory (9.8 GiB)'];
    const { send, requests, notices } = await strictChat('ollama', { rules });
    expect((await send()).status).toBe('finished');
    expect(requests.map(({ body }) => body.options.num_ctx)).toEqual([32_768, 16_384, 8192]);
    expect(notices()[0]).toMatch(/too little memory for a context of 32,768 tokens.*context_window/);
  });

  test('a message that is too long only by the estimate is left to the server', async () => {
    const { send, requests } = await strictChat('ollama', { window: 8192 });
    expect([(await send('a b '.repeat(4000))).status, requests.length]).toEqual(['finished', 1]);
  });

  test('a model with no tools goes on without them or their catalogues, and says so once', async () => {
    const { send, state, replies, requests, notices } = await strictChat('ollama', {
      files: { ...files, [`${LOCAL}/skills/release/SKILL.md`]: skill('Ships a version.', 'Tag it.') },
    });
    replies.push(readsCode);
    await send('Read it.');
    state.capabilities = ['completion'];
    for (const text of ['hi', 'again']) expect((await send(text)).status).toBe('finished');
    const { tools, system, turns } = requests.at(-1);
    expect([tools, system.includes('Ships a version.')]).toEqual([[], false]);
    expect(turns[2]).toMatchObject({ role: 'user', text: expect.stringContaining('value429') });
    expect(notices()).toEqual([expect.stringContaining('m takes no tools')]);
  });

  test('gets what a reference in a schema names, since it drops references', async () => {
    const inputSchema = { type: 'object', properties: { a: { $ref: '#/$defs/a' } }, $defs: { a: { enum: ['x'] } } };
    const { send, requests } = await strictChat('ollama', {
      files: listedServers({ docs: [{ name: 't', inputSchema }] }),
    });
    await send();
    expect(requests[0].tools.at(-1).schema).toEqual({ type: 'object', properties: { a: { enum: ['x'] } } });
  });
});

describe('LM Studio', () => {
  test('a name that it does not list has the context of the chat model that is loaded', async () => {
    const { send, notices } = await strictChat('lmstudio', { model: 'local-model' });
    expect([(await send()).status, notices()]).toEqual(['finished', []]);
  });

  test('with too short a context, nothing is sent and the advice is to load it longer', async () => {
    const { send, requests } = await strictChat('lmstudio', { window: 1024 });
    expect((await send('hi')).problem).toEqual({
      code: 'context_full',
      message: expect.stringMatching(
        /1,024 tokens of context, which leaves no room.*load the model in LM Studio with a longer/,
      ),
    });
    expect(requests).toEqual([]);
  });

  test('an answer from a model that was loaded too short for the request is discarded', async () => {
    const described = { isLoaded: false, cuts: true };
    const { send, chat, notices } = await strictChat('lmstudio', { window: 8192, described });
    expect((await send(CODE.repeat(2))).problem).toEqual(
      errorWithCode('context_full', /load the model in LM Studio.*context of 8,192/),
    );
    expect(chat.items().find(({ type }) => type === 'answer').state).toBe('replaced');
    expect(notices()[0]).toMatch(/is discarded/);
  });

  test('the length that the first request loaded limits the results of that turn', async () => {
    const described = { isLoaded: false, cuts: true };
    const { send, replies, requests } = await strictChat('lmstudio', { window: 8192, described, files });
    replies.push(readsCode, readsCode, readsCode);
    expect((await send('What is in code.ts?')).status).toBe('finished');
    expect(requests.filter(({ isCut }) => isCut)).toEqual([]);
    expect(requests.at(-1).turns[0].text).toMatch(/They talked\..*word for word:\nWhat is in code\.ts\?/s);
    expect(requests.at(-1).turns.at(-1).text).toContain('value1 =');
  });

  test.each(['lmstudio', 'ollama'])(
    '%s with only its OpenAI-compatible API is used, with a notice',
    async (provider) => {
      const { url } = await recordingServer(({ url }, response) =>
        url.startsWith('/api/')
          ? json(response, provider === 'ollama' ? 401 : 200, { error: 'Unexpected endpoint or method.' })
          : response.end(chatCompletions().write({ text: 'Hello.', calls: [] }, 5)),
      );
      const { send, notices } = await chatWith(provider, url);
      expect((await send()).text).toBe('Hello.');
      expect(notices()).toEqual([expect.stringMatching(/Unexpected endpoint.*can drop the start.*context_window/)]);
    },
  );
});

describe('with context_window set', () => {
  const silentServer = (window: number, options = {}) =>
    strictChat('a host like Groq', {
      window,
      described: { cuts: true },
      parameters: [`context_window = ${window}`],
      ...options,
    });

  test('tools that leave little room are named, and a result is cut to what is left', async () => {
    const wordy = [{ name: 't', description: 'It does a great many things. '.repeat(200) }];
    const { send, replies, requests, notices } = await silentServer(4096, {
      files: { ...files, ...listedServers({ docs: wordy }) },
    });
    replies.push(readsCode);
    expect((await send('What is in code.ts?')).status).toBe('finished');
    expect(requests.map(({ isCut }) => isCut)).toEqual([false, false]);
    expect(requests[1].turns[2].text).toMatch(/^1\texport.*;\n\[Cut to fit your context/s);
    expect(notices()).toEqual([
      expect.stringMatching(/^The prompt and the tools take about [\d,]+ of the model's 4,096 tokens.*no room/),
      expect.stringContaining('only part of the result of read_file code.ts'),
    ]);
  });

  test('long turns in Chinese are compacted in time', async () => {
    const { send, requests, summaries } = await silentServer(8192);
    for (let turn = 0; turn < 5; turn += 1) expect((await send(CHINESE.repeat(70))).status).toBe('finished');
    expect([summaries().length > 0, requests.filter(({ isCut }) => isCut)]).toEqual([true, []]);
  });

  test.each(['anthropic', 'google', 'groq', 'ollama'])('the usage that %s reports counts, once', async (name) => {
    const { send, replies, summaries } = await strictChat(name, { parameters: ['context_window = 8192'] });
    replies.push({ text: 'One.', tokens: 6000 }, { text: 'Two.', tokens: 7500 });
    const counts = [];
    for (const text of ['a', 'b', 'c', 'd']) counts.push((await send(text)) && summaries().length);
    expect(counts).toEqual([0, 0, 1, 1]);
  });

  test('a message that can never fit costs no history', async () => {
    const { send, requests, summaries } = await silentServer(8192);
    await send('Short.');
    expect((await send(CODE.repeat(3))).problem.code).toBe('context_full');
    expect([summaries(), requests.length]).toEqual([[], 1]);
  });

  test('a summary that would free nothing is not made again and again', async () => {
    const { send, replies, summaries, notices } = await silentServer(8192);
    replies.push(...Array(4).fill({ text: 'Hi.', tokens: 7200 }));
    for (const text of 'abcd') await send(text);
    expect([summaries().length, notices()]).toEqual([1, [expect.stringContaining('leave almost no room')]]);
  });

  test("a summary is not held to the user's max_tokens, and one that fails ends no turn", async () => {
    const parameters = ['context_window = 8192', 'max_tokens = 300', 'stop = "."'];
    const { send, state, replies, requests, notices } = await silentServer(8192, { parameters });
    state.summary = { text: 'They', stop: 'length' };
    replies.push({ text: 'Hi', tokens: 7200 });
    for (const text of 'ab') expect((await send(text)).status).toBe('finished');
    expect([requests[1].body.max_tokens, requests[1].body.stop]).toEqual([2048, undefined]);
    expect(notices()).toEqual([expect.stringMatching(/could not be compacted.*cut short/)]);
  });

  test('a value that has since become a secret is masked for the summary too', async () => {
    const { send, chat, host, requests } = await silentServer(8192);
    await send('It is canary-4242-value.');
    host.services.environment.redactor.add('canary-4242-value');
    await chat.compact();
    expect(requests[1].turns[0].text).toContain('It is ***.');
  });

  test('a skill that only the user can invoke is named with its file', async () => {
    const file = `${LOCAL}/skills/deploy/SKILL.md`;
    const { send, chat, summaries } = await silentServer(8192, {
      files: { [file]: markdown('description: Deploys.\ndisable-model-invocation: true', 'Step one.') },
    });
    await send('/deploy now');
    await chat.compact();
    expect(summaries()[0]).toMatch(/load it again: "deploy" by reading .*deploy.SKILL\.md\.$/);
  });
});

test.each([
  ['anthropic', { stop: 'model_context_window_exceeded' }],
  ['mistral', { stop: 'model_length' }],
  ['ollama', { stop: 'length', written: 32_768 }],
])('an answer that fills the context of %s is asked for again after a compaction', async (name, ending) => {
  const { send, replies, requests, summaries } = await strictChat(name);
  replies.push({ text: 'Half', ...ending }, { text: 'Half', ...ending }, { text: 'Whole.' });
  expect((await send('One.')).reasons).toEqual([
    { code: 'length', message: expect.stringContaining("filled the model's context") },
  ]);
  expect(await send('Two.')).toMatchObject({ status: 'finished', text: 'Whole.' });
  expect([summaries().length, requests.at(-1).turns.at(-1).role]).toEqual([1, 'user']);
});

test.each([
  ['prose', 'The agent reads each file that the task names, and then says what it has found. '],
  ['code', CODE],
  ['JSON', JSON.stringify({ name: 'read_file', inputSchema: { type: 'object', required: ['path'], maximum: 2000 } })],
  ['Chinese', CHINESE],
  ['Russian', 'Нам нужно закончить миграцию базы данных до следующей недели. '],
  ['numbers', '2026-03-01 12:00:59,4711,0.25\n'],
])("the estimate for %s is not far below a real tokenizer's count", (_what, sample) => {
  const text = sample.repeat(3);
  expect(estimateTokens(text) / encode(text).length).toBeGreaterThan(0.9);
  expect(estimateTokens(text) / encode(text).length).toBeLessThan(2.3);
});

test("a cut result stays near its limit, and a command's keeps its end", () => {
  const lines = fc.array(fc.oneof(fc.lorem(), fc.constant(CHINESE), fc.string({ unit: 'grapheme' })), {
    size: 'large',
  });
  return fc.assert(
    fc.property(lines, fc.integer({ min: 100, max: 400 }), fc.boolean(), (parts, limit, keepsEnd) => {
      const text = `${parts.join('\n')}\n[Exit code 1.]`;
      const cut = cutToTokens(text, limit, keepsEnd);
      expect(estimateTokens(cut)).toBeLessThan(limit * 1.1 + 40);
      expect(cut.isWellFormed()).toBe(true);
      if (estimateTokens(text) <= limit) expect(cut).toBe(text);
      else expect([cut.includes('[Cut to fit'), cut.endsWith('[Exit code 1.]')]).toEqual([true, keepsEnd]);
    }),
    { seed: 11, numRuns: 200 },
  );
});
