// What no export will switch is switched here, in each tool that loads it, with that tool's own switch.
import { DotdeckError } from '../../../shared/errors.ts';
import { isInUse, LOADED_KINDS, TOOL_NAMES } from '../../../shared/loading.ts';
import { matchesId } from '../../config/switch-patterns.ts';
import { isMap } from '../../formats/values.ts';
import { isInside } from '../../fs/confinement.ts';
import type { ToolMatch } from '../../inspection/switch-targets.ts';
import { valueAt } from '../../tools/formats/keys.ts';
import { shownPath } from '../../tools/load/folders.ts';
import { ifReadable } from '../../tools/read/files.ts';
import { globalRootsOf, toolScopeOf } from '../../tools/registry.ts';
import { type SwitchFinder, switchFinder } from '../../tools/switches/index.ts';
import {
  isSwitchedOff,
  type OffSwitch,
  readSwitchFile,
  SWITCHED_KINDS,
  type Switched,
  type SwitchPlace,
} from '../../tools/switches/switch.ts';
import { sharingNotes } from '../fixes/plan-off-switch.ts';
import { PlanBuilder } from '../plan/plan-builder.ts';
import { isOffIn, setSwitch } from '../set-switch.ts';
import { adviceFor, type SwitchContext, targetName } from './context.ts';
import { toolsToWrite } from './server-tools.ts';

const WHOSE: Record<SwitchPlace, string> = {
  personal: 'for you alone in this workspace',
  team: 'for everyone who has this repository',
  global: 'for you in every workspace',
};

/** A switch for this name shows how a file writes the name of any of a server's tools. */
const ANY_TOOL = 'DOTDECK_ANY_TOOL';

/** An entry that waits for trust would load later, and one that is shadowed would take the winner's place. */
const mayLoad = ({ entry: { state } }: ToolMatch) => isInUse(state) || state === 'untrusted' || state === 'shadowed';

export class ToolSwitcher {
  readonly builder: PlanBuilder;
  readonly #context: SwitchContext;
  readonly #find: SwitchFinder;
  readonly #places: SwitchPlace[];
  /** This plan has set these switches, so a second entry of one name is not "already" off. */
  readonly #changed = new Set<string>();
  readonly #personalFiles = new Set<string>();

  constructor(context: SwitchContext) {
    const { resolution, lookUp, isGlobal, inspection } = context;
    const scope = toolScopeOf(resolution.config, isGlobal ? 'global' : 'workspace', lookUp);
    const [folders, { workspace }] = [globalRootsOf(scope), resolution.config];
    const own = Object.values(inspection.tools).flatMap(({ entries }) =>
      entries.flatMap(({ kind, path }) => (kind === 'settings' && !this.#isInside(path, scope.workspace) ? path : [])),
    );
    const roots = [scope.workspace ?? [], folders, own].flat().map(PlanBuilder.targetOf);
    this.builder = new PlanBuilder({ roots, agentsFolders: [], workspace });
    this.#context = context;
    this.#find = switchFinder(scope, (file) => this.builder.exists(file));
    this.#places = isGlobal ? ['global'] : ['personal', 'team'];
  }

  /** The result is true if the tool got a switch, and should now leave the entry out. */
  disable(match: ToolMatch): boolean {
    const { report, inspection } = this.#context;
    const [name, toolName] = [targetName(match.entry, match.serverTools), TOOL_NAMES[match.tool]];
    if (match.entry.state === 'disabled') report.settled(name, `Already off in ${toolName}.`);
    if (!mayLoad(match)) return false;
    const outcomes = this.#thingsOf(match).map((thing) =>
      report.attempt([name], () => {
        const offers = this.#places.map((place) => ({ place, ...this.#find(match.tool, place, thing) }));
        const set = offers.flatMap(({ all }) => all).find((each) => ifReadable(() => this.#isOff(each)));
        if (set && !this.#changed.has(JSON.stringify(set))) report.settled(name, `Already off in ${toolName}.`);
        if (set) return false;
        // Slimming is the user's own choice, so a personal file comes first, unless it lies outside the workspace.
        const isHere = ({ write }: { write?: OffSwitch }) => write && this.#isInWorkspace(write.file);
        const { write, place } = offers.find(isHere) ?? offers.find((offer) => offer.write) ?? {};
        if (!write || !place) throw new DotdeckError('refused', this.#whyNone(match, thing, offers));
        this.#assertConfined(write);
        setSwitch(this.builder, write, true);
        this.#changed.add(JSON.stringify(write));
        report.note(
          name,
          `Switched off in ${toolName} by ${shownPath(write.file, inspection.start)}, ${WHOSE[place]}.`,
        );
        if (write.leaves) report.note(name, write.leaves);
        if (place === 'personal') this.#personalFiles.add(write.file);
        return true;
      }),
    );
    return outcomes.includes(true);
  }

  /** The notes say where Git could share a switch that is meant for the user alone. */
  notes(): string[] {
    return [...this.#personalFiles].flatMap((file) => sharingNotes(file, this.#context.inspection));
  }

  /** With `isExported`, the switches that an export writes are left to the next one. */
  enable(match: ToolMatch, isExported: boolean): boolean {
    const { report, inspection } = this.#context;
    const name = targetName(match.entry, match.serverTools);
    const places = this.#places.filter((place) => !isExported || place === 'personal');
    const switches = this.#thingsOf(match).flatMap((thing) =>
      places.flatMap((place) => this.#find(match.tool, place, thing).all),
    );
    const outcomes = switches.map((named) =>
      report.attempt([name], () => {
        const set = (match.serverTools === undefined ? [named] : this.#namedBy(named, match.serverTools)).filter(
          (each) => this.#isOff(each) && (!each.mark || this.builder.readText(each.file)?.includes(each.mark)),
        );
        for (const each of set) {
          this.#turnOn(each);
          report.note(name, `Switched on in ${TOOL_NAMES[match.tool]}, in ${shownPath(each.file, inspection.start)}.`);
        }
        return set.length > 0;
      }),
    );
    return outcomes.includes(true);
  }

  #thingsOf({ tool, entry, serverTools }: ToolMatch): Switched[] {
    const kind = SWITCHED_KINDS.find((each) => each === entry.kind);
    const thing = { name: entry.id, path: entry.path, plugin: entry.plugin };
    if (serverTools === undefined) return kind ? [{ ...thing, kind }] : [];
    const { enabled, listings } = this.#context;
    const names = enabled ? [ANY_TOOL] : toolsToWrite(serverTools, listings.ofTool(tool, entry));
    return names.map((name) => ({ ...thing, kind: 'mcp-tool', tool: name }));
  }

  /** The switch is for `ANY_TOOL`, and the result holds one for each tool in its file that the glob finds. */
  #namedBy(off: OffSwitch, glob: string): OffSwitch[] {
    this.#assertConfined(off);
    const data = readSwitchFile(off.file, this.builder.readText(off.file));
    const finds = (sample: unknown) => (text: unknown) =>
      typeof text === 'string' && matchesId({ id: String(sample).replace(ANY_TOOL, () => glob) }, text);
    if ('item' in off) {
      const list = valueAt(data, off.at);
      return Array.isArray(list) ? list.filter(finds(off.item)).map((item) => ({ ...off, item })) : [];
    }
    const [above, holder] = [off.at.slice(0, -1), valueAt(data, off.at.slice(0, -1))];
    const keys = isMap(holder) ? Object.keys(holder).filter(finds(off.at.at(-1))) : [];
    return keys.map((key) => ({ ...off, at: [...above, key], holdsIn: undefined }));
  }

  /** The key gets the value that it had when it was last on, which may be none. */
  #turnOn(named: OffSwitch): void {
    const texts = this.#context.earlier.dataOf(this.builder.realPath(named.file));
    // The user's folders show which tools are in use, and the journal knows which of the others were made for a switch.
    const off = { ...named, keepsFolder: named.keepsFolder || texts.length > 0 || !this.#isInWorkspace(named.file) };
    const before = texts.filter((data) => !isSwitchedOff(off, data));
    const value = valueAt(before[0], off.at);
    const onValue = typeof value === 'string' || typeof value === 'boolean' ? value : undefined;
    setSwitch(this.builder, 'item' in off || before.length === 0 ? off : { ...off, onValue }, false);
  }

  #whyNone({ tool, entry }: ToolMatch, thing: Switched, offers: readonly { whyNone?: string }[]): string {
    const { isGlobal, inspection } = this.#context;
    const why = offers.findLast(({ whyNone }) => whyNone)?.whyNone;
    const advice = adviceFor(this.#context);
    if (thing.tool?.includes('*')) return `${why} Name each tool, or first ${advice.measure}.`;
    const globally = isGlobal ? undefined : this.#find(tool, 'global', thing).write;
    if (globally && !this.#isInWorkspace(entry.path))
      return `${why} It has one for every workspace. ${advice.everywhere}`;
    if (entry.plugin && this.#find(tool, 'global', { kind: 'plugin', name: entry.plugin }).write)
      return `${why} To stop all of it, ${advice.switch(`plugin:${entry.plugin}`)}`;
    const place = entry.kind === 'mcp-server' ? shownPath(entry.path, inspection.start) : 'its folder';
    return `${why} Switch it off in ${TOOL_NAMES[tool]} itself, or move the ${LOADED_KINDS[entry.kind].noun} out of ${place}.`;
  }

  #isOff(off: OffSwitch): boolean {
    if (!this.builder.exists(off.file)) return false;
    this.#assertConfined(off);
    return isOffIn(this.builder, off);
  }

  #isInside(file: string, folder: string | null): boolean {
    return folder !== null && isInside(file, folder);
  }

  #isInWorkspace(file: string): boolean {
    return !this.#context.isGlobal && this.#isInside(file, this.#context.resolution.config.workspace);
  }

  /** The user's own links are followed. A repository's could lead to any of the user's files. */
  #assertConfined({ file }: OffSwitch): void {
    const real = PlanBuilder.targetOf(file);
    if (this.#isInWorkspace(file) && !this.#isInWorkspace(real))
      throw new DotdeckError('path_escape', `${file} leads out of the workspace, to ${real}, so it is left as it is.`);
  }
}
