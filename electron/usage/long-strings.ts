// A record with a screenshot has megabytes in one string, and parsing many of those would take hundreds of megabytes.
const QUOTE = 34;
const BACKSLASH = 92;
const LONGEST_ESCAPE = '\\u0000'.length;
const KEPT_BYTES = 128 * 1024;

function closingQuote(line: Buffer, opening: number): number {
  for (let at = line.indexOf(QUOTE, opening + 1); at >= 0; at = line.indexOf(QUOTE, at + 1)) {
    let before = at - 1;
    while (line[before] === BACKSLASH) before -= 1;
    if ((at - before) % 2 === 1) return at;
  }
  return line.length;
}

/** The result is the line's JSON, with only the start of each very long string. */
export function withShortStrings(line: Buffer, keptBytes = KEPT_BYTES): string {
  let [text, from] = ['', 0];
  for (let opening = line.indexOf(QUOTE); opening >= 0 && line.length - opening > keptBytes; ) {
    const closing = closingQuote(line, opening);
    if (closing - opening > keptBytes) {
      let cut = opening + keptBytes;
      while (line.subarray(Math.max(opening, cut - LONGEST_ESCAPE), cut).includes(BACKSLASH)) cut -= 1;
      text += line.toString('utf8', from, cut);
      from = closing;
    }
    opening = line.indexOf(QUOTE, closing + 1);
  }
  return text + line.toString('utf8', from);
}
