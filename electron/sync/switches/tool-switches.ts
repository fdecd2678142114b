// One tool's switches are compared here with what is switched off, as the plan so far leaves its files.
import { isInUse } from '../../../shared/loading.ts';
import { normalizeId } from '../../formats/names.ts';
import { ifReadable } from '../../tools/read/files.ts';
import { isSwitchedOff, readSwitchFile, type Switched } from '../../tools/switches/switch.ts';
import type { CodingTool } from '../../tools/tool.ts';
import { whyUnapproved } from '../approvals.ts';
import type { SyncContext } from '../context.ts';
import { keyOf, type NamedEntry, type SyncedEntry } from '../entries.ts';
import { SHARED_SWITCH } from '../export-records.ts';
import { misnamedEntryFinder } from '../misnamed.ts';
import { loadErrorsOf } from '../removals.ts';
import { findDifference } from '../team-settings.ts';
import { type DisabledEntry, disabledEntriesOf, type LoadedNeed, loadedAs, sharedNeeds } from './needs.ts';
import { type Outcome, sharedSwitchTest } from './outcomes.ts';
import { entryKindOf, keyOfNeed, keyOfSwitch, placeOf, type RecordedSwitch, recordedSwitches } from './recorded.ts';

export const refOf = ({ id, thing }: RecordedSwitch): NamedEntry | undefined => {
  const kind = entryKindOf(thing);
  return kind === 'plugin' ? undefined : { kind, id, spelling: thing.name };
};

export class ToolSwitches {
  readonly context: SyncContext;
  readonly tool: CodingTool;
  readonly disabledEntries: Map<string, DisabledEntry>;
  /** The records are listed by their entries' keys. */
  readonly recorded: Map<string, RecordedSwitch[]>;
  readonly #entries: Map<string, SyncedEntry>;
  readonly #test: (thing: Switched) => Outcome;
  #findMisnamed: ReturnType<typeof misnamedEntryFinder> | undefined;
  #namesInUse: Set<string> | undefined;

  constructor(context: SyncContext, tool: CodingTool) {
    this.context = context;
    this.tool = tool;
    const isAccepted = (ref: NamedEntry | undefined) => !ref || findDifference(context.settings, tool.id, ref);
    this.disabledEntries = new Map(
      tool.importOnly ? [] : [...disabledEntriesOf(context)].filter(([, disabled]) => !isAccepted(disabled)),
    );
    const recorded = recordedSwitches(context, tool, SHARED_SWITCH).filter((each) => !isAccepted(refOf(each)));
    this.recorded = Map.groupBy(recorded, keyOfNeed);
    this.#entries = new Map(context.entries.map((entry) => [keyOf(entry), entry]));
    this.#test = sharedSwitchTest(context, tool);
  }

  /** What the tool has off in some other way needs no switch. */
  outcomesOf(disabled: DisabledEntry): (LoadedNeed & Outcome)[] {
    const isExempt = disabled.isOff && this.recorded.get(keyOf(disabled))?.some((each) => each.isExempt);
    const exemption = {
      state: 'none',
      why: `An import from ${this.tool.name} disabled it, so the copy there is left on.`,
    } as const;
    return sharedNeeds(this.context, this.tool, disabled).flatMap((need) => {
      const outcome = isExempt ? exemption : (this.#clashOf(need.thing) ?? this.#test(need.thing));
      const isOffAnyway = need.thing.kind !== 'mcp-tool' && need.loaded && !isInUse(need.loaded.state);
      return isOffAnyway && outcome.state !== 'set' ? [] : { ...need, ...outcome };
    });
  }

  /**
   * These records of an entry are no longer needed. Until the copies are planned, `isEarly` keeps the answer to those
   * that `.agents` alone rules out.
   */
  staleOf(key: string, isEarly = false): RecordedSwitch[] {
    const recorded = this.recorded.get(key) ?? [];
    const [disabled, entry, ref] = [
      this.disabledEntries.get(key),
      this.#entries.get(key),
      recorded[0] && refOf(recorded[0]),
    ];
    if (!ref || (!disabled && this.#mayBeMistake(ref, entry))) return [];
    const isStillOff = ({ thing }: RecordedSwitch) =>
      thing.tool ? disabled?.tools.includes(thing.tool) : disabled?.isOff;
    const needed =
      disabled && !isEarly ? this.outcomesOf(disabled).flatMap((each) => ('off' in each ? each.off : [])) : [];
    const neededKeys = new Set(needed.map(keyOfSwitch));
    return recorded.filter((each) => {
      if (isStillOff(each)) return !isEarly && !each.isExempt && !(each.off && neededKeys.has(keyOfSwitch(each.off)));
      // Only a user who has approved a server gives a tool more of it.
      if (entry && entry.status === 'effective') return !whyUnapproved(entry, this.context);
      // A copy that stays must not get back the tools that its entry withheld.
      const server = { kind: 'mcp-server', id: each.id } as const;
      return !each.thing.tool || (!isEarly && loadedAs(this.context.teamLoading, this.tool, server).length === 0);
    });
  }

  isSet({ off }: RecordedSwitch): boolean {
    const read = (file: string) => readSwitchFile(file, this.context.builder.readText(file));
    return off !== undefined && (ifReadable(() => isSwitchedOff(off, read(off.file))) ?? true);
  }

  /** An entry that is broken, or hidden by a fault, has not been switched on. */
  #mayBeMistake(ref: NamedEntry, entry: SyncedEntry | undefined): boolean {
    if (entry) return entry.status !== 'effective';
    const { context } = this;
    const root = context.resolution.scan.roots.find(({ layer }) => layer === context.scope);
    if (root?.state !== 'read' || loadErrorsOf(context).length > 0) return true;
    this.#findMisnamed ??= misnamedEntryFinder(context);
    return this.#findMisnamed(ref) !== undefined;
  }

  /** A skill and a command share their names in a tool. */
  #clashOf(thing: Switched): Outcome | undefined {
    if (thing.kind !== 'skill' && thing.kind !== 'command') return undefined;
    const { context, tool } = this;
    this.#namesInUse ??= new Set(
      context.entries.flatMap((entry) =>
        entry.status === 'effective' &&
        (entry.kind === 'skill' || (entry.kind === 'command' && tool.id === 'claude-code'))
          ? loadedAs(context.teamLoading, tool, { ...entry, entry }).map(({ id }) => normalizeId(id))
          : [],
      ),
    );
    const { write } = context.findSwitches(tool.id, placeOf(context, SHARED_SWITCH), thing);
    const isByName = write && keyOfSwitch({ ...write, file: '' }).includes(JSON.stringify(thing.name));
    if (!isByName || !this.#namesInUse.has(normalizeId(thing.name))) return undefined;
    return { state: 'none', why: `${tool.name} has a switch only for the name, which an enabled entry has too.` };
  }
}
