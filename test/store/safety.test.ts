import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Store } from '../../electron/store/store.ts';
import { calls, says, script, startChat } from '../support/agent.ts';
import { scratchHost, scratchModel, scratchWorld } from '../support/scratch.ts';
import { PROJECT_ROOT } from '../support/world.ts';

function storeIn(world) {
  const store = new Store(world.app);
  onTestFinished(() => store.close());
  return store;
}

const note = (store, value) => store.run("INSERT INTO scheduler_facts VALUES ('note', ?)", value);
const notes = (store) => store.all("SELECT value FROM scheduler_facts WHERE name = 'note'").map(({ value }) => value);

/** Another process reads them, since this one would drop its locks. */
const bytesOf = (world) =>
  execFileSync('sh', ['-c', 'cat dotdeck.db*'], { cwd: world.app, encoding: 'latin1', maxBuffer: 2 ** 28 });

test.runIf(process.platform === 'linux')('no name of the database lets a tool or a scan drop its locks', async () => {
  const model = await scratchModel();
  const world = scratchWorld({ 'ws/app/config.toml': model.config, 'ws/.agents/memories': { folder: true } });
  const env = { DOTDECK_HOME: world.path('ws/app') };
  const host = scratchHost(world, { env });
  const chats = await host.open().chats();
  const chat = chats.chat((await chats.create()).id);
  const database = world.path('ws/app/dotdeck.db');
  const inodes = ['', '-shm'].map((ending) => fs.statSync(database + ending).ino);
  const locks = () =>
    inodes.map((inode) => new RegExp(` ${process.pid} \\S+:${inode} `).test(fs.readFileSync('/proc/locks', 'utf8')));
  expect(locks()).toEqual([true, true]);

  fs.linkSync(database, world.path('ws/copy.txt'));
  fs.linkSync(`${database}-shm`, world.path('ws/.agents/memories/index.md'));
  fs.linkSync(database, world.path('ws/.gitignore'));
  fs.linkSync(database, world.path('ws/.env'));
  world.write({ 'ws/alias': { link: 'app/dotdeck.db-shm' } });
  const names = ['app/dotdeck.db', 'copy.txt', 'alias'];
  script(model, [
    calls(
      ['search_files', { pattern: 'SQLite' }],
      ['search_files', { pattern: 'SQLite', path: 'copy.txt' }],
      ['list_files', {}],
      ...names.map((path) => ['read_file', { path }]),
      ...names.map((path) => ['write_file', { path, content: '' }]),
    ),
    says('Done.'),
  ]);
  await (await chat.send('Look.', { ask: async () => ({ allow: 'once' }) })).result;

  const refusals = chat.items().filter((item) => item.type === 'tool' && item.output.includes('own database'));
  expect(refusals).toHaveLength(7);
  expect(locks()).toEqual([true, true]);
  expect((await world.run(['memory', 'add', 'From another process'], { env })).code).toBe(0);
  note(host.services.store, 'later');
  expect(host.services.store.get('PRAGMA integrity_check')).toEqual({ integrity_check: 'ok' });
  expect(host.services.store.all('SELECT text FROM knowledge')).toEqual([{ text: 'From another process' }]);
});

test.each([
  ['with its log', ['', '-wal', '-shm']],
  ['alone', ['']],
])('a database that is moved away %s is let go whole, and the new one is used', async (_name, endings) => {
  const world = scratchWorld({ moved: { folder: true } });
  const store = storeIn(world);
  note(store, 'old');
  for (const ending of endings)
    fs.renameSync(world.path(`app/dotdeck.db${ending}`), world.path(`moved/dotdeck.db${ending}`));
  await world.run(['memory', 'add', 'In the new one']);

  expect(store.generation).toBe(1);
  expect(store.all('SELECT text FROM knowledge')).toEqual([{ text: 'In the new one' }]);
  expect(notes(store)).toEqual([]);
  expect(notes(storeIn({ app: world.path('moved') }))).toEqual(['old']);
});

test('a search reads the database that has replaced the one it knew', async () => {
  const world = scratchWorld({ 'ws/.agents/memories/deploys.md': 'Deploys are on Tuesdays.' });
  const host = scratchHost(world);
  const { resolution } = await host.open().refresh();
  const { knowledge } = host.services;
  const found = async () => (await knowledge.search(resolution, { text: 'deploys', limit: 9 })).map(({ text }) => text);
  knowledge.add(resolution, { text: 'Deploys were on Fridays.' }, 'user');
  expect(await found()).toHaveLength(2);
  fs.renameSync(world.app, world.path('moved'));
  await Promise.resolve();
  expect(await found()).toEqual(['Deploys are on Tuesdays.']);
});

test.skipIf(process.platform === 'win32')('a read-only file beside the database is named, and can be fixed', () => {
  const world = scratchWorld();
  // Root may write to anything, so the program gives that up once its code is loaded.
  const program = `
    import fs from 'node:fs';
    import { Store } from ${JSON.stringify(`${PROJECT_ROOT}/electron/store/store.ts`)};
    new Store('warm-up').all('SELECT 1');
    if (process.getuid() === 0) { fs.chownSync('.', 65534, 65534); process.setuid(65534); }
    const write = (store) => store.run("INSERT INTO scheduler_facts VALUES ('note', random())");
    const first = new Store('app');
    write(first);
    first.close();
    fs.writeFileSync('app/dotdeck.db-shm', Buffer.alloc(32768), { mode: 0o400 });
    const store = new Store('app');
    try { write(store); } catch (error) { console.log(error.message); }
    fs.chmodSync('app/dotdeck.db-shm', 0o600);
    console.log(write(store));`;
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', program], {
    cwd: world.root,
    encoding: 'utf8',
  });
  expect(output).toMatch(/may not write to app\/dotdeck\.db-shm\.\n1\n$/);
});

test('a deleted session and a removed entry are overwritten in every file of the database', async () => {
  const { model, world, id, send } = await startChat();
  model.answer(`The plan is zanzibarquokka. ${'More words follow. '.repeat(600)}`, { chunkSize: 500 });
  await send('Remember marzipanwalrus.');
  await world.run(['memory', 'add', 'Kept for good']);
  const [entry] = await world.json('memory', 'add', 'The code word is xylophonebadger');
  const words = ['zanzibarquokka', 'marzipanwalrus', 'xylophonebadger', 'Kept for good'];
  const stored = () => words.filter((word) => bytesOf(world).includes(word));
  expect(stored()).toEqual(words);

  expect((await world.run(['sessions', 'delete', id])).code).toBe(0);
  expect(stored()).toEqual(['xylophonebadger', 'Kept for good']);
  expect((await world.run(['memory', 'remove', entry.id])).code).toBe(0);
  expect(stored()).toEqual(['Kept for good']);
  expect(await world.json('memory', 'search', 'kept')).toHaveLength(1);
});
