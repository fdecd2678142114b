// Several tools may read one hook or server. This file joins their findings into one item, and gives it its fingerprint.

import type { Caution } from '../../../shared/audit.ts';
import { ASKS, AUDIT_KIND_IDS, AUDIT_SECTION_IDS, STAGES, type Stage, sectionOf } from '../../../shared/audit-words.ts';
import { compareText } from '../../../shared/order.ts';
import { flatMapInSlices } from '../../base/slices.ts';
import { isInside } from '../../fs/confinement.ts';
import type { Overlay } from '../../fs/read.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import type { Condition, FoundItem } from '../../tools/audit/item.ts';
import { relativeName } from '../../tools/load/folders.ts';
import { type LookUps, seenThrough } from '../file-hashes.ts';
import { Cautions } from './cautions/cautions.ts';
import type { Findings } from './find-items.ts';
import { type CoveredScript, CoveredScripts } from './scripts/covered-scripts.ts';

/** An item holds its texts as written. Only `audit.ts` makes a form of it that may be shown. */
export interface Item {
  /** The tool that acts soonest and asks least found the item so. */
  first: FoundItem;
  /** There is one finding for each tool. */
  byTool: FoundItem[];
  path: string;
  /** The slot stays the same when the item is edited. Several items can share one, as the hooks of one event do. */
  slot: string;
  scripts: CoveredScript[];
  cautions: Caution[];
  fingerprint: string;
}

export function conditionsOf({ source, condition }: FoundItem): Condition[] {
  return [...(condition ? [condition] : []), ...source.conditions];
}

export function stageOf(found: FoundItem): Stage {
  const stages = [found.timing, ...conditionsOf(found)].map(({ stage }) => stage);
  return found.isOff ? 'inactive' : (STAGES.findLast((stage) => stages.includes(stage)) ?? 'opening');
}

const sectionRank = (found: FoundItem) =>
  AUDIT_SECTION_IDS.indexOf(sectionOf({ stage: stageOf(found), asks: found.gate.asks }));

/** What holds wherever a tool starts comes before what holds only in a nested folder. */
function bySoonest(a: FoundItem, b: FoundItem): number {
  return sectionRank(a) - sectionRank(b) || conditionsOf(a).length - conditionsOf(b).length;
}

const byLeastAsking = (a: FoundItem, b: FoundItem) =>
  bySoonest(a, b) || ASKS.indexOf(a.gate.asks) - ASKS.indexOf(b.gate.asks);

function inReadingOrder(a: Item, b: Item): number {
  return (
    bySoonest(a.first, b.first) ||
    AUDIT_KIND_IDS.indexOf(a.first.kind) - AUDIT_KIND_IDS.indexOf(b.first.kind) ||
    compareText(a.path, b.path) ||
    a.first.line - b.first.line
  );
}

export async function joinItems(
  { items, inspection: { files, start }, examined: { root, scope } }: Findings,
  lookUps: LookUps,
  overlay?: Overlay,
): Promise<Item[]> {
  // A file that two tools reach by two names is one file, unless it lies outside and so was not opened.
  const pathOf = ({ source }: FoundItem) =>
    isInside(files.realPath(source.path), root) ? files.realPath(source.path) : source.path;
  const slotOf = (found: FoundItem) => fingerprintOf([relativeName(pathOf(found), root), found.kind, found.name]);
  const groups = Map.groupBy(items, (found) => slotOf(found) + fingerprintOf([found.definition]));
  const within = { root, home: start.home, isGlobal: scope === 'global' };
  const [covered, cautions] = [new CoveredScripts(within), new Cautions(within)];
  function join(group: FoundItem[]): Item[] {
    const sorted = group.toSorted(byLeastAsking);
    const [first] = sorted;
    if (!first) return [];
    const byTool = sorted.filter(
      (each, index) => index === sorted.findIndex(({ source }) => source.tool === each.source.tool),
    );
    const [slot, scripts] = [slotOf(first), lookUps.during(() => covered.of(group))];
    // Stored acceptances depend on these inputs, so they may never change.
    const fingerprint = fingerprintOf([slot, first.definition, scripts.map(({ name, hash }) => [name, hash])]);
    return [{ first, byTool, path: pathOf(first), slot, scripts, cautions: cautions.of(first, scripts), fingerprint }];
  }
  const joined = await flatMapInSlices(groups.values(), (group) => seenThrough(overlay, () => join(group)));
  return joined.sort(inReadingOrder);
}
