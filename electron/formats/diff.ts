import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff';
import type { Hunk } from '../../shared/diff.ts';

const TIME_LIMIT_MS = 200;
const CONTEXT_LINES = 3;
/** A longer line is minified or generated, and nobody could find a change in it. */
const LONG_LINE = 2000;
const CONTEXT_CHARACTERS = 200;

/** The counts say how many items two sequences share at their start, and then at their end. */
function commonEnds(a: ArrayLike<string>, b: ArrayLike<string>): [head: number, tail: number] {
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a[head] === b[head]) head += 1;
  while (head + tail < most && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail += 1;
  return [head, tail];
}

function withoutEnding(line: string): string {
  const end = line.length - Number(line.endsWith('\n'));
  return line.slice(0, line[end - 1] === '\r' ? end - 1 : end);
}

/** A stretch that takes too long to compare is shown as replaced whole. */
export function diffTexts(before: string, after: string): Hunk[] {
  // Leaving out the common ends first keeps a small edit to a large file within the time limit.
  const [old = [], fresh = []] = [before, after].map((text) => text.match(/[^\n]*\n|[^\n]+/g) ?? []);
  const [skipped = 0, tail = 0] = commonEnds(old, fresh).map((count) => Math.max(0, count - CONTEXT_LINES));
  const [removed = [], added = []] = [old, fresh].map((lines) => lines.slice(skipped, lines.length - tail));

  const replacedWhole = () => {
    const lines = [...removed.map((line) => `-${line}`), ...added.map((line) => `+${line}`)];
    return [{ oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines }];
  };
  const options = { context: CONTEXT_LINES, timeout: TIME_LIMIT_MS };
  // A new file has nothing to be compared with. The library is still left to mark a missing last newline.
  const isNew = before === '' && after.endsWith('\n');
  const patch = isNew ? undefined : structuredPatch('', '', removed.join(''), added.join(''), '', '', options);
  return (patch?.hunks ?? replacedWhole()).map((hunk) => ({
    ...hunk,
    oldStart: skipped + hunk.oldStart,
    newStart: skipped + hunk.newStart,
    lines: hunk.lines.map((line) => withoutEnding(line)),
  }));
}

/** The text is a unified diff, with no file header and no final newline. */
export function formatHunks(hunks: Hunk[]): string {
  const unnamed = { oldFileName: undefined, newFileName: undefined, oldHeader: undefined, newHeader: undefined };
  return formatPatch({ ...unnamed, hunks }, OMIT_HEADERS).slice(0, -1);
}

const splitLines = (text: string) => text.split(/\r?\n|\r$/);

/**
 * Each line that has one of these signs is shown as it reads once `texts`, the files that it comes from, are masked
 * whole. A secret may span lines, and what marks it, such as the flag before it, may lie outside the hunk. `mask` must
 * keep lines as lines.
 */
export function maskHunks(hunks: Hunk[], texts: string[], mask: (text: string) => string, signs = ' +-'): Hunk[] {
  const masked = new Map<string, string>();
  for (const text of hunks.length > 0 ? texts : []) {
    const hidden = mask(text);
    if (hidden === text) continue;
    const [written = [], shown = []] = [text, hidden].map(splitLines);
    for (const [index, line] of written.entries()) if (shown[index] !== line) masked.set(line, shown[index] ?? '');
  }
  if (masked.size === 0) return hunks;
  const maskLine = (line: string) => {
    const [sign, text] = [line.charAt(0), line.slice(1)];
    return signs.includes(sign) ? sign + (masked.get(text) ?? text) : line;
  };
  return hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(maskLine) }));
}

/**
 * The lines of the new file are masked by their number, and not by their text. An added line that only equals a line of
 * a secret, such as a closing brace, must stay in sight.
 */
export function maskNewLines(hunks: Hunk[], after: string, mask: (text: string) => string): Hunk[] {
  if (hunks.length === 0) return hunks;
  const [written = [], shown = []] = [after, mask(after)].map(splitLines);
  return hunks.map((hunk) => {
    let next = hunk.newStart - 1;
    const lines = hunk.lines.map((line) => {
      if (!/^[ +]/.test(line)) return line;
      const index = next++;
      // A line that differs from the file has been masked already, so only `mask` can add to that.
      return line.charAt(0) + (line.slice(1) === written[index] ? (shown[index] ?? '') : mask(line.slice(1)));
    });
    return { ...hunk, lines };
  });
}

function withoutEnds(line: string, head: number, tail: number): string {
  const [start = 0, end = 0] = [head, tail].map((count) => (count > LONG_LINE / 2 ? count - CONTEXT_CHARACTERS : 0));
  const mark = (count: number) => (count > 0 ? `[${count} unchanged characters]` : '');
  return `${line[0]}${mark(start)}${line.slice(1 + start, line.length - end).toWellFormed()}${mark(end)}`;
}

/** Very long lines lose only what does not change. The hunk must have been redacted, or a cut could split a secret. */
export function shortenUnchanged(hunk: Hunk): Hunk {
  const { lines } = hunk;
  const shortened = [...lines];
  for (const [index, line] of lines.entries()) {
    if (line.length <= LONG_LINE) continue;
    if (line.startsWith(' ')) shortened[index] = withoutEnds(line, 0, line.length - 1);
    // A line that says that the file has no final newline may stand between the two.
    const next = lines[index + 1]?.startsWith('\\') ? index + 2 : index + 1;
    const other = lines[next];
    const isOneForOne = !lines[index - 1]?.startsWith('-') && !lines[next + 1]?.startsWith('+');
    if (!line.startsWith('-') || !other?.startsWith('+') || !isOneForOne) continue;
    const ends = commonEnds(line.slice(1), other.slice(1));
    shortened[index] = withoutEnds(line, ...ends);
    shortened[next] = withoutEnds(other, ...ends);
  }
  return { ...hunk, lines: shortened };
}
