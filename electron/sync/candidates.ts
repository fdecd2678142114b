// This file finds what a tool has that the `.agents` folder lacks, or has in another form.
import { DotdeckError } from '../../shared/errors.ts';
import { mergedText, mergeEdits } from '../../shared/merge-edits.ts';
import type { OtherToolId } from '../../shared/other-tools.ts';
import { type Matrix, SYNCED_KINDS } from '../../shared/sync.ts';
import { flatMapInSlices } from '../base/slices.ts';
import { sidesOf } from '../formats/conflict-markers.ts';
import { toPlainText } from '../formats/line-endings.ts';
import { isInside } from '../fs/confinement.ts';
import { UntranslatableError } from '../tools/formats/errors.ts';
import { ifReadable } from '../tools/read/files.ts';
import type { CodingTool } from '../tools/tool.ts';
import { changedSideOf } from './compare.ts';
import type { SyncContext } from './context.ts';
import { type EntryRef, keyOf, type SyncedEntry } from './entries.ts';
import type { Copy, Importable, KindSyncer } from './kinds/kind-syncer.ts';
import { isLostCopy } from './lost-copies.ts';
import { isCopySwitchedOff } from './switches/outcomes.ts';
import type { Syncers } from './syncers.ts';
import { findDifference } from './team-settings.ts';

export type ImportRow = Matrix['importable'][number];

export interface Candidate extends ImportRow {
  copy: Copy;
  importable?: Importable;
  /** This entry of the `.agents` folder has the same ID. */
  existing?: SyncedEntry;
  /** The existing entry's file would have this text, with the changes of both sides. */
  merged?: string;
  /** A switch of the tool's has the copy off, so a new entry arrives disabled. */
  isOff?: boolean;
}

export const rowOf = ({
  copy: _,
  importable: __,
  existing: ___,
  merged: ____,
  isOff: _____,
  ...row
}: Candidate): ImportRow => row;

export const placeOf = (row: ImportRow) => `${keyOf(row)} ${row.path}`;

/** Several tools read AGENTS.md. An edit there is offered for those that it was exported to, and not for the rest. */
export function withoutRepeatedEdits<Row extends ImportRow>(rows: readonly Row[], team: readonly OtherToolId[]): Row[] {
  const isServed = ({ tool, changedIn }: ImportRow) => changedIn !== undefined && team.includes(tool);
  const served = new Set(rows.filter(isServed).map(placeOf));
  return rows.filter((row) => isServed(row) || !served.has(placeOf(row)));
}

/** The result is undefined where both sides changed the same lines, or the text that they started from is not known. */
function merge({ builder, records }: SyncContext, entry: SyncedEntry, copy: Copy, { applyTo }: Importable) {
  const file = entry.source.path;
  const base = applyTo && records.baseTextOf({ kind: entry.kind, id: entry.id, path: copy.path });
  if (!applyTo || base === undefined) return undefined;
  const parts = ifReadable(() => mergeEdits(file, base, toPlainText(builder.readText(file) ?? ''), applyTo(base)));
  return (parts && mergedText(file, parts, () => undefined)) ?? undefined;
}

/** A file that its owner keeps out of Git must not enter it unasked. */
function whyPrivate({ scope, repository, folder, records }: SyncContext, row: EntryRef & { path: string }) {
  const isPrivate = scope === 'workspace' && repository.isIgnored(row.path) && !repository.isIgnored(`${folder}/x`);
  return isPrivate && !records.has(row) ? 'Git ignores its file, so it may be private to you.' : undefined;
}

/** What Git could not merge is no edit. A text about such conflicts may show one, and its entry then does too. */
function assertMerged({ builder }: SyncContext, copy: Copy, { kind, source }: SyncedEntry): void {
  const hasConflict = (file: string) => sidesOf(builder.readText(file) ?? '') !== undefined;
  if (kind !== 'skill' && hasConflict(copy.path) && !hasConflict(source.path))
    throw new UntranslatableError("It holds Git's conflict markers. Resolve them, or overwrite it with an export.");
}

function candidateOf(
  context: SyncContext,
  syncer: KindSyncer,
  found: Omit<Candidate, 'state' | 'detail' | 'dropped'>,
): Candidate | undefined {
  const { copy, existing } = found;
  try {
    const importable = copy.toImportable();
    if (!importable || (existing && importable.isSameAs(existing))) return undefined;
    const isOff = isCopySwitchedOff(context, context.tools[found.tool], found.kind, copy.path);
    // Both sides have it off, which a skill says in its own text.
    if (isOff && existing?.status === 'disabled' && found.kind === 'skill') return undefined;
    if (existing) assertMerged(context, copy, existing);
    const changedIn = existing && changedSideOf(existing, context, syncer, copy);
    const merged = existing && changedIn === 'both' ? merge(context, existing, copy, importable) : undefined;
    const arrivesDisabled = isOff && !existing;
    const whyOff = arrivesDisabled ? `It is switched off in ${context.tools[found.tool].name}.` : undefined;
    return {
      ...found,
      isOff: arrivesDisabled,
      state: existing ? 'conflict' : 'addition',
      detail: arrivesDisabled ? `${importable.summary} (arrives disabled)` : importable.summary,
      dropped: importable.dropped,
      changedIn,
      canMerge: merged === undefined ? undefined : true,
      whyNotAdopted: whyOff ?? importable.whyNotAdopted ?? whyPrivate(context, found),
      importable,
      merged,
    };
  } catch (error) {
    if (!(error instanceof UntranslatableError || error instanceof DotdeckError)) throw error;
    return { ...found, state: 'impossible', detail: error.message, dropped: [] };
  }
}

/** An item that `only` names is offered even if it is a leftover, or a difference that the team accepts. */
export function findCandidates(
  context: SyncContext,
  tool: CodingTool,
  syncers: Syncers,
  only: readonly EntryRef[] | null,
): Promise<Candidate[]> {
  const { entries, folder, records, settings, builder } = context;
  const wanted = only && new Set(only.map(keyOf));
  const inFolder = entries.filter(({ source }) => isInside(source.path, folder));
  const entriesByKey = new Map(inFolder.map((entry) => [keyOf(entry), entry]));
  const offersLeftovers = wanted || !builder.exists(folder);
  const seen = new Set<string>();
  const copies = SYNCED_KINDS.flatMap((kind) => syncers[kind].copies.map((copy) => ({ kind, copy })));
  return flatMapInSlices(copies, ({ kind, copy }) => {
    const row = { kind, id: copy.id, spelling: copy.spelling, path: copy.path, tool: tool.id };
    const key = keyOf(row);
    if (seen.has(key) || (wanted ? !wanted.has(key) : findDifference(settings, tool.id, row))) return [];
    if (isLostCopy(context, row)) return [];
    const existing = entriesByKey.get(key);
    if ((existing || !offersLeftovers) && records.has(row) && records.matches(row, copy.fingerprint())) return [];
    const candidate = candidateOf(context, syncers[kind], { ...row, copy, existing });
    if (candidate) seen.add(key);
    return candidate ? [candidate] : [];
  });
}
