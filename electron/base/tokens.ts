// No tokenizer is right for every model, and the real ones are slow to load.

/**
 * Common tokenizers make about one token of a short word, a digit or two, some punctuation, or a character of Chinese.
 */
const PIECE = / ?(?:[A-Z]?[a-z]{1,9}|[A-Z]{1,4}|[\u00c0-\u1fff]{1,2})|\d{1,2}| ?[!-/:-@[-`{-~]{1,3}\n?|\s{1,16}|./gs;
const CHARACTERS_PER_TOKEN = 4;

export function estimateTokens(text: string): number {
  let pieces = 0;
  for (PIECE.lastIndex = 0; PIECE.test(text); ) pieces += 1;
  return Math.max(pieces, Math.ceil(text.length / CHARACTERS_PER_TOKEN));
}

/** The result is how many characters, from the text's start, make about so many tokens. */
export function lengthOfTokens(text: string, tokens: number): number {
  const start = text.slice(0, Math.floor(tokens) * CHARACTERS_PER_TOKEN);
  PIECE.lastIndex = 0;
  for (let pieces = 0; pieces < tokens; pieces += 1) if (!PIECE.test(start)) return start.length;
  return PIECE.lastIndex;
}
