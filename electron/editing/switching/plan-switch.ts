// One plan switches targets off or on wherever they live: in `.agents`, in the configuration and in other tools' files.
import path from 'node:path';
import { DotdeckError } from '../../../shared/errors.ts';
import { isJsonKind } from '../../../shared/kinds.ts';
import { TOOL_NAMES } from '../../../shared/loading.ts';
import { unique } from '../../base/collections.ts';
import { forEachInSlices } from '../../base/slices.ts';
import { normalizeId } from '../../formats/names.ts';
import { isInside } from '../../fs/confinement.ts';
import { type Inspection, inspectTools } from '../../inspection/inspect-tools.ts';
import { findTarget, type Matches, type ToolMatch, toolsInUse } from '../../inspection/switch-targets.ts';
import { layerOf } from '../../inspection/views.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import { shownPath } from '../../tools/load/folders.ts';
import { EntryEditor } from '../entries/entry-editor.ts';
import { Journal } from '../plan/journal.ts';
import type { Plan } from '../plan/plan.ts';
import { PlanBuilder } from '../plan/plan-builder.ts';
import { resolveAfter } from '../preview/resolve-after.ts';
import { inspectAfter } from '../preview/tool-effects.ts';
import {
  adviceFor,
  type SwitchContext,
  type SwitchOrder,
  SwitchReport,
  type SwitchSources,
  targetName,
} from './context.ts';
import { EarlierTexts } from './earlier-texts.ts';
import { addToMachineList, listedAs, removeFromMachineLists } from './machine-list.ts';
import { whyNoMatch, whyNoSuchTool } from './no-match.ts';
import { ToolSwitcher } from './other-tools.ts';
import { disableOwn, enableOwn, noteStillOff } from './own-entries.ts';
import { disableServerTools, enableServerTools } from './server-tools.ts';
import { titleOf } from './title.ts';

export interface SwitchPlan {
  plan: Plan;
  /** These entries are switched in `.agents`, and reach the other tools through an export. */
  exported: ResolvedEntry[];
  /** This is the resolution as the plan would leave it. */
  after: Resolution;
  /** Nothing could be done, and the plan's notes say why. */
  hasFailed: boolean;
}

/** The user's files are judged with no project's beside them. */
function inspectScope({ inspection, isGlobal }: SwitchContext): Inspection | Promise<Inspection> {
  const { start, limits } = inspection;
  return isGlobal
    ? inspectTools({ ...start, ...limits, cwd: limits.within ? start.home : path.parse(start.home).root })
    : inspection;
}

/** Every target must find something, or else nothing is planned. */
function findAll(context: SwitchContext, inspection: Inspection): Matches {
  const { targets, resolution, isGlobal, enabled } = context;
  const used = [...toolsInUse(inspection), ...context.team];
  const keep = ({ own, inTools }: Matches): Matches => {
    const present = inTools.filter(({ tool }) => used.includes(tool));
    return { own: own.filter(({ entry }) => !isGlobal || entry.source.layer !== 'workspace'), inTools: present };
  };
  const found = targets.map((target) => ({ target, ...keep(findTarget(target, resolution.entries, inspection)) }));
  const misses = found.flatMap(({ target, ...matches }) => {
    if (enabled && listedAs([target], context).length > 0) return [];
    if (matches.own.length + matches.inTools.length === 0) return whyNoMatch(target, context, inspection, keep);
    return (!enabled && target.kind === 'mcp-tool' && whyNoSuchTool(target, matches, context)) || [];
  });
  if (misses.length > 0) throw new DotdeckError('not_found', `${misses.join(' ')} Nothing was changed.`);
  return { own: found.flatMap(({ own }) => own), inTools: found.flatMap(({ inTools }) => inTools) };
}

/** The result holds the entries whose switch is in `.agents`. */
function switchOwn(editor: EntryEditor, context: SwitchContext, { own }: Matches): ResolvedEntry[] {
  const entries = unique(own.flatMap(({ entry, serverTools }) => (serverTools === undefined ? entry : [])));
  const tools = own.filter(({ serverTools }) => serverTools !== undefined);
  if (context.enabled) {
    // An agent may be listed by its ID, and named by its name.
    const exact = entries.flatMap(({ kind, id }) =>
      kind === 'agent' || kind === 'skill' ? { kind, id, isExact: true } : [],
    );
    const widened = { ...context, targets: [...context.targets, ...exact] };
    const changed = [...enableServerTools(editor, widened, tools), ...enableOwn(editor, widened, entries)];
    removeFromMachineLists(editor, context, listedAs(widened.targets, context));
    return changed;
  }
  const changes = [disableServerTools(editor, context, tools), disableOwn(editor, context, entries)];
  addToMachineList(editor, context, new Map(changes.flatMap(({ toList }) => [...toList])));
  return changes.flatMap(({ exported }) => exported);
}

/** The test says whether it is an export that will switch this entry of a tool. */
function exportTest(
  exported: readonly ResolvedEntry[],
  { own }: Matches,
  { isGlobal }: SwitchContext,
  inspection: Inspection,
) {
  const names = new Set(exported.map((entry) => targetName(entry)));
  const files = new Set(exported.flatMap(({ kind, realPath }) => (isJsonKind(kind) ? [] : realPath)));
  // A workspace's export knows nothing of a namesake in the user's files, unless it has an override for that name.
  const overridden = new Set(own.flatMap(({ entry }) => (entry.source.layer === 'workspace' ? [] : targetName(entry))));
  return ({ entry }: ToolMatch): boolean => {
    const name = targetName({ kind: entry.kind, id: normalizeId(entry.id) });
    const isSeen = isGlobal || overridden.has(name) || layerOf(entry.path, inspection) === 'workspace';
    return files.has(inspection.files.realPath(entry.path)) || (names.has(name) && isSeen && !entry.plugin);
  };
}

/** A switch may have no effect yet, as in a folder that the tool does not trust, or another may still hold. */
async function noteWhatStays(context: SwitchContext, steps: Plan['steps'], matches: readonly ToolMatch[]) {
  const { enabled, report, inspection } = context;
  const keyOf = ({ tool, entry: { kind, id, path } }: ToolMatch) => JSON.stringify([tool, kind, id, path]);
  const wanted = new Set(matches.filter(({ serverTools }) => serverTools === undefined).map(keyOf));
  const written = new Set(steps.map((step) => step.path));
  const faults = new Map<string, string>();
  async function staying(assumeTrusted: boolean): Promise<ToolMatch[]> {
    const { tools } = await inspectAfter({ ...inspection, start: { ...inspection.start, assumeTrusted } }, steps);
    for (const { tool, entries } of Object.values(tools)) {
      const file = entries.find(({ state, path }) => state === 'rejected' && written.has(path));
      if (file) faults.set(tool, ` ${shownPath(file.path, inspection.start)}: ${file.reason}`);
    }
    return Object.values(tools)
      .flatMap(({ tool, entries }) => entries.map((entry) => ({ tool, entry })))
      .filter((match) => wanted.has(keyOf(match)) && match.entry.state === (enabled ? 'disabled' : 'loaded'));
  }
  const now = wanted.size > 0 ? await staying(false) : [];
  const onceTrusted = new Set(!enabled && now.length > 0 ? (await staying(true)).map(keyOf) : []);
  for (const match of now) {
    const [name, tool] = [targetName(match.entry), TOOL_NAMES[match.tool]];
    if (enabled) report.obstacle(name, `Still off in ${tool}. ${match.entry.reason}`);
    else if (onceTrusted.has(keyOf(match)))
      report.note(name, `The switch is set, but ${tool} may still load it here.${faults.get(match.tool) ?? ''}`);
    else report.note(name, `${tool} takes that switch only once you trust this folder there.`);
  }
}

/** A server that was never listed counts for nothing in the figures, which must not pass for no saving. */
function noteUnknownCosts({ listings, report }: SwitchContext, { own, inTools }: Matches): void {
  const unlisted = [
    ...own.filter(({ entry }) => entry.kind === 'mcp-server' && entry.fields.transport && !listings.ofOwn(entry)),
    ...inTools.filter(({ tool, entry }) => entry.kind === 'mcp-server' && !listings.ofTool(tool, entry)),
  ];
  for (const { entry, serverTools } of unlisted)
    report.note(
      targetName(entry, serverTools),
      `The figures leave out a server that has not been measured.${serverTools ? ' The names of its tools are written as typed, unchecked.' : ''}`,
    );
}

function assertHasScope({ config }: Resolution, order: SwitchOrder): void {
  if (
    order.isGlobal ||
    (config.workspace !== null && config.workspace !== PlanBuilder.targetOf(config.protocol.globalHome))
  )
    return;
  const cause = config.workspace === null ? 'No workspace is open' : 'This workspace is your home folder';
  throw new DotdeckError('refused', `${cause}, so only your own files can be changed. ${adviceFor(order).everywhere}`);
}

export async function planSwitch(sources: SwitchSources, order: SwitchOrder): Promise<SwitchPlan> {
  assertHasScope(sources.resolution, order);
  const { resolution, inspection, lookUp } = sources;
  const { home, workspace, protocol, file } = resolution.config;
  const earlier = new EarlierTexts(new Journal(home), workspace, protocol.globalRoot);
  const context: SwitchContext = { ...sources, ...order, report: new SwitchReport(), earlier };
  const { enabled, report } = context;
  const scoped = await inspectScope(context);
  const matches = findAll(context, scoped);

  const editor = new EntryEditor(resolution, lookUp, [PlanBuilder.targetOf(file)]);
  const exported = switchOwn(editor, context, matches);
  const isExported = exportTest(exported, matches, context, scoped);
  const switcher = new ToolSwitcher(context);
  const watched: ToolMatch[] = [];
  await forEachInSlices(matches.inTools, (match) => {
    if (enabled) switcher.enable(match, isExported(match));
    if (!isExported(match) && (enabled || switcher.disable(match))) watched.push(match);
  });

  if (enabled) for (const builder of [editor.builder, switcher.builder]) earlier.restoreIn(builder);
  editor.builder.include(switcher.builder.steps());
  const plan = editor.toPlan(titleOf(order), { savesSecrets: false });
  const { within } = inspection.limits;
  const stray = within && plan.steps.find((step) => !isInside(step.path, within));
  if (stray) throw new DotdeckError('path_escape', `${stray.path} is outside what this action may touch.`);
  const after = await resolveAfter(resolution, plan.steps, sources.overrides);
  if (enabled) noteStillOff(context, exported, after);
  await noteWhatStays(context, plan.steps, watched);
  if (!enabled && plan.steps.length > 0) noteUnknownCosts(context, matches);
  return {
    plan: { ...plan, notes: unique([...report.notes(), ...plan.notes, ...switcher.notes()]) },
    exported,
    after,
    hasFailed: plan.steps.length === 0 && report.hasObstacle && (enabled || !report.hasSettled),
  };
}
