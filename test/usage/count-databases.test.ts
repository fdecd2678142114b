import fs from 'node:fs';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { named, setUp, startScheduler } from '../scheduler/support.ts';
import { calls, EVERYTHING_SERVER, says, script, startChat } from '../support/agent.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { countsOf, daysAgo, skillsIn, useIn } from './count-support.ts';

const OPENCODE = 'home/.local/share/opencode';
const UUID = '0b9d3c52-6f0e-4c57-9d3e-2a5f6f1c8e11';

test("Dotdeck's chats count what the model and the user called", async () => {
  const { model, world, send, chats } = await startChat(
    {
      ...skillsIn('ws/.agents/skills', 'deploy', 'idle'),
      'ws/.agents/commands/ship.md': 'Ship it.',
      [`ws/.agents/agents/${UUID}/agent.md`]: markdown('name: Helper\ndescription: Helps.', 'You help.'),
      'home/.agents/mcp.json': {
        json: { mcpServers: { 'my.all': EVERYTHING_SERVER, my: { ...EVERYTHING_SERVER, disabled: true } } },
      },
    },
    { settings: 'delegation = true\n' },
  );
  const echo = ({ tools }) =>
    calls([tools.find((tool) => tool.function.name.includes('__echo')).function.name, { message: 'Hi' }]);
  script(model, [calls(['skill', { name: 'Deploy' }]), says('Helped.'), says('Hello.')], 'You help.');
  script(model, [
    calls(['skill', { name: 'missing' }], ['delegate', { agent: 'helper', task: 'Help.' }]),
    ...[echo, says('Done.'), says('Done.')],
  ]);
  await send('/deploy now', { grants: ['delegate', 'my.all.*'] });
  await send('/ship');
  const direct = await chats.create({ agentId: UUID });
  await (await chats.chat(direct.id).send('Hello.')).result;
  await chats.create();

  const use = await useIn(world, 'dotdeck');
  expect(countsOf(use)).toEqual({
    ...{ 'skill deploy': 2, 'skill idle': 0, 'command ship': 1, 'agent Helper': 2 },
    ...{ 'mcp-server my.all': 1, 'mcp-server my.all/echo': 1, 'mcp-server my': 0 },
  });
  expect(use.examined).toMatchObject({ sessions: 2, workspaceSessions: 2, gaps: [] });
  expect((await useIn(world, 'dotdeck', { since: Date.now() + 1 })).examined.sessions).toBe(0);
});

test("a task's runs count their uses, but are one session", async () => {
  const { model, world } = await setUp(
    {
      ...skillsIn('ws/.agents/skills', 'deploy'),
      'ws/.agents/agents/helper/agent.md': markdown('description: Helps.', 'You help.'),
      ...named('tidy', 'intervalMinutes: 5\nprofileId: helper'),
    },
    null,
  );
  script(
    model,
    [1, 2].flatMap(() => [calls(['skill', { name: 'deploy' }]), says('Done.')]),
  );
  const { approve, pass, statuses } = await startScheduler(world);
  await approve();
  await pass(5);
  await pass(5);
  expect(statuses()).toEqual(['succeeded', 'succeeded']);
  const use = await useIn(world, 'dotdeck');
  expect(countsOf(use)).toEqual({ 'skill deploy': 2, 'agent helper': 2 });
  expect(use.examined.sessions).toBe(1);
});

test('with no records, use is unknown and no database is made', async () => {
  const world = scratchWorld(skillsIn('ws/.agents/skills', 'deploy'));
  for (const tool of ['dotdeck', 'opencode', 'codex', 'cursor'] as const) {
    const { entries, examined } = await useIn(world, tool);
    expect(entries).toMatchObject([{ id: 'deploy', uses: null, lastUsedAt: null, isRemovable: false }]);
    expect(examined.gaps).toHaveLength(tool === 'cursor' ? 1 : 0);
  }
  expect(world.list().filter((name) => name.includes('.db'))).toEqual([]);
});

test("OpenCode's database is read while OpenCode writes to it, and is left as it was", async () => {
  const world = scratchWorld({
    ...skillsIn('ws/.agents/skills', 'deploy', 'typed', 'idle'),
    'ws/.opencode/commands/ship.md': 'Ship it.',
    'ws/.opencode/agents/helper.md': markdown('description: Helps.'),
    'ws/opencode.json': {
      json: { mcp: Object.fromEntries(['my.db', 'apply'].map((id) => [id, { type: 'local', command: ['serve'] }])) },
    },
    [OPENCODE]: { folder: true },
  });
  const database = new Database(world.path(OPENCODE, 'opencode.db'));
  onTestFinished(() => void database.close());
  database.exec(`PRAGMA journal_mode = WAL; CREATE TABLE session (id, parent_id, directory);
    CREATE TABLE message (id, session_id, time_created, data); CREATE TABLE part (message_id, time_created, data)`);
  const insert = (table: string, ...row: unknown[]) =>
    database.prepare(`INSERT INTO ${table} VALUES (${row.map(() => '?')})`).run(...row);
  let serial = 0;
  function say(session: string, days: number, message: object, ...parts: object[]) {
    insert('message', ++serial, session, daysAgo(days), JSON.stringify(message));
    for (const part of parts) insert('part', serial, daysAgo(days), JSON.stringify(part));
  }
  const answer = { role: 'assistant', finish: 'stop' };
  const tool = (name: string, input = {}) => ({ type: 'tool', tool: name, callID: name, state: { input } });
  for (const id of ['main', 'fork', 'refused']) insert('session', id, null, world.ws);
  insert('session', 'sub', 'main', world.home);
  for (const session of ['main', 'fork']) {
    const text = `Go.\n\nBase directory for this skill: ${world.path('ws/.agents/skills/typed')}\nRelative paths…`;
    say(session, 2, { role: 'user', agent: 'build' }, { type: 'text', text });
    say(session, 2, answer, tool('task', { subagent_type: 'helper' }), tool('my_db_query'), tool('apply_patch'));
  }
  say('sub', 2, { role: 'user', agent: 'helper' });
  // Row IDs have gaps, and span several pages.
  database.exec("INSERT INTO part (rowid, time_created, data) VALUES (5000, 1e15, 'not JSON')");
  say('sub', 1, answer, tool('skill', { name: 'deploy' }));
  say('main', 40, answer, tool('skill', { name: 'idle' }));
  say('refused', 1, { role: 'assistant', error: {} });
  database.exec('BEGIN IMMEDIATE');
  const saved = () =>
    ['', '-wal'].map((end) => fs.readFileSync(world.path(OPENCODE, `opencode.db${end}`)).toString('hex'));
  const before = saved();

  const use = await useIn(world, 'opencode', { since: daysAgo(30) });
  expect(countsOf(use)).toEqual({
    ...{ 'skill deploy': 1, 'skill typed': 1, 'skill idle': 0, 'command ship': null, 'agent helper': 1 },
    ...{ 'mcp-server my.db': 1, 'mcp-server my.db/query': 1, 'mcp-server apply': 0 },
  });
  expect(use.examined).toMatchObject({
    sessions: 2,
    days: 2,
    gaps: ['OpenCode does not record which command was used.'],
  });
  expect(saved()).toEqual(before);
});

test('a database that cannot be read is named, and its use is unknown', async () => {
  const world = scratchWorld({
    ...skillsIn('ws/.agents/skills', 'deploy'),
    'data/opencode/opencode.db': 'Not SQLite. '.repeat(20),
  });
  const use = await useIn(world, 'opencode', { env: { XDG_DATA_HOME: world.path('data') } });
  expect(countsOf(use)).toEqual({ 'skill deploy': null });
  expect(use.examined.gaps).toEqual([expect.stringContaining(world.path('data/opencode/opencode.db'))]);
});
