import type { KnowledgeEntry } from '../../shared/knowledge.ts';
import { type Labelled, labelsOf, wordsOf } from '../store/knowledge-words.ts';
import type { Store } from '../store/store.ts';

/** An entry with the same scope and ID is updated in place. The caller must be inside a transaction. */
export function saveEntry(
  store: Store,
  scope: string,
  entry: KnowledgeEntry & Labelled,
  digest: string | null = null,
): void {
  const { id, origin, layer, importance, path, topics, summary, text } = entry;
  const saved = store.get<{ number: number; wordsRow: number }>(
    `INSERT INTO knowledge (scope, id, origin, layer, importance, path, digest, topics, summary, text)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET (importance, path, digest, topics, summary, text) =
       (excluded.importance, excluded.path, excluded.digest, excluded.topics, excluded.summary, excluded.text)
     RETURNING number, words_row AS wordsRow`,
    ...[scope, id, origin, layer, importance, path, digest, JSON.stringify(topics), summary, text],
  );
  const number = saved?.number ?? null;
  store.run('DELETE FROM knowledge_topics WHERE number = ?', number);
  for (const topic of topics) store.run('INSERT OR IGNORE INTO knowledge_topics VALUES (?, ?)', number, topic);

  store.run(
    'INSERT INTO knowledge_words (rowid, labels, text) VALUES (?, ?, ?)',
    ...[saved?.wordsRow ?? null, labelsOf(entry), wordsOf(text)],
  );
}

export function deleteEntry(store: Store, scope: string, id: string): boolean {
  return store.run('DELETE FROM knowledge WHERE scope = ? AND id = ?', scope, id) > 0;
}
