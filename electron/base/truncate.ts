/** The result says where it was cut. The text must be redacted first, since half a secret can no longer be found. */
export function truncate(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const [kept, all] = [limit, text.length].map((count) => count.toLocaleString('en'));
  return `${text.slice(0, limit).toWellFormed()}\n[Cut after ${kept} of ${all} characters.]`;
}
