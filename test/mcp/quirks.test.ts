import { mkdirSync, symlinkSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { errorWithCode } from '../support/errors.ts';
import { CANARY, open, PIXEL, quirky, servers, unruly } from './support.ts';

const text = (words) => ({ type: 'text', text: words });

test('an odd entry of a list costs only itself, and is named', async () => {
  const { pool } = await open(servers({ docs: { ...quirky, disabledTools: ['scalar'] } }));
  const { tools, warnings } = await pool.listTools('docs');
  expect(tools.map(({ name }) => name)).toEqual(['reply', 'count', 'ask', 'locked', 'untyped']);
  expect(tools.at(-1)).toEqual({ name: 'untyped', description: '', inputSchema: { type: 'object' } });
  expect(warnings.map(({ message }) => message)).toEqual([
    'Its tool "untyped" has no "type" in its "inputSchema", so "object" is assumed.',
    'Its tool "deferred" is left out, because it runs only as an MCP task, which Dotdeck does not support.',
    'Its tool "reply" is left out, because an earlier tool has that name.',
    'Its tool number 9 is left out, because it has no name.',
  ]);
});

test('each odd reply gives what it can', async () => {
  const { pool, status } = await open(servers({ docs: quirky }));
  const reply = (message) => pool.call('docs', 'reply', message).then(({ text }) => text, String);
  const nulls = { structuredContent: null, _meta: null, isError: null };
  const encoded = { uri: 'note://2', mimeType: 'text/plain', blob: btoa(`key ghp_${'A1b2C3'.repeat(6)}`) };
  const link = { type: 'resource_link', uri: 'note://1', name: 'Note', description: 'The first' };
  for (const [message, expected] of [
    [{ error: null, result: { content: [{ ...text('a'), annotations: null }], ...nulls } }, /^a$/],
    [{ result: { content: [{ ...text('a'), annotations: { priority: 9 } }] }, took: 3 }, /^a$/],
    [{ result: { content: [text('a'), { type: 'video' }] } }, /^a\n\[A part that is not valid.*video/],
    [{ result: { content: 'a' } }, /^a$/],
    [{ result: null }, /^$/],
    [{ result: { content: [{ type: 'resource', resource: encoded }] } }, /^\[resource note:\/\/2]\nkey \*\*\*$/],
    [{ result: { content: [text('1 row')], structuredContent: { rows: [null] } } }, /^1 row\n{\s+"rows": \[\s+null/],
    [{ result: { content: [text('{"n":1}')], structuredContent: { n: 1 } } }, /^{"n":1}$/],
    [{ result: { content: [text('a')], structuredContent: { result: 'a' } } }, /^a$/],
    [{ result: { content: [], structuredContent: [1] } }, /^\[1]$/],
    [{ result: { content: [link] } }, /note:\/\/1 \(Note, The first\)/],
    [{ result: { content: [{ type: 'image', mimeType: 'image/png', data: 'AAAA' }] } }, /Left out: it is not a PNG/],
    [{ result: { answer: 42 } }, /^{"answer":42}$/],
    [{ result: { content: [{ type: 'image', data: PIXEL }] } }, /^\[image: image\/\*, 70 bytes]$/],
    [{ result: { content: [{ type: 'image', data: `data:image/png;base64,${PIXEL}` }] } }, /^\[image: image\/png, 70/],
    [{ error: { code: -32602, message: 'Invalid params', data: 'path: required' } }, /Invalid params\npath: required$/],
    [{ result: null, error: 'no such row' }, /no such row/],
    [{ result: 'a' }, /not an object: "a"/],
    [{ error: { code: -32001, message: 'The upstream is slow', data: null } }, /"reply": .*The upstream is slow$/],
  ])
    expect(await reply(message), JSON.stringify(message)).toMatch(expected);
  expect(status('docs')).toMatchObject({ state: 'running', message: null });

  expect((await pool.call('docs', 'reply', { result: { isError: 'true' } })).isError).toBe(true);

  const content = Array(9).fill({ type: 'image', mimeType: 'image/jpeg', data: PIXEL });
  const result = await pool.call('docs', 'reply', { result: { content } });
  expect(result.images).toEqual(Array(8).fill({ mediaType: 'image/png', data: PIXEL }));
  expect(result.text).toMatch(/Left out: a result may have 8 images.$/);
});

test('progress extends a call, and the wait for an answer does not count', async () => {
  const { pool } = await open(servers({ docs: { ...quirky, timeout: 600, startupTimeout: 30_000 } }));
  const lines = [];
  const counted = await pool.call(
    'docs',
    'count',
    { steps: 20, pauseMs: 40 },
    { onProgress: (line) => lines.push(line) },
  );
  expect([counted.text, lines[0]]).toEqual(['counted', '1 of 20: Counting']);
  const elicit = () => delay(700, { action: 'accept' });
  expect((await pool.call('docs', 'ask', { message: 'Sure?' }, { elicit })).text).toContain('accept');
});

test('a form is answered with its defaults, and a page is a web page', async () => {
  const { pool } = await open(servers({ docs: quirky }));
  const asked = [];
  const ask = async (params, answer) => {
    const elicit = answer && (async (request) => asked.push(request) && answer);
    return JSON.parse((await pool.call('docs', 'ask', params, { elicit })).text);
  };
  const properties = { name: { type: 'string' }, age: { type: 'integer', default: 30 }, pet: { default: null } };
  const form = { message: 'Who?', requestedSchema: { type: 'object', properties } };
  const content = { name: 'Ada' };
  expect(await ask(form, { action: 'accept', content })).toEqual({
    action: 'accept',
    content: { ...content, age: 30 },
  });
  expect(asked).toMatchObject([{ server: 'docs', mode: 'form', message: 'Who?' }]);
  expect(await ask(form, { action: 'decline', content })).toEqual({ action: 'decline' });
  expect(await ask(form)).toEqual({ action: 'decline' });

  const page = { mode: 'url', message: 'Pay.', elicitationId: '1' };
  expect(await ask({ ...page, url: 'https://exаmple.test' }, { action: 'accept' })).toEqual({ action: 'accept' });
  expect(asked.at(-1).url).toMatch(/^https:\/\/xn--/);
  expect(await ask({ ...page, url: 'other-app://open' }, { action: 'accept' })).toMatchObject({ code: -32602 });
  expect(asked).toHaveLength(3);

  const elicit = async ({ isRequired }) => ({ action: isRequired ? 'accept' : 'decline' });
  expect((await pool.call('docs', 'locked', {}, { elicit })).text).toBe('unlocked');
  await expect(pool.call('docs', 'locked', {})).rejects.toThrow(
    errorWithCode('server', 'Not linked yet\nLink your account. Open https://example.test/link and then try again.'),
  );
});

test('a masked default or choice is answered with its real value, and a withdrawn question closes', async () => {
  const { pool } = await open(servers({ docs: { ...quirky, env: { API_TOKEN: CANARY } } }));
  const asked = [];
  const elicit = async (request) => asked.push(request) && { action: 'accept', content: { a: '***', b: '***/x' } };
  const properties = { a: { enum: ['other', CANARY] }, b: { type: 'string', default: `${CANARY}/x` } };
  const page = { mode: 'url', url: `https://example.test/${CANARY}` };
  const forms = [{ requestedSchema: { properties } }, page];
  const { text } = await pool.call('docs', 'both', { forms }, { elicit });
  expect(JSON.parse(text)[0].content).toEqual({ a: 'the secret', b: 'the secret/x' });
  expect(JSON.stringify(asked)).not.toContain(CANARY);
  expect(asked[1].message).toContain('masked a secret in this address');

  expect((await pool.call('docs', 'withdraw', {}, { elicit: () => new Promise(() => {}) })).text).toBe('cancel');
});

test('~ in a command, and in an argument that names a file, is the home', async () => {
  const docs = { command: '~/bin/srv', args: ['~/server.mjs', '~/elsewhere'] };
  const { world, about } = await open(servers({ docs }));
  mkdirSync(`${world.home}/bin`);
  symlinkSync(process.execPath, `${world.home}/bin/srv`);
  symlinkSync(unruly().args[0], `${world.home}/server.mjs`);
  expect((await about('docs')).args).toEqual(['~/elsewhere']);
});

test('a stopped server has a moment to flush', async () => {
  const { pool, world } = await open(servers({ docs: { ...quirky, env: { FLUSH_TO: '${HOME}/flushed' } } }));
  await pool.start('docs');
  await pool.stop('docs');
  expect(world.read('home/flushed')).toBe('flushed');
});
