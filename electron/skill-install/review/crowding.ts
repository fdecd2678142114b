// A tool's list of skills has a budget. `check` says once that it is full, and this file says which skills lose by a plan.
import { listSome } from '../../../shared/count.ts';
import type { Diagnostic } from '../../../shared/diagnostics.ts';
import { TOOL_NAMES } from '../../../shared/loading.ts';
import { diagnostic, quote } from '../../base/diagnostics.ts';
import { overlayOf } from '../../editing/preview/overlay.ts';
import { type Inspection, inspectTools } from '../../inspection/inspect-tools.ts';
import type { LoadedEntry } from '../../tools/load/loader.ts';
import type { Side } from './sides.ts';

const MOST_NAMES = 5;
const ADVICE = 'Install fewer skills, or switch off some that you do not use.';

const isCrowdedOut = ({ sending }: LoadedEntry) => sending?.isCrowdedOut === true;

export async function ofCrowding(side: Side, { tools }: Inspection): Promise<Diagnostic[]> {
  const full = Object.values(tools).filter(({ entries }) => entries.some(isCrowdedOut));
  const before =
    full.length > 0 && side.steps.length > 0
      ? await inspectTools({ ...side.options, overlay: overlayOf([], side.disk), onlyPresent: true })
      : undefined;
  return full.flatMap(({ tool, entries }) => {
    const warn = ({ path }: LoadedEntry, loss: string): Diagnostic => {
      const message = `${TOOL_NAMES[tool]}'s list of skills is full, so ${loss}. ${ADVICE}`;
      return { ...diagnostic('warning', 'skill_undescribed', message, { layer: side.layer, path }), tools: [tool] };
    };
    const partOf = ({ state }: LoadedEntry, subject: string) =>
      `it leaves out ${state === 'loaded' ? 'the description of ' : ''}${subject}`;
    const own = entries.filter(({ kind, path }) => kind === 'skill' && side.skillOf(path));
    const hadRoom = new Set(before?.tools[tool]?.entries.flatMap((each) => (isCrowdedOut(each) ? [] : each.path)));
    const pushed = entries.filter((each) => isCrowdedOut(each) && hadRoom.has(each.path) && !own.includes(each));
    const names = listSome(
      pushed.map(({ id }) => quote(id)),
      MOST_NAMES,
    );
    const cause = own.find((each) => !isCrowdedOut(each)) ?? own[0];
    return [
      ...own
        .filter(isCrowdedOut)
        .map((each) => warn(each, `${partOf(each, 'this skill')} and the model cannot tell when to use it`)),
      ...(cause && pushed[0]
        ? [warn(cause, `with this change ${partOf(pushed[0], names)}, which you have already`)]
        : []),
    ];
  });
}
