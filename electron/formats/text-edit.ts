// The editors of every format cut and replace text by offset with these functions.

export interface TextRange {
  start: number;
  end: number;
}

export const splice = (text: string, start: number, end: number, insert = '') =>
  text.slice(0, start) + insert + text.slice(end);

/** The spans must be in order, and must not overlap. */
export function replaceSpans<S extends TextRange>(text: string, spans: readonly S[], by: (span: S) => string): string {
  const pieces = spans.map((span, index) => text.slice(spans[index - 1]?.end ?? 0, span.start) + by(span));
  return pieces.join('') + text.slice(spans.at(-1)?.end ?? 0);
}

export const lineStart = (text: string, offset: number) => text.slice(0, offset).lastIndexOf('\n') + 1;

/** The result is the indentation of the line that holds this offset. */
export const indentAt = (text: string, offset: number) =>
  /^[ \t]*/.exec(text.slice(lineStart(text, offset)))?.[0] ?? '';
