import type { Diagnostic } from '../../shared/diagnostics.ts';
import type { WritableLayer } from '../../shared/editing.ts';
import { DotdeckError } from '../../shared/errors.ts';
import type { OtherToolId } from '../../shared/other-tools.ts';
import type { Cell, Transfer } from '../../shared/sync.ts';
import { flatMapInSlices, forEachInSlices } from '../base/slices.ts';
import type { Plan, Step } from '../editing/plan/plan.ts';
import { agentsFolderOf } from '../editing/plan/scope.ts';
import { findLiteralSecrets } from '../secrets/scanner.ts';
import { isPresent } from '../tools/registry.ts';
import type { CodingTool } from '../tools/tool.ts';
import { cellOf, createSyncers, type EntryStatus, loadErrorsOf, staleCopiesOf, statusOf } from './compare.ts';
import { createContext, finishPlan, loadAsPlanned, type SyncContext, type SyncInput } from './context.ts';
import { describeOtherLayersLimits, type EntryRef, keyOf, labelOf, type NamedEntry, nameOf } from './entries.ts';
import type { Loading } from './loading.ts';

const HAS_THE_SAME: readonly Cell['state'][] = ['native', 'in-sync', 'not-loaded'];

type Export = Extract<Transfer, { type: 'export' }>;

/** A tool is in use when it can be exported to and has files of its own in this scope. */
export function toolsInUse(input: SyncInput, scope: WritableLayer): OtherToolId[] {
  const { tools, base } = createContext(input, scope);
  return Object.values(tools).flatMap((tool) => (!tool.importOnly && isPresent(tool, base) ? tool.id : []));
}

/** The result holds the status in one tool of each of these entries, or of all for null. */
async function compareWithTool(
  context: SyncContext,
  id: OtherToolId,
  only: readonly EntryRef[] | null,
): Promise<EntryStatus[]> {
  const tool = context.tools[id];
  if (tool.importOnly) throw new DotdeckError('refused', tool.importOnly);
  // This call throws if the folder is switched off, where every entry would seem gone.
  agentsFolderOf(context.resolution, context.scope);
  const syncers = createSyncers(context, tool);
  const wanted = only && new Set(only.map(keyOf));
  const isWanted = (ref: EntryRef) => !wanted || wanted.has(keyOf(ref));
  const current = await flatMapInSlices(context.entries.filter(isWanted), (entry) => {
    const { kind, id } = entry;
    return [{ kind, id, spelling: labelOf(entry), status: statusOf(entry, context, tool, syncers[kind]) }];
  });
  const statuses = [...current, ...staleCopiesOf(context, syncers).filter(isWanted)];
  const found = new Set(statuses.map(keyOf));
  const unknown = only?.find((ref) => !found.has(keyOf(ref)));
  if (unknown)
    throw new DotdeckError(
      'not_found',
      `The ${context.scope} layer has no ${nameOf({ ...unknown, spelling: unknown.id })}.`,
    );
  return statuses;
}

/** `export --check --json` prints this as it is. */
export interface ExportCheck {
  /** An export would change nothing. A finding may still say that the tool does not load its copy. */
  inSync: boolean;
  findings: (NamedEntry & Cell & { tool: OtherToolId })[];
  /** These errors in `.agents` may hide entries. */
  diagnostics: Diagnostic[];
}

export const isDrift = ({ state }: Cell) => state === 'missing' || state === 'drifted' || state === 'unreadable';

/** The check leaves approvals out, so that it gives one answer on every machine, a fresh one included. */
export async function checkExport(
  input: SyncInput,
  { scope, tools, items }: Pick<Export, 'scope' | 'tools' | 'items'>,
): Promise<ExportCheck> {
  const context = createContext({ ...input, approvals: [] }, scope);
  context.team = tools;
  const byTool = tools.map(async (tool) => {
    const statuses = await compareWithTool(context, tool, items);
    return statuses.map(({ status, ...entry }) => ({ tool, ...entry, ...cellOf(status) }));
  });
  const findings = (await Promise.all(byTool)).flat();
  const diagnostics = loadErrorsOf(context);
  return { inSync: !findings.some(isDrift) && diagnostics.length === 0, findings, diagnostics };
}

/** The notes say what of an export the tools will not load. All that waits for one yes shares a note. */
function describeUnloaded({ entries, loading }: SyncContext, tool: CodingTool, copies: Map<string, string>): string[] {
  const verdicts = entries.flatMap((entry) => {
    const at = copies.get(keyOf(entry));
    const verdict = at === undefined ? undefined : loading.verdictOn(tool, entry, at);
    return verdict ? { ...verdict, name: nameOf({ ...entry, spelling: labelOf(entry) }) } : [];
  });
  const outcomes = { 'not-loaded': 'not loaded. ', waiting: 'not loaded yet. ', partial: '' };
  return [...Map.groupBy(verdicts, ({ state, reason }) => outcomes[state] + reason)].map(
    ([text, [first, ...rest]]) =>
      `${tool.name}, ${first?.name}${rest.length > 0 ? ` and ${rest.length} more` : ''}: ${text}`,
  );
}

/** A new file of instructions can hide one that a tool has read until now, whichever tool it is written for. */
function describeHidden({ loading, tools, builder, base }: SyncContext, ids: OtherToolId[], before: Loading): string[] {
  const isNewText = (step: Step) => step.before.type === 'absent' && step.path.endsWith('.md');
  if (!builder.steps().some(isNewText)) return [];
  const inUse = Object.values(tools).filter((tool) => ids.includes(tool.id) || isPresent(tool, base));
  return inUse.flatMap((tool) =>
    loading.entries(tool).flatMap(({ path, hiddenBy }) => {
      if (!hiddenBy || !before.takesInstructions(tool, path) || loading.takesInstructions(tool, path)) return [];
      const loss = `${tool.name} will read ${loading.shown(hiddenBy)} and no longer ${loading.shown(path)}.`;
      return loading.hasOwnText(path) ? `${loss} To keep its text, import it first.` : [];
    }),
  );
}

export async function planExport(input: SyncInput, { scope, tools, items, overwrite }: Export): Promise<Plan> {
  const hasSecret = input.resolution.entries.some(
    ({ kind, source, fields }) =>
      kind === 'mcp-server' && source.layer === scope && findLiteralSecrets(fields).length > 0,
  );
  const context = createContext(input, scope, hasSecret ? await input.loadReferenceLookUp?.() : undefined);
  const { notes } = context.builder;
  for (const { source, message } of loadErrorsOf(context))
    notes.push(`${source.path} is not exported in full: ${message}`);
  notes.push(...describeOtherLayersLimits(context.resolution));
  const ids = [...new Set(tools)];
  context.team = ids;
  const before = context.loading;
  /** For each tool, the map holds the path of each entry that it will have, by the entry's key. */
  const copies = new Map<OtherToolId, Map<string, string>>();
  for (const id of ids) {
    const paths = new Map<string, string>();
    copies.set(id, paths);
    await forEachInSlices(await compareWithTool(context, id, items), (entry) => {
      const { state, detail, dropped, needsConfirmation, isRemoval, addToPlan, path } = entry.status;
      const note = (text: string) => notes.push(`${context.tools[id].name}, ${nameOf(entry)}: ${text}`);
      if (state === 'unreadable') throw new DotdeckError('parse_error', `Nothing is exported. ${detail}`);
      if (needsConfirmation && !overwrite) note(`left as it is, unless you choose to overwrite it. ${detail}`);
      else if (addToPlan) addToPlan();
      else if (state === 'inexpressible' && dropped.length > 0) note(detail);
      else if (state === 'withheld' || state === 'inexpressible') note(`not exported. ${detail}`);
      const isWritten = addToPlan && !isRemoval && (overwrite || !needsConfirmation);
      if (path && (isWritten || HAS_THE_SAME.includes(state))) paths.set(keyOf(entry), path);
      if (needsConfirmation && overwrite && isRemoval)
        note('its copy is removed, with the edits that were made to it.');
      if (dropped.length > 0) note(`these keys do not carry over: ${dropped.join(', ')}.`);
    });
    // The next tool may read the same file through a link.
    loadAsPlanned(context);
  }
  for (const [id, paths] of copies) notes.push(...describeUnloaded(context, context.tools[id], paths));
  notes.push(...describeHidden(context, ids, before));
  return finishPlan(context, `Export to ${ids.map((id) => context.tools[id].name).join(', ')}`);
}
