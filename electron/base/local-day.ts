/** The result reads like "2026-01-31". `toLocaleDateString` can give the same, but is far slower. */
export function localDayOf(time: number): string {
  const date = new Date(time);
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()].map((part) => `${part}`.padStart(2, '0')).join('-');
}
