// A switch is recorded by what it switches off, and is found again in the tools' table. So no record, not even one in a
// stranger's lock, can make an export remove any other setting.
import path from 'node:path';
import type { WritableLayer } from '../../../shared/editing.ts';
import type { OtherToolId } from '../../../shared/other-tools.ts';
import { switchedText } from '../../editing/set-switch.ts';
import { relativeWithSlashes } from '../../fs/paths.ts';
import { ifReadable, type TextReader } from '../../tools/read/files.ts';
import type { SwitchFinder } from '../../tools/switches/index.ts';
import {
  type OffSwitch,
  SWITCHED_KINDS,
  type Switched,
  type SwitchPlace,
  type SwitchValue,
  switchNameOf,
} from '../../tools/switches/switch.ts';
import type { CodingTool } from '../../tools/tool.ts';
import { type ExportRecords, OWN_SWITCH, SHARED_SWITCH, type SwitchOwner } from '../export-records.ts';

/** This much of a sync's context is made before its readers of files, which need it. */
interface Context {
  scope: WritableLayer;
  base: string;
  tools: Record<OtherToolId, CodingTool>;
  records: ExportRecords;
  findSwitches: SwitchFinder;
}

/** This is one thing to switch off in one tool, for the sake of the entry with this ID. */
export interface Need {
  id: string;
  thing: Switched;
}

export interface RecordedSwitch extends Need {
  /** There is none where the record's file is gone, or is none of the tool's. */
  off: OffSwitch | undefined;
  /** The key had this value before, or none. */
  was: SwitchValue | null;
  /** The entry arrived disabled from this tool, which nobody has asked to give up its own. So there is no switch. */
  isExempt: boolean;
  forget(): void;
}

export const placeOf = ({ scope }: Pick<Context, 'scope'>, owner: SwitchOwner): SwitchPlace =>
  scope === 'global' ? 'global' : owner === SHARED_SWITCH ? 'team' : 'personal';

export const entryKindOf = ({ kind }: Switched) => (kind === 'mcp-tool' ? 'mcp-server' : kind);
export const keyOfNeed = ({ id, thing }: Need) => `${entryKindOf(thing)}:${id}`;

/** Two needs with one key have the same switch. */
export const keyOfSwitch = ({ file, at, ...rest }: OffSwitch) =>
  JSON.stringify([file, at, 'item' in rest ? rest.item : rest.value]);

function switchAt(context: Context, tool: CodingTool, owner: SwitchOwner, thing: Switched, from?: string) {
  // Most switches that need a path stand in the file of servers.
  const file = from === undefined ? tool.paths.servers?.[0] : path.resolve(context.base, from);
  return context.findSwitches(tool.id, placeOf(context, owner), { ...thing, path: file }).all;
}

export function recordedSwitches(context: Context, tool: CodingTool, owner: SwitchOwner): RecordedSwitch[] {
  return context.records.switches(owner).flatMap(({ id: written, record, isIn, forget }) => {
    const [toolId, kindId, id = '', name = '', part] = written
      .split(':')
      .map((each) => each.replace(/%../g, unescaped));
    const kind = SWITCHED_KINDS.find((each) => each === kindId);
    if (toolId !== tool.id || !kind) return [];
    const thing = { kind, name, ...(kind === 'mcp-tool' && { tool: part }) };
    const off = switchAt(context, tool, owner, thing, record.from).find(
      (each) => switchNameOf(each) === record.copy && isIn(each.file),
    );
    return { id, thing, off, was: record.was ?? null, isExempt: record.copy === EXEMPT, forget };
  });
}

const EXEMPT = 'none: imported as disabled';

const SIGNS = ['%', ':', '/', '\\'];
const escaped = (text: string) => text.replace(/[%:/\\]/g, encodeURIComponent);
const unescaped = (code: string) => SIGNS.find((sign) => escaped(sign) === code) ?? code;

export function recordSwitch(
  context: Context,
  tool: CodingTool,
  owner: SwitchOwner,
  { id, thing, off }: Need & { off: OffSwitch },
  was: SwitchValue | undefined,
): void {
  const isFoundByName = switchAt(context, tool, owner, thing).some((each) => keyOfSwitch(each) === keyOfSwitch(off));
  const from = isFoundByName || !thing.path ? undefined : relativeWithSlashes(context.base, thing.path);
  // One file may switch off two things of one name, by their paths.
  const parts: [OtherToolId, ...string[]] = [tool.id, thing.kind, id, thing.name];
  parts.push(...[thing.tool ?? (owner === OWN_SWITCH ? from : undefined) ?? []].flat());
  const location = { kind: owner, id: parts.map(escaped).join(':'), path: off.file };
  context.records.recordSwitch(location, { copy: switchNameOf(off), from, was });
}

export function recordExemption({ records }: Context, tool: CodingTool, { id, thing }: Need, file: string): void {
  const location = {
    kind: SHARED_SWITCH,
    id: [tool.id, thing.kind, id, thing.name].map(escaped).join(':'),
    path: file,
  } as const;
  records.recordSwitch(location, { copy: EXEMPT });
}

/** This machine's own switches are no edits, so imports and comparisons read the files without them. */
export function withoutOwnSwitches<Reader extends TextReader>(context: Context, reader: Reader): Reader {
  const own = Object.values(context.tools).flatMap((tool) => recordedSwitches(context, tool, OWN_SWITCH));
  if (own.length === 0) return reader;
  const byFile = Map.groupBy(own, ({ off }) => off?.file);
  const known = new Map<string, [saved: string, without: string]>();
  function readText(file: string): string | null {
    const [saved, switches] = [reader.readText(file), byFile.get(file)];
    if (saved === null || !switches) return saved;
    const lift = (text: string, { off, was }: RecordedSwitch) =>
      (off && ifReadable(() => switchedText(text, off, false, was))) ?? text;
    if (known.get(file)?.[0] !== saved) known.set(file, [saved, switches.reduce(lift, saved)]);
    return known.get(file)?.[1] ?? saved;
  }
  return { ...reader, readText };
}
