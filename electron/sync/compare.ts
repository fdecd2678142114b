// This file compares Dotdeck's entries with one tool's copies, and decides what an export does about each.
import { DotdeckError } from '../../shared/errors.ts';
import { isJsonKind } from '../../shared/kinds.ts';
import { type Cell, SYNCED_KINDS, type SyncedKind } from '../../shared/sync.ts';
import { splitFrontMatter } from '../formats/front-matter.ts';
import { toPlainText } from '../formats/line-endings.ts';
import { isInside } from '../fs/confinement.ts';
import { fingerprintOf } from '../protocol/fingerprint.ts';
import { isSignInKey } from '../secrets/scanner.ts';
import { LostLimitError, UntranslatableError } from '../tools/formats/errors.ts';
import { ifReadable } from '../tools/read/files.ts';
import type { CodingTool } from '../tools/tool.ts';
import { whyWithheld } from '../trust/activation.ts';
import type { SyncContext } from './context.ts';
import { type EntryRef, isSetAside, keyOf, type NamedEntry, nameOf, type SyncedEntry } from './entries.ts';
import { agentSyncer } from './kinds/agents/index.ts';
import { commandSyncer } from './kinds/commands/index.ts';
import { hookSyncer } from './kinds/hooks/index.ts';
import { instructionSyncer } from './kinds/instructions/index.ts';
import type { Copy, ExportTarget, KindSyncer } from './kinds/kind-syncer.ts';
import { ruleSyncer } from './kinds/rules/index.ts';
import { serverSyncer } from './kinds/servers/index.ts';
import { skillSyncer } from './kinds/skills/index.ts';
import type { Loading, Verdict } from './loading.ts';
import { isLostCopy } from './lost-copies.ts';
import { misnamedEntryFinder } from './misnamed.ts';
import { findDifference } from './team-settings.ts';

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
  /** The copy agrees with its entry, and this records it as Dotdeck's. */
  claim?: (keys?: string) => void;
  /** The function says what the tool makes of its copy, once a plan is complete. */
  verdictIn?: (loading: Loading) => Verdict | undefined;
}

export interface EntryStatus extends NamedEntry {
  status: SyncStatus;
}

export const cellOf = ({ addToPlan: _, claim: __, verdictIn: ___, ...cell }: SyncStatus): Cell => cell;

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

/** The result says why this user may not hand the entry to another tool. That never touches a copy that is there. */
function whyUnapproved(entry: SyncedEntry, { approvals, resolution, scope, isChecking }: SyncContext) {
  // The user's own hook waits only for one workspace's scripts, and its export is for every folder.
  if (entry.kind === 'hook' && entry.source.layer !== 'workspace') return undefined;
  const approval = findBy(approvals, (each) => each.entry.key, entry.key);
  if (!approval && !isChecking && scope === 'workspace' && isSetAside(entry, resolution))
    return {
      why: 'Your own settings switch it off, or replace it, so you have not approved it.',
      needsApproval: false,
    };
  return approval && approval.state !== 'approved'
    ? { why: whyWithheld(approval), needsApproval: approval.state !== 'denied' }
    : undefined;
}

/** The fingerprint is of a Markdown copy's front matter, less the two lines that an export often changes. */
export function ownKeysOf({ builder }: SyncContext, { path: file, hasAdditions }: Copy): string | undefined {
  if (!/\.mdc?$/.test(file) || !hasAdditions?.()) return undefined;
  const block = ifReadable(() => splitFrontMatter(toPlainText(builder.readText(file) ?? '')).block);
  return block ? fingerprintOf(block.replace(/^(?:description|argument-hint):.*\n?/gm, '').trim()) : undefined;
}

/**
 * The result is undefined for a copy that Dotdeck did not write, which stays. Keys such as `model` that a copy had when
 * it was imported go with an entry that is gone, but not with one that may be switched on again.
 */
function removal(
  context: SyncContext,
  kind: SyncedKind,
  copy: Copy,
  why: string,
  isGone = false,
): SyncStatus | undefined {
  const { records } = context;
  const location = { kind, id: copy.id, path: copy.path };
  if (!records.has(location)) return undefined;
  const isUnedited = records.matches(location, copy.fingerprint());
  const isAsExported =
    isUnedited && (!copy.hasAdditions?.() || (isGone && records.hadKeys(location, ownKeysOf(context, copy))));
  const addToPlan = () => {
    copy.remove();
    context.records.record(location, undefined);
  };
  const what = isAsExported
    ? 'An export removes the copy that Dotdeck wrote.'
    : `Its copy ${isUnedited ? 'was edited, or has more than Dotdeck wrote' : 'was edited since the export'}, and overwriting removes it.`;
  return createStatus('drifted', `${why} ${what}`, {
    path: copy.path,
    addToPlan,
    needsConfirmation: !isAsExported,
    isRemoval: true,
    changedIn: isAsExported ? 'agents' : 'both',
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

/** A merge starts from the text that an entry's file had, where that file is the entry's alone. */
function mergeableText({ builder }: SyncContext, { kind, source }: SyncedEntry): string | undefined {
  if (kind === 'skill' || isJsonKind(kind)) return undefined;
  const text = ifReadable(() => builder.readText(source.path));
  return text ? toPlainText(text) : undefined;
}

function sideThatChanged(context: SyncContext, entry: SyncedEntry, target: ExportTarget): Cell['changedIn'] {
  const { records } = context;
  const location = { kind: entry.kind, id: entry.id, path: target.path };
  if (records.matches(location, target.fingerprint) || isLostCopy(context, location)) return 'agents';
  const hasEntryChanged = records.hasEntryChanged(location, target.wanted);
  return hasEntryChanged === undefined ? undefined : hasEntryChanged ? 'both' : 'tool';
}

const DIFFERENCES = {
  agents: () => 'Changed in .agents since the last export.',
  tool: (name: string) => `Edited in ${name} since the last export.`,
  both: (name: string) => `Changed both in .agents and in ${name} since the last export.`,
  unknown: (name: string) => `${name} has another version, which Dotdeck did not write.`,
};

function compareWith(
  target: ExportTarget,
  entry: SyncedEntry,
  context: SyncContext,
  tool: CodingTool,
  mayRemove: boolean,
): SyncStatus {
  const { records, builder, loading } = context;
  // An export asks for its verdicts once its plan is complete. Until then, only its notes on what it withholds or
  // removes need one.
  const needsVerdict =
    !context.isExporting || mayRemove || entry.status !== 'effective' || whyUnapproved(entry, context);
  const { path, dropped, match, detail, fingerprint, wanted } = target;
  const location = { kind: entry.kind, id: entry.id, path };
  const verdictIn = (state: Loading) => (target.verdict ? target.verdict() : state.verdictOn(tool, entry, path));
  const more = { path, dropped, verdictIn };
  const record = (copy: string, keys?: string) =>
    records.record(location, copy, { wanted, keys, text: mergeableText(context, entry) });
  const addToPlan = () => {
    target.write();
    record(wanted);
    if (entry.kind !== 'skill') builder.keepAsPrivateAs(path, entry.realPath);
  };
  const agreed = (state: Cell['state'], text: string) =>
    withVerdict(createStatus(state, detail ?? text, more), needsVerdict ? verdictIn(loading) : undefined);

  if (match === 'native') return agreed('native', `${tool.name} reads this file itself.`);
  if (match === 'elsewhere') return agreed('in-sync', `${tool.name} reads ${loading.shown(path)}.`);
  if (match === 'same') {
    const signIn = entry.kind === 'mcp-server' ? dropped.filter(isSignInKey) : [];
    const lacksSignIn = `The rest agrees, but its sign-in (${signIn.join(', ')}) does not carry over.`;
    return {
      ...(signIn.length > 0
        ? createStatus('inexpressible', lacksSignIn, more)
        : agreed('in-sync', `${tool.name} has the same.`)),
      ...(fingerprint !== undefined && !tool.importOnly && { claim: (keys) => record(fingerprint, keys) }),
      ...(context.isAdopting && target.isRedundant && { addToPlan }),
    };
  }
  if (tool.importOnly) return createStatus('inexpressible', tool.importOnly);
  if (match === 'absent') {
    const isIgnored = context.scope === 'workspace' && context.repository.isIgnored(path);
    const status = createStatus('missing', detail ?? `${tool.name} does not have it.`, { ...more, addToPlan });
    return isIgnored ? { ...status, isIgnored } : status;
  }
  const changedIn = sideThatChanged(context, entry, target);
  // Several tools may share one file of instructions, and nobody knows in which it was edited.
  const place = entry.kind === 'instructions' && changedIn ? loading.shown(path) : tool.name;
  const why = isLostCopy(context, location)
    ? 'Its copy is empty.'
    : (detail ?? DIFFERENCES[changedIn ?? 'unknown'](place));
  return createStatus('drifted', why, { ...more, addToPlan, changedIn, needsConfirmation: changedIn !== 'agents' });
}

const isEmptied = ({ fields }: SyncedEntry) => 'body' in fields && fields.body === '';

/** The status leaves out whether the entry may be exported. */
function compare(entry: SyncedEntry, context: SyncContext, tool: CodingTool, syncer: KindSyncer): SyncStatus {
  const copy = findBy(syncer.copies, ({ id }) => id, entry.id);
  try {
    const target = syncer.targetOf(entry);
    const second = target.match === 'elsewhere' && copy?.path !== target.path ? copy : undefined;
    const status = compareWith(target, entry, context, tool, second !== undefined);
    return (second && removalWithNote(context, tool, entry, second, status.detail)) || status;
  } catch (error) {
    if (!(error instanceof UntranslatableError || error instanceof DotdeckError)) throw error;
    const isOutdated = error instanceof UntranslatableError && (entry.kind === 'command' || isEmptied(entry));
    // An earlier copy would go on saying or allowing what the entry no longer does.
    if (!copy || !(isOutdated || error instanceof LostLimitError))
      return createStatus(error instanceof UntranslatableError ? 'inexpressible' : 'unreadable', error.message);
    const stays = `${error.message} ${tool.name} has one by this name, which stays.`;
    return (
      removalWithNote(context, tool, entry, copy, error.message) ??
      createStatus('inexpressible', stays, { path: copy.path })
    );
  }
}

function withAcceptance(status: SyncStatus, context: SyncContext, tool: CodingTool, ref: EntryRef): SyncStatus {
  const { state, path } = status;
  const accepted = ['missing', 'drifted', 'withheld'].includes(state) && findDifference(context.settings, tool.id, ref);
  return accepted ? createStatus('accepted', accepted.reason || 'dotdeck.toml gives no reason.', { path }) : status;
}

function exportStatus(entry: SyncedEntry, context: SyncContext, tool: CodingTool, syncer: KindSyncer): SyncStatus {
  const status = compare(entry, context, tool, syncer);
  const copy = findBy(syncer.copies, ({ id }) => id, entry.id);
  const withheld = (why: string) =>
    createStatus('withheld', copy ? `${why} The copy that is there stays.` : why, { path: copy?.path ?? null });

  if (entry.status !== 'effective') {
    const isDisabled = entry.status === 'disabled';
    const why = isDisabled ? 'It is disabled.' : 'Dotdeck cannot use it; see Problems.';
    if (status.state === 'native')
      return {
        ...status,
        detail: `${why} ${tool.name} reads this file all the same.`,
        dropped: isDisabled ? ['enabled'] : [],
      };
    return (isDisabled && copy && removal(context, entry.kind, copy, why)) || withheld(why);
  }
  const unapproved = whyUnapproved(entry, context);
  if (!unapproved) return status;
  // A tool that would get it through another's file has it only once that file does.
  const location = { kind: entry.kind, id: entry.id, path: status.path ?? '' };
  const isAwaited = ['in-sync', 'not-loaded'].includes(status.state) && !status.claim && !context.records.has(location);
  return status.addToPlan || isAwaited
    ? { ...withheld(unapproved.why), needsApproval: unapproved.needsApproval }
    : status;
}

export function statusOf(entry: SyncedEntry, context: SyncContext, tool: CodingTool, syncer: KindSyncer): SyncStatus {
  return withAcceptance(exportStatus(entry, context, tool, syncer), context, tool, entry);
}

/** The result is undefined for a copy that agrees with its entry, or where it is not known which side changed. */
export function changedSideOf(
  entry: SyncedEntry,
  context: SyncContext,
  syncer: KindSyncer,
  copy: Copy,
): Cell['changedIn'] {
  const target = ifReadable(() => syncer.targetOf(entry));
  return target?.match === 'different' && target.path === copy.path
    ? sideThatChanged(context, entry, target)
    : undefined;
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
      !/^(?:tasks|memories|knowledge|models\.json|system-prompt\.md)/i.test(source.path.slice(folder.length + 1)),
  );
}

/** A stale copy is one that Dotdeck wrote, of an entry that is gone. */
export function staleCopiesOf(context: SyncContext, tool: CodingTool, syncers: Syncers): EntryStatus[] {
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
      // A file's own text is recorded once it is imported, and never was an entry.
      const isOwnText = kind === 'instructions' && id !== kind;
      const removed =
        isPresent || isOwnText ? undefined : removal(context, kind, copy, 'It is no longer in .agents.', true);
      if (!removed) return [];
      const cause = findMisnamed({ kind, id });
      const refusal = cause && `The ${nameOf({ kind, id, spelling })} seems gone, perhaps by mistake. ${cause}`;
      const status = refusal ? createStatus('unreadable', refusal, { path: copy.path }) : removed;
      return [{ kind, id, spelling, status: withAcceptance(status, context, tool, { kind, id }) }];
    }),
  );
}
