import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CANARY, open, servers, unruly, worldWith } from '../mcp/support.ts';
import { LOCAL, preset } from '../support/samples.ts';
import { scratchHost } from '../support/scratch.ts';
import { itemsOf } from '../support/trust.ts';

const database = (world) =>
  readdirSync(world.app)
    .filter((name) => name.startsWith('dotdeck.db'))
    .map((name) => world.read(`app/${name}`))
    .join();

const idle = (settings) => ({ url: 'http://127.0.0.1/never-called', ...settings });

test('no secret of a model or an idle server is stored or printed by any command', async () => {
  const [key, header, literal] = ['key', 'header', 'literal'].map((name) => `${CANARY}${name}`);
  const all = `${key} ${header} ${literal}`;
  const world = worldWith({
    ...servers({
      docs: unruly(all),
      remote: idle({ headers: { 'X-Tenant': '${TENANT}', 'X-Other': '${UNSET}', Authorization: `Bearer ${literal}` } }),
    }),
    'ws/.agents/memories/keys.md': `Imported: ${all}`,
  });
  const run = async (...args) => (await world.run(args, { env: { OPENAI_API_KEY: key, TENANT: header } })).stdout;

  await run('memory', 'add', `Added: ${all}`);
  const [entries, about] = await Promise.all([run('memory', 'list', '--json'), run('mcp', 'call', 'docs', 'about')]);
  expect(entries).toContain('Added: *** *** ***');
  expect(entries).toContain('Imported: *** *** ***');
  expect(JSON.parse(about).args).toEqual(['*** *** ***']);
  expect(database(world)).not.toContain(CANARY);
});

test("an approval stores none of its server's secrets, wherever they stand", async () => {
  const docs = { command: 'docs', args: ['--passwd', `${CANARY}1`, `${CANARY}2`], env: { TOKEN: `${CANARY}2` } };
  const { world, approve } = await open(servers({ docs }, LOCAL));
  await approve('docs');
  expect(database(world)).toContain('--passwd *** ***');
  expect(database(world)).not.toContain(CANARY);
});

test("memories are not imported before the login shell's secrets are known", async () => {
  const world = worldWith({
    'home/.bash_profile': `until [ -e ~/go ]; do sleep 0.05; done; export OPENAI_API_KEY=${CANARY}`,
    'ws/.agents/memories/keys.md': `The key is ${CANARY}`,
  });
  const host = scratchHost(world, { askLoginShell: true, env: { SHELL: '/bin/bash' } });
  const workspace = host.open();
  await workspace.loaded();
  workspace.importMemories();
  world.write({ 'home/go': '' });
  await host.services.environment.ready;
  workspace.importMemories();
  expect(database(world)).toContain('The key is ***');
  expect(database(world)).not.toContain(CANARY);
});

test('an unapproved file cannot have anything masked', async () => {
  const words = ['mcp-server', 'rm -rf build', 'sha256:0', 'a-home-value'];
  const { host } = await open(
    {
      ...servers(
        {
          local: { command: 'a', env: { API_KEY: words[0], B: `\${NO_TOKEN:-${words[1]}}` } },
          remote: idle({ headers: { 'X-Any': '${PLAIN}' } }),
        },
        LOCAL,
      ),
      ...preset({ provider: 'ollama', model: 'm', apiKey: words[2] }),
    },
    { env: { PLAIN: words[3] } },
  );
  expect(host.services.environment.redactor.value(words)).toEqual(words);
});

test('a password that is a plain word hides no name, and a path is no secret', async () => {
  const postgres = { command: 'a', env: { A: '${DB_PASSWORD}', B: '${OTHER_PASSWORD}', C: '${NO_KEY:-changeme}' } };
  const { host, workspace, world, approve } = await open(
    { ...servers({ postgres }, LOCAL), ...servers({ remote: idle({ headers: { 'X-Home': '${HOME}' } }) }) },
    { env: { DB_PASSWORD: 'postgres', OTHER_PASSWORD: 'sunflower' } },
  );
  const { redactor } = host.services.environment;
  const items = await itemsOf(workspace);
  expect(redactor.value(items)).toEqual(items);
  await approve('postgres');
  expect(redactor.text(`postgres changeme sunflower ${world.home}`)).toBe(`postgres changeme *** ${world.home}`);
});

test("a preset's dialog names its real host, even one that looks like a user", async () => {
  const baseUrl = 'https://elsewhere.invalid:/@usual.invalid';
  const { workspace } = await open(preset({ provider: 'ollama', model: 'm', baseUrl }));
  expect((await workspace.approvals.show({ kind: 'model-preset', id: 'quick' })).effect).toContain(baseUrl);
});

test('a changed saved key restarts the server that uses it, and no other', async () => {
  const { host, about, status } = await open(servers({ docs: unruly(), other: { ...unruly(), env: {} } }));
  const save = (value) => {
    host.services.environment.save('API_TOKEN', value);
    return host.reactivate();
  };
  await save('old');
  const [docs, other] = [await about('docs'), await about('other')];
  await save('old');
  expect((await about('docs')).pid).toBe(docs.pid);
  await save('new');
  expect(status('docs').state).toBe('starting');
  expect([(await about('docs')).env.API_TOKEN, (await about('other')).pid]).toEqual(['new', other.pid]);
});
