// Joins and masks places in a text, whatever found them.

import { replaceSpans, type TextRange } from '../formats/text-edit.ts';

export const MASK = '***';

/** A secret's place in one text, and the name that goes with it there: empty if it has none. */
export interface Span extends TextRange {
  name: string;
}

/** Puts spans in order, and joins those that overlap under the name of the first. */
export function mergeSpans(spans: readonly Span[]): Span[] {
  const merged: Span[] = [];
  for (const { start, end, name } of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = merged.at(-1);
    if (last && start < last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end, name });
  }
  return merged;
}

/** Masks spans that are in order and do not overlap. Lines stay lines. */
export function maskSpans(text: string, spans: readonly Span[]): string {
  return replaceSpans(text, spans, ({ start, end }) => text.slice(start, end).replace(/[^\r\n]+/g, MASK));
}
