// A fenced block of Markdown holds code or an example, which a check must tell from the text around it.

const FENCE = /^[ \t>]*((?:[*+-]|\d{1,9}[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})[ \t]*(\S*)/;

/** A line of a block, or of its fences, gets the block's language, which may be empty. Any other line gets undefined. */
export function fencesOf(lines: readonly string[]): (string | undefined)[] {
  const open: { marks: string; language: string }[] = [];
  return lines.map((line) => {
    const [, bullet, marks, language = ''] = FENCE.exec(line) ?? [];
    const [outer, inner] = [open[0], open.at(-1)];
    if (!marks || (bullet && inner)) return outer?.language;
    if (inner && !language && marks.startsWith(inner.marks)) open.pop();
    // People put a block inside an example of Markdown without making the outer fence longer.
    else if (!inner || (language && marks === inner.marks && /^(?:markdown|md|)$/.test(inner.language)))
      open.push({ marks, language: language.toLowerCase() });
    return (outer ?? open[0])?.language;
  });
}
