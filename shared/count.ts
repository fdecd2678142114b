/** The noun agrees with the number, as in "1 entry" and "2 entries". */
export function count(number: number, noun: string, plural = `${noun}s`): string {
  return `${number} ${number === 1 ? noun : plural}`;
}

/** The result reads like "a, b and c". `Intl.ListFormat` gives the same, but takes milliseconds to set up. */
export function listOf(names: readonly string[]): string {
  return names.length > 1 ? `${names.slice(0, -1).join(', ')} and ${names.at(-1)}` : names.join('');
}

/** The result reads like "a, b and 3 more". One name over `most` is shown, since "1 more" would be no shorter. */
export function listSome(names: readonly string[], most: number): string {
  return listOf(names.length > most + 1 ? [...names.slice(0, most), `${withCommas(names.length - most)} more`] : names);
}

/** The result reads like "32,768". `toLocaleString` gives the same for a whole number, but takes milliseconds to set up. */
export function withCommas(number: number): string {
  return String(number).replace(/(?<!\.\d*)\B(?=(\d{3})+(?!\d))/g, ',');
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
