// An item is news if it has changed since it was accepted, or has come since the user first accepted anything in its
// folder. One that the user left unread is none, so this file keeps a record of those.
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import type { Store } from '../../store/store.ts';
import { type Acceptance, type Acceptances, pairWithAccepted } from './acceptances.ts';
import type { Item } from './items.ts';

export interface NewsItem {
  state: 'changed' | 'added';
  fingerprint: string;
  /** The key stays the same when the item is edited again. */
  key: string;
}

export class News {
  readonly #store: Store;
  readonly #acceptances: Acceptances;
  readonly #scope: string;
  readonly #items: readonly Item[];

  /** The items are all that the folder `scope` has. */
  constructor(store: Store, acceptances: Acceptances, scope: string, items: readonly Item[]) {
    this.#store = store;
    this.#acceptances = acceptances;
    this.#scope = scope;
    this.#items = items;
  }

  list(): NewsItem[] {
    const accepted = this.#acceptances.in(this.#scope);
    if (accepted.length === 0) return [];
    const pairs = pairWithAccepted(this.#items, accepted);
    const rest = this.#items.filter((item) => !pairs.has(item));
    const unread = pairWithAccepted(rest, this.#read<Acceptance>('unread'));
    return this.#items.flatMap((item): NewsItem[] => {
      const [{ fingerprint, slot }, earlier] = [item, pairs.get(item)?.fingerprint];
      if (unread.has(item) || earlier === fingerprint) return [];
      return [{ state: earlier ? 'changed' : 'added', fingerprint, key: earlier ?? slot }];
    });
  }

  /** `decide` accepts or revokes. What has no acceptance afterwards was left unread, unless it was news and so stays that. */
  around(decide: () => void): void {
    this.#store.writeDurably(() => {
      const added = new Set(this.list().flatMap(({ state, fingerprint }) => (state === 'added' ? fingerprint : [])));
      decide();
      const accepted = this.#acceptances.in(this.#scope);
      if (accepted.length === 0) {
        this.#store.run('DELETE FROM audit_news WHERE scope = ?', this.#scope);
        return;
      }
      const pairs = pairWithAccepted(this.#items, accepted);
      const unread = this.#items
        .filter((item) => !pairs.has(item) && !added.has(item.fingerprint))
        .map(({ fingerprint, slot, first }) => ({
          fingerprint,
          slot,
          digest: fingerprintOf([first.definition]),
          text: '',
        }));
      this.#write('unread', unread);
    });
  }

  /**
   * The news is recorded as told, and the result says whether any of it had not been. A further edit to an item counts
   * only `withEdits`, so that a script is not told of whenever it is saved.
   */
  tell(news: readonly NewsItem[], { withEdits }: { withEdits: boolean }): boolean {
    const told = this.#read<NewsItem>('told');
    if (JSON.stringify(told) === JSON.stringify(news)) return false;
    this.#write('told', news);
    const by = withEdits ? 'fingerprint' : 'key';
    const known = new Set(told.map((each) => each[by]));
    return news.length > told.length || news.some((each) => !known.has(each[by]));
  }

  #read<T>(column: 'unread' | 'told'): T[] {
    const sql = `SELECT ${column} AS list FROM audit_news WHERE scope = ?`;
    return JSON.parse(this.#store.get<{ list: string }>(sql, this.#scope)?.list ?? '[]');
  }

  #write(column: 'unread' | 'told', list: readonly unknown[]): void {
    const sql = `INSERT INTO audit_news (scope, ${column}) VALUES (?, ?) ON CONFLICT DO UPDATE SET ${column} = excluded.${column}`;
    this.#store.write(() => this.#store.run(sql, this.#scope, JSON.stringify(list)));
  }
}
