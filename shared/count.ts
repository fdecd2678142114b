/** The noun agrees with the number, as in "1 entry" and "2 entries". */
export function count(number: number, noun: string, plural = `${noun}s`): string {
  return `${number} ${number === 1 ? noun : plural}`;
}
