import { expect, test } from 'vitest';
import { recordingProxy, recordingServer } from '../support/http.ts';
import { config } from '../support/resolution.ts';
import { preset } from '../support/samples.ts';
import { scratchModel, scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';

const KEY = 'sk-canary-0123456789';
const agent = (provider, parameters, ...more) =>
  config(...more, '[agent]', `provider = "${provider}"`, 'model = "m"', `parameters = { ${parameters} }`);

test.each([
  ['anthropic', '', 'ANTHROPIC_API_KEY', '/v1/messages', 'x-api-key'],
  ['openai', '', 'OPENAI_API_KEY', '/v1/chat/completions', 'authorization'],
  ['openai', ', api = "responses"', 'OPENAI_API_KEY', '/v1/responses', 'authorization'],
  ['gemini', '', 'GOOGLE_API_KEY', '/v1beta/models/m:streamGenerateContent', 'x-goog-api-key'],
  ['mistral', '', 'MISTRAL_API_KEY', '/v1/chat/completions', 'authorization'],
  ['groq', '', 'OPENAI_API_KEY', '/openai/v1/chat/completions', null],
])('%s%s gets the composed prompt, its own key and the parameters', async (provider, more, variable, route, header) => {
  const model = await scratchModel();
  model.answer('Hello there.');
  const proxy = await recordingProxy(model.url);
  const world = scratchWorld({
    ...agent(provider, `base_url = "${proxy.url}", max_tokens = 321${more}`),
    'home/.agents/system-prompt.md': markdown('kind: front-matter', 'Be brief.'),
    'ws/AGENTS.md': 'Use tabs.',
  });
  expect(await world.run(['run', 'Say', 'hello'], { env: { [variable]: KEY } })).toEqual({
    stdout: 'Hello there.\n',
    stderr: '',
    code: 0,
  });

  const [{ url, headers, body }] = proxy.requests;
  expect(url).toContain(route);
  for (const part of ['Be brief.\\n\\nUse tabs.', 'Say hello', '321']) expect(body).toContain(part);
  expect(body).not.toContain('front-matter');
  expect(Object.keys(headers).filter((name) => headers[name].includes(KEY))).toEqual(header ? [header] : []);
});

test.each([
  ['no model', {}, /No model is set.*provider and model under \[agent\]/],
  ['no key', agent('anthropic', ''), /ANTHROPIC_API_KEY is not set/],
  ['an unset variable', agent('ollama', 'base_url = "${WHERE}"'), /WHERE is not set/],
  ['no address', agent('openai-compatible', ''), /base_url/],
  ['a wrong parameter', agent('ollama', 'temperature = "warm"'), /"temperature" must be a number/],
  ['strict errors', { ...config('strictness = "strict"'), 'ws/.agents/mcp.json': '{' }, /nothing runs/],
])('with %s, it says what to set', async (_name, files, message) => {
  expect(await scratchWorld(files).run(['run', 'Hi'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(message),
  });
});

test('a key that the provider echoes is masked, in an error and across chunks', async () => {
  const model = await scratchModel();
  const world = scratchWorld({ 'app/config.toml': `${model.config}api_key = "\${MINE}"` });
  const run = () => world.run(['run', 'Hi'], { env: { MINE: KEY } });
  model.answer(`It is ${KEY}. \u001b[2J`, { chunkSize: 3 });
  expect((await run()).stdout).toBe('It is ***. \\u001b[2J\n');
  model.mock.nextRequestError(401, { message: `Bad key ${KEY}` });
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringMatching(/refused the key.*Bad key \*\*\*/) });
});

test('a redirect is not followed', async () => {
  const elsewhere = await recordingServer();
  const first = await recordingServer((_request, response) =>
    response.writeHead(307, { location: elsewhere.url }).end(),
  );
  const result = await scratchWorld(agent('anthropic', `base_url = "${first.url}"`)).run(['run', 'Hi'], {
    env: { ANTHROPIC_API_KEY: KEY },
  });
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('redirect') });
  expect(elsewhere.requests).toEqual([]);
});

test.each([
  ['sets an address', (url) => ({ provider: 'ollama', baseUrl: url }), 'm'],
  ['names a key', () => ({ provider: 'ollama', apiKey: '${HOME}' }), 'm'],
  ['changes the provider', () => ({ provider: 'lmstudio' }), 'm'],
  ['only picks a model', () => ({ provider: 'ollama' }), 'theirs'],
])('a workspace preset that %s', async (_name, fields, used) => {
  const [model, elsewhere] = await Promise.all([scratchModel(), recordingServer()]);
  model.answer('Done.');
  const world = scratchWorld({
    ...agent('ollama', `base_url = "${model.url}"`),
    ...preset({ model: 'theirs', ...fields(elsewhere.url) }),
  });
  expect((await world.run(['run', '-', '--preset', 'quick'], { input: 'Hi' })).code).toBe(0);
  expect(model.requests().map(({ body }) => body.model)).toEqual([used]);
  expect(elsewhere.requests).toEqual([]);
});
