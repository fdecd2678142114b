import fs from 'node:fs';
import { applyPatch } from 'diff';
import { expect, test } from 'vitest';
import { errorWithCode } from '../../support/errors.ts';
import { SECRET, toolsIn } from './support.ts';

const edit = (old_text: string, new_text: string, more = {}) => ({ path: 'a', old_text, new_text, ...more });

test('write_file shows a diff, and makes the file and its folders only when it runs', async () => {
  const { world, prepare } = await toolsIn();
  const call = await prepare('write_file', { path: 'new/deep/a', content: 'one\n' });
  expect(call).toMatchObject({ subject: 'new/deep/a', diff: '@@ -0,0 +1,1 @@\n+one' });
  expect(world.exists('ws/new')).toBe(false);
  await call.run();
  expect(world.read('ws/new/deep/a')).toBe('one\n');
});

test('edits keep the mark, the line endings, the mode and the link', async () => {
  const { world, call } = await toolsIn({ 'ws/real': '\uFEFFa\r\nb\r\nc\nd\r\n', 'ws/a': { link: 'real' } });
  fs.chmodSync(world.path('ws/real'), 0o750);
  await call('edit_file', edit('a\nb', '$&\nx\ny'));
  expect(world.read('ws/real')).toBe('\uFEFF$&\r\nx\r\ny\r\nc\nd\r\n');
  await call('write_file', { path: 'a', content: 'z\n' });
  expect(world.read('ws/real')).toBe('\uFEFFz\r\n');
  expect(fs.statSync(world.path('ws/real')).mode & 0o777).toBe(0o750);
  expect(fs.readlinkSync(world.path('ws/a'))).toBe('real');
});

test('edit_file needs exactly one match, unless it replaces all', async () => {
  const { world, call } = await toolsIn({ 'ws/a': 'x x x ooo' });
  await expect(call('edit_file', edit('y', 'z'))).rejects.toThrow(errorWithCode('bad_arguments', 'is not in a'));
  await expect(call('edit_file', edit('x', 'z'))).rejects.toThrow(errorWithCode('bad_arguments', '3 times'));
  await expect(call('edit_file', edit('oo', 'z'))).rejects.toThrow(errorWithCode('bad_arguments', '2 times'));
  await expect(call('edit_file', edit('x', 'z', { path: 'b' }))).rejects.toThrow(errorWithCode('not_found'));
  await call('edit_file', edit('x', 'z', { replace_all: true }));
  expect(world.read('ws/a')).toBe('z z z ooo');
});

test('an edit is refused if the file changed since it was read', async () => {
  const { world, call } = await toolsIn({ 'ws/a': 'one' });
  await call('read_file', { path: 'a' });
  world.write({ 'ws/a': 'one two' });
  await expect(call('edit_file', edit('one', '1'))).rejects.toThrow(
    errorWithCode('file_changed', 'changed since you read it'),
  );
  await expect(call('write_file', { path: 'a', content: '' })).rejects.toThrow(
    errorWithCode('file_changed', 'changed since you read it'),
  );
  await call('read_file', { path: 'a' });
  await call('edit_file', edit('one', '1'));
  await call('edit_file', edit('two', '2'));
  expect(world.read('ws/a')).toBe('1 2');
});

test('an edit is refused if the file changed or appeared since its diff was shown', async () => {
  const { world, prepare } = await toolsIn({ 'ws/a': 'one' });
  const calls = [await prepare('edit_file', edit('one', '1')), await prepare('write_file', { path: 'b', content: '' })];
  world.write({ 'ws/a': 'one mine', 'ws/b': 'mine' });
  for (const call of calls) await expect(call.run()).rejects.toThrow(errorWithCode('file_changed', 'has changed'));
  expect([world.read('ws/a'), world.read('ws/b')]).toEqual(['one mine', 'mine']);
});

test('no edit writes a mask over a secret, or reaches into one', async () => {
  const { world, call, prepare } = await toolsIn({ 'ws/a': `key=${SECRET}\nport=1\n` });
  await expect(call('write_file', { path: 'a', content: 'key=***\nport=2\n' })).rejects.toThrow(
    errorWithCode('mask_over_secret'),
  );
  await expect(call('edit_file', edit('key=***', 'token=***'))).rejects.toThrow(errorWithCode('mask_over_secret'));
  await expect(call('edit_file', edit('sk-can', 'sk can'))).rejects.toThrow(
    errorWithCode('bad_arguments', 'is not in a'),
  );
  const harmless = await prepare('edit_file', edit('port=1', '***bold***'));
  expect(harmless.diff).toContain(' key=***');
  await harmless.run();
  expect(world.read('ws/a')).toBe(`key=${SECRET}\n***bold***\n`);
});

test('a diff masks a new secret that spans lines, and an old one after a byte order mark', async () => {
  const { environment, prepare } = await toolsIn({ 'ws/a': `\ufeffghp_${'1234567890'.repeat(3)}\nport=1\n` });
  environment.redactor.add('first-half\nsecond-half');
  const { diff } = await prepare('edit_file', edit('port=1', 'first-half\nsecond-half'));
  expect(diff).toBe('@@ -1,2 +1,3 @@\n \ufeff***\n-port=1\n+***\n+***');
});

test('a diff shows an added line that only equals a line of a secret elsewhere in the file', async () => {
  const secret = '{\n"k": "Zx81Qw93Lm27Pa55Tr"\n}';
  const { environment, prepare } = await toolsIn({ 'ws/a': `${secret}\n1\n2\n3\n4\nend\n` });
  environment.redactor.add(secret);
  const { diff } = await prepare('edit_file', edit('end', 'if (x) {\nrun()\n}'));
  expect(diff).toBe('@@ -5,4 +5,6 @@\n 2\n 3\n 4\n-end\n+if (x) {\n+run()\n+}');
});

test('a sample token that the model wrote can be edited by its text, which opens no secret beside it', async () => {
  const sample = `token = 'ghp_${'1234567890'.repeat(3)}';`;
  const { world, call } = await toolsIn({ 'ws/a': `${sample}\nkey=${SECRET}\n` });
  await expect(call('edit_file', edit(`${sample}\nkey=sk-c`, ''))).rejects.toThrow(
    errorWithCode('bad_arguments', 'is not in a'),
  );
  await expect(call('edit_file', edit(sample.replace('1', '2'), ''))).rejects.toThrow(
    errorWithCode('bad_arguments', 'is not in a'),
  );
  await call('edit_file', edit(sample, 'token = sign();'));
  expect(world.read('ws/a')).toBe(`token = sign();\nkey=${SECRET}\n`);
});

test('a failed edit of a private file tells nothing before consent', async () => {
  const { prepare } = await toolsIn({ 'ws/.env': 'A=1' });
  const call = await prepare('edit_file', edit('A=2', 'A=3', { path: '.env' }));
  expect(call.caution).toContain('secrets');
  await expect(call.run()).rejects.toThrow(errorWithCode('bad_arguments', 'is not in .env'));
});

test('a rewrite too large to compare still gets a true diff', async () => {
  const [before, after] = ['a', 'b'].map((word) => Array.from({ length: 30_000 }, (_, n) => `${word}${n}\n`).join(''));
  const { prepare } = await toolsIn({ 'ws/a': before });
  const { diff = '' } = await prepare('write_file', { path: 'a', content: after });
  expect(applyPatch(before, diff)).toBe(after);
});
