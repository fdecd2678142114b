import type { Position } from '../base/diagnostics.ts';

/** The result turns an offset in `text` into a position. `firstLine` is the file's line on which `text` starts. */
export function positionsIn(text: string, firstLine = 1): (offset: number) => Position {
  const starts = [0];
  for (let end = text.indexOf('\n'); end !== -1; end = text.indexOf('\n', end + 1)) starts.push(end + 1);
  return (offset) => {
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: firstLine + low, column: offset - (starts[low] ?? 0) + 1 };
  };
}

type Place = { line?: number; column?: number };

export const comparePositions = (a: Place, b: Place) =>
  (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0);

/** The items must be in the order of their places. */
export function lastAtOrBefore<T>(items: readonly T[], place: Place, placeOf: (item: T) => Place): T | undefined {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (comparePositions(placeOf(items[middle] as T), place) <= 0) low = middle + 1;
    else high = middle;
  }
  return items[low - 1];
}
