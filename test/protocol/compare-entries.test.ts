import { expect, test } from 'vitest';
import { sourceHandlers } from '../../electron/desktop/handlers/source.ts';
import { agent, GLOBAL, LOCAL, preset, server, skillIn } from '../support/samples.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';

async function compare(files) {
  const world = scratchWorld(files);
  const host = scratchHost(world);
  const { workspaces } = host;
  workspaces.open(world.ws);
  const [from, to] = (await workspaces.get(world.ws).refresh()).resolution.entries.map(({ key }) => key);
  return sourceHandlers({ host, workspaces })['source.compare']({ workspaceId: world.ws, from, to });
}

const addedLines = ({ before, after }) => after.split('\n').filter((line) => !before.split('\n').includes(line));

test('agents that differ only in config.json show that file', async () => {
  const { texts } = await compare({
    ...agent('description: Explores.', { tools: ['read_file'] }, GLOBAL),
    ...agent('description: Explores.', { tools: ['shell'] }),
  });
  expect(texts).toMatchObject([
    { name: 'agent.md', isSame: true },
    { name: 'config.json', isSame: false },
  ]);
  expect(addedLines(texts[1])).toEqual(['    "shell"']);
});

test.each([
  ['env', server, (value) => ({ command: 'srv', env: { SAME: 'first-value', KEY: value } }), 'KEY'],
  ['headers', server, (value) => ({ url: 'https://docs.example/mcp', headers: { Auth: value } }), 'Auth'],
  ['key', preset, (value) => ({ provider: 'openai', model: 'small', apiKey: value }), 'credential'],
])('a difference in a masked %s is marked, and not revealed', async (_name, kind, fields, key) => {
  const compared = await compare({ ...kind(fields('first-value'), GLOBAL), ...kind(fields('second-value')) });
  expect(compared.texts[0].isSame).toBe(false);
  expect(addedLines(compared.texts[0])).toEqual([
    expect.stringMatching(new RegExp(`"${key}": "\\*+",?  \\(another value\\)$`)),
  ]);
  expect(JSON.stringify(compared)).not.toMatch(/(first|second)-value/);
});

test('servers are the same whatever the order of their keys, but not if one is disabled', async () => {
  const global = server({ command: 'srv', env: { A: '1', B: '2' } }, GLOBAL);
  const local = { env: { B: '2', A: '1' }, command: 'srv' };
  expect((await compare({ ...global, ...server(local) })).texts).toMatchObject([{ isSame: true }]);
  expect((await compare({ ...global, ...server({ ...local, disabled: true }) })).texts).toMatchObject([
    { isSame: false },
  ]);
});

test('skills with one text differ by their resources, which are named and not shown', async () => {
  const [a, b] = [GLOBAL, LOCAL].map((root) => `${root}/skills/lint`);
  const compared = await compare({
    ...skillIn(a),
    ...skillIn(b),
    [`${a}/same.txt`]: 'x',
    [`${b}/same.txt`]: 'x',
    [`${a}/scripts/run.sh`]: 'echo one',
    [`${b}/scripts/run.sh`]: 'echo two',
    [`${a}/old.md`]: '',
    [`${b}/.env`]: 'A=1',
    [`${a}/link`]: 'Private.',
    [`${b}/link`]: { link: '/home/diary.md' },
    'home/diary.md': 'Private.',
  });
  expect(compared.texts).toMatchObject([{ isSame: true }]);
  expect(compared.resources.map(({ name, state }) => `${state} ${name}`)).toEqual([
    'added .env',
    'unread link',
    'removed old.md',
    'changed scripts/run.sh',
  ]);
});
