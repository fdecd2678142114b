/** These characters show as nothing or as a plain space, or reorder the text around them. */
const INVISIBLE = /[^\P{Cc}\n\t]|[\p{Cf}\p{Default_Ignorable_Code_Point}\p{Zl}\p{Zp}\u2800]|[^\P{Zs} ]/gu;

/** Each invisible character is spelt out, as in `⟦U+202E⟧`, so that what is approved is what was seen. */
export function revealInvisible(text: string): string {
  return text.replace(
    INVISIBLE,
    (character) => `⟦U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟧`,
  );
}

export const withoutInvisible = (text: string) => text.replace(INVISIBLE, '');
