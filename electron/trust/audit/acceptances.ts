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
  text: string;
}

/** More pairs than this in one slot are joined in the order in which they are written. */
const MOST_COMPARED = 10_000;

/** The result is the share of their words that two texts have in common. */
function likeness(one: string, other: string): number {
  const [a = new Set(), b = new Set()] = [one, other].map((text) => new Set(text.match(/\w+/g)));
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared / Math.max(a.size + b.size - shared, 1);
}

/**
 * The map gives each item its acceptance. An item that has none of its own is a change to one of its slot that no item
 * has any more: to the one with the same settings, if only its scripts changed, or else to the most like it.
 */
export function pairWithAccepted(items: readonly Item[], accepted: readonly Acceptance[]): Map<Item, Acceptance> {
  const byFingerprint = new Map(accepted.map((each) => [each.fingerprint, each]));
  const pairs = new Map<Item, Acceptance>();
  for (const item of items) {
    const own = byFingerprint.get(item.fingerprint);
    if (own) pairs.set(item, own);
  }
  const taken = new Set(pairs.values());
  const free = Map.groupBy(
    accepted.filter((each) => !taken.has(each)),
    ({ slot }) => slot,
  );
  for (const [slot, rest] of Map.groupBy(
    items.filter((item) => !pairs.has(item)),
    ({ slot }) => slot,
  )) {
    const earlier = free.get(slot) ?? [];
    const isMany = rest.length * earlier.length > MOST_COMPARED;
    const candidates = rest.flatMap((item, index) => {
      const digest = earlier.length > 0 && fingerprintOf([item.first.definition]);
      return (isMany ? earlier.slice(index, index + 1) : earlier).map((acceptance) => ({
        item,
        acceptance,
        score: acceptance.digest === digest ? 2 : likeness(item.first.text, acceptance.text),
      }));
    });
    for (const { item, acceptance } of candidates.sort((a, b) => b.score - a.score)) {
      if (pairs.has(item) || taken.has(acceptance)) continue;
      pairs.set(item, acceptance);
      taken.add(acceptance);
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

export interface AcceptedScope {
  scope: string;
  layer: 'workspace' | 'global';
  /** The number goes up with every decision in the scope. */
  lastDecision: number;
}

export class Acceptances {
  readonly #store: Store;
  readonly #decisions: Decisions;

  constructor({ store, decisions }: { store: Store; decisions: Decisions }) {
    this.#store = store;
    this.#decisions = decisions;
  }

  /** The user has accepted something in each of these real folders. */
  scopes(): AcceptedScope[] {
    const sql = `SELECT scope, layer, (SELECT max(sequence) FROM audit WHERE scope = accepted_items.scope) AS lastDecision
      FROM accepted_items GROUP BY scope`;
    return this.#store.exists ? this.#store.all<AcceptedScope>(sql) : [];
  }

  in(scope: string): Acceptance[] {
    const sql =
      "SELECT fingerprint, slot, parts ->> '$[0].digest' AS digest, parts ->> '$[0].text' AS text FROM accepted_items WHERE scope = ? ORDER BY rowid";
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
