/**
 * `*` stands for any text, also one with `/`, and `?` for one character, which in a string is one UTF-16 unit. The
 * search never goes back past the last star.
 */
export function matchesWildcard(pattern: string | string[], text: string | string[]): boolean {
  let [inPattern, inText, star, resumeAt] = [0, 0, -1, 0];
  while (inText < text.length) {
    const wanted = pattern[inPattern];
    if (wanted === '*') [star, resumeAt, inPattern] = [inPattern, inText, inPattern + 1];
    else if (wanted === '?' || wanted === text[inText]) [inPattern, inText] = [inPattern + 1, inText + 1];
    else if (star < 0) return false;
    else [inPattern, inText, resumeAt] = [star + 1, resumeAt + 1, resumeAt + 1];
  }
  return [...pattern.slice(inPattern)].every((sign) => sign === '*');
}
