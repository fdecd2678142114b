// Git leaves both versions in a file that it cannot merge.
import { fencesOf } from './fences.ts';

/** The common ancestor, where Git shows it, follows the bars. */
export const CONFLICT_MARKER = /^([<|=>])\1{6}(?:\s|$)/;

const NEXT_MARKERS: Record<string, string> = { '>': '<', '<': '|=', '|': '=', '=': '>' };

/** The result is the text with our side of each conflict, and then with theirs. It is undefined if there is no conflict. */
export function sidesOf(text: string): [string, string] | undefined {
  if (!text.includes('<<<<<<<')) return undefined;
  let [ours, theirs, last] = ['', '', '>'];
  for (const line of text.split(/(?<=\n)/)) {
    const marker = CONFLICT_MARKER.exec(line)?.[1];
    if (marker && NEXT_MARKERS[last]?.includes(marker)) last = marker;
    else {
      if ('<>'.includes(last)) ours += line;
      if ('=>'.includes(last)) theirs += line;
    }
  }
  return last === '>' && ours !== text ? [ours, theirs] : undefined;
}

/** An edit in this form borrows Git's markers. */
const EDIT_LABEL = /^.{7} (?:SEARCH|REPLACE|ORIGINAL|UPDATED)\s*$/;
const ABOUT_CONFLICTS = /confli[ct]|konflikt|конфликт|冲突|衝突|競合|コンフリクト|충돌|\bmarkers?\b/i;
const NEARBY_LINES = 25;

/**
 * The result has the line on which each conflict starts, and that of a marker that was left behind. A line of equals
 * signs alone may underline a heading. In a code block, only a whole conflict counts, and only where the text around
 * it does not speak of conflicts.
 */
export function conflictLinesIn(text: string): number[] {
  if (!text.includes('<<<<<<<') && !text.includes('>>>>>>>')) return [];
  const lines = text.split('\n');
  const fences = fencesOf(lines);
  const markers = lines.flatMap((line, index) => {
    const marker = CONFLICT_MARKER.exec(line)?.[1];
    return marker && marker !== '|' && !EDIT_LABEL.test(line) ? { marker, index } : [];
  });
  const isTaught = (index: number) =>
    lines
      .slice(Math.max(0, index - NEARBY_LINES), index + NEARBY_LINES)
      .some((line) => !CONFLICT_MARKER.test(line) && ABOUT_CONFLICTS.test(line));
  const order = markers.map(({ marker }) => marker).join('');
  return [...order.matchAll(/<(=+>)?|>/g)].flatMap(({ index: at, 1: rest }) => {
    const index = markers[at]?.index ?? 0;
    return fences[index] === undefined || (rest && !isTaught(index)) ? index + 1 : [];
  });
}
