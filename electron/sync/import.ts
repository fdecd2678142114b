import type { WritableLayer } from '../../shared/editing.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { isJsonKind } from '../../shared/kinds.ts';
import type { OtherToolId } from '../../shared/other-tools.ts';
import { type ConflictChoice, isTakenBack, type Transfer } from '../../shared/sync.ts';
import { forEachInSlices } from '../base/slices.ts';
import type { Plan } from '../editing/plan/plan.ts';
import { agentsFolderOf } from '../editing/plan/scope.ts';
import { editFrontMatter } from '../formats/front-matter-edit.ts';
import { normalizeId } from '../formats/names.ts';
import { UntranslatableError } from '../tools/formats/errors.ts';
import { isPresent } from '../tools/registry.ts';
import type { CodingTool } from '../tools/tool.ts';
import type { ApprovableEntry } from '../trust/kinds/approval-rules.ts';
import { findApprovable } from '../trust/kinds/index.ts';
import { type Candidate, findCandidates, type ImportRow, rowOf, withoutRepeatedEdits } from './candidates.ts';
import { statusOf } from './compare.ts';
import { showConflicts } from './conflicts.ts';
import { createContext, finishPlan, type SyncContext, type SyncInput, withPlannedEntries } from './context.ts';
import { assertFileName, editText } from './edits.ts';
import { type EntryRef, keyOf, nameOf } from './entries.ts';
import { ownKeysOf } from './removals.ts';
import { Summary } from './summary.ts';
import { exemptImported } from './switches/plan.ts';
import { createSyncers, problemsOf } from './syncers.ts';
import { tokenChanges } from './tokens.ts';

type Import = Extract<Transfer, { type: 'import' }>;
type Choice = Omit<NonNullable<Import['items']>[number], keyof EntryRef>;

/** `problems` names the tools' files that cannot be read. */
export async function listImportable(
  input: SyncInput,
  scope: WritableLayer,
): Promise<{ importable: ImportRow[]; problems: string[] }> {
  const context = createContext(input, scope);
  const importable: ImportRow[] = [];
  const problems: string[] = [];
  for (const tool of Object.values(context.tools)) {
    const syncers = createSyncers(context, tool);
    importable.push(...(await findCandidates(context, tool, syncers, null)).map(rowOf));
    problems.push(...problemsOf(syncers));
  }
  return { importable: withoutRepeatedEdits(importable, context.team), problems };
}

/** The result is the name that the candidate gets. `taken` holds the key of every entry, and gains a new name's. */
function writeCandidate(context: SyncContext, candidate: Candidate, choice: Choice, taken: Set<string>): string {
  const { kind, spelling, tool, copy, importable, existing, merged } = candidate;
  // The copy's text is then safe in `.agents`, so an export may replace it.
  const release = () => context.records.record(candidate, copy.fingerprint());
  if (existing && merged !== undefined && !choice.onConflict) {
    editText(context, existing.source.path, () => merged);
    release();
    return existing.spelling;
  }
  if (!existing || choice.onConflict !== 'rename') {
    const name = existing && kind !== 'skill' ? existing.spelling : spelling;
    importable?.write(name, existing);
    return name;
  }
  if (kind === 'instructions') throw new UntranslatableError('There is only one agents.md, so keep it or replace it.');
  const name = choice.renameTo?.trim() ?? `${spelling}-${tool}`;
  if (!isJsonKind(kind)) assertFileName(name);
  const key = keyOf({ kind, id: normalizeId(name) });
  if (taken.has(key)) throw new UntranslatableError(`There is already a ${nameOf({ ...candidate, spelling: name })}.`);
  taken.add(key);
  importable?.write(name);
  release();
  return name;
}

/** The import asks this before any part of a candidate is in the plan, so that one that fails costs no other. */
function whyNotImportable({ state, detail, importable }: Candidate): string | undefined {
  if (state === 'impossible') return detail;
  try {
    importable?.assertCopyable?.();
    return undefined;
  } catch (error) {
    if (!(error instanceof DotdeckError)) throw error;
    return error.message;
  }
}

export interface ImportStep {
  tool: CodingTool;
  candidates: Candidate[];
  choiceFor(candidate: Candidate): Choice;
  summary: Summary;
}

/** The result holds the keys of the entries that were written, and the candidates that lost to the version in `.agents`. */
export async function addImport(
  context: SyncContext,
  { tool, candidates, choiceFor, summary }: ImportStep,
): Promise<{ written: Set<string>; kept: Candidate[] }> {
  const taken = new Set([...context.entries, ...candidates].map(keyOf));
  const written = new Set<string>();
  const kept: Candidate[] = [];
  await forEachInSlices(candidates, (candidate) => {
    const { kind, existing, dropped, merged } = candidate;
    const choice = choiceFor(candidate);
    const note = (text: string, spelling = candidate.spelling) =>
      summary.note(tool.id, { ...candidate, spelling }, text);
    const refuse = (why: string) => {
      note(`cannot be imported. ${why}`);
      summary.count(tool.id, candidate, why);
    };
    const why = whyNotImportable(candidate);
    if (why !== undefined) return refuse(why);
    if (existing && (choice.onConflict ? choice.onConflict === 'keep' : !isTakenBack(candidate))) {
      kept.push(candidate);
      // Adopt's export goes on to say which copies stay as they are.
      if (!context.isAdopting) note('differs from the one in .agents, which is kept.');
      return;
    }
    try {
      const name = writeCandidate(context, candidate, choice, taken);
      written.add(keyOf({ kind, id: kind === 'instructions' ? kind : normalizeId(name) }));
      if (merged !== undefined && !choice.onConflict) note('changed on both sides, and the two are merged.');
      if (dropped.length === 0) return;
      note(`imported without: ${dropped.join(', ')}.`, name);
      summary.count(tool.id, candidate, `Not imported: ${dropped.join(', ')}.`, true);
    } catch (error) {
      if (!(error instanceof UntranslatableError)) throw error;
      if (context.isAdopting) return refuse(error.message);
      throw new DotdeckError('refused', `The ${nameOf(candidate)} cannot be imported. ${error.message}`);
    }
  });
  return { written, kept };
}

/** A copy that now agrees with one of these entries is Dotdeck's from here on. The context must hold the planned entries. */
export function claimCopies(context: SyncContext, tool: CodingTool, keys: ReadonlySet<string>): void {
  const syncers = createSyncers(context, tool);
  for (const entry of context.entries.filter((each) => keys.has(keyOf(each)))) {
    const { claim, path } = statusOf(entry, context, tool, syncers[entry.kind]);
    if (!claim || !path) continue;
    const isFirst = !context.records.has({ kind: entry.kind, id: entry.id, path });
    const copy = isFirst && syncers[entry.kind].copies.find((each) => each.path === path && each.id === entry.id);
    claim(copy ? ownKeysOf(context, copy) : undefined);
  }
}

/** The tool's own copy goes on working, so the note does not say that the entry is off. */
export function noteUnapproved(summary: Summary, tool: OtherToolId, entry: ApprovableEntry['entry']): void {
  summary.note(tool, entry, 'imported. Dotdeck neither runs nor exports it until you approve it.');
  summary.awaitApproval(entry);
}

/** What the tool had switched off is disabled here, once it is known in which file each entry has landed. */
async function withDisabled(context: SyncContext, input: SyncInput, candidates: Candidate[]): Promise<SyncContext> {
  const off = new Set(candidates.filter(({ isOff }) => isOff).map(keyOf));
  const entries = context.entries.filter((entry) => off.has(keyOf(entry)) && entry.status === 'effective');
  for (const entry of entries) {
    editText(context, entry.source.path, (text) => editFrontMatter(text, { enabled: false }));
    context.builder.notes.push(`The ${nameOf(entry)} arrives disabled, since the tool's settings switch it off.`);
  }
  return entries.length > 0 ? withPlannedEntries(context, input) : context;
}

export interface ToolImport {
  plan: Plan;
  /** Each message names one of the tool's files that cannot be read. */
  problems: string[];
  /** The tool has no files in this scope, and nothing was chosen. */
  isEmpty: boolean;
}

/** `onConflict` holds for every item that makes no choice of its own. */
export async function planImport(
  input: SyncInput,
  { scope, tool: id, items, onConflict }: Omit<Import, 'type'> & { tool: OtherToolId; onConflict?: ConflictChoice },
): Promise<ToolImport> {
  agentsFolderOf(input.resolution, scope);
  const mayTakeServers = !items || items.some(({ kind }) => kind === 'mcp-server');
  const context = createContext(input, scope, mayTakeServers ? await input.loadReferenceLookUp?.() : undefined);
  const tool = context.tools[id];
  const syncers = createSyncers(context, tool);
  const problems = problemsOf(syncers);
  context.builder.notes.push(...problems);

  const candidates = await findCandidates(context, tool, syncers, items);
  const found = new Set(candidates.map(keyOf));
  const unknown = items?.find((item) => !found.has(keyOf(item)));
  if (unknown) {
    const missing = `${tool.name} has no ${nameOf({ ...unknown, spelling: unknown.id })} that .agents lacks.`;
    throw new DotdeckError('not_found', [missing, ...problems].join(' '));
  }
  const choices = new Map(items?.map((item) => [keyOf(item), item]));
  const choiceFor = (candidate: Candidate) => ({ onConflict, ...choices.get(keyOf(candidate)) });
  const summary = new Summary();
  const { written, kept } = await addImport(context, { tool, candidates, choiceFor, summary });
  const after = await withDisabled(await withPlannedEntries(context, input), input, candidates);
  claimCopies(after, tool, written);
  const added = candidates.filter((each) => !each.existing && written.has(keyOf(each)));
  exemptImported(after, tool, new Set(added.map(keyOf)));
  const conflicts = await showConflicts(after, input, id, kept);
  for (const { entry } of findApprovable(after.resolution))
    if (entry.source.layer === scope && written.has(`${entry.kind}:${entry.id}`)) noteUnapproved(summary, id, entry);
  const plan = finishPlan(after, `Import from ${tool.name}`, summary);
  return {
    // An import changes no other tool's files, so it is Dotdeck's own agent that is measured.
    plan: { ...plan, conflicts, tokens: await tokenChanges(input, plan, ['dotdeck'], after) },
    problems,
    isEmpty: candidates.length === 0 && !isPresent(tool, context.base),
  };
}
