// These functions say whether one thing has a switch in a tool, and whether that is set.

import path from 'node:path';
import { DotdeckError } from '../../../shared/errors.ts';
import type { SyncedKind } from '../../../shared/sync.ts';
import { memoize } from '../../base/collections.ts';
import { switchedText } from '../../editing/set-switch.ts';
import { isInside } from '../../fs/confinement.ts';
import { ifReadable, inFile } from '../../tools/read/files.ts';
import type { Switches } from '../../tools/switches/index.ts';
import {
  isSwitchedOff,
  type OffSwitch,
  readSwitchFile,
  SWITCH_PLACES,
  type Switched,
} from '../../tools/switches/switch.ts';
import type { CodingTool } from '../../tools/tool.ts';
import type { SyncContext } from '../context.ts';
import { SHARED_SWITCH } from '../export-records.ts';
import { placeOf } from './recorded.ts';

/** A switch is `set` by anyone, or `missing`. Where there is `none`, or its file is `unreadable`, a sentence says why. */
export type Outcome = { state: 'set' | 'missing'; off: OffSwitch } | { state: 'none' | 'unreadable'; why: string };

/** A plain sentence that a tool has no switch is continued, and any other is followed by a second. */
export const stillLoads = (why: string, what = 'loads it') =>
  why.includes(' has no switch ') && !why.includes(',')
    ? `${why.slice(0, -1)}, and still ${what}.`
    : `${why} The tool still ${what}.`;

/** `readText` may throw. The outcome is `missing` only if the switch can be written. */
export function outcomeOf(
  { write, all, whyNone }: Switches,
  readText: (file: string) => string | null,
  dataOf = (file: string) => readSwitchFile(file, readText(file)),
): Outcome {
  const set = all.find((off) => ifReadable(() => isSwitchedOff(off, dataOf(off.file))));
  if (set) return { state: 'set', off: set };
  if (!write) return { state: 'none', why: whyNone };
  try {
    inFile(write.file, () => switchedText(readText(write.file) ?? '', write, true));
    return { state: 'missing', off: write };
  } catch (error) {
    if (!(error instanceof DotdeckError)) throw error;
    return { state: error.code === 'parse_error' ? 'unreadable' : 'none', why: error.message };
  }
}

/** The result tells of the switches that everyone with these `.agents` files gets, until the plan changes a file. */
export function sharedSwitchTest(context: SyncContext, tool: CodingTool): (thing: Switched) => Outcome {
  const { builder, realFolder } = context;
  const readText = memoize((file: string) => {
    if (builder.isLink(file) && isInside(builder.realPath(file), realFolder) && !isInside(file, context.folder))
      throw new DotdeckError('refused', `Its switch would go into ${file}, which is a link into .agents.`);
    return builder.readText(file);
  });
  const dataOf = memoize((file: string) => readSwitchFile(file, readText(file)));
  const place = placeOf(context, SHARED_SWITCH);
  return (thing) => outcomeOf(context.findSwitches(tool.id, place, thing), readText, dataOf);
}

/**
 * The result is true if a switch keeps this copy from the tool. Servers and sub-agents read theirs with their other
 * limits. Adopt works for the team, so one person's switches do not count in it.
 */
export function isCopySwitchedOff(context: SyncContext, tool: CodingTool, kind: SyncedKind, at: string): boolean {
  if (kind !== 'skill' && kind !== 'command' && kind !== 'rule') return false;
  const { isAdopting, scope, findSwitches, userFiles } = context;
  const file = kind === 'skill' ? path.join(at, 'SKILL.md') : at;
  const [loaded] = (isAdopting ? context.teamLoading : context.loading).entriesAt(tool, file, kind);
  if (loaded?.state !== 'disabled') return false;
  const reader = isAdopting ? context.files : userFiles;
  const places = isAdopting || scope === 'global' ? [placeOf(context, SHARED_SWITCH)] : SWITCH_PLACES;
  return places
    .flatMap((place) => findSwitches(tool.id, place, { kind, name: loaded.id, path: loaded.path }).all)
    .some((off) => ifReadable(() => isSwitchedOff(off, readSwitchFile(off.file, reader.readText(off.file)))));
}
