// These functions decide when two IDs, or two keys, are the same name.

export function normalizeId(spelling: string): string {
  return spelling.trim().toLowerCase().normalize('NFC');
}

/** Keys and keywords match in any letter case, with or without `-` and `_`. */
export function fold(word: string): string {
  return /^[a-z]*$/.test(word) ? word : word.trim().toLowerCase().replace(/[-_]/g, '');
}

const knownWords = new Map<string, string>();

/** The few names that the code itself spells are asked for in every file, so their folded forms are cached. */
export function foldKnown(name: string): string {
  let folded = knownWords.get(name);
  if (folded === undefined) {
    folded = fold(name);
    knownWords.set(name, folded);
  }
  return folded;
}

/** A slug keeps the letters and digits of a text, so it can be typed or be a file's name. It may be empty. */
export function slugOf(text: string): string {
  return text
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .slice(0, 60)
    .replace(/^-|-$/g, '');
}

/** `key` must be folded already. */
export const valueByFoldedKey = (table: Record<string, unknown> | undefined, key: string) =>
  Object.entries(table ?? {}).find(([written]) => fold(written) === key)?.[1];
