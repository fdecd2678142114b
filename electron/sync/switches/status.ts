// A cell of the matrix, and a finding of the check, also tell of the entry's switches in that tool.
import { listOf } from '../../../shared/count.ts';
import { isInUse } from '../../../shared/loading.ts';
import { isDrift } from '../../../shared/sync.ts';
import { unique } from '../../base/collections.ts';
import { quote } from '../../base/diagnostics.ts';
import { type OffSwitch, switchNameOf } from '../../tools/switches/switch.ts';
import { keyOf, type NamedEntry } from '../entries.ts';
import { createStatus, type EntryStatus, type SyncStatus } from '../status.ts';
import { type DisabledEntry, loadedAs } from './needs.ts';
import { stillLoads } from './outcomes.ts';
import { refOf, type ToolSwitches } from './tool-switches.ts';

function namesOf({ context }: ToolSwitches, switches: OffSwitch[]): string {
  const byFile = [...Map.groupBy(switches, ({ file }) => file)];
  return listOf(
    byFile.map(([file, all]) => `${listOf(unique(all.map(switchNameOf)))} in ${context.loading.shown(file)}`),
  );
}

/** The result says what the tool still gets on this machine, of an entry for which no export can do more. */
export function whatStaysOn(switches: ToolSwitches, disabled: DisabledEntry): string | undefined {
  const { tool, context } = switches;
  const outcomes = switches.outcomesOf(disabled);
  const lacking = outcomes.flatMap((each) => (each.state === 'none' ? each : []));
  const set = outcomes.filter(({ state }) => state === 'set');
  const loaded = loadedAs(context.loading, tool, disabled).filter(({ state }) => isInUse(state));
  if (loaded.length === 0) return undefined;
  if (!disabled.isOff) {
    const tools = listOf(unique(lacking.map(({ thing }) => quote(thing.tool ?? ''))));
    // The server's own status tells of its own copy.
    return disabled.isOverride && lacking[0] ? stillLoads(lacking[0].why, `offers ${tools}`) : undefined;
  }
  const none = lacking.find(({ thing }) => !thing.tool);
  if (none) return stillLoads(none.why);
  // Codex's policy leaves a skill for the user to call.
  const other = loaded.find(
    ({ state, path }) => state !== 'on-demand' || !set.some((each) => each.thing.path === path),
  );
  if (!other) return undefined;
  const holdsSwitch = (file: string) => set.some((each) => 'off' in each && each.off.file === file);
  const fault = context.loading.entries(tool).find(({ state, path }) => state === 'rejected' && holdsSwitch(path));
  const cause = fault ? ` Its switch is in ${context.loading.shown(fault.path)}. ${fault.reason}` : '';
  return `${tool.name} still loads ${context.loading.shown(other.path)}.${cause}`;
}

/** What an export does about the copy comes first, and the switches are judged once that is done. */
export function withSwitches(switches: ToolSwitches, ref: NamedEntry, status: SyncStatus): SyncStatus {
  const { tool, context } = switches;
  const key = keyOf(ref);
  const disabled = switches.disabledEntries.get(key);
  if ((!disabled && !switches.recorded.has(key)) || isDrift(status)) return status;
  const outcomes = disabled ? switches.outcomesOf(disabled) : [];
  const those = (state: string) => outcomes.flatMap((each) => (each.state === state && 'off' in each ? each.off : []));
  const [broken] = outcomes.flatMap((each) => (each.state === 'unreadable' ? each.why : []));
  if (broken) return createStatus('unreadable', broken);
  const drifted = (detail: string, [{ file } = { file: '' }]: Pick<OffSwitch, 'file'>[]) =>
    context.scope === 'workspace' && context.repository.isIgnored(file)
      ? createStatus('missing', detail, { path: file, isIgnored: true })
      : createStatus('drifted', detail, { path: file, changedIn: 'agents' });

  const [missing, set] = [those('missing'), those('set')];
  const what = disabled?.isOff ? 'It is disabled' : 'Some of its tools are disabled';
  if (missing.length > 0)
    return drifted(`${what}, but not in ${tool.name}. An export sets ${namesOf(switches, missing)}.`, missing);
  const stale = switches.staleOf(key).flatMap((each) => (each.off && switches.isSet(each) ? each.off : []));
  if (stale.length > 0)
    return drifted(`An export removes the switch that Dotdeck set, ${namesOf(switches, stale)}.`, stale);
  if (!disabled) return status;

  const stays = whatStaysOn(switches, disabled);
  if (stays) return { ...status, detail: `${what}. ${stays}`, dropped: ['enabled'] };
  if (set.length === 0) return status;
  const how = `${tool.name} has ${disabled.isOff ? 'it' : 'them'} off, by ${namesOf(switches, set)}.`;
  return disabled.isOff || !disabled.entry
    ? createStatus('withheld', `${what}. ${how}`, { path: set[0]?.file ?? null })
    : { ...status, detail: `${status.detail} ${what}. ${how}` };
}

/** The result has these statuses with their switches, and adds those of switches that have no entry and no copy. */
export function withAllSwitches(switches: ToolSwitches, statuses: readonly EntryStatus[]): EntryStatus[] {
  const known = new Set([...statuses, ...switches.context.entries].map(keyOf));
  const refs = [
    ...[...switches.recorded.values()].flat().flatMap((each) => refOf(each) ?? []),
    ...switches.disabledEntries.values(),
  ];
  const others = [...new Map(refs.map((ref) => [keyOf(ref), ref]))].flatMap(([key, { kind, id, spelling }]) => {
    const none = createStatus('withheld', '');
    const status = known.has(key) ? none : withSwitches(switches, { kind, id, spelling }, none);
    return status === none ? [] : { kind, id, spelling, status };
  });
  return [...statuses.map((each) => ({ ...each, status: withSwitches(switches, each, each.status) })), ...others];
}
