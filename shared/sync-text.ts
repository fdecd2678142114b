// The window and the command line tell of a sync in these words.

import type { TokenChange } from './context.ts';
import { count, withCommas } from './count.ts';
import type { NotCarried } from './editing.ts';
import { TOOL_NAMES } from './loading.ts';

/** An entry counts once, however many tools lack it. The result is empty when all is carried. */
export function describeNotCarried(items: readonly NotCarried[]): string {
  const entries = [...Map.groupBy(items, ({ kind, id }) => `${kind}:${id}`).values()];
  const partly = entries.filter((each) => each.every(({ isPartial }) => isPartial)).length;
  const wholly = entries.length - partly;
  if (wholly === 0) return partly === 0 ? '' : `${count(partly, 'item is', 'items are')} carried only in part`;
  return `${count(wholly, 'item is', 'items are')} not carried to every tool${partly > 0 ? `, and ${partly} only in part` : ''}`;
}

const LARGE_GROWTH = 10_000;

/** Each sentence points out a tool whose every request would cost much more. */
export function describeGrowth(tokens: readonly TokenChange[]): string[] {
  return tokens.flatMap(({ tool, before, after }) =>
    after - before > Math.max(LARGE_GROWTH, before)
      ? `Every request of ${TOOL_NAMES[tool]} grows by about ${withCommas(after - before)} tokens. A rule with globs is sent only when it is needed.`
      : [],
  );
}

export function describeTokens({ tool, before, after, afterExport }: TokenChange): string {
  if (afterExport !== undefined && afterExport !== after)
    return `${TOOL_NAMES[tool]}: ${withCommas(before)} before, ${withCommas(afterExport)} after the export`;
  const change = before === after ? ', unchanged' : ` before, ${withCommas(after)} after`;
  return `${TOOL_NAMES[tool]}: ${withCommas(before)}${change}`;
}
