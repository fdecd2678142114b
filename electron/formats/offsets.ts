/** Replaces a range of a text, by default with nothing. */
export const splice = (text: string, start: number, end: number, insert = '') =>
  text.slice(0, start) + insert + text.slice(end);

export const lineStart = (text: string, offset: number) => text.slice(0, offset).lastIndexOf('\n') + 1;

/** The indentation of the line that holds this offset. */
export const indentAt = (text: string, offset: number) =>
  /^[ \t]*/.exec(text.slice(lineStart(text, offset)))?.[0] ?? '';

type Place = { line?: number; column?: number };

export const comparePositions = (a: Place, b: Place) =>
  (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0);

/** Of items in the order of their places, the last that starts at or before this one. */
export function lastAtOrBefore<T>(items: readonly T[], place: Place, placeOf: (item: T) => Place): T | undefined {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (comparePositions(placeOf(items[middle] as T), place) <= 0) low = middle + 1;
    else high = middle;
  }
  return items[low - 1];
}
