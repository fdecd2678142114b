import { diffArrays } from 'diff';

/** Lines that differ in more words have little in common, and would be slow to compare. */
const MAX_CHANGES = 100;

interface Piece {
  text: string;
  differs: boolean;
}

/** A word keeps the space after it, so that two unlike lines do not match in their spaces. */
const wordsOf = (line: string) => line.match(/\S+\s*|\s+/g) ?? [];

/** Each line is cut into the stretches that the other one has too, and those that it lacks. */
export function markWords(left: string, right: string): [Piece[], Piece[]] {
  const changes = diffArrays(wordsOf(left), wordsOf(right), { maxEditLength: MAX_CHANGES });
  const side = (line: string, others: 'added' | 'removed') =>
    changes
      ?.filter((change) => !change[others])
      .map(({ value, added, removed }) => ({ text: value.join(''), differs: added || removed })) ?? [
      { text: line, differs: true },
    ];
  return [side(left, 'added'), side(right, 'removed')];
}
