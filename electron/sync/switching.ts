// The window and the command line switch entries off or on through this file, which adds the export and the figures.
import { isDeepStrictEqual } from 'node:util';
import { listOf } from '../../shared/count.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { OTHER_TOOL_NAMES, type OtherToolId } from '../../shared/other-tools.ts';
import { unique } from '../base/collections.ts';
import { quote } from '../base/diagnostics.ts';
import type { Plan } from '../editing/plan/plan.ts';
import { adviceFor, type SwitchOrder, type SwitchSources } from '../editing/switching/context.ts';
import { planSwitch, type SwitchPlan } from '../editing/switching/plan-switch.ts';
import { toolsInUse } from '../inspection/switch-targets.ts';
import { ifReadable } from '../tools/read/files.ts';
import { createContext, finishPlan, loadAsPlanned, type SyncContext, type SyncInput } from './context.ts';
import { type EntryRef, isSynced, keyOf, syncedEntriesOf } from './entries.ts';
import { addExport, compareWithTool } from './export.ts';
import type { Loading } from './loading.ts';
import { Summary } from './summary.ts';
import { loadedAs } from './switches/needs.ts';
import { endExemptions } from './switches/plan.ts';
import { tokenChanges } from './tokens.ts';

export type SwitchInput = SyncInput & Omit<SwitchSources, 'team'>;

export interface SwitchingOrder extends SwitchOrder {
  /** The plan also takes these entries' switches to the team's tools, or to those in use where no file names any. */
  exports?: boolean;
}

export interface Switching extends Pick<SwitchPlan, 'plan' | 'hasFailed'> {
  /** These tools go on as before until the next export. One without `isListed` gets it only where it is named. */
  awaitingExport: { tool: OtherToolId; isListed: boolean }[];
}

interface Exported extends Omit<Switching, 'hasFailed'> {
  /** The plan and the export that it announces would take these steps together. */
  laterSteps?: Plan['steps'];
  /** The export would take each server away from this tool, which has no switch for a pattern. */
  losses?: { tool: OtherToolId; server: string }[];
}

/** The user has just disabled the entry, and need not hear that it is not exported. */
const withoutObvious = (notes: readonly string[]) =>
  notes.filter((note) => !note.endsWith('not exported. It is disabled.'));

/** The result is true if a file changes. Nothing is exported but what concerns these entries. */
async function exportTo(
  tool: OtherToolId,
  context: SyncContext,
  { refs, enabled, before }: { refs: readonly EntryRef[]; enabled: boolean; before: Loading },
  summary: Summary,
): Promise<boolean> {
  const { builder, team } = context;
  // An override that has just gone is unknown to a tool that had no switch for it.
  const { statuses } = await compareWithTool(context, tool, refs, { hadSwitches: new Set(refs.map(keyOf)) });
  // A tool that lacks an entry gets it only when that is switched on, and only if the tool is the team's.
  const getsCopies = enabled && team.includes(tool);
  const items = statuses.filter(({ status, ...ref }) => {
    if (status.state === 'unreadable') summary.note(tool, ref, `not exported. ${status.detail}`);
    if (status.state === 'missing' && status.addToPlan) return getsCopies;
    return status.addToPlan || ['drifted', 'missing'].includes(status.state) || status.dropped.includes('enabled');
  });
  if (items.length === 0) return false;
  const changes = () =>
    builder
      .steps()
      .flatMap(({ path, after, isPrivate }) =>
        isPrivate ? [] : `${path} ${after.type === 'file' ? after.hash : after.type}`,
      );
  const earlier = changes();
  await addExport(context, { ids: [tool], items, overwrite: false, before }, summary);
  return !isDeepStrictEqual(changes(), earlier);
}

/** The export is worked out on the files as the plan would leave them, also where it is only to be announced. */
async function withExport(
  input: SwitchInput,
  { enabled, isGlobal, exports }: SwitchingOrder,
  { plan, exported, after: resolution }: SwitchPlan,
): Promise<Exported> {
  const synced = exported.filter(isSynced);
  if (synced.length === 0) return { plan, awaitingExport: [] };
  const scope = isGlobal ? 'global' : 'workspace';
  const found = createContext(input, scope);
  const before = found.loading;
  found.builder.include(plan.steps);
  loadAsPlanned(found);
  const approvals = input.approvalsIn?.(resolution) ?? input.approvals;
  const context = { ...found, resolution, approvals, entries: syncedEntriesOf(resolution, scope) };
  // An export may know an agent by another ID.
  const switched = new Set(exported.map(({ key }) => key));
  const refs = [...synced, ...context.entries.filter(({ key }) => switched.has(key))];
  const wanted = { refs, enabled, before };

  const tools = unique([...context.team, ...toolsInUse(input.inspection)]);
  const served = exports ? (context.settings.tools ?? tools) : [];
  const [summary, trial] = [new Summary(), new Summary()];
  const hasLockChanged = !enabled && endExemptions(context, refs);
  for (const tool of served) await exportTo(tool, context, wanted, summary);
  const whole = exports || hasLockChanged ? finishPlan(context, plan.title, summary) : plan;
  const told = context.builder.notes.length;
  const awaitingExport: Switching['awaitingExport'] = [];
  for (const tool of tools.filter((each) => !served.includes(each)))
    if (await exportTo(tool, context, wanted, trial))
      awaitingExport.push({ tool, isListed: context.team.includes(tool) });
  const later = [...context.builder.notes.slice(told), ...withoutObvious(trial.notes())].map(
    (note) => `At the next export: ${note}`,
  );
  const losses = (enabled ? [] : context.entries).flatMap((entry) => {
    if (entry.kind !== 'mcp-server' || entry.status !== 'effective' || !switched.has(entry.key)) return [];
    if (!entry.fields.disabledTools?.join().includes('*')) return [];
    const has = (loading: Loading, tool: OtherToolId) => loadedAs(loading, context.tools[tool], entry).length > 0;
    return tools.flatMap((tool) =>
      has(before, tool) && !has(context.loading, tool) ? { tool, server: entry.spelling } : [],
    );
  });
  const notes = unique([...plan.notes, ...withoutObvious(whole.notes), ...later]);
  return { plan: { ...whole, notes }, awaitingExport, laterSteps: context.builder.steps(), losses };
}

/** To switch off some of a server's tools must not cost a tool the whole server. */
function assertNoLoss(losses: NonNullable<Exported['losses']>, order: SwitchOrder): void {
  if (losses.length === 0 || !order.targets.some(({ kind, id }) => kind === 'mcp-tool' && /\*[^/]*$/.test(id))) return;
  const servers = listOf(unique(losses.map(({ server }) => quote(server))));
  const tools = listOf(unique(losses.map(({ tool }) => OTHER_TOOL_NAMES[tool])));
  throw new DotdeckError(
    'refused',
    `The names of the tools of ${servers} are not known, and an export would remove the whole server from ${tools}, where no switch takes that pattern. Name each tool, or first ${adviceFor(order).measure}. Nothing was changed.`,
  );
}

export async function planSwitching(input: SwitchInput, order: SwitchingOrder): Promise<Switching> {
  const team = ifReadable(() => createContext(input, order.isGlobal ? 'global' : 'workspace').settings.tools) ?? [];
  const switched = await planSwitch({ ...input, team }, order);
  const resolution = switched.after;
  // A fault that stops every export must not stop the switch itself.
  const {
    plan,
    awaitingExport,
    laterSteps = [],
    losses = [],
  } = await withExport(input, order, switched).catch((error): Exported => {
    if (!(error instanceof DotdeckError)) throw error;
    const notes = [...switched.plan.notes, `No export can follow yet. ${error.message}`];
    return { plan: { ...switched.plan, notes }, awaitingExport: [] };
  });
  assertNoLoss(losses, order);
  const options = { resolution, keepsEqual: true };
  const now = await tokenChanges(
    input,
    plan,
    ['dotdeck', ...unique([...toolsInUse(input.inspection), ...team])],
    options,
  );
  const waiting = order.exports ? [] : awaitingExport.map(({ tool }) => tool);
  const later = await tokenChanges(input, { steps: laterSteps }, waiting, options);
  const tokens = now?.map((each) => {
    const afterExport = later?.find(({ tool }) => tool === each.tool)?.after;
    return afterExport === undefined ? each : { ...each, afterExport };
  });
  return { plan: { ...plan, tokens }, hasFailed: switched.hasFailed, awaitingExport };
}
