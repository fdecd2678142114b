// These functions join and mask places in a text, whatever found them.

import { replaceSpans, type TextRange } from '../formats/text-edit.ts';

export const MASK = '***';

/** A span is a secret's place in one text. `name` goes with the secret there, and is empty if it has none. */
export interface Span extends TextRange {
  name: string;
}

/** The spans come out in order, and those that overlap are joined under the name of the first. */
export function mergeSpans(spans: readonly Span[]): Span[] {
  const merged: Span[] = [];
  for (const { start, end, name } of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = merged.at(-1);
    if (last && start < last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end, name });
  }
  return merged;
}

/** The spans must be in order, and must not overlap. Lines stay lines. */
export function maskSpans(text: string, spans: readonly Span[]): string {
  return replaceSpans(text, spans, ({ start, end }) => text.slice(start, end).replace(/[^\r\n]+/g, MASK));
}
