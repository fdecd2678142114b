import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { savedNote } from '../support/dotagents.ts';
import { errorWithCode } from '../support/errors.ts';
import { config, inspect, listEntries, listProblems } from '../support/resolution.ts';
import { markdown } from '../support/world.ts';
import { memories, scratchKnowledge } from './support.ts';

const OFF = config('[knowledge]', 'enabled = false');

test('importing the same memories again writes nothing', async () => {
  const { world, knowledge, read, writes } = scratchKnowledge({
    ...memories('home', { a: 'One', b: 'Two' }),
    ...memories('ws', { a: 'Three' }),
  });
  knowledge.import(await read());
  const before = writes();
  expect(before).toBeGreaterThan(0);
  world.write(memories('ws', { a: 'Three' }));
  for (const folder of ['ws', 'other', 'ws']) knowledge.import(await read(folder));
  expect(writes()).toBe(before);
});

test('with nothing to store, no database is made', async () => {
  const { world, knowledge, read, ids } = scratchKnowledge(memories('ws', { a: markdown('enabled: false', 'Off') }));
  const resolution = await read();
  expect(await ids('off')).toEqual([]);
  expect(await knowledge.topics(resolution)).toEqual([]);
  expect(() => knowledge.remove(resolution, 'x')).toThrow(errorWithCode('not_found', '"x"'));
  expect(world.exists('app/dotdeck.db')).toBe(false);
});

test('edits, removals and restorations follow the file, and leave added entries alone', async () => {
  const { world, knowledge, read, ids, find } = scratchKnowledge(
    memories('ws', { a: markdown('tags: old', 'Use tabs') }),
  );
  const first = await read();
  knowledge.import(first);
  const { id } = knowledge.add(first, { text: 'Mine' }, 'user');

  world.write(memories('ws', { a: markdown('tags: new', 'Use spaces') }));
  expect(await ids('tabs')).toEqual([]);
  expect(await find('spaces')).toMatchObject([
    { id: 'a', origin: 'memory', path: world.path('ws/.agents/memories/a.md') },
  ]);
  // A run that began before the edit does not undo it.
  expect(await knowledge.topics(first)).toEqual([{ topic: 'new', count: 1 }]);

  world.write(memories('ws', { a: markdown('enabled: false', 'Use spaces') }));
  expect(await ids()).toEqual([id]);
  world.write(memories('ws', { a: 'Use spaces' }));
  expect(await ids('spaces')).toEqual(['a']);
  world.remove('ws/.agents/memories');
  expect(await ids()).toEqual([id]);
  world.write(memories('ws', { a: 'Use spaces' }));
  expect(await ids('spaces')).toEqual(['a']);
});

test('a workspace sees its own and the global entries, and hides a global memory only from itself', async () => {
  const { knowledge, read, find } = scratchKnowledge({
    ...memories('home', { a: markdown('tags: t', 'note global a'), b: 'note global b', c: 'note global c' }),
    ...memories('ws', { a: 'note ws a', b: markdown('enabled: false') }),
    ...memories('other', { d: 'note other d' }),
  });
  const { id } = knowledge.add(await read(), { text: 'note added' }, 'agent');
  const texts = async (query: string, folder: string) =>
    (await find(query, folder)).map(({ text }) => text.slice(5)).sort();
  for (const query of ['', 'note']) {
    expect(await texts(query, 'ws')).toEqual(['added', 'global c', 'ws a']);
    expect(await texts(query, 'other')).toEqual(['global a', 'global b', 'global c', 'other d']);
  }
  expect(await knowledge.topics(await read())).toEqual([]);
  const other = await read('other');
  expect(() => knowledge.remove(other, id)).toThrow(errorWithCode('not_found'));
  expect(() => knowledge.remove(other, 'd')).toThrow(errorWithCode('is_memory', 'd.md'));
});

test('a workspace reached through a link has the same rows', async () => {
  const { ids, writes } = scratchKnowledge({ ...memories('ws', { a: 'One' }), alias: { link: '/ws' } });
  await ids();
  const before = writes();
  expect(await ids('', 'alias')).toEqual(['a']);
  expect(writes()).toBe(before);
});

test('a layer that is off, unreachable or fails strict resolution retires nothing', async () => {
  const { world, ids, writes } = scratchKnowledge({
    ...memories('home', { g: 'One' }),
    ...memories('ws', { w: 'Two' }),
  });
  await ids();
  const before = writes();

  world.write(config('global_enabled = false'));
  expect(await ids()).toEqual(['w']);
  world.write(config());
  renameSync(world.path('ws/.agents'), world.path('away'));
  expect(await ids()).toEqual(['g']);
  renameSync(world.path('away'), world.path('ws/.agents'));
  world.write({ ...config('strictness = "strict"'), ...memories('ws', { w: markdown('enabled: perhaps', 'Two') }) });
  await ids();
  world.write(memories('ws', { w: 'Two' }));

  expect(await ids()).toEqual(['w', 'g']);
  expect(writes()).toBe(before);
});

test('a known secret is not stored, and one that becomes known is taken out', async () => {
  const secret = 'canary0123456789abcdef';
  const text = `${'x '.repeat(52)}${secret}`;
  const { knowledge, read, redactor, store, ids, writes } = scratchKnowledge(memories('ws', { a: text }));
  expect(await ids('canary')).toEqual(['a']);

  redactor.add(secret);
  knowledge.add(await read(), { text, topics: [secret] }, 'agent');
  expect(await ids('canary')).toEqual([]);
  expect(JSON.stringify(store.all('SELECT * FROM knowledge LEFT JOIN knowledge_topics USING (number)'))).not.toContain(
    'canary',
  );
  const before = writes();
  await ids();
  expect(writes()).toBe(before);
});

test('with the store off, memories stay in the manifest with a warning, and nothing is stored', async () => {
  const files = { ...OFF, ...memories('ws', { a: 'One', b: 'Two' }) };
  const manifest = await inspect(files);
  expect(listEntries(manifest)).toEqual(['effective workspace memory a', 'effective workspace memory b']);
  expect(listProblems(manifest)).toEqual(['warning knowledge_skipped']);
  expect(listProblems(await inspect(OFF))).toEqual([]);

  const { world, knowledge, read, ids } = scratchKnowledge(files);
  knowledge.import(await read());
  await expect(ids()).rejects.toMatchObject({ code: 'knowledge_off' });
  expect(world.exists('app/dotdeck.db')).toBe(false);
});

test('of the notes and the memory with one ID, only the newest note is stored', async () => {
  const { find, writes } = scratchKnowledge({
    ...memories('home', { plan: 'Oldest.' }),
    ...savedNote('a/plan', { updatedAt: 2000 }, 'Newest.'),
    ...savedNote('b/plan', { updatedAt: 1000 }, 'Older.'),
  });
  expect(await find()).toMatchObject([{ text: 'Newest.' }]);
  const before = writes();
  await find();
  expect(writes()).toBe(before);
});
