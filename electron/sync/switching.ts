// The window and the command line switch entries off or on through this file, which adds the export and the figures.
import { isDeepStrictEqual } from 'node:util';
import { DotdeckError } from '../../shared/errors.ts';
import type { OtherToolId } from '../../shared/other-tools.ts';
import { unique } from '../base/collections.ts';
import type { SwitchOrder, SwitchSources } from '../editing/switching/context.ts';
import { planSwitch, type SwitchPlan } from '../editing/switching/plan-switch.ts';
import { toolsInUse } from '../inspection/switch-targets.ts';
import { createContext, finishPlan, loadAsPlanned, type SyncContext, type SyncInput } from './context.ts';
import { type EntryRef, isSynced, keyOf, syncedEntriesOf } from './entries.ts';
import { addExport, compareWithTool } from './export.ts';
import type { Loading } from './loading.ts';
import { Summary } from './summary.ts';
import { tokenChanges } from './tokens.ts';

export type SwitchInput = SyncInput & SwitchSources;

export interface SwitchingOrder extends SwitchOrder {
  /** The plan also takes these entries' switches to the team's tools, or to those in use where no file names any. */
  exports?: boolean;
}

export interface Switching extends Pick<SwitchPlan, 'plan' | 'hasFailed'> {
  /** These tools go on as before until the next export. One without `isListed` gets it only where it is named. */
  awaitingExport: { tool: OtherToolId; isListed: boolean }[];
}

/** That a disabled entry is not exported is what the user has just asked for. */
const newsIn = (notes: readonly string[]) => notes.filter((note) => !note.endsWith('not exported. It is disabled.'));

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
): Promise<Omit<Switching, 'hasFailed'>> {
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
  for (const tool of served) await exportTo(tool, context, wanted, summary);
  const whole = exports ? finishPlan(context, plan.title, summary) : plan;
  const told = context.builder.notes.length;
  const awaitingExport: Switching['awaitingExport'] = [];
  for (const tool of tools.filter((each) => !served.includes(each)))
    if (await exportTo(tool, context, wanted, trial))
      awaitingExport.push({ tool, isListed: context.team.includes(tool) });
  const later = [...context.builder.notes.slice(told), ...newsIn(trial.notes())].map(
    (note) => `At the next export: ${note}`,
  );
  return { plan: { ...whole, notes: unique([...plan.notes, ...newsIn(whole.notes), ...later]) }, awaitingExport };
}

export async function planSwitching(input: SwitchInput, order: SwitchingOrder): Promise<Switching> {
  const switched = await planSwitch(input, order);
  const resolution = switched.after;
  // A fault that stops every export must not stop the switch itself.
  const { plan, awaitingExport } = await withExport(input, order, switched).catch((error) => {
    if (!(error instanceof DotdeckError)) throw error;
    const notes = [...switched.plan.notes, `No export can follow yet. ${error.message}`];
    return { plan: { ...switched.plan, notes }, awaitingExport: [] };
  });
  const tokens = await tokenChanges(input, plan, ['dotdeck', ...toolsInUse(input.inspection)], {
    resolution,
    keepsEqual: true,
  });
  return { plan: { ...plan, tokens }, hasFailed: switched.hasFailed, awaitingExport };
}
