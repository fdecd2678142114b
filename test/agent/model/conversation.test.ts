import { describe, expect, test } from 'vitest';
import { PIXEL } from '../../mcp/support.ts';
import { errorWithCode } from '../../support/errors.ts';
import { listedServers, strictChat } from '../../support/providers/index.ts';
import { STRICT } from '../../support/providers/rules.ts';
import { LOCAL } from '../../support/samples.ts';
import { skill } from '../../support/world.ts';

const ODD_TOOLS = [
  {
    name: 'find',
    inputSchema: {
      type: 'object',
      anyOf: [
        { properties: { id: { type: 'number' } }, required: ['id'] },
        { properties: { tags: { type: 'array' } }, required: ['tags'] },
      ],
    },
  },
  { name: 'shot', result: { content: [{ type: 'image', mimeType: 'image/png', data: PIXEL }] } },
];
const prose = (word: string) => `${word} is what the team agreed on. `.repeat(450);

describe.each(Object.keys(STRICT))('against a strict %s', (name) => {
  test('a conversation goes through tools, failures, a retry, a changed prompt and a compaction', async () => {
    const { send, chat, world, replies, requests, refusals, notices, summaries } = await strictChat(name, {
      window: 12_000,
      files: {
        'ws/notes.txt': 'The launch is on Friday.',
        [`${LOCAL}/skills/release/SKILL.md`]: skill('Ships a version.', 'Tag it first.'),
        ...listedServers({ docs: ODD_TOOLS }),
      },
    });
    const grants = ['docs.*'];
    replies.push(
      {
        text: 'Looking.',
        calls: [
          ['read_file', { path: 'notes.txt' }],
          ['docs__find', { id: 7 }],
        ],
      },
      { status: 503, message: 'Overloaded', headers: { 'retry-after-ms': '1' } },
      {
        calls: [
          ['skill', { name: 'release' }],
          ['docs__shot', {}],
        ],
      },
      { text: 'Friday.' },
    );
    expect(await send('When do we launch?', { grants })).toMatchObject({ status: 'finished', text: 'Friday.' });
    const { turns, tools } = requests.at(-1);
    expect(turns.slice(2, 4).map(({ text }) => text)).toEqual([expect.stringContaining('on Friday'), '{"id":7}']);
    expect(turns.reduce((sum, { images }) => sum + Math.sign(images), 0)).toBeGreaterThan(0);
    expect(Object.keys(tools.find((tool) => tool.name === 'docs__find').schema.properties)).toEqual(['id', 'tags']);
    const replays = STRICT[name].thinks && name !== 'a host like Groq';
    expect(turns[1].thought).toBe(replays ? 'Thought 1.' : undefined);

    // One turn fails after a tool's result, and the next before any answer.
    const refused = { status: 401, message: 'Incorrect API key provided' };
    replies.push({ calls: [['list_files', {}]] }, refused, refused, { text: 'Back again.' });
    expect((await send('And the files?')).problem).toEqual(
      errorWithCode('model_failed', /refused the key.*Incorrect API key provided/),
    );
    expect((await send('Hello?')).status).toBe('failed');
    world.write({ [`${LOCAL}/skills/audit/SKILL.md`]: skill('Audits.', 'Look twice.') });
    expect(await send('Anyone?')).toMatchObject({ status: 'finished', text: 'Back again.' });
    expect(requests.at(-1).turns.at(-1).text).toBe('Hello?\n\nAnyone?');

    replies.push(refused, { text: 'Retried.' });
    await send('Once more.');
    expect((await (await chat.retry()).result).text).toBe('Retried.');
    expect(refusals).toEqual([]);

    for (const word of ['Alpha', 'Beta', 'Gamma']) expect((await send(prose(word))).status).toBe('finished');
    replies.push({ calls: [['read_file', { path: 'notes.txt' }]] }, { text: 'Still Friday.' });
    expect(await send('When, again?')).toMatchObject({ status: 'finished', text: 'Still Friday.' });
    expect(summaries().at(-1)).toMatch(/^They talked\..*load it again: "release"/s);
    expect(refusals.filter((words) => words !== STRICT[name].full)).toEqual([]);
    expect(requests.filter(({ isCut }) => isCut)).toEqual([]);
    expect(notices().filter((text) => /Waiting 1 s before attempt 2 of 3/.test(text))).toHaveLength(1);
  });
});

const many = (count: number) => Array.from({ length: count }, (_, index) => ({ name: `t${index}` }));

test.each([
  ['groq', []],
  [
    'a host like Groq',
    [
      (request) =>
        request.tools.length > 128 &&
        "Invalid 'tools': array too long. Expected an array with maximum length 128, but got an array with length 148 instead.",
    ],
  ],
])('over the cap of %s, the largest server is left out by name', async (name, rules) => {
  const files = listedServers({ big: many(100), small: many(40) });
  const { send, requests, notices, refusals } = await strictChat(name, { files, rules });
  expect((await send()).status).toBe('finished');
  const servers = new Set(requests.at(-1).tools.flatMap(({ name }) => /^(\w+)__/.exec(name)?.[1] ?? []));
  expect([...servers]).toEqual(['small']);
  expect(notices()).toEqual([
    expect.stringMatching(/at most 128 tools, so the MCP server "big" and its 100 are left out/),
  ]);
  expect(refusals).toHaveLength(rules.length);
  expect((await send('Again.', { grants: ['big.*'] })).reasons).toMatchObject([{ code: 'server_unavailable' }]);
});

test.each([
  ['anthropic', []],
  [
    'groq',
    [({ tools }) => tools.some(({ name }) => name === 'docs__odd') && "Invalid schema for function 'docs__odd': no."],
  ],
  [
    'google',
    [
      ({ tools }) =>
        tools.at(-1).name === 'docs__odd' && `tools[0].function_declarations[${tools.length - 1}].parameters: no`,
    ],
  ],
])('a tool that %s does not take costs only itself', async (name, rules) => {
  const odd = { name: 'odd', inputSchema: { type: 'object', properties: { $filter: { type: 'string' } } } };
  const { send, requests, notices } = await strictChat(name, {
    rules,
    files: listedServers({ docs: [{ name: 'good' }, odd] }),
  });
  expect((await send()).status).toBe('finished');
  expect(
    requests
      .at(-1)
      .tools.map(({ name }) => name)
      .slice(-2),
  ).toEqual(['knowledge_ingest', 'docs__good']);
  expect(notices()).toEqual([expect.stringContaining('The tool docs.odd is left out')]);
});

test.each([
  ['ollama', { described: { capabilities: ['completion', 'tools'] } }],
  ['lmstudio', { described: { capabilities: [] } }],
  ['groq', { rules: [({ turns }) => turns.some(({ images }) => images) && 'messages[4].content must be a string'] }],
])('the user is told once that a model on %s takes no images', async (name, options) => {
  const { send, replies, requests, notices } = await strictChat(name, {
    ...options,
    files: listedServers({ docs: ODD_TOOLS }),
  });
  replies.push({ calls: [['docs__shot', {}]] });
  for (const text of ['Look.', 'Thanks.']) expect((await send(text, { grants: ['docs.*'] })).status).toBe('finished');
  expect(requests.at(-1).turns.map(({ images }) => images)).toEqual([0, 0, 0, 0, 0]);
  const why = options.rules ? 'refused an image (messages[4].content must be a string)' : 'takes no images';
  expect(notices()).toEqual([`m ${why}, so it gets only the text that docs.shot returned.`]);
});

test('reasoning that a provider refuses after all is dropped, with a notice', async () => {
  const rules = [({ turns }) => turns.some(({ proof }) => proof) && 'The encrypted content could not be verified.'];
  const { send, notices } = await strictChat('openai', { rules });
  for (const text of ['One.', 'Two.']) expect((await send(text)).status).toBe('finished');
  expect(notices()).toEqual([expect.stringContaining("refused the model's earlier reasoning")]);
});

test('Claude keeps its thinking from turn to turn while nothing before it changes, and is cached on OpenRouter', async () => {
  const { send, requests } = await strictChat('claude on openrouter');
  for (const text of ['One.', 'Two.', 'Three.']) await send(text);
  expect(requests.at(-1).turns.flatMap(({ thought }) => thought ?? [])).toEqual(['Thought 1.', 'Thought 2.']);
  expect(requests.at(-1).body.cache_control).toEqual({ type: 'ephemeral' });
});

test.each([
  ['groq', { temperature: 0.5, max_tokens: 99, reasoning_effort: 'low', service_tier: 'flex' }],
  ['cerebras', { temperature: 0.5, max_completion_tokens: 99, reasoning_effort: 'low', service_tier: 'flex' }],
  ['mistral', { temperature: 0.5, max_tokens: 99, service_tier: 'flex' }],
  ['deepseek', { max_tokens: 99, reasoning_effort: 'low', service_tier: 'flex' }],
  ['gemini on openrouter', { temperature: 0.5, max_tokens: 99, reasoning: { effort: 'low' }, service_tier: 'flex' }],
  ['lmstudio', { temperature: 0.5, max_tokens: 99, reasoning_effort: 'low', service_tier: 'flex' }],
  ['ollama', { think: 'low', options: { temperature: 0.5, num_predict: 99, service_tier: 'flex' } }],
])('parameters reach %s in its own spelling', async (name, sent) => {
  const parameters = ['temperature = 0.5', 'max_tokens = 99', 'reasoning_effort = "low"', 'service_tier = "flex"'];
  const { send, requests } = await strictChat(name, { parameters: [...parameters, 'idle_timeout = 60'] });
  await send();
  expect(requests[0].body).toMatchObject(sent);
  expect(JSON.stringify(requests[0].body)).not.toMatch(/idle_?timeout|base_url/i);
});

test('a parameter that a package leaves out is named, once', async () => {
  const { send, notices } = await strictChat('deepseek', { parameters: ['seed = 7'] });
  for (const text of ['One.', 'Two.']) await send(text);
  expect(notices()).toEqual(['deepseek-flash does not take the parameter seed, so it is not sent.']);
});

test.each([
  ['tools param requires --jinja flag', 500, 'finished', /^m takes no tools.*--jinja/],
  ["'parallel_tool_calls' is not supported", 400, 'failed', /rejected the request/],
])('the refusal "%s" is understood at once', async (message, status, outcome, notice) => {
  const { send, replies, notices } = await strictChat('a host like Groq');
  replies.push({ status, message });
  expect([(await send()).status, notices()]).toEqual([outcome, [expect.stringMatching(notice)]]);
});

test.each([
  [413, 'Request Entity Too Large'],
  [400, 'Request payload size exceeds the limit: 20971520 bytes.'],
])('a request with an image that gets %i %s goes again without it', async (status, message) => {
  const { send, replies, notices, summaries } = await strictChat('google', {
    files: listedServers({ docs: ODD_TOOLS }),
  });
  replies.push({ calls: [['docs__shot', {}]] }, { status, message });
  expect((await send('Look.', { grants: ['docs.*'] })).status).toBe('finished');
  expect([notices(), summaries()]).toEqual([[expect.stringContaining(`refused an image (${message})`)], []]);
});
