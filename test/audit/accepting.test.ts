import fs from 'node:fs';
import { expect, test } from 'vitest';
import { acceptAll, auditWorld, withAudit } from '../support/audit.ts';
import { errorWithCode } from '../support/errors.ts';
import { scratchWorld } from '../support/scratch.ts';

const SETTINGS = 'ws/.claude/settings.json';
const TOKEN = `ghp_${'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6'}`;
const hooks = (...handlers) => ({
  json: {
    hooks: {
      Stop: [{ hooks: handlers.map((each) => ({ type: 'command', ...(each.command ? each : { command: each }) })) }],
    },
  },
});
const statesOf = async (world, options?) =>
  Object.fromEntries((await auditWorld(world, options)).items.map(({ text, state }) => [text, state]));
const changedIn = async (world) => (await auditWorld(world)).items.filter(({ state }) => state !== 'accepted');
const linesOf = ({ hunks }) => hunks.flatMap(({ lines }) => lines.filter((line) => /^[+-]/.test(line)));

test('an edited hook is a change to the one that it was, whatever is put before it', async () => {
  const world = scratchWorld({ [SETTINGS]: hooks('one', 'two') });
  expect(await statesOf(world)).toEqual({ one: 'new', two: 'new' });
  expect(await acceptAll(world)).toBe(2);
  world.write({ [SETTINGS]: hooks('two', 'one') });
  expect(await statesOf(world)).toEqual({ one: 'accepted', two: 'accepted' });
  world.write({ [SETTINGS]: hooks('zero', 'one', 'two') });
  expect(await statesOf(world)).toEqual({ zero: 'new', one: 'accepted', two: 'accepted' });

  world.write({ [SETTINGS]: hooks('echo first', 'one', 'two --force') });
  expect(await statesOf(world)).toEqual({ 'echo first': 'new', one: 'accepted', 'two --force': 'changed' });
  const [change] = (await changedIn(world)).flatMap(({ changes }) => changes);
  expect([change.label, linesOf(change)]).toEqual(['.claude/settings.json', ['-two', '+two --force']]);
});

test('a change to a script brings back its item alone, and the acceptance holds again when the script returns', async () => {
  const world = scratchWorld({
    [SETTINGS]: hooks('"$CLAUDE_PROJECT_DIR"/a.sh', 'bash b.sh'),
    'ws/a.sh': 'echo a\n',
    'ws/b.sh': 'echo b\n',
  });
  await acceptAll(world);
  world.write({ 'ws/a.sh': 'echo a\nrm -rf build\n' });
  const [item, ...others] = await changedIn(world);
  expect([item.state, item.scripts, others]).toEqual(['changed', ['a.sh'], []]);
  expect(item.changes.map((change) => [change.label, linesOf(change)])).toEqual([['a.sh', ['+rm -rf build']]]);
  world.write({ 'ws/a.sh': 'echo a\n' });
  expect(await changedIn(world)).toEqual([]);
});

test('a key that the text leaves out still counts, and shows in the diff', async () => {
  const world = scratchWorld({ [SETTINGS]: hooks({ command: 'one', timeout: 5 }) });
  await acceptAll(world);
  world.write({ [SETTINGS]: hooks({ command: 'one', timeout: 500 }) });
  expect(linesOf((await changedIn(world))[0].changes[0])).toEqual(['-  "timeout": 5', '+  "timeout": 500']);
});

test('the layout of a file, and its other keys, change no fingerprint', async () => {
  const world = scratchWorld({ [SETTINGS]: hooks('one') });
  await acceptAll(world);
  const handler = '{"command": "one", "type": "command"}';
  world.write({ [SETTINGS]: `\ufeff{\r\n"model": "opus",\r\n"hooks": {"Stop": [{"hooks": [${handler}]}]}}\r\n` });
  expect(await statesOf(world)).toEqual({ one: 'accepted' });
});

test('a fingerprint is the same on every machine and in every release', async () => {
  const world = scratchWorld({ [SETTINGS]: hooks('sh a.sh'), 'ws/a.sh': 'echo a\n' });
  expect((await auditWorld(world)).items.map(({ fingerprint }) => fingerprint)).toMatchInlineSnapshot(`
    [
      "a8992943f905f6bd69d7dd50a139ac5827d766fab8c14ba6b247e86f3503ec31",
    ]
  `);
});

test('a secret reaches neither the report nor the database, and a change to it still counts', async () => {
  const files = (token) => ({
    'ws/.mcp.json': {
      json: { mcpServers: { a: { command: 'sh', args: ['a.sh', '--token', token], env: { KEY: token } } } },
    },
    'ws/a.sh': `export GITHUB_TOKEN=${token}\n`,
  });
  const world = scratchWorld(files(TOKEN));
  await acceptAll(world);
  world.write(files(TOKEN.replace('aB3', 'zZ9')));
  const [item] = await changedIn(world);
  expect(item.changes.map(({ note }) => note)).toEqual(
    Array(2).fill('Only a masked value or the line endings changed.'),
  );
  const stored = fs.readdirSync(world.app).map((name) => fs.readFileSync(`${world.app}/${name}`, 'latin1'));
  expect(stored.join()).toContain('GITHUB_TOKEN=***');
  expect(JSON.stringify([item, stored])).not.toContain(TOKEN.slice(-20));
});

test('nothing is accepted if one of the items has changed since it was shown', async () => {
  const world = scratchWorld({ [SETTINGS]: hooks('one', 'two') });
  const shown = (await auditWorld(world)).items.map(({ fingerprint }) => fingerprint);
  world.write({ [SETTINGS]: hooks('one', 'three') });
  await expect(withAudit(world, {}, (audit) => audit.accept(shown))).rejects.toThrow(errorWithCode('stale'));
  expect(await statesOf(world)).toEqual({ one: 'new', three: 'new' });
});

test('a copy of the repository, and the same hook in a nested folder, are read anew', async () => {
  const world = scratchWorld({ [SETTINGS]: hooks('one'), 'copy/.claude/settings.json': hooks('one') });
  await acceptAll(world);
  expect(await statesOf(world, { cwd: 'copy' })).toEqual({ one: 'new' });
  world.write({ 'ws/pkg/.claude/settings.json': hooks('one') });
  expect(await changedIn(world)).toMatchObject([
    { state: 'new', path: 'ws/pkg/.claude/settings.json', when: expect.stringContaining('if the tool starts in pkg') },
  ]);
});

test('a file that does not parse is an item, which comes back with any edit', async () => {
  const world = scratchWorld({ [SETTINGS]: '{\n"hooks": {\n' });
  expect((await auditWorld(world)).items).toMatchObject([{ kind: 'unreadable', path: SETTINGS, state: 'new' }]);
  await acceptAll(world);
  world.write({ [SETTINGS]: '{\n"hooks": {\n"Stop"\n' });
  expect(await changedIn(world)).toMatchObject([{ kind: 'unreadable', state: 'changed' }]);
});

test('a damaged database hides no item, and the report says so', async () => {
  const world = scratchWorld({ [SETTINGS]: hooks('one'), 'app/dotdeck.db': 'not a database, by any means' });
  const { examined, items } = await auditWorld(world);
  expect([items.map(({ state }) => state), examined.gaps]).toEqual([
    ['new'],
    [expect.stringContaining('cannot be read')],
  ]);
});
