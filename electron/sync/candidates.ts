// What could be imported from one tool.

import { DotdeckError } from '../../shared/errors.ts';
import type { Matrix } from '../../shared/sync.ts';
import { flatMapInSlices } from '../base/slices.ts';
import { isInside } from '../fs/confinement.ts';
import { Untranslatable } from './adapter.ts';
import type { Shelves } from './compare.ts';
import { type CodingTool, SHARED_KINDS, type SyncContext, type SyncedEntry } from './context.ts';
import { type Item, keyOf } from './item.ts';
import type { Copy, Offer } from './kinds/kind-syncer.ts';

export type Candidate = Matrix['importable'][number] & { offer?: Offer; rival?: SyncedEntry };

function candidateOf(
  item: Omit<Candidate, 'state' | 'detail' | 'dropped'>,
  copy: Copy,
  rival?: SyncedEntry,
): Candidate | undefined {
  try {
    const offer = copy.offer();
    if (!offer || (rival && offer.isSameAs(rival))) return undefined;
    const state = rival ? 'conflict' : 'addition';
    return { ...item, state, detail: offer.summary, dropped: offer.dropped, offer, rival };
  } catch (error) {
    if (!(error instanceof Untranslatable || error instanceof DotdeckError)) throw error;
    return { ...item, state: 'impossible', detail: error.message, dropped: [] };
  }
}

/** What the tool has and the `.agents` folder lacks, or has in another form. */
export function candidatesOf(
  site: SyncContext,
  tool: CodingTool,
  shelves: Shelves,
  only: readonly Item[] | null = null,
): Promise<Candidate[]> {
  const wanted = only && new Set(only.map(keyOf));
  const inFolder = site.entries.filter(({ source }) => isInside(source.path, site.folder));
  const rivals = new Map(inFolder.map((entry) => [keyOf(entry), entry]));
  const offered = new Set<string>();
  const copies = SHARED_KINDS.flatMap((kind) => shelves[kind].copies.map((copy) => ({ kind, copy })));
  return flatMapInSlices(copies, ({ kind, copy }) => {
    const item = { kind, id: copy.id, spelling: copy.spelling, path: copy.path, tool: tool.id };
    if (wanted && !wanted.has(keyOf(item))) return [];
    const rival = rivals.get(keyOf(item));
    const isSettled = offered.has(keyOf(item)) || (rival && site.ledger.holds(item, copy.fingerprint()));
    const candidate = isSettled ? undefined : candidateOf(item, copy, rival);
    if (candidate) offered.add(keyOf(item));
    return candidate ? [candidate] : [];
  });
}
