// How Dotdeck's entries and one tool's copies stand to each other.

import { DotdeckError } from '../../shared/errors.ts';
import type { Cell } from '../../shared/sync.ts';
import { isInside } from '../fs/confinement.ts';
import { isSignInKey } from '../secrets/scanner.ts';
import { whyWithheld } from '../trust/activation.ts';
import { TooWide, Untranslatable } from './adapter.ts';
import { type CodingTool, SHARED_KINDS, type SharedKind, type SyncContext, type SyncedEntry } from './context.ts';
import { type Item, keyOf, nameOf } from './item.ts';
import { agentShelf } from './kinds/agents.ts';
import { instructionShelf } from './kinds/instructions.ts';
import type { Copy, KindSyncer, Target } from './kinds/kind-syncer.ts';
import { serverShelf } from './kinds/servers.ts';
import { skillShelf } from './kinds/skills.ts';
import { slipFinder } from './slips.ts';

export type Shelves = Record<SharedKind, KindSyncer>;
export const openShelves = (site: SyncContext, tool: CodingTool): Shelves => ({
  instructions: instructionShelf(site, tool),
  skill: skillShelf(site, tool),
  'mcp-server': serverShelf(site, tool),
  agent: agentShelf(site, tool),
});

/** One file may serve two shelves. */
export const problemsOf = (shelves: Shelves) => [
  ...new Set(Object.values(shelves).flatMap(({ problems }) => problems)),
];

/** A cell, with what an export does about it. */
export interface SyncStatus extends Cell {
  mend?: () => void;
}

export const cellOf = ({ mend: _, ...cell }: SyncStatus): Cell => cell;

const standing = (state: Cell['state'], detail: string, more: Partial<SyncStatus> = {}): SyncStatus => ({
  state,
  detail,
  path: null,
  dropped: [],
  needsConfirmation: false,
  ...more,
});

const indexes = new WeakMap<object, Map<string, unknown[]>>();

/** The first item with this key. A list is indexed once, since it is searched for every entry. */
function findBy<T>(list: readonly T[], keyOfItem: (item: T) => string, key: string): T | undefined {
  const index = indexes.get(list) ?? Map.groupBy(list, keyOfItem);
  indexes.set(list, index);
  return index.get(key)?.[0] as T | undefined;
}

/** Why an entry is not exported. `isFinal`: it is not just waiting, so an earlier export of it should go. */
function withholding(entry: SyncedEntry, { approvals }: SyncContext): { why: string; isFinal: boolean } | undefined {
  if (entry.status === 'disabled') return { why: 'It is disabled.', isFinal: true };
  if (entry.status !== 'effective') return { why: 'Dotdeck cannot use it; see Problems.', isFinal: false };
  const item = findBy(approvals, (each) => each.entry.key, entry.key);
  return item && item.state !== 'approved' ? { why: whyWithheld(item), isFinal: item.state === 'denied' } : undefined;
}

function removal(site: SyncContext, kind: SharedKind, copy: Copy, why: string): SyncStatus | undefined {
  const spot = { kind, id: copy.id, path: copy.path };
  const isAsWritten = site.ledger.holds(spot, copy.fingerprint()) && !copy.hasAdditions?.();
  if (!isAsWritten && !(copy.hasAdditions && site.ledger.has(spot))) return undefined;
  const mend = () => {
    copy.remove();
    site.ledger.record(spot, undefined);
  };
  const what = isAsWritten
    ? 'An export removes the copy that Dotdeck wrote.'
    : 'Its copy was edited since the export, and overwriting removes it.';
  return standing('drifted', `${why} ${what}`, {
    path: copy.path,
    mend,
    needsConfirmation: !isAsWritten,
    isRemoval: true,
  });
}

/** A diff shows that a copy goes, but not why one goes whose entry is in use. */
function takeBack(
  site: SyncContext,
  tool: CodingTool,
  entry: SyncedEntry,
  copy: Copy,
  why: string,
): SyncStatus | undefined {
  const removed = removal(site, entry.kind, copy, why);
  const mend = () => {
    removed?.mend?.();
    site.draft.notes.push(`${tool.name}, ${nameOf(entry)}: its copy is removed. ${why}`);
  };
  return removed && { ...removed, mend };
}

function compareWith(target: Target, entry: SyncedEntry, { ledger, draft }: SyncContext, tool: CodingTool): SyncStatus {
  const { path, dropped, match, detail, found } = target;
  const spot = { kind: entry.kind, id: entry.id, path };
  const more = { path, dropped };
  if (match === 'native') return standing('native', `${tool.name} reads this file itself.`, more);
  if (match === 'same') {
    const signIn = entry.kind === 'mcp-server' ? dropped.filter(isSignInKey) : [];
    return signIn.length > 0
      ? standing('inexpressible', `The rest agrees, but its sign-in (${signIn.join(', ')}) does not carry over.`, more)
      : standing('in-sync', detail ?? `${tool.name} has the same.`, more);
  }
  if (tool.importOnly) return standing('inexpressible', tool.importOnly);
  const mend = () => {
    ledger.record(spot, target.write());
    if (entry.kind !== 'skill') draft.keepAsPrivateAs(path, entry.realPath);
  };
  if (match === 'absent') return standing('missing', detail ?? `${tool.name} does not have it.`, { ...more, mend });
  const isOurs = found !== undefined && ledger.holds(spot, found);
  const why = isOurs
    ? 'It changed here since it was exported.'
    : `${tool.name} has another version, which Dotdeck did not write.`;
  return standing('drifted', detail ?? why, { ...more, mend, needsConfirmation: !isOurs });
}

export function standingOf(entry: SyncedEntry, site: SyncContext, tool: CodingTool, shelf: KindSyncer): SyncStatus {
  const withheld = withholding(entry, site);
  const copy = findBy(shelf.copies, ({ id }) => id, entry.id);
  let result: SyncStatus;
  try {
    result = compareWith(shelf.targetOf(entry), entry, site, tool);
  } catch (error) {
    if (!(error instanceof Untranslatable || error instanceof DotdeckError)) throw error;
    result = standing(error instanceof Untranslatable ? 'inexpressible' : 'unreadable', error.message);
    if (error instanceof TooWide && copy)
      result =
        takeBack(site, tool, entry, copy, error.message) ??
        standing('inexpressible', `${error.message} ${tool.name} has one by this name, which stays.`, {
          path: copy.path,
        });
  }
  if (!withheld) return result;
  const { why, isFinal } = withheld;
  if (result.state === 'native') return { ...result, detail: `${why} ${tool.name} reads this file all the same.` };
  const removed = copy && isFinal ? removal(site, entry.kind, copy, why) : undefined;
  return (
    removed ??
    standing('withheld', copy ? `${why} ${tool.name} has one by this name.` : why, { path: copy?.path ?? null })
  );
}

/** A file that did not load hides its entries, which must not pass for deleted. */
export function faultsOf({ resolution, scope, folder }: SyncContext) {
  const hiding = ['parse_error', 'io_error', 'limit_exceeded', 'path_escape', 'not_regular_file', 'invalid_value'];
  return resolution.diagnostics.filter(
    ({ severity, code, source }) =>
      severity === 'error' &&
      source.layer === scope &&
      hiding.includes(code) &&
      isInside(source.path, folder) &&
      !/^(?:tasks|memories|models\.json|system-prompt\.md)/i.test(source.path.slice(folder.length + 1)),
  );
}

/** Copies that Dotdeck wrote, of entries that are gone. */
export function leftoversOf(
  site: SyncContext,
  shelves: Shelves,
): (Item & { spelling: string; standing: SyncStatus })[] {
  const root = site.resolution.scan.roots.find(({ layer }) => layer === site.scope);
  if (root?.state !== 'read' || faultsOf(site).length > 0) return [];
  const present = new Set(site.entries.map(keyOf));
  // A skill's link has its folder's name, which need not be its ID.
  const links = new Set(
    site.entries.flatMap((entry) => (entry.kind === 'skill' ? [entry.source.path.split(/[/\\]/).at(-2)] : [])),
  );
  const findSlip = slipFinder(site);
  return SHARED_KINDS.flatMap((kind) =>
    shelves[kind].copies.flatMap((copy) => {
      const { id, spelling } = copy;
      const isPresent = present.has(keyOf({ kind, id })) || (kind === 'skill' && links.has(spelling));
      const removed = isPresent ? undefined : removal(site, kind, copy, 'It is no longer in .agents.');
      if (!removed) return [];
      const slip = findSlip({ kind, id });
      const refusal = slip && `The ${nameOf({ kind, id, spelling })} seems gone, perhaps by a slip. ${slip}`;
      return [
        { kind, id, spelling, standing: refusal ? standing('unreadable', refusal, { path: copy.path }) : removed },
      ];
    }),
  );
}
