// The items that the user has read are stored beside the approvals, outside the repository.
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import type { Store } from '../../store/store.ts';
import type { Decisions } from '../decisions.ts';
import type { Item } from './items.ts';
import type { Part } from './parts.ts';

export interface Acceptance {
  fingerprint: string;
  slot: string;
  /** The digest is of the item's own settings, without its scripts. */
  digest: string;
}

/**
 * The map gives each item its acceptance. An item that has none of its own takes one of its slot that no item has any
 * more, and is then a change to it. One whose scripts alone changed chooses first.
 */
export function pairWithAccepted(items: readonly Item[], accepted: readonly Acceptance[]): Map<Item, Acceptance> {
  const pairs = new Map<Item, Acceptance>();
  const free = Map.groupBy(accepted, ({ slot }) => slot);
  const tests: ((item: Item, acceptance: Acceptance) => boolean)[] = [
    (item, { fingerprint }) => item.fingerprint === fingerprint,
    (item, { digest }) => fingerprintOf([item.first.definition]) === digest,
    () => true,
  ];
  for (const isPair of tests) {
    for (const item of items) {
      const candidates = pairs.has(item) ? [] : (free.get(item.slot) ?? []);
      const index = candidates.findIndex((acceptance) => isPair(item, acceptance));
      if (index !== -1) for (const acceptance of candidates.splice(index, 1)) pairs.set(item, acceptance);
    }
  }
  return pairs;
}

export interface Accepted {
  item: Item;
  parts: Part[];
  /** The item takes the place of this earlier version. */
  replaces?: Acceptance;
}

export class Acceptances {
  readonly #store: Store;
  readonly #decisions: Decisions;

  constructor({ store, decisions }: { store: Store; decisions: Decisions }) {
    this.#store = store;
    this.#decisions = decisions;
  }

  /** The user has accepted something in each of these real folders. */
  scopes(): string[] {
    const sql = 'SELECT DISTINCT scope FROM accepted_items';
    return this.#store.exists ? this.#store.all<{ scope: string }>(sql).map(({ scope }) => scope) : [];
  }

  in(scope: string): Acceptance[] {
    const sql =
      "SELECT fingerprint, slot, parts ->> '$[0].digest' AS digest FROM accepted_items WHERE scope = ? ORDER BY rowid";
    return this.#store.exists ? this.#store.all<Acceptance>(sql, scope) : [];
  }

  partsOf(scope: string, { fingerprint }: Acceptance): Part[] {
    const sql = 'SELECT parts FROM accepted_items WHERE scope = ? AND fingerprint = ?';
    return JSON.parse(this.#store.get<{ parts: string }>(sql, scope, fingerprint)?.parts ?? '[]');
  }

  accept(scope: string, layer: 'workspace' | 'global', accepted: readonly Accepted[]): void {
    if (accepted.length === 0) return;
    this.#store.writeDurably(() => {
      for (const { item, parts, replaces } of accepted) {
        if (replaces) this.#remove(scope, replaces);
        const sql = 'INSERT OR REPLACE INTO accepted_items VALUES (?, ?, ?, ?, ?)';
        this.#store.run(sql, scope, layer, item.fingerprint, item.slot, JSON.stringify(parts));
      }
      this.#log(
        'accept',
        scope,
        accepted.map(({ item }) => item),
      );
    });
  }

  revoke(scope: string, acceptances: readonly Acceptance[]): void {
    if (acceptances.length === 0) return;
    this.#store.writeDurably(() => {
      for (const acceptance of acceptances) this.#remove(scope, acceptance);
      this.#log('revoke', scope, acceptances);
    });
  }

  #remove(scope: string, { fingerprint }: Acceptance): void {
    this.#store.run('DELETE FROM accepted_items WHERE scope = ? AND fingerprint = ?', scope, fingerprint);
  }

  #log(action: 'accept' | 'revoke', scope: string, items: readonly { fingerprint: string }[]): void {
    this.#decisions.logAudit(action, scope, items.length, items.length === 1 ? items[0]?.fingerprint : null);
  }
}
