import { expect, test } from 'vitest';
import { changesOf, errorsOf, withEdit } from '../../renderer/settings/edits.ts';

const saved = { model: 'small', api_key: '***', base_url: null, trusted_roots: ['/a'], delegation: false };

test('only values that differ from the file are changes', () => {
  expect(
    changesOf(saved, { model: ' small ', api_key: '***', base_url: '', trusted_roots: '/a\n', delegation: true }),
  ).toEqual({ delegation: true });
});

test('empty text unsets a value, and folders are one a line', () => {
  expect(changesOf(saved, { model: ' ', trusted_roots: ' /a \r\n\n/b c' })).toEqual({
    model: null,
    trusted_roots: ['/a', '/b c'],
  });
});

test.each(['MY_KEY', ' MY_KEY ', '$MY_KEY', '${MY_KEY}', '${env:MY_KEY}'])('%j is saved as a reference', (typed) => {
  const changes = changesOf(saved, { api_key: typed });
  expect(changes).toEqual({ api_key: '${MY_KEY}' });
  expect(errorsOf(changes)).toEqual({});
});

test.each(['sk-abc-123', 'gsk_a1b2c3d4e5f6g7h8i9j0k1l2', 'two words', '$'])('%j is not a variable name', (typed) => {
  expect(errorsOf(changesOf(saved, { api_key: typed })).api_key).toContain('not the key itself');
});

test('another provider empties the key and the endpoint, and going back restores them', () => {
  const openai = { provider: 'openai', api_key: '${KEY}', base_url: 'https://proxy.example' };
  const edits = withEdit(openai, {}, { provider: 'anthropic' });
  expect(changesOf(openai, edits)).toEqual({ provider: 'anthropic', api_key: null, base_url: null });
  expect(changesOf(openai, withEdit(openai, edits, { provider: 'openai' }))).toEqual({});
  const typedAgain = withEdit(openai, edits, { api_key: 'KEY' });
  expect(changesOf(openai, typedAgain).api_key).toBe('${KEY}');
  expect(withEdit(openai, typedAgain, { provider: 'groq' }).api_key).toBe('');
});

test('a key that was typed before any provider was chosen stays', () => {
  expect(withEdit({ provider: null }, { api_key: 'KEY' }, { provider: 'groq' }).api_key).toBe('KEY');
});
