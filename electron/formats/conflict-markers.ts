// Git leaves both versions in a file that it cannot merge.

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
