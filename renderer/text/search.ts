/** A text matches if it holds every word of the query, in any order and letter case. */
export function matcher(query: string): (text: string) => boolean {
  const fold = (text: string) => text.normalize().toLowerCase();
  const words = fold(query).split(/\s+/).filter(Boolean);
  if (words.length === 0) return () => true;
  return (text) => {
    const folded = fold(text);
    return words.every((word) => folded.includes(word));
  };
}
