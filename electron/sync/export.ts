import { DotdeckError } from '../../shared/errors.ts';
import { OTHER_TOOL_IDS, type OtherToolId } from '../../shared/other-tools.ts';
import { type Cell, SYNCED_KINDS, type Transfer } from '../../shared/sync.ts';
import { flatMapInSlices, forEachInSlices } from '../base/slices.ts';
import { ConfigError } from '../config/config.ts';
import type { Plan, Step } from '../editing/plan/plan.ts';
import { agentsFolderOf } from '../editing/plan/scope.ts';
import { sidesOf } from '../formats/conflict-markers.ts';
import { missingFrom } from '../formats/paragraphs.ts';
import { isInside } from '../fs/confinement.ts';
import { findLiteralSecrets } from '../secrets/scanner.ts';
import { isOwnFile } from '../tools/own-paths.ts';
import { readEach } from '../tools/read/files.ts';
import { isPresent } from '../tools/registry.ts';
import type { CodingTool } from '../tools/tool.ts';
import { statusOf } from './compare.ts';
import { createContext, finishPlan, loadAsPlanned, type SyncContext, type SyncInput } from './context.ts';
import { describeOtherLayersLimits, type EntryRef, keyOf, labelOf, nameOf } from './entries.ts';
import type { Loading } from './loading.ts';
import { leftoversOf, loadErrorsOf } from './removals.ts';
import type { EntryStatus } from './status.ts';
import { Summary } from './summary.ts';
import { addSwitches, liftSwitches } from './switches/plan.ts';
import { withAllSwitches } from './switches/status.ts';
import { ToolSwitches } from './switches/tool-switches.ts';
import { createSyncers, problemsOf } from './syncers.ts';
import { editSettings } from './team-files.ts';
import { withTools } from './team-settings.ts';
import { tokenChanges } from './tokens.ts';

const HAS_THE_SAME: readonly Cell['state'][] = ['native', 'in-sync', 'not-loaded'];

export type Export = Extract<Transfer, { type: 'export' }>;

/** The named tools join the team. The result is the tools to export to, which for null are the team's. */
export function chooseTools(context: SyncContext, named: readonly OtherToolId[] | null): OtherToolId[] {
  const ids = [...new Set(named ?? context.team)];
  const refusal = ids.map((id) => context.tools[id].importOnly).find(Boolean);
  if (refusal) throw new DotdeckError('refused', refusal);
  const { settings, records, tools } = context;
  // A team that has no list yet still has the tools that were exported to.
  const wasServed = (id: OtherToolId) =>
    settings.tools?.includes(id) ?? records.hasAny((file) => isOwnFile(tools[id], file));
  context.team = OTHER_TOOL_IDS.filter((id) => ids.includes(id) || (!tools[id].importOnly && wasServed(id)));
  return named ? ids : context.team;
}

/** The result holds the status in one tool of each of these entries, or of all for null. */
export async function compareWithTool(
  context: SyncContext,
  id: OtherToolId,
  only: readonly EntryRef[] | null,
  options: { defersVerdict?: boolean; hadSwitches?: ReadonlySet<string> } = {},
) {
  const tool = context.tools[id];
  // This call throws if the folder is switched off, where every entry would seem gone.
  agentsFolderOf(context.resolution, context.scope);
  const syncers = createSyncers(context, tool);
  const wanted = only && new Set(only.map(keyOf));
  const isWanted = (ref: EntryRef) => !wanted || wanted.has(keyOf(ref));
  const current = await flatMapInSlices(context.entries.filter(isWanted), (entry): EntryStatus[] => {
    const { kind, id } = entry;
    return [{ kind, id, spelling: labelOf(entry), status: statusOf(entry, context, tool, syncers[kind], options) }];
  });
  const ofCopies = [...current, ...leftoversOf(context, tool, syncers).filter(isWanted)];
  // An export plans the switches once the copies are done.
  const statuses = options.defersVerdict
    ? ofCopies
    : withAllSwitches(new ToolSwitches(context, tool), ofCopies).filter(isWanted);
  const found = new Set([...statuses.map(keyOf), ...(options.hadSwitches ?? [])]);
  const unknown = only?.find((ref) => !found.has(keyOf(ref)));
  if (unknown)
    throw new DotdeckError(
      'not_found',
      `The ${context.scope} layer has no ${nameOf({ ...unknown, spelling: unknown.id })}.`,
    );
  return { statuses, syncers };
}

const OUTCOMES = { 'not-loaded': 'not loaded. ', waiting: 'not loaded yet. ', partial: '' };

/** `copies` holds the status of each entry that the tool will have, by the entry's key. */
function noteUnloaded(
  { entries, loading }: SyncContext,
  tool: CodingTool,
  copies: Map<string, EntryStatus>,
  summary: Summary,
): void {
  for (const entry of entries) {
    const copy = copies.get(keyOf(entry));
    const verdict = entry.status === 'disabled' ? undefined : copy?.status.verdictIn?.(loading);
    if (copy && verdict) summary.note(tool.id, copy, OUTCOMES[verdict.state] + verdict.reason);
  }
}

/** A new file of instructions can hide one that a tool has read until now, whichever tool it is written for. */
function describeHidden({ loading, tools, builder, base, team }: SyncContext, before: Loading): string[] {
  const isNewText = (step: Step) => step.before.type === 'absent' && step.path.endsWith('.md');
  if (!builder.steps().some(isNewText)) return [];
  const inUse = Object.values(tools).filter((tool) => team.includes(tool.id) || isPresent(tool, base));
  return inUse.flatMap((tool) =>
    loading.entries(tool).flatMap(({ path, hiddenBy }) => {
      if (!hiddenBy || !before.takesInstructions(tool, path) || loading.takesInstructions(tool, path)) return [];
      const loss = `${tool.name} will read ${loading.shown(hiddenBy)} and no longer ${loading.shown(path)}.`;
      const isLost = loading.hasOwnText(path) && missingFrom(loading.textOf(hiddenBy), loading.textOf(path)).length > 0;
      return isLost ? `${loss} To keep its text, import it first.` : [];
    }),
  );
}

/** The result is true if the tool will have the entry. */
function planEntry(
  context: SyncContext,
  tool: OtherToolId,
  entry: EntryStatus,
  overwrite: boolean,
  summary: Summary,
): boolean {
  const { state, detail, needsConfirmation, isRemoval, changedIn, addToPlan, claim, dropped, stillOffered } =
    entry.status;
  const note = (text: string) => summary.note(tool, entry, text);
  if (state === 'unreadable') {
    // One tool's broken file must not keep a team from adopting all the rest.
    if (!context.isAdopting) throw new DotdeckError('parse_error', `Nothing is exported. ${detail}`);
    summary.addCell(tool, entry, { ...entry.status, state: 'inexpressible' });
    return false;
  }
  const isWritten = addToPlan && (overwrite || !needsConfirmation);
  if (isWritten) addToPlan();
  else claim?.();
  if (needsConfirmation && !overwrite && state !== 'withheld') {
    const choice =
      changedIn === 'tool' && !context.isAdopting ? 'import the edit, or overwrite it' : 'choose to overwrite it';
    summary.leavesCopies = true;
    note(`left as it is, unless you ${choice}. ${detail}`);
  } else if (needsConfirmation && isWritten && isRemoval)
    note('its copy is removed, with the edits that were made to it.');
  if (state === 'withheld') note(`not exported. ${detail}`);
  if (entry.status.needsApproval) summary.awaitApproval(entry);
  if (stillOffered) summary.addStillLoaded(tool, entry, stillOffered);
  const unsaid = stillOffered ? dropped.filter((key) => key !== 'disabledTools') : dropped;
  summary.addCell(tool, entry, { ...entry.status, dropped: unsaid });
  return isWritten ? !isRemoval : HAS_THE_SAME.includes(state);
}

/** `before` is what the tools loaded when the plan began. */
export async function addExport(
  context: SyncContext,
  { ids, items, overwrite, before }: Pick<Export, 'items' | 'overwrite'> & { ids: OtherToolId[]; before: Loading },
  summary: Summary,
): Promise<void> {
  const { builder, settings, team, tools } = context;
  const errors = loadErrorsOf(context);
  for (const { source, message } of errors) builder.notes.push(`${source.path} is not exported in full: ${message}`);
  builder.notes.push(...describeOtherLayersLimits(context.resolution));
  // Claude Code goes first, since it gets no CLAUDE.md once another tool's AGENTS.md is there.
  const ordered = ids.toSorted((a, b) => Number(b === 'claude-code') - Number(a === 'claude-code'));
  const copies = new Map(ordered.map((id) => [id, new Map<string, EntryStatus>()]));
  const known = new Set(context.entries.map(keyOf));
  let isComplete = !items && errors.length === 0 && team.every((id) => ids.includes(id));
  const hadSwitches = liftSwitches(context, ids, items);
  for (const [id, kept] of copies) {
    const { statuses, syncers } = await compareWithTool(context, id, items, { defersVerdict: true, hadSwitches });
    await forEachInSlices(statuses, (entry) => {
      if (planEntry(context, id, entry, overwrite, summary)) kept.set(keyOf(entry), entry);
    });
    if (!items) summary.addUnsynced(context, id);
    const copied = SYNCED_KINDS.flatMap((kind) => syncers[kind].copies.map((copy) => ({ ...copy, kind })));
    for (const copy of copied) if (context.records.has(copy)) known.add(keyOf(copy));
    isComplete &&= problemsOf(syncers).length === 0;
    // The next tool may read the same file through a link.
    loadAsPlanned(context);
  }
  await addSwitches(context, ordered, items, summary);
  // A record is left over where someone has deleted both an entry and its copies, or a merge has brought it back.
  if (isComplete) context.records.keepOnly(known);
  const joining = team.filter((id) => !settings.tools?.includes(id));
  if (!items && joining.length > 0 && builder.exists(context.folder))
    editSettings(context, (text) => withTools(text, [...(settings.tools ?? []), ...joining]));
  for (const [id, kept] of copies) noteUnloaded(context, tools[id], kept, summary);
  builder.notes.push(...describeHidden(context, before));
}

/**
 * A merge of two exports can leave conflicts in the copies. Where an export would make the same file of either side,
 * neither has a hand edit, and the plan goes on from ours.
 */
export async function resolveMergedCopies(
  context: SyncContext,
  input: SyncInput,
  { ids, items }: Pick<Export, 'items'> & { ids: OtherToolId[] },
): Promise<void> {
  const { builder, records, scope, team } = context;
  const { found } = readEach(records.mergedFiles(), (file) => {
    const sides = sidesOf(builder.readText(file) ?? '');
    return sides ? [{ file, sides }] : [];
  });
  if (found.length === 0) return;
  async function exportFrom(side: 0 | 1) {
    // As in adopt, a file that stays unreadable does not stop the trial.
    const trial = { ...createContext(input, scope), team, isAdopting: true };
    for (const { file, sides } of found) trial.builder.writeText(file, sides[side]);
    loadAsPlanned(trial);
    await addExport(trial, { ids, items, overwrite: false, before: trial.loading }, new Summary());
    return trial.builder;
  }
  const [ours, theirs] = [await exportFrom(0), await exportFrom(1)];
  for (const { file, sides } of found)
    if (ours.readText(file) === theirs.readText(file)) builder.writeText(file, sides[0]);
  loadAsPlanned(context);
}

export function requireTools(context: SyncContext, named: Export['tools']): OtherToolId[] {
  const ids = chooseTools(context, named);
  if (ids.length > 0) return ids;
  const cause = context.settings.tools ? 'dotdeck.toml names no tool' : 'No other tool has files here';
  throw new ConfigError(`${cause}. Name the tools, as in: dotdeck export --to claude-code --to codex`);
}

export async function planExport(input: SyncInput, { scope, tools, items, overwrite }: Export): Promise<Plan> {
  const hasSecret = input.resolution.entries.some(
    ({ kind, source, fields }) =>
      kind === 'mcp-server' && source.layer === scope && findLiteralSecrets(fields).length > 0,
  );
  const context = createContext(input, scope, hasSecret ? await input.loadReferenceLookUp?.() : undefined);
  const ids = requireTools(context, tools);
  const [summary, before] = [new Summary(), context.loading];
  await resolveMergedCopies(context, input, { ids, items });
  await addExport(context, { ids, items, overwrite, before }, summary);
  const plan = finishPlan(context, `Export to ${ids.map((id) => context.tools[id].name).join(', ')}`, summary);
  const tokens = await tokenChanges(input, plan, ids, context);
  const isCopy = ({ path, isPrivate }: Step) => !isPrivate && !isInside(path, context.realFolder);
  return { ...plan, steps: plan.steps.map((step) => (isCopy(step) ? { ...step, isCopy: true } : step)), tokens };
}
