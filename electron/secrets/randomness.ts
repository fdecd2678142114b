// These tests tell a generated key from a name that a person made up. Entropy cannot: a long slug has as much as a
// short key.

/**
 * Each letter is listed with the letters that commonly follow it. These cover nine in ten pairs of English, and a third
 * of all pairs.
 */
const FOLLOWERS =
  'a:bcdgiklmnprstuvy b:aeiloru c:acehiklortu d:adeiosu e:acdefglmnpqrstvwx f:aefilou g:aehinrsu h:aeiortu i:abcdefglmnoprstvz j:s k:eis l:adeilostuy m:aeimop n:acdefgikostuv o:bcdgklmnoprstuvw p:aeiloprstu q:u r:acdegikmnorstuy s:acehiopstuy t:acehioprstuy u:abcegilmnprst v:aei w:aehio x:pt y:p z:e';
const COMMON_PAIRS = new Set(FOLLOWERS.split(' ').flatMap((row) => [...row.slice(2)].map((next) => row[0] + next)));
const MIN_PAIRS = 13;
/** More characters would not change the answer. */
const SAMPLE_LENGTH = 256;

/** Hashes and IDs are written so, and so are some keys. Only what stands around one can tell which it is. */
export const isLongHex = (text: string) => /^[\da-f]{32,}$/i.test(text);
export const isUuid = (text: string) => /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);

const isNaturalPair = (pair: string) =>
  /^\d\d$/.test(pair) || (COMMON_PAIRS.has(pair.toLowerCase()) && !/^[a-z][A-Z]$/.test(pair));

/** Random letters and digits count, but hexadecimal does not. */
export function looksRandom(text: string): boolean {
  if (text.length < 16 || !/^[\w+/=.~-]+$/.test(text)) return false;
  const parts = text
    .slice(0, SAMPLE_LENGTH)
    .split(/[^A-Za-z\d]+/)
    .filter((part) => !/^(?:0x)?[\da-f]*$/i.test(part));
  if (!parts.some((part) => part.length >= 10)) return false;
  let [pairs, natural] = [0, 0];
  for (const part of parts) {
    // The step from one word of a camel-case name to the next says nothing.
    for (const word of part.split(/(?<=[a-z]{3})(?=[A-Z][a-z]{2})/)) {
      pairs += word.length - 1;
      for (let at = 1; at < word.length; at += 1) if (isNaturalPair(word.slice(at - 1, at + 1))) natural += 1;
    }
  }
  return pairs >= MIN_PAIRS && natural / pairs < 0.55;
}
