// An export sets and removes the tools' own switches here, after it has planned the copies.
import { DotdeckError } from '../../../shared/errors.ts';
import { isInUse } from '../../../shared/loading.ts';
import type { OtherToolId } from '../../../shared/other-tools.ts';
import { agentLimits, covers } from '../../../shared/tool-limits.ts';
import { memoize } from '../../base/collections.ts';
import { quote } from '../../base/diagnostics.ts';
import { forEachInSlices } from '../../base/slices.ts';
import type { PlanBuilder } from '../../editing/plan/plan-builder.ts';
import { earlierValueOf, setSwitch } from '../../editing/set-switch.ts';
import { builderForFile } from '../../editing/single-file.ts';
import { isInside } from '../../fs/confinement.ts';
import { readEach, readSettings } from '../../tools/read/files.ts';
import type { OffSwitch } from '../../tools/switches/switch.ts';
import type { CodingTool } from '../../tools/tool.ts';
import { loadAsPlanned, type SyncContext } from '../context.ts';
import { type EntryRef, keyOf } from '../entries.ts';
import { OWN_SWITCH, SHARED_SWITCH, type SwitchOwner } from '../export-records.ts';
import type { Summary } from '../summary.ts';
import { type DisabledEntry, disabledEntriesOf, ownNeeds, sharedNeeds } from './needs.ts';
import { outcomeOf, stillLoads } from './outcomes.ts';
import {
  entryKindOf,
  keyOfNeed,
  keyOfSwitch,
  type Need,
  placeOf,
  type RecordedSwitch,
  recordExemption,
  recordedSwitches,
  recordSwitch,
} from './recorded.ts';
import { whatStaysOn } from './status.ts';
import { ToolSwitches } from './tool-switches.ts';

type Filter = (key: string) => boolean;

function filterOf(items: readonly EntryRef[] | null): Filter {
  const keys = items && new Set(items.map(keyOf));
  return (key) => keys?.has(key) ?? true;
}

/** A switch whose file cannot be edited keeps its record, so that a later export removes it. */
function lift(context: SyncContext, builder: PlanBuilder, { off, was, forget }: RecordedSwitch): void {
  const { problems } = readEach(off ? [off.file] : [], () => (off ? [setSwitch(builder, off, false, was)] : []));
  if (problems.length === 0) forget();
  else context.builder.notes.push(...problems.map((problem) => `A switch that Dotdeck set stays. ${problem}`));
}

function set(
  context: SyncContext,
  builder: PlanBuilder,
  tool: CodingTool,
  owner: SwitchOwner,
  need: Need & { off: OffSwitch },
) {
  const was = earlierValueOf(builder, need.off);
  if (setSwitch(builder, need.off, true)) recordSwitch(context, tool, owner, need, was);
}

/**
 * What is enabled again loses its switch before anything is compared, so that the switch is not taken for an edit. The
 * result holds the keys of all that had or needs one.
 */
export function liftSwitches(
  context: SyncContext,
  ids: readonly OtherToolId[],
  items: readonly EntryRef[] | null,
): Set<string> {
  const isChosen = filterOf(items);
  const all = ids.map((id) => new ToolSwitches(context, context.tools[id]));
  const stale = all.flatMap((each) =>
    [...each.recorded.keys()].filter(isChosen).flatMap((key) => each.staleOf(key, true)),
  );
  for (const each of stale) lift(context, context.builder, each);
  if (stale.length > 0) loadAsPlanned(context);
  return new Set(all.flatMap(({ recorded, disabledEntries }) => [...recorded.keys(), ...disabledEntries.keys()]));
}

/**
 * An import disables what Dotdeck cannot limit as the tool does. That is no request to stop the tool's own copy, until the
 * entry has been enabled once.
 */
export function exemptImported(context: SyncContext, tool: CodingTool, keys: ReadonlySet<string>): void {
  for (const [key, disabled] of disabledEntriesOf(context)) {
    if (!keys.has(key) || !disabled.isOff) continue;
    const need = sharedNeeds(context, tool, disabled).find(({ loaded }) => loaded && isInUse(loaded.state));
    if (need?.loaded) recordExemption(context, tool, need, need.loaded.path);
  }
}

/** The user has now asked to switch these off. The result is true if a tool's own copy had been left on. */
export function endExemptions(context: SyncContext, refs: readonly EntryRef[]): boolean {
  const isChosen = filterOf(refs);
  const exempt = Object.values(context.tools)
    .flatMap((tool) => recordedSwitches(context, tool, SHARED_SWITCH))
    .filter((each) => each.isExempt && isChosen(keyOfNeed(each)));
  for (const each of exempt) each.forget();
  return exempt.length > 0;
}

/** In OpenCode, the rules of a sub-agent come after those of the settings. */
function noteAgents(
  { entries }: SyncContext,
  { id: tool }: CodingTool,
  disabled: DisabledEntry,
  summary: Summary,
): void {
  for (const entry of tool === 'opencode' && !disabled.isOff ? entries : []) {
    if (entry.kind !== 'agent' || entry.status !== 'effective') continue;
    const allowed = agentLimits(entry.fields, [disabled.spelling]).allow?.filter(({ server }) => server) ?? [];
    for (const name of disabled.tools)
      if (allowed.some((rule) => covers(rule, { server: disabled.spelling, tool: name })))
        summary.note(
          tool,
          entry,
          `its list of tools overrides the switch for ${quote(`${disabled.spelling}.${name}`)}. Deny that in its disallowedTools.`,
        );
  }
}

async function planShared(context: SyncContext, tool: CodingTool, isChosen: Filter, summary: Summary): Promise<void> {
  const before = new ToolSwitches(context, tool);
  const stale = [...before.recorded.keys()].filter(isChosen).flatMap((key) => before.staleOf(key));
  for (const each of stale) lift(context, context.builder, each);
  const switches = new ToolSwitches(context, tool);
  const { scope, base, userFiles } = context;
  const readText = (file: string) => (scope === 'global' || isInside(file, base) ? null : userFiles.readText(file));
  const usersSettings = readSettings(tool, { readText }).found;
  await forEachInSlices([...switches.disabledEntries.values()], (disabled) => {
    for (const outcome of isChosen(keyOf(disabled)) ? switches.outcomesOf(disabled) : []) {
      if (outcome.state === 'missing') set(context, context.builder, tool, SHARED_SWITCH, outcome);
      if (outcome.state === 'missing' && outcome.off.leaves) summary.note(tool.id, disabled, outcome.off.leaves);
      if ('off' in outcome)
        context.builder.notes.push(...usersSettings.flatMap((data) => outcome.off.undoes?.(data) ?? []));
      if (outcome.state !== 'unreadable') continue;
      if (!context.isAdopting) throw new DotdeckError('parse_error', `Nothing is exported. ${outcome.why}`);
      summary.note(tool.id, disabled, `not switched off. ${outcome.why}`);
      summary.count(tool.id, disabled, outcome.why, true);
    }
  });
}

/** The sentence says how a switch in this file would reach other people. */
function whyShared({ scope, base, builder, repository, loading }: SyncContext, file: string): string | undefined {
  if (scope === 'global' || !isInside(file, base)) return undefined;
  if (repository.isTracked(file)) return `Git tracks ${loading.shown(file)}, so no switch of yours goes there.`;
  return builder.isLink(file) ? `${loading.shown(file)} is a link, so no switch of yours goes there.` : undefined;
}

/** This lifts the switches that `disabled` in config.toml no longer needs. The result sets the others, after the shared ones. */
function planOwn(
  context: SyncContext,
  tool: CodingTool,
  isChosen: Filter,
  summary: Summary,
  builderOf: (file: string) => PlanBuilder,
) {
  const { findSwitches, scope, base, repository, loading } = context;
  const place = placeOf(context, OWN_SWITCH);
  const needs = ownNeeds(context, tool)
    .filter((need) => isChosen(keyOfNeed(need)))
    .map((need) => ({ ...need, found: findSwitches(tool.id, place, need.thing) }));
  const disabledEntries = disabledEntriesOf(context);
  const everywhere = new Set(scope === 'global' ? [] : ownNeeds({ ...context, scope: 'global' }, tool).map(keyOfNeed));
  const needed = new Set(needs.flatMap(({ found }) => found.all.map(keyOfSwitch)));
  for (const each of recordedSwitches(context, tool, OWN_SWITCH)) {
    const { off, thing } = each;
    if (!isChosen(keyOfNeed(each))) continue;
    // The server's copy now has this tool in its list for everyone.
    if (tool.servers.toolKeys && disabledEntries.get(keyOfNeed(each))?.tools.includes(thing.tool ?? '')) each.forget();
    else if (!off || !needed.has(keyOfSwitch(off))) lift(context, off ? builderOf(off.file) : context.builder, each);
  }

  return () => {
    for (const { found, loaded, ...need } of needs) {
      if (loaded && !isInUse(loaded.state) && !need.thing.tool) continue;
      const shared = found.write && whyShared(context, found.write.file);
      const outcome = outcomeOf(shared ? { all: [], whyNone: shared } : found, (file) =>
        builderOf(file).readText(file),
      );
      if (outcome.state === 'missing') {
        const { off } = outcome;
        set(context, builderOf(off.file), tool, OWN_SWITCH, { ...need, off });
        if (scope === 'workspace' && isInside(off.file, base) && !repository.isIgnored(off.file))
          context.builder.notes.push(`${loading.shown(off.file)} holds switches of your own. Keep it out of Git.`);
      }
      const kind = entryKindOf(need.thing);
      if (!('why' in outcome) || !loaded || !isInUse(loaded.state)) continue;
      const global = everywhere.has(keyOfNeed(need)) && findSwitches(tool.id, 'global', need.thing).write;
      const stays = stillLoads(outcome.why, need.thing.tool ? `offers ${quote(need.thing.tool)}` : undefined);
      const text = `config.toml switches it off on this machine. ${stays}${global ? ' A global export can switch it off in every project.' : ''}`;
      if (kind === 'plugin') context.builder.notes.push(`${tool.name}, plugin ${quote(need.id)}: ${text}`);
      else summary.note(tool.id, { kind, id: need.id, spelling: need.id }, text);
    }
  };
}

/** These two kinds reach a tool in ways that its loader does not list. */
function noteUnswitchable({ resolution, scope }: SyncContext, tool: CodingTool, isChosen: Filter, summary: Summary) {
  for (const entry of resolution.entries) {
    const isUnlisted = entry.kind === 'hook' ? tool.paths.hooks : entry.kind === 'rule' && !tool.paths.rules;
    if (!isUnlisted || !entry.disabledBy || entry.source.layer !== scope || !isChosen(`${entry.kind}:${entry.id}`))
      continue;
    summary.note(
      tool.id,
      entry,
      `config.toml switches it off for Dotdeck alone. No export takes a ${entry.kind} from one machine.`,
    );
  }
}

export async function addSwitches(
  context: SyncContext,
  ids: readonly OtherToolId[],
  items: readonly EntryRef[] | null,
  summary: Summary,
): Promise<void> {
  const { builder, base, scope, records, resolution } = context;
  const tools = ids.map((id) => context.tools[id]);
  const isChosen = filterOf(items);
  const hasShared = (tool: CodingTool) => {
    const { disabledEntries, recorded } = new ToolSwitches(context, tool);
    return disabledEntries.size + recorded.size > 0;
  };
  const hasOwn = resolution.config.disabled.length + records.switches(OWN_SWITCH).length > 0;
  if (!hasOwn && !tools.some(hasShared)) return;

  // No link in a repository can lead to a user's file this way, since each such builder reaches one file alone.
  const outside = new Set<PlanBuilder>();
  const builderOf = memoize((file: string) => {
    if (scope === 'global' || isInside(file, base)) return builder;
    const own = builderForFile(file, base);
    outside.add(own);
    return own;
  });
  const ownSetters = hasOwn ? tools.map((tool) => planOwn(context, tool, isChosen, summary, builderOf)) : [];
  if (hasOwn) loadAsPlanned(context);
  for (const tool of tools) {
    await planShared(context, tool, isChosen, summary);
    noteUnswitchable(context, tool, isChosen, summary);
  }
  for (const setOwn of ownSetters) setOwn();
  for (const each of outside) builder.include(each.steps());
  loadAsPlanned(context);

  for (const tool of tools) {
    const switches = new ToolSwitches(context, tool);
    await forEachInSlices([...switches.disabledEntries.values()], (disabled) => {
      if (!isChosen(keyOf(disabled))) return;
      noteAgents(context, tool, disabled, summary);
      const stays = whatStaysOn(switches, disabled);
      if (stays) summary.addStillLoaded(tool.id, disabled, `${disabled.isOff ? 'It is disabled. ' : ''}${stays}`);
    });
  }
}
