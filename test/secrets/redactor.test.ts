import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Redactor } from '../../electron/secrets/redactor.ts';
import { base64, hex, KEY_LINES, pem, random, TOKENS, uuid } from './support.ts';

function knowing(...secrets) {
  const redactor = new Redactor();
  for (const secret of secrets) redactor.add(secret);
  return redactor;
}

test('a secret is masked as it stands in text, JSON and a URL', () => {
  const secret = 'p"w/d+12345';
  const data = { [secret]: [JSON.stringify({ secret }), `?k=${encodeURIComponent(secret)}`, 7] };
  expect(knowing(secret).value(data)).toEqual({ '***': ['{"secret":"***"}', '?k=***', 7] });
});

test('however a stream is cut, it reads as the whole text would', async () => {
  const secrets = ['abab-cdcd', 'abab-cdcd-ef', 'xyxyxyxy'];
  const pieces = fc.array(fc.constantFrom(...secrets, 'ab', 'abab-', 'xy', ' ', '-e'));
  const property = fc.property(pieces, fc.integer({ min: 1, max: 14 }), (parts, size) => {
    const redactor = knowing(...secrets);
    const stream = redactor.stream();
    const chunks = parts.join('').match(new RegExp(`.{1,${size}}`, 'g')) ?? [];
    expect(chunks.map(stream.push).join('') + stream.flush()).toBe(redactor.text(parts.join('')));
  });
  await fc.assert(property, { seed: 3, numRuns: 500 });
});

test('text that cannot start a secret is not held back', () => {
  expect(knowing('sk-12345678').stream().push('Hello')).toBe('Hello');
});

const KEY = random(32);
const SHAPES = [
  ...Object.values(TOKENS).map((token) => [`(${token})`, '(***)']),
  [`-${TOKENS.GitHub}`, '-***'],
  [`"a\\n${TOKENS.GitHub}"`, '"a\\n***"'],
  [`\x1b[01;31m${TOKENS.GitHub}\x1b[m`, '\x1b[01;31m***\x1b[m'],
  [`密钥是${TOKENS.OpenAI}。`, '密钥是***。'],
  ['url = https://me:s3cr3t-pw@git.example/a.git', 'url = https://me:***@git.example/a.git'],
  [`url = https://${hex(40)}@git.example/a.git`, 'url = https://***@git.example/a.git'],
  ['redis://:p@ss$w0rd@cache:6379', 'redis://:***@cache:6379'],
  [`https://hooks.slack.com/services/T01/B02/${KEY}`, 'https://hooks.slack.com/services/T01/B02/***'],
  [`Authorization: Bearer ${KEY}`, 'Authorization: Bearer ***'],
  [`aws_secret_access_key = ${base64(30)}`, 'aws_secret_access_key = ***'],
  [`{"apiKey": "${KEY}"}`, '{"apiKey": "***"}'],
  [`WEATHER_TOKEN=${hex(32)}`, 'WEATHER_TOKEN=***'],
  ...[
    pem(),
    pem('OPENSSH PRIVATE KEY').replaceAll('\n', '\r\n'),
    JSON.stringify({ private_key: pem('PRIVATE KEY') }),
    pem().replace(/^/gm, '+'),
    pem().replace(/^/gm, 'keys/main.pem:12:'),
    pem().replace('\n', '\nProc-Type: 4,ENCRYPTED\n\n'),
  ].map((text) => [text, KEY_LINES.reduce((masked, line) => masked.replace(line, '***'), text)]),
];

test.each(SHAPES)('in a result a known shape is masked untold, and lines stay lines: %#', (text, masked) => {
  const redactor = new Redactor().results;
  expect(redactor.value({ output: [text] })).toEqual({ output: [masked] });
  expect([redactor.holdsSecret(text), redactor.holdsSecret(masked)]).toEqual([true, false]);
});

const ORDINARY = [
  'password: string;',
  'const token = getToken();',
  'apiKey: process.env.OPENAI_API_KEY_FOR_TESTS,',
  'secret = configuration.authentication.clientSecret',
  'postgres://user:password@localhost/db postgres://postgres:postgres@db',
  'https://${user}:${password}@host https://x:%s@host https://me:<token>@host https://ci:$CI_TOKEN@host',
  `OPENAI_API_KEY=sk-${'x'.repeat(32)} GITHUB_TOKEN=ghp_your_token_goes_here`,
  `"integrity": "sha512-${base64(64)}"`,
  `{"nextPageToken": "${KEY}", "key": "${KEY}", "id": "${uuid()}"}`,
  `call_${random(24)} toolu_${random(24)} ${base64(60)}/AIza${random(35)}/${base64(60)}`,
  "if (text.startsWith('-----BEGIN PRIVATE KEY-----')) return text.endsWith('-----END PRIVATE KEY-----');",
  pem('CERTIFICATE'),
];

test.each(ORDINARY)('code, documentation and IDs stay: %#', (text) => {
  expect(new Redactor().results.text(text)).toBe(text);
});

test("a provider's signatures stay", () => {
  const signatures = Array.from({ length: 300 }, (_, seed) => base64(3000, seed));
  const all = [...signatures, ...signatures.map((it) => Buffer.from(it, 'base64').toString('base64url'))];
  expect(new Redactor().results.value(all)).toBe(all);
});

test('however a stream is cut, no shape gets through', async () => {
  const lines = fc.array(fc.constantFrom(...SHAPES.map(([text]) => text), ...ORDINARY, 'told-secret'), {
    maxLength: 6,
  });
  const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
  const property = fc.property(lines, fc.constantFrom('\n', ' '), sizes, (parts, separator, lengths) => {
    const redactor = knowing('told-secret').results;
    const [text, stream] = [parts.join(separator), redactor.stream()];
    let passed = '';
    for (let [at, turn] = [0, 0]; at < text.length; turn += 1) {
      const end = at + lengths[turn % lengths.length];
      passed += stream.push(text.slice(at, end));
      at = end;
    }
    expect(passed + stream.flush()).toBe(redactor.text(text));
  });
  await fc.assert(property, { seed: 5, numRuns: 400 });
});

test("a command's output is held back by one word at most", () => {
  const stream = new Redactor().results.stream();
  const chunks = ['The', ' key', ' is:', ' in', ' `a.ts`', ' now.', '这是答案'];
  expect(chunks.map(stream.push)).toEqual(['The', ' key', ' ', 'is: ', 'in ', '`a.ts` now.', '这是答案']);
});

test('each of thousands of secrets is masked, the longest first', () => {
  const secrets = Array.from({ length: 5000 }, (_, index) => `canary-${index}`);
  expect(knowing(...secrets).text(`${secrets.join(' ')} canary-x`)).toBe(`${'*** '.repeat(5000)}canary-x`);
});

test('what tool results are told is masked nowhere else, and a common word only where it is a secret', () => {
  const redactor = knowing('told-secret');
  for (const secret of ['rm -rf build', 'postgres', 'hunter2']) redactor.results.add(secret);
  const text = 'told-secret; rm -rf build\nimage: postgres\nDB_PASSWORD=postgres';
  expect(redactor.results.text('or hunter2')).toBe('or ***');
  expect(redactor.text(text)).toBe('***; rm -rf build\nimage: postgres\nDB_PASSWORD=postgres');
  expect(redactor.results.text(text)).toBe('***; ***\nimage: postgres\nDB_PASSWORD=***');
});

test('a command cannot hide another in what looks like a password', () => {
  const command = 'echo db://me:a1;reboot;@host';
  expect(new Redactor().text(command)).toBe(command);
  expect(new Redactor().results.text(command)).toBe('echo db://me:***@host');
});

test("the user's own words keep what only looks like a secret", () => {
  const prompts = SHAPES.map(([text]) => text);
  expect(new Redactor().value(prompts)).toEqual(prompts);
});
