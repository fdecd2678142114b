const SUMMARY_LENGTH = 120;

/** A summary is the start of the text, on one line. */
export function summarize(text: string): string {
  // A code point takes two units at most, so this slice is enough to tell whether the text is cut.
  const points = Array.from(
    text
      .replace(/\s+/g, ' ')
      .trim()
      .slice(0, SUMMARY_LENGTH * 2 + 1),
  );
  return points.length > SUMMARY_LENGTH ? `${points.slice(0, SUMMARY_LENGTH).join('')}…` : points.join('');
}
