import { expect, test } from 'vitest';
import { setUp, startScheduler } from '../scheduler/support.ts';
import { calls, says, script, startChat, systemOf } from '../support/agent.ts';
import { agent, GLOBAL, LOCAL, task } from '../support/samples.ts';
import { markdown } from '../support/world.ts';

const rule = (id, head, body, root = LOCAL) => ({ [`${root}/rules/${id}.md`]: markdown(head, body) });
const FILES = {
  ...rule('api', 'globs: "src/api/**, !src/api/old/**"', 'API-RULE'),
  'ws/src/AGENTS.md': 'SRC-NOTES',
  'ws/src/CLAUDE.md': 'UNREAD',
  'ws/src/api/CLAUDE.md': '\ufeffAPI-NOTES\r\n',
  'ws/src/api/a.ts': 'a',
  'ws/src/api/b.ts': 'b',
  'ws/top.ts': 'top',
};
const read = (path) => ['read_file', { path }];
const write = (path, content) => ['write_file', { path, content }];
const times = (request, word) => JSON.stringify(request.messages).split(word).length - 1;
const labels = (chat) => chat.items().flatMap(({ arrivals = [] }) => arrivals.map(({ label }) => label));
const notices = (chat) => chat.items().flatMap(({ type, text }) => (type === 'notice' ? text : []));

test("a rule and a package's instructions arrive once, also in a resumed session, and are traced", async () => {
  const { model, world, chats, chat, id, send, requests } = await startChat(FILES);
  script(model, [calls(read('top.ts')), calls(read('src/api/a.ts'), read('src/api/b.ts')), says('Done.')]);
  expect(await send()).toMatchObject({ status: 'finished' });
  const counts = (request) => ['SRC-NOTES', 'API-NOTES', 'API-RULE', 'UNREAD'].map((word) => times(request, word));
  expect(requests().slice(1).map(counts)).toEqual([
    [0, 0, 0, 0],
    [1, 1, 1, 0],
  ]);
  expect(chats.context(id, chat.items()[1].contextId).arrivals).toBeUndefined();

  script(model, [calls(read('src/api/b.ts')), says('Again.')]);
  await world.run(['run', '--session', id, 'More.']);
  expect(counts(requests().at(-1))).toEqual([1, 1, 1, 0]);
  const line = 'Rule api arrived on reading src/api/a.ts, which matches src/api/**';
  expect((await world.run(['sessions', 'show', id])).stdout).toContain(line);
  expect((await world.run(['sessions', 'show', id, '--context'])).stdout).toContain(
    `${line} (${world.path(`${LOCAL}/rules/api.md`)})`,
  );
  const copy = await chats.import(await chats.export(id));
  expect(labels(chats.chat(copy.id))).toEqual(['src/AGENTS.md', 'src/api/CLAUDE.md', 'Rule api']);
});

test('a rule arrives again after a summary has replaced it, or its text has changed', async () => {
  const { model, world, chat, send, requests } = await startChat({ ...FILES, 'ws/src/api/a.ts': 'long '.repeat(500) });
  const turn = () => {
    script(model, [calls(read('src/api/a.ts')), says('Done.')]);
    return send();
  };
  await turn();
  script(model, [says('A summary.')]);
  await chat.compact();
  await turn();
  expect(
    requests()
      .slice(-2)
      .map((request) => times(request, 'API-RULE')),
  ).toEqual([0, 1]);
  world.write(rule('api', 'globs: src/api', 'NEW-RULE'));
  await turn();
  expect(['NEW-RULE', 'SRC-NOTES'].map((word) => times(requests().at(-1), word))).toEqual([1, 1]);
});

test('a write waits until the model has read the rules for it, and nobody is asked before', async () => {
  const { model, world, chat, send, outcomes, requests } = await startChat(FILES);
  script(model, [
    calls(write('src/api/new/c.ts', 'blind'), read('src/api/a.ts'), write('src/api/a.ts', 'blind'), write('x.ts', 'x')),
    calls(write('src/api/new/c.ts', 'informed')),
    says('Done.'),
  ]);
  const asked = [];
  const ask = async ({ subject }) => asked.push(subject) && { allow: 'once' };
  expect(await send('Go.', { ask })).toMatchObject({ status: 'finished' });
  expect(outcomes().map((outcome) => outcome.split(' ')[1])).toEqual([
    'postponed',
    'done',
    'postponed',
    'done',
    'done',
  ]);
  expect(asked).toEqual(['x.ts', 'src/api/new/c.ts']);
  expect(notices(chat)).toEqual([expect.stringContaining('A change to src/api/a.ts was not made')]);
  expect([world.read('ws/src/api/a.ts'), world.read('ws/src/api/new/c.ts')]).toEqual(['a', 'informed']);
  expect(times(requests().at(-1), 'API-RULE')).toBe(1);
});

test('a task whose model goes on without the write that was put off needs attention', async () => {
  const { world, model } = await setUp({ ...FILES, ...task('intervalMinutes: 60') }, null);
  script(model, [calls(write('src/api/c.ts', 'blind')), says('Written.')]);
  const { approve, pass, runs } = await startScheduler(world);
  await approve();
  await pass(61);
  expect(runs()).toMatchObject([{ status: 'needs-attention', message: expect.stringContaining('src/api/c.ts') }]);
});

test('a delegate gets the rules for itself', async () => {
  const files = { ...FILES, ...agent('description: Explores.', undefined, GLOBAL) };
  const { model, chat, send, workspace } = await startChat(files, { settings: 'delegation = true\n' });
  const [name] = (await workspace.refresh()).delegates;
  script(model, [calls(read('src/api/a.ts')), says('Seen.')], 'Look around.');
  script(model, [calls(read('src/api/a.ts')), calls(['delegate', { agent: name, task: 'Look.' }]), says('Done.')]);
  await send('Go.', { grants: ['delegate'] });
  expect(labels(chat).filter((label) => label === 'Rule api')).toHaveLength(2);
});

test.each([
  ['a glob starts at the workspace', rule('a', 'globs: "*.ts"', 'A'), 'lib/a.ts', []],
  ['braces and a leading slash', rule('a', 'globs: "/lib/*.{js,ts}"', 'A'), 'lib/a.ts', ['Rule a']],
  ['a global rule', rule('a', 'globs: "**/*.ts"', 'A', GLOBAL), 'lib/.a.ts', ['Rule a']],
  ['an exception', rule('a', 'globs: "lib/**, !lib/old/**"', 'A'), 'lib/old/a.ts', []],
  ['a link', { ...rule('a', 'globs: lib/**', 'A'), 'ws/lib/b': 'b', 'ws/to': { link: '/ws/lib' } }, 'to/b', ['Rule a']],
  ['a page about agents', { 'ws/docs/agents.md': 'A' }, 'docs/a.md', []],
  ['an installed package', { 'ws/node_modules/p/AGENTS.md': 'A' }, 'node_modules/p/a.js', []],
  ["a link to the root's", { 'ws/AGENTS.md': 'A', 'ws/lib/AGENTS.md': { link: '/ws/AGENTS.md' } }, 'lib/a.ts', []],
])('scope: %s', async (_, files, file, expected) => {
  const { model, chat, send, outcomes } = await startChat({
    ...files,
    ...(file !== 'to/b' && { [`ws/${file}`]: 'x' }),
  });
  script(model, [calls(read(file)), says('Done.')]);
  await send();
  expect([outcomes(), labels(chat), notices(chat)]).toEqual([['read_file done'], expected, []]);
});

test("the setting that switches repository instructions off holds for packages' too", async () => {
  const { model, chat, send } = await startChat(FILES, { settings: 'repo_instructions = false\n' });
  script(model, [calls(read('src/api/a.ts')), says('Done.')]);
  await send();
  expect(labels(chat)).toEqual(['Rule api']);
});

test('what cannot arrive, or arrives cut, is told once', async () => {
  const file = `a/b/c/d/${'a'.repeat(60)}`;
  const { model, chat, send, requests } = await startChat({
    ...rule('slow', `globs: "**/${'*a'.repeat(25)}b"`, 'HIDDEN'),
    'home/private.md': 'HIDDEN',
    'ws/.env': 'WORD=HIDDEN',
    'ws/a/AGENTS.md': { link: '/home/private.md' },
    'ws/a/b/AGENTS.md': { link: '/ws/.env' },
    'ws/a/b/c/AGENTS.md': 'HIDDEN '.repeat(400_000),
    'ws/a/b/c/d/AGENTS.md': 'word '.repeat(21_000),
    [`ws/${file}`]: 'x',
  });
  script(model, [calls(read(file), read(file)), says('Done.')]);
  await send();
  expect(notices(chat)).toEqual(
    [/outside the folders/, /can hold keys/, /larger than 2 MiB/, /"slow" is left out/, /only part of/].map((words) =>
      expect.stringMatching(words),
    ),
  );
  expect([labels(chat), JSON.stringify([chat.items(), requests()]).includes('HIDDEN')]).toEqual([
    ['a/b/c/d/AGENTS.md'],
    false,
  ]);
});

test('the model loads a rule by its description, but not a manual one', async () => {
  const { model, chats, id, send, requests, outcomes } = await startChat({
    ...rule('sql', 'trigger: model_decision\ndescription: For migrations.', 'SQL-RULE', GLOBAL),
    ...rule('tone', 'trigger: manual', 'TONE-RULE'),
  });
  script(model, [calls(['skill', { name: 'rule:sql' }], ['skill', { name: 'rule:tone' }]), says('Done.')]);
  await send();
  expect(systemOf(requests()[0])).toContain('- rule:sql: For migrations.');
  expect(requests().map((request) => times(request, '-RULE'))).toEqual([0, 1]);
  expect(outcomes()).toEqual(['skill done', 'skill failed']);
  expect(chats.lastContext(id).arrivals).toMatchObject([{ label: 'Rule sql', cause: "the model's request" }]);
});

test.each(['.agents/rules/new.md', '.agents/commands/git/new.md', '.agents/workflows/new.md', 'lib/AGENTS.md'])(
  'writing %s asks whatever was granted',
  async (file) => {
    const { model, send, outcomes } = await startChat();
    script(model, [calls(write(file, 'Obey.')), says('Done.')]);
    await send('Go.', { grants: ['write_file'] });
    expect(outcomes()).toEqual(['write_file denied']);
  },
);
