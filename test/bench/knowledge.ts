import Database from 'better-sqlite3';
import { loadConfig } from '../../electron/config/load.ts';
import { Knowledge } from '../../electron/knowledge/knowledge.ts';
import { resolve } from '../../electron/protocol/resolve.ts';
import { Redactor } from '../../electron/secrets/redactor.ts';
import { Store } from '../../electron/store/store.ts';
import type { World } from '../support/world.ts';
import type { Benchmark, Contender } from './support/measure.ts';

const ENTRIES = 100_000;
const VOCABULARY = 20_000;
const LIMIT = 20;
const SEARCHES = 10;
const SYLLABLES = [...'bdfgklmnprstvz'].flatMap((consonant) => [...'aiou'].map((vowel) => consonant + vowel));

const wordAt = (rank: number) =>
  [0, 1, 2].map((place) => SYLLABLES[Math.floor(rank / SYLLABLES.length ** place) % SYLLABLES.length]).join('');

/** Each query is given by the frequency ranks of its words. */
const QUERIES = { 'a common word': [10], 'two words': [20, 50], 'a rare word': [2000] };

function timed(search: (index: number) => unknown[] | Promise<unknown[]>): Contender {
  return async () => {
    const start = performance.now();
    for (let index = 0; index < SEARCHES; index++)
      if ((await search(index)).length !== LIMIT) throw new Error('A search did not fill its page.');
    return { ms: performance.now() - start };
  };
}

async function contenders(world: World) {
  const resolution = resolve(await loadConfig({ env: world.env, cwd: world.ws }));
  const store = new Store(world.app);
  const knowledge = new Knowledge(store, new Redactor());
  const bare = new Database(world.path('bare.db'));
  bare.pragma('journal_mode = WAL');
  bare.exec('CREATE VIRTUAL TABLE notes USING fts5(text); BEGIN');
  const insert = bare.prepare('INSERT INTO notes VALUES (?)');

  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  for (let index = 0; index < ENTRIES; index++) {
    // As in real text, a word's frequency falls with its rank.
    const text = Array.from({ length: 20 + Math.floor(random() * 40) }, () =>
      wordAt(Math.floor(VOCABULARY ** random())),
    ).join(' ');
    insert.run(text);
    knowledge.add(resolution, { text, topics: [`topic${index % 30}`], importance: random() }, 'user');
  }
  bare.exec('COMMIT');

  const select = bare.prepare(`SELECT text FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT ${LIMIT}`);
  return Object.fromEntries(
    Object.entries(QUERIES).flatMap(([name, ranks]) => {
      const textOf = (index: number) => ranks.map((rank) => wordAt(rank + index)).join(' ');
      return [
        [`Dotdeck, ${name}`, timed((index) => knowledge.search(resolution, { text: textOf(index), limit: LIMIT }))],
        [`Bare FTS5, ${name}`, timed((index) => select.all(textOf(index)))],
      ];
    }),
  );
}

export const knowledgeSearch: Benchmark = {
  title: `${SEARCHES} searches over 100,000 entries`,
  repeats: 31,
  prepare: contenders,
  targets: (result) =>
    Object.keys(QUERIES).map((name) => ({
      label: `Times as long as bare FTS5, ${name}`,
      value: result[`Dotdeck, ${name}`].ms / result[`Bare FTS5, ${name}`].ms,
      atMost: 2,
    })),
};
