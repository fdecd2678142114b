// A rule's globs are written as one text, with commas between them.

/** A comma in braces belongs to its glob. */
export function splitGlobs(text: string): string[] {
  return (text.match(/(?:\{[^{}]*\}|[^,\n])+/g) ?? []).flatMap((glob) => glob.trim() || []);
}
