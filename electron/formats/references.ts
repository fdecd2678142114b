// A text names other files in Markdown links, and after `@` or `#file:`. Such a path often starts at the text's folder.

/** The first group is code, in which a path is only an example. */
const REFERENCE = /(`[^`\n]{1,500}`)|(?<=\]\(<?|#file:|(?:^|\s)@)[^\s()<>#`]{1,500}/g;
const FENCE = /^ {0,3}(?:```|~~~)/;

function mapReferences(text: string, change: (target: string) => string): string {
  if (!/\]\(|@|#file:/.test(text)) return text;
  let isCode = false;
  const lines = text.split('\n').map((line) => {
    if (FENCE.test(line)) isCode = !isCode;
    return isCode ? line : line.replace(REFERENCE, (found, code?: string) => code ?? change(found));
  });
  return lines.join('\n');
}

/** Addresses and absolute paths are left out. */
export function relativeReferencesIn(text: string): string[] {
  const found = new Set<string>();
  mapReferences(text, (target) => {
    if (!/^[/~]|[:\0]/.test(target)) found.add(target.replace(/(?<=\w)[.,;!?]{1,3}$/, ''));
    return target;
  });
  return [...found];
}

/** The text moves from one depth below the top folder to another. A path that climbs to the top still does. */
export function withDepth(text: string, from: number, to: number): string {
  const [before, after] = ['../'.repeat(from), '../'.repeat(to)];
  return from === to
    ? text
    : mapReferences(text, (target) => (target.startsWith(before) ? after + target.slice(before.length) : target));
}
