import { expect, test } from 'vitest';
import { toolsIn } from './support.ts';

test.each([
  ['config/master.key', '@\n', '8a14e45fceea167a5a36dedd4bea2549'],
  ['secrets/db_password.txt', '@\n', 'Docker-s3cret-pw'],
  ['conf/db.yml', 'password: @\n', 'Kq7-ignored-dir-91'],
  ['wp-config.php', "<?php\ndefine( 'DB_PASSWORD', '@' );\n", 'Wp-pass-5512x'],
  ['config.php', "<?php\nreturn ['password' => '@'];\n", 'Php-pass-5512x'],
  ['.env', 'A=1\r\nDB_PASSWORD=@\r\n', 'Xy7(abc)'],
  ['.env', 'DB_PASSWORD=@\n', '$ecretPass99'],
  ['.env', 'DB_PASSWORD=@\n', '{Xk29fj}zz1'],
])('a command that does not name %s shows none of its secrets: %#', async (name, text, secret) => {
  const { call } = await toolsIn({
    'ws/.gitignore': 'conf/\nsecrets/\n*config.php\n',
    [`ws/${name}`]: text.replace('@', () => secret),
  });
  const output = await call('shell', { command: 'grep -r "" .' });
  expect(output).toContain('***');
  expect(output).not.toContain(secret);
});

test('a reference, a commit and a version are no secrets', async () => {
  const commit = '8a14e45fceea167a5a36dedd4bea25498a14e45f';
  const { call } = await toolsIn({
    'ws/.gitignore': '.*\n',
    'ws/.env': 'A_PASSWORD=$OTHER_NAME\nB_PASSWORD=${other_name}\nC_PASSWORD=$(pass)\n',
    'ws/.deployed': commit,
    'ws/.python-version': 'pypy3.10-7.3.17a1',
  });
  expect(await call('shell', { command: 'grep -r "" .' })).not.toContain('***');
});
