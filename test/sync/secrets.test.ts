import { expect, test } from 'vitest';
import { SecretReferences } from '../../electron/editing/secret-references.ts';
import { maskLiteralSecrets } from '../../electron/secrets/masking.ts';
import { findLiteralSecrets } from '../../electron/secrets/scanner.ts';

const CASES = [
  [{ env: { GITHUB_PAT: 'hunter2' } }, { env: { GITHUB_PAT: '${GITHUB_PAT}' } }],
  [{ env: { DB: 'postgres://me:hunter2@db/x' } }, { env: { DB: 'postgres://me:${DOCS_PASSWORD}@db/x' } }],
  [{ env: { OPENAI: 'sk-hunter2hunter2hunter2' } }, { env: { OPENAI: '${OPENAI}' } }],
  [{ headers: { Authorization: 'Bearer hunter2' } }, { headers: { Authorization: 'Bearer ${DOCS_TOKEN}' } }],
  [{ headers: { 'X-Api-Key': 'hunter2' } }, { headers: { 'X-Api-Key': '${DOCS_API_KEY}' } }],
  [{ args: ['-y', '--api-key', 'hunter2'] }, { args: ['-y', '--api-key', '${DOCS_API_KEY}'] }],
  [{ args: ['--token=hunter2'] }, { args: ['--token=${DOCS_TOKEN}'] }],
  [{ args: ['-c', 'serve --token hunter2 -v'] }, { args: ['-c', 'serve --token ${DOCS_TOKEN} -v'] }],
  [{ args: ['-H', 'Authorization: Bearer hunter2'] }, { args: ['-H', 'Authorization: Bearer ${DOCS_TOKEN}'] }],
  [{ args: ['{"apiKey":"hunter2"}'] }, { args: ['{"apiKey":"${DOCS_API_KEY}"}'] }],
  [{ url: 'https://x.test/mcp?v=2&key=hunter2' }, { url: 'https://x.test/mcp?v=2&key=${DOCS_API_KEY}' }],
  [{ apiKey: 'hunter2' }, { apiKey: '${DOCS_API_KEY}' }],
];

test.each(CASES)('%j gets a reference, and is masked in its file', (literal, referring) => {
  expect(new SecretReferences().apply('docs', literal)).toEqual(referring);
  expect(findLiteralSecrets(referring)).toEqual([]);
  expect(maskLiteralSecrets(JSON.stringify(literal, null, 2))).not.toContain('hunter2');
  expect(maskLiteralSecrets(JSON.stringify(referring))).toBe(JSON.stringify(referring));
});

test('settings, paths and references are not secrets', () => {
  const env = { LOG_LEVEL: 'info', MAX_TOKENS: '4096', SSH_KEY: '~/.ssh/id', USE_AUTH: 'true', A_KEY: '$A', TOKEN: '' };
  const args = ['--no-auth', '--port', '80', 'task-runner-with-a-long-name', '--token', '${env:T}'];
  expect(findLiteralSecrets({ env, args, url: 'http://localhost:80/a@b?v=1' })).toEqual([]);
});

test('two secrets never share a variable, and one secret keeps its name', () => {
  const references = new SecretReferences(['C_API_KEY']);
  const names = [
    ['a', 'one'],
    ['b', 'two'],
    ['c', 'three'],
    ['d', 'one'],
  ].map(([owner = '', value]) => references.apply(owner, { env: { API_KEY: value } }).env.API_KEY);
  expect(names).toEqual(['${API_KEY}', '${B_API_KEY}', '${C_API_KEY_2}', '${API_KEY}']);
  expect([...references.variables]).toEqual(['API_KEY', 'B_API_KEY', 'C_API_KEY_2']);
});

test('TOML and front matter are masked too', () => {
  expect(maskLiteralSecrets(`env = { API_KEY = 'a1', LEVEL = "info" }\napiKey: b2`)).toBe(
    `env = { API_KEY = '***', LEVEL = "info" }\napiKey: ***`,
  );
});
