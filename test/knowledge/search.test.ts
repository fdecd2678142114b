import Database from 'better-sqlite3';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MIGRATIONS } from '../../electron/store/migrations.ts';
import { findMatches } from '../../shared/search-terms.ts';
import { markdown } from '../support/world.ts';
import { memories, scratchKnowledge } from './support.ts';

const TEXTS = {
  m1: 'The foo-bar flag is on.',
  m2: 'Only foo here.',
  m3: 'The engine is written in C++17.',
  m4: 'The driver is plain C, and C it stays.',
  m5: 'Scripts use C#, for convenience.',
  m6: '東京の会議は月曜日です。猫も来ます。',
  m7: '京都でデータベースを移行する',
  m8: 'Le café de Zoë, Große Straße, Łódź.',
  m9: 'We deploy on Tuesdays, after running the migrations.',
  m10: 'Say "no" to x => x. 🚀',
  m11: 'Развёртывание идёт ночью. ภาษาไทยง่าย 데이터베이스를 हिन्दी',
  m12: 'Перед миграцией и после миграции: копии базы. Σχήμα βάσης. Plan migracji.',
  m13: 'Call refreshAccessToken in the HTTPServer, and set max_retries.',
};

test('a query in any script finds the right entries', async () => {
  const { ids } = scratchKnowledge(memories('ws', TEXTS));
  const expected = {
    'foo-bar': ['m1'],
    'C++': ['m3'],
    'c#': ['m5'],
    '"': ['m10'],
    '=>': ['m10'],
    '🚀': ['m10'],
    '"no': ['m10'],
    猫: ['m6'],
    東京: ['m6'],
    る: ['m7'],
    ﾃﾞｰﾀﾍﾞｰｽ: ['m7'],
    '会議はいつ？': ['m6'],
    CAFE: ['m8'],
    'cafe\u0301': ['m8'],
    'strasse lodz zoe': ['m8'],
    развертывание: ['m11'],
    ไทย: ['m11'],
    데이터: ['m11'],
    हिन्दी: ['m11'],
    миграция: ['m12'],
    'миграциями баз': ['m12'],
    копия: ['m12'],
    βάσεις: ['m12'],
    migracja: ['m12'],
    'access token': ['m13'],
    accessToken: ['m13'],
    refreshaccesstoken: ['m13'],
    'http servers': ['m13'],
    maxRetries: ['m13'],
    migrat: ['m9'],
    'When should we be deploying this service?': ['m9'],
    'NEAR(zebra OR text:*)': [],
  };
  for (const [query, found] of Object.entries(expected)) expect(await ids(query), query).toEqual(found);
  expect((await ids('C'))[0]).toBe('m4');
  expect((await ids('京')).sort()).toEqual(['m6', 'm7']);
  expect(await ids('is C++ allowed?')).toEqual(['m3']);
});

test('any text is a valid query, and finds an entry that consists of it', async () => {
  const { knowledge, read } = scratchKnowledge();
  const resolution = await read();
  const syntax = fc.string({ unit: fc.constantFrom(...'"*^:(){}-+#\\ a猫', ' OR ', ' NOT ', '\0') });
  const anyText = fc.oneof(syntax, fc.string({ unit: 'binary' }), fc.string({ unit: 'grapheme' }));
  const property = fc.asyncProperty(anyText, async (text) => {
    const { id } = knowledge.add(resolution, { text }, 'user');
    expect(await knowledge.search(resolution, { text, limit: 1 })).toMatchObject([{ id }]);
    knowledge.remove(resolution, id);
  });
  await fc.assert(property, { seed: 4, numRuns: 400 });
});

test('importance settles equal matches, and does not outweigh a much better one', async () => {
  const { ids } = scratchKnowledge(
    memories('ws', {
      a: markdown('importance: low', 'Cache the tokens.'),
      b: markdown('importance: critical', 'Cache the images.'),
      c: markdown('importance: high', `${'Other matters come first. '.repeat(60)} A cache exists.`),
    }),
  );
  expect(await ids('cache')).toEqual(['b', 'a', 'c']);
  expect(await ids()).toEqual(['b', 'c', 'a']);
});

test("another workspace's better matches crowd nothing out, and an edited importance counts", async () => {
  const { ids, knowledge, read, world } = scratchKnowledge(memories('ws', { a: 'Cache this.', b: 'Cache that.' }));
  const other = await read('other');
  for (let count = 0; count < 20; count += 1) knowledge.add(other, { text: 'cache', importance: 1 }, 'user');
  expect(await ids('cache', 'ws', { limit: 1 })).toEqual(['b']);
  world.write(memories('ws', { a: markdown('importance: 0.6', 'Cache those.') }));
  expect([await ids('cache'), await ids('this')]).toEqual([['a', 'b'], []]);
});

test('pages add up to the whole result, and a topic narrows it', async () => {
  const { ids, knowledge, read } = scratchKnowledge(
    memories('ws', {
      a: markdown('tags: [ui, css]', 'red green'),
      b: markdown('tags: ui', 'red green blue'),
      c: 'red',
      d: 'red again',
    }),
  );
  const pages = await Promise.all([0, 1, 2].map((offset) => ids('red green', 'ws', { limit: 1, offset })));
  expect(pages.flat()).toEqual(await ids('red green'));
  expect(pages[2]).toEqual([]);
  expect(await ids('red', 'ws', { topic: 'css' })).toEqual(['a']);
  expect(await knowledge.topics(await read())).toEqual([
    { topic: 'ui', count: 2 },
    { topic: 'css', count: 1 },
  ]);
});

test('closing answers what was already asked', async () => {
  const { knowledge, read } = scratchKnowledge(memories('ws', { a: 'one' }));
  const asked = knowledge.search(await read(), { text: 'one', limit: 1 });
  await knowledge.close();
  expect(await asked).toMatchObject([{ id: 'a' }]);
});

test.each([
  ['cafe strasse', TEXTS.m8, ['café', 'Straße']],
  ['how are we deploying', TEXTS.m9, ['deploy']],
  ['C++', TEXTS.m3, ['C++']],
  ['猫 月曜日', TEXTS.m6, ['月曜日', '猫']],
  ['"', TEXTS.m10, ['"', '"']],
  ['', TEXTS.m1, []],
])('the query %j marks what it matched', (query, text, marked) => {
  expect(findMatches(text, query).map(({ start, end }) => text.slice(start, end))).toEqual(marked);
});

test('a part of a name is highlighted alone', () => {
  expect(findMatches('a refreshAccessToken', 'access')).toEqual([{ start: 9, end: 15 }]);
});

test('entries that were stored before names were split are found by their parts', async () => {
  const { world, ids } = scratchKnowledge();
  const old = new Database(world.path('app/dotdeck.db'));
  old.exec(`${MIGRATIONS.slice(0, 5).join('')} PRAGMA user_version = 5;
    INSERT INTO knowledge (scope, id, origin, layer, importance, topics, summary, text)
      VALUES ('added:', 'old', 'user', 'global', 0.5, '["authFlow"]', 'Title', 'Call refreshAccessToken.')`);
  old.close();
  for (const query of ['access', 'flow', 'title']) expect(await ids(query), query).toEqual(['old']);
});
