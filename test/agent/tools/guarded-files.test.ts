import { expect, test } from 'vitest';
import { calls, says, script, startChat } from '../../support/agent.ts';
import { errorWithCode } from '../../support/errors.ts';
import { skill } from '../../support/world.ts';
import { toolsIn } from './support.ts';

const REMOTE_TOKEN = ['ghp', 'Zq81LmX4vB7nTc20RkYw93HdPs56JfGe1AuO'].join('_');

test("with the home as the workspace, other programs' settings are asked about and not searched", async () => {
  const guarded = ['.claude.json', '.config/gh/hosts.yml', '.config/tool/state', '.zshrc', '.mcp.json', 'Library/a'];
  const open = ['notes.md', 'code/.eslintrc', '.agents/agents.md', '.agents/skills/pdf/guide.txt'];
  const { call, prepare } = await toolsIn(
    {
      ...Object.fromEntries([...guarded, ...open].map((name) => [`home/${name}`, 'needle'])),
      'home/.agents/skills/pdf/SKILL.md': skill('PDFs'),
    },
    { folder: 'home' },
  );
  for (const path of guarded) {
    expect((await prepare('read_file', { path })).caution, path).toContain('may hold secrets');
    expect(await call('search_files', { pattern: 'needle', path }), path).toMatch(/^No matches.\n.*secrets/);
  }
  for (const path of open) expect((await prepare('read_file', { path })).caution, path).toBeUndefined();
  const found = await call('search_files', { pattern: 'needle' });
  expect(found.match(/^.+(?=:1:needle$)/gm).sort()).toEqual(open.sort());
  expect(found).toContain('hidden folders');
  expect(await call('search_files', { pattern: 'needle', path: '.config' })).toMatch(/^No matches/);
});

test("a project in a hidden folder of the home is read as any other, and Dotdeck's own folder is not", async () => {
  const project = await toolsIn({ 'home/.config/editor/init.lua': 'needle' }, { folder: 'home/.config/editor' });
  expect(await project.call('search_files', { pattern: 'needle' })).toBe('init.lua:1:needle');

  const above = await toolsIn({ 'app/journal/1.steps': 'needle' }, { folder: '.' });
  expect((await above.prepare('read_file', { path: 'app/journal/1.steps' })).caution).toContain('may hold secrets');
  expect(await above.call('search_files', { pattern: 'needle' })).toMatch(/^No matches/);
});

test('an ignored settings file asks first, and other ignored files do not', async () => {
  const asked = ['local.json', 'conf/db.yml', '.deploy', 'app/local_settings.py', 'mine.toml', 'a.ini', '.git/config'];
  const free = ['package.json', 'debug.log', 'node_modules/lib/package.json', 'conf/main.ts', '.env.example'];
  const { prepare, call } = await toolsIn({
    ...Object.fromEntries([...asked, ...free].map((name) => [`ws/${name}`, 'needle'])),
    'ws/.gitignore': '\uFEFFlocal*\r\nconf/\r\n.deploy\r\n*.log\r\nnode_modules\r\n',
    'ws/.git/info/exclude': 'mine.toml\n',
    'home/.gitconfig': '[core]\n\texcludesFile = ~/.ignored\n',
    'home/.ignored': '*.ini\n',
  });
  for (const path of asked) expect((await prepare('read_file', { path })).caution, path).toContain('may hold secrets');
  for (const path of free) expect((await prepare('read_file', { path })).caution, path).toBeUndefined();
  expect(await call('search_files', { pattern: 'needle', path: 'conf' })).toMatch(/^conf\/main.ts:1:needle\n.*db\.yml/);
});

test('the values of guarded files reach neither the model nor an export, by any tool', async () => {
  const values = [
    'kR7-vault-9921-xq',
    'Wm4dev8vars2Tz',
    'tf-Pa55-w0rd-81',
    'Later-made-7Hq2x',
    'Aw5-own-9Zx81Kd',
    REMOTE_TOKEN,
  ];
  const { model, send, requests, chats, id, outcomes } = await startChat({
    'ws/.env': `MODE=production\nDB_PASSWORD=${values[0]}\n`,
    'ws/worker/.dev.vars': `API_SECRET="${values[1]}"\r\n`,
    'ws/terraform.tfvars': `db_password = "${values[2]}"\n`,
    'ws/.git/config': `[remote "origin"]\n\turl = https://${REMOTE_TOKEN}@git.example/shop.git\n`,
    'ws/debug.log': `connecting with ${values[0]} in production\n`,
    'ws/seed': `TOKEN=${values[3]}\n`.split('').reverse().join(''),
    'home/.aws/other': `aws_secret_access_key = ${values[4]}\n`,
  });
  script(model, [
    calls(
      ['read_file', { path: 'debug.log' }],
      ['search_files', { pattern: 'connecting' }],
      ...['.git/config', 'worker/.dev.vars', 'terraform.tfvars'].map((path) => ['read_file', { path }]),
      ['shell', { command: 'cat .env .git/config; grep -r = . | sort' }],
      ['shell', { command: 'rev seed > .env.local' }],
      ['shell', { command: 'cat .en*l; cat "$HOME/.aws/other"' }],
    ),
    says('Done.'),
  ]);
  await send('Look.', { grants: ['shell'] });

  expect(outcomes().filter((each) => each === 'read_file denied')).toHaveLength(3);
  const seen = JSON.stringify(requests()) + (await chats.export(id));
  expect(values.filter((value) => seen.includes(value))).toEqual([]);
  for (const kept of ['connecting with *** in production', 'MODE=production', 'TOKEN=***'])
    expect(seen).toContain(kept);
});

test('a scheduled run reads no file of a skill that it may not load', async () => {
  const { call, context } = await toolsIn({
    'ws/.agents/skills/tidy/SKILL.md': skill('Tidies.', 'needle'),
    'ws/.agents/skills/tidy/steps.md': 'needle',
    'ws/notes.md': 'needle',
  });
  context.checkSkill = async ({ id }) => `The skill ${id} has changed.`;
  await expect(call('read_file', { path: '.agents/skills/tidy/steps.md' })).rejects.toThrow(
    errorWithCode('not_allowed', 'tidy has changed'),
  );
  expect(await call('search_files', { pattern: 'needle' })).toMatch(/^notes.md:1:needle\n.*approval.*steps\.md\.\]$/);
});
