import { expect, test } from 'vitest';
import { listProviderModels, testConnection } from '../../../electron/agent/built-in/model/connection-test.ts';
import { prepareEndpoint } from '../../../electron/agent/built-in/model/endpoint.ts';
import { traitsOf } from '../../../electron/agent/built-in/model/providers.ts';
import { Environment } from '../../../electron/secrets/environment.ts';
import { errorWithCode } from '../../support/errors.ts';
import { recordingServer } from '../../support/http.ts';
import { json, strictChat } from '../../support/providers/index.ts';
import { scratchWorld } from '../../support/scratch.ts';

const KEY = 'sk-canary-0123456789';
const endpoint = (provider, baseUrl) =>
  prepareEndpoint(
    { provider, model: 'm', baseUrl, credential: KEY, parameters: {}, origins: {} },
    new Environment({}),
    {},
  );
const ids = ['m-10', 'm-9', 'text-embedding-3'].map((id) => ({ id }));
const gemini = (name, method) => ({ name: `models/${name}`, supportedGenerationMethods: [method] });

test.each([
  ['anthropic', '/v1/models?limit=1000', 'x-api-key', { data: ids.slice(0, 2), has_more: false }],
  ['openai', '/v1/models', 'authorization', { object: 'list', data: ids }],
  ['openai-compatible', '/models', 'authorization', ids],
  ['ollama', '/api/tags', 'authorization', { models: ids.map(({ id }) => ({ name: id })) }],
  [
    'google',
    '/v1beta/models?pageSize=1000',
    'x-goog-api-key',
    { models: [gemini('m-10', 'generateContent'), gemini('veo', 'predict'), gemini('m-9', 'generateContent')] },
  ],
])("%s's own list gives its models for chat, in order", async (provider, route, header, body) => {
  const { url, requests } = await recordingServer((_request, response) => json(response, 200, body));
  expect(await listProviderModels(endpoint(provider, url))).toEqual(['m-9', 'm-10']);
  expect(requests).toMatchObject([{ url: route, headers: { [header]: expect.stringContaining(KEY) } }]);
});

test('a list that redirects is not followed', async () => {
  const elsewhere = await recordingServer();
  const { url } = await recordingServer((_request, response) =>
    response.writeHead(307, { location: elsewhere.url }).end(),
  );
  await expect(listProviderModels(endpoint('anthropic', url))).rejects.toThrow(
    errorWithCode('model_failed', /redirect/),
  );
  expect(elsewhere.requests).toEqual([]);
});

test('a test of the connection gives the context that LM Studio loaded for it', async () => {
  const { url } = await strictChat('lmstudio', { window: 4096, described: { isLoaded: false } });
  expect(await testConnection(endpoint('lmstudio', url))).toMatchObject({
    model: 'm',
    contextWindow: 4096,
    notices: [],
  });
});

test.each([
  ['https://api.groq.com/openai/v1', 'groq'],
  ['https://api.cerebras.ai/v1/', 'cerebras'],
  ['https://api.deepseek.com', 'deepseek'],
  ['https://api.x.ai/v1', 'compatible'],
  ['https://generativelanguage.googleapis.com/v1beta/openai', 'compatible'],
  ['http://127.0.0.1:11434/v1', 'compatible'],
])('openai-compatible at %s is spoken to as %s', (baseUrl, optionsKey) => {
  expect(traitsOf(endpoint('openai-compatible', baseUrl)).optionsKey).toBe(optionsKey);
});

test('the advice for a first configuration keeps the protocol on', async () => {
  const world = scratchWorld();
  expect((await world.run(['run', 'Hi'])).stderr).toMatch(/under \[agent\].*enabled = true under \[dotagents\]/);
});
