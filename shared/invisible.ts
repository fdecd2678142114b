/** Characters that show as nothing, as a plain space, or that reorder the text around them. */
const INVISIBLE = /[^\P{Cc}\n\t]|[\p{Cf}\p{Default_Ignorable_Code_Point}\p{Zl}\p{Zp}\u2800]|[^\P{Zs} ]/gu;

/** Spells out each of them, as in `⟦U+202E⟧`, so that what is approved is what was seen. */
export function revealInvisible(text: string): string {
  return text.replace(
    INVISIBLE,
    (character) => `⟦U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟧`,
  );
}

export const withoutInvisible = (text: string) => text.replace(INVISIBLE, '');
