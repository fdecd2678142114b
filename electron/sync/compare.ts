// This file compares Dotdeck's entries with one tool's copies, and decides what an export does about each.
import { DotdeckError } from '../../shared/errors.ts';
import { type Cell, SYNCED_KINDS, type SyncedKind } from '../../shared/sync.ts';
import { isInside } from '../fs/confinement.ts';
import { isSignInKey } from '../secrets/scanner.ts';
import { LostLimitError, UntranslatableError } from '../tools/formats/errors.ts';
import type { CodingTool } from '../tools/tool.ts';
import { whyWithheld } from '../trust/activation.ts';
import type { SyncContext } from './context.ts';
import { keyOf, type NamedEntry, nameOf, type SyncedEntry } from './entries.ts';
import { agentSyncer } from './kinds/agents.ts';
import { commandSyncer } from './kinds/commands.ts';
import { hookSyncer } from './kinds/hooks.ts';
import { instructionSyncer } from './kinds/instructions.ts';
import type { Copy, ExportTarget, KindSyncer } from './kinds/kind-syncer.ts';
import { ruleSyncer } from './kinds/rules.ts';
import { serverSyncer } from './kinds/servers.ts';
import { skillSyncer } from './kinds/skills.ts';
import type { Verdict } from './loading.ts';
import { misnamedEntryFinder } from './misnamed.ts';

export type Syncers = Record<SyncedKind, KindSyncer>;
export const createSyncers = (context: SyncContext, tool: CodingTool): Syncers => ({
  instructions: instructionSyncer(context, tool),
  rule: ruleSyncer(context, tool),
  skill: skillSyncer(context, tool),
  command: commandSyncer(context, tool),
  'mcp-server': serverSyncer(context, tool),
  agent: agentSyncer(context, tool),
  hook: hookSyncer(context, tool),
});

/** One file may serve two kinds. */
export const problemsOf = (syncers: Syncers) => [
  ...new Set(Object.values(syncers).flatMap(({ problems }) => problems)),
];

/** A status is a cell of the matrix, together with what an export does about it. */
export interface SyncStatus extends Cell {
  addToPlan?: () => void;
}

export interface EntryStatus extends NamedEntry {
  status: SyncStatus;
}

export const cellOf = ({ addToPlan: _, ...cell }: SyncStatus): Cell => cell;

const createStatus = (state: Cell['state'], detail: string, more: Partial<SyncStatus> = {}): SyncStatus => ({
  state,
  detail,
  path: null,
  dropped: [],
  needsConfirmation: false,
  ...more,
});

const indexes = new WeakMap<object, Map<string, unknown[]>>();

/** The result is the first item with this key. A list is indexed once, since it is searched for every entry. */
function findBy<T>(list: readonly T[], keyOfItem: (item: T) => string, key: string): T | undefined {
  const index = indexes.get(list) ?? Map.groupBy(list, keyOfItem);
  indexes.set(list, index);
  return index.get(key)?.[0] as T | undefined;
}

/** `isFinal` means that the entry is not just waiting, so an earlier export of it should go. */
function whyNotExported(entry: SyncedEntry, { approvals }: SyncContext): { why: string; isFinal: boolean } | undefined {
  if (entry.status === 'disabled') return { why: 'It is disabled.', isFinal: true };
  if (entry.status !== 'effective') return { why: 'Dotdeck cannot use it; see Problems.', isFinal: false };
  const approval = findBy(approvals, (each) => each.entry.key, entry.key);
  return approval && approval.state !== 'approved'
    ? { why: whyWithheld(approval), isFinal: approval.state === 'denied' }
    : undefined;
}

/** The result is undefined for a copy that Dotdeck did not write, which stays. */
function removal(context: SyncContext, kind: SyncedKind, copy: Copy, why: string): SyncStatus | undefined {
  const location = { kind, id: copy.id, path: copy.path };
  const isAsExported = context.records.matches(location, copy.fingerprint()) && !copy.hasAdditions?.();
  if (!isAsExported && !(copy.hasAdditions && context.records.has(location))) return undefined;
  const addToPlan = () => {
    copy.remove();
    context.records.record(location, undefined);
  };
  const what = isAsExported
    ? 'An export removes the copy that Dotdeck wrote.'
    : 'Its copy was edited since the export, and overwriting removes it.';
  return createStatus('drifted', `${why} ${what}`, {
    path: copy.path,
    addToPlan,
    needsConfirmation: !isAsExported,
    isRemoval: true,
  });
}

/** A diff shows that a copy goes but not why, so a note is added for one whose entry is still in use. */
function removalWithNote(
  context: SyncContext,
  tool: CodingTool,
  entry: SyncedEntry,
  copy: Copy,
  why: string,
): SyncStatus | undefined {
  const removed = removal(context, entry.kind, copy, why);
  const addToPlan = () => {
    removed?.addToPlan?.();
    context.builder.notes.push(`${tool.name}, ${nameOf(entry)}: its copy is removed. ${why}`);
  };
  return removed && { ...removed, addToPlan };
}

/** A copy that is the same counts for no more than what the tool makes of it. */
function withVerdict(status: SyncStatus, verdict: Verdict | undefined): SyncStatus {
  if (!verdict) return status;
  const { state, reason } = verdict;
  if (state === 'not-loaded') return { ...status, state, detail: reason };
  return {
    ...status,
    detail: `${status.detail} ${reason}`,
    ...(state === 'waiting' && { waitsFor: reason }),
  };
}

function compareWith(
  target: ExportTarget,
  entry: SyncedEntry,
  { records, builder, loading }: SyncContext,
  tool: CodingTool,
): SyncStatus {
  const { path, dropped, match, detail, fingerprint } = target;
  const location = { kind: entry.kind, id: entry.id, path };
  const more = { path, dropped };
  const agreed = (state: Cell['state'], text: string) =>
    withVerdict(
      createStatus(state, text, more),
      target.verdict ? target.verdict() : loading.verdictOn(tool, entry, path),
    );
  if (match === 'native') return agreed('native', detail ?? `${tool.name} reads this file itself.`);
  if (match === 'elsewhere')
    return createStatus('in-sync', detail ?? `${tool.name} reads ${loading.shown(path)}.`, more);
  if (match === 'same') {
    const signIn = entry.kind === 'mcp-server' ? dropped.filter(isSignInKey) : [];
    return signIn.length > 0
      ? createStatus(
          'inexpressible',
          `The rest agrees, but its sign-in (${signIn.join(', ')}) does not carry over.`,
          more,
        )
      : agreed('in-sync', detail ?? `${tool.name} has the same.`);
  }
  if (tool.importOnly) return createStatus('inexpressible', tool.importOnly);
  const addToPlan = () => {
    target.write();
    records.record(location, target.wanted);
    if (entry.kind !== 'skill') builder.keepAsPrivateAs(path, entry.realPath);
  };
  if (match === 'absent')
    return createStatus('missing', detail ?? `${tool.name} does not have it.`, { ...more, addToPlan });
  const isAsExported = fingerprint !== undefined && records.matches(location, fingerprint);
  const why = isAsExported
    ? 'It changed here since it was exported.'
    : `${tool.name} has another version, which Dotdeck did not write.`;
  return createStatus('drifted', detail ?? why, { ...more, addToPlan, needsConfirmation: !isAsExported });
}

export function statusOf(entry: SyncedEntry, context: SyncContext, tool: CodingTool, syncer: KindSyncer): SyncStatus {
  const skipped = whyNotExported(entry, context);
  const copy = findBy(syncer.copies, ({ id }) => id, entry.id);
  let result: SyncStatus;
  let isSecond = false;
  try {
    const target = syncer.targetOf(entry);
    isSecond = target.match === 'elsewhere';
    result = compareWith(target, entry, context, tool);
  } catch (error) {
    if (!(error instanceof UntranslatableError || error instanceof DotdeckError)) throw error;
    result = createStatus(error instanceof UntranslatableError ? 'inexpressible' : 'unreadable', error.message);
    if (error instanceof LostLimitError && copy)
      result =
        removalWithNote(context, tool, entry, copy, error.message) ??
        createStatus('inexpressible', `${error.message} ${tool.name} has one by this name, which stays.`, {
          path: copy.path,
        });
  }
  if (!skipped) return (isSecond && copy && removalWithNote(context, tool, entry, copy, result.detail)) || result;
  const { why, isFinal } = skipped;
  if (result.state === 'native') return { ...result, detail: `${why} ${tool.name} reads this file all the same.` };
  const removed = copy && isFinal ? removal(context, entry.kind, copy, why) : undefined;
  return (
    removed ??
    createStatus('withheld', copy ? `${why} ${tool.name} has one by this name.` : why, { path: copy?.path ?? null })
  );
}

/** A file that did not load hides its entries, which must not pass for deleted. */
export function loadErrorsOf({ resolution, scope, folder }: SyncContext) {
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

/** A stale copy is one that Dotdeck wrote, of an entry that is gone. */
export function staleCopiesOf(context: SyncContext, syncers: Syncers): EntryStatus[] {
  const root = context.resolution.scan.roots.find(({ layer }) => layer === context.scope);
  if (root?.state !== 'read' || loadErrorsOf(context).length > 0) return [];
  const present = new Set(context.entries.map(keyOf));
  // A skill's link has its folder's name, which need not be its ID.
  const links = new Set(
    context.entries.flatMap((entry) => (entry.kind === 'skill' ? [entry.source.path.split(/[/\\]/).at(-2)] : [])),
  );
  const findMisnamed = misnamedEntryFinder(context);
  return SYNCED_KINDS.flatMap((kind) =>
    syncers[kind].copies.flatMap((copy) => {
      const { id, spelling } = copy;
      const isPresent = present.has(keyOf({ kind, id })) || (kind === 'skill' && links.has(spelling));
      const removed = isPresent ? undefined : removal(context, kind, copy, 'It is no longer in .agents.');
      if (!removed) return [];
      const cause = findMisnamed({ kind, id });
      const refusal = cause && `The ${nameOf({ kind, id, spelling })} seems gone, perhaps by mistake. ${cause}`;
      return [
        { kind, id, spelling, status: refusal ? createStatus('unreadable', refusal, { path: copy.path }) : removed },
      ];
    }),
  );
}
