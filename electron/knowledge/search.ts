import type Sqlite from 'better-sqlite3';
import type { KnowledgeQuery } from '../../shared/knowledge.ts';
import { type Term, termsOf } from '../../shared/search-terms.ts';
import type { Visibility } from './scopes.ts';

export interface TopicCount {
  topic: string;
  count: number;
}

/** The same SQL gives the same statement, so that each is compiled once. */
export type Prepare = <Result>(sql: string) => Sqlite.Statement<unknown[], Result>;

const BY_NUMBER = 'knowledge AS k INDEXED BY knowledge_by_number';
/**
 * A word in a title or topic counts three times. The most important entry scores twice the least. A lower score is
 * better.
 */
const MATCHES = `SELECT rowid / 128 AS entry, bm25(knowledge_words, 3, 1) * (100 + rowid % 128) AS score
  FROM knowledge_words WHERE knowledge_words MATCH ?`;
const READ = `SELECT json_object('id', k.id, 'summary', summary, 'text', text, 'topics', json(topics),
    'importance', importance, 'origin', origin, 'layer', layer, 'path', k.path)
  FROM json_each(?) AS wanted CROSS JOIN knowledge AS k ON k.number = wanted.value ORDER BY wanted.rowid`;
const CANDIDATES_A_RESULT = 2;
const MAX_CANDIDATES = 2000;

/** The condition on `k` has only the clauses that are needed, since it is tried on every match. */
function filterOf({ scopes, hidden }: Visibility, topic?: string): { sql: string; values: string[] } {
  const clauses = [{ sql: `(${scopes.map(() => 'k.scope = ?').join(' OR ')})`, values: scopes }];
  if (hidden.length > 0) {
    const sql = `k.number NOT IN (
      SELECT number FROM json_each(?) AS pair CROSS JOIN knowledge ON scope = pair.value ->> 0 AND knowledge.id = pair.value ->> 1)`;
    clauses.push({ sql, values: [JSON.stringify(hidden)] });
  }
  if (topic !== undefined)
    clauses.push({
      sql: 'EXISTS (SELECT 1 FROM knowledge_topics WHERE number = k.number AND topic = ?)',
      values: [topic],
    });
  return { sql: clauses.map(({ sql }) => sql).join(' AND '), values: clauses.flatMap(({ values }) => values) };
}

/** Once it is quoted, nothing in a user's text is FTS5 syntax. */
const quoted = (text: string) => `"${text.replaceAll('"', '""')}"`;

function formsOf({ phrase, prefix }: Term): string[] {
  return [...(phrase.length > 0 ? [quoted(phrase.join(' '))] : []), ...(prefix ? [`${quoted(prefix)}*`] : [])];
}

/**
 * A search finds the entries that hold every term or, if there are none, those that hold any. The result is JSON, which
 * crosses threads fastest.
 */
export function search(prepare: Prepare, visibility: Visibility, query: KnowledgeQuery): string {
  const { text, topic, limit, offset = 0 } = query;
  const filter = filterOf(visibility, topic);
  // SQLite compiles a statement again each time that a bare `LIMIT ?` is bound.
  const page = (from: string, order: string, values: (string | number)[]) =>
    prepare<number>(`SELECT k.number ${from} ORDER BY ${order} LIMIT ? + 0 OFFSET ?`)
      .pluck()
      .all(...values, limit, offset);

  const visible = (matches: string) =>
    `FROM (${matches}) CROSS JOIN ${BY_NUMBER} ON k.number = entry WHERE ${filter.sql}`;

  /** Looking up each match costs as much as ranking it, so the best few are tried first, in case they fill the page. */
  function best(match: string): number[] {
    const few = CANDIDATES_A_RESULT * (offset + limit);
    if (topic === undefined && few <= MAX_CANDIDATES) {
      const bestFew = `${MATCHES} ORDER BY score, entry DESC LIMIT ? + 0`;
      const found = page(visible(bestFew), 'score, entry DESC', [match, few, ...filter.values]);
      if (found.length === limit) return found;
    }
    return page(visible(MATCHES), 'score, entry DESC', [match, ...filter.values]);
  }

  function rank(terms: Term[]): number[] {
    const every = terms.map((term) => `(${formsOf(term).join(' OR ')})`).join(' AND ');
    const found = best(every);
    const isPastTheEnd = () => offset > 0 && prepare(`SELECT 1 ${visible(MATCHES)}`).get(every, ...filter.values);
    if (found.length > 0 || isPastTheEnd()) return found;
    const any = new Set(terms.flatMap((term) => [...formsOf(term), ...term.parts.map(quoted)]));
    return best([...any].join(' OR '));
  }

  /** Punctuation is not indexed, so a query with no word is looked for as it stands. */
  function list(literal: string): number[] {
    const from = `FROM knowledge AS k INDEXED BY knowledge_by_importance WHERE ${filter.sql}`;
    const order = 'k.importance DESC, k.number DESC';
    return literal
      ? page(`${from} AND (instr(k.text, ?) OR instr(k.summary, ?))`, order, [...filter.values, literal, literal])
      : page(from, order, filter.values);
  }

  const terms = termsOf(text);
  const numbers = terms.length > 0 ? rank(terms) : list(text.trim());
  return `[${prepare<string>(READ).pluck().all(JSON.stringify(numbers))}]`;
}

/** The most used topics come first. */
export function topics(prepare: Prepare, visibility: Visibility): TopicCount[] {
  const filter = filterOf(visibility);
  return prepare<TopicCount>(
    `SELECT topic, count(*) AS count FROM knowledge_topics AS t CROSS JOIN ${BY_NUMBER} ON k.number = t.number
       WHERE ${filter.sql} GROUP BY topic ORDER BY count DESC, topic`,
  ).all(...filter.values);
}
