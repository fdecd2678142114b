import { type Hunk, type LineType, lineTypeOf } from '../../shared/diff.ts';

export interface DiffLine {
  /** A gap stands between two hunks. A marked line is one to which the reader is pointed. */
  type: LineType | 'gap' | 'marked';
  /** A removed line has its number in the old file, and any other has its number in the new one. */
  number: number | null;
  text: string;
}

const GAP: DiffLine = { type: 'gap', number: null, text: '⋯' };

export function numberLines(hunks: readonly Hunk[]): DiffLine[] {
  return hunks.flatMap(({ oldStart, newStart, lines }, index) => {
    let [before, after] = [oldStart, newStart];
    const numbered = lines.map((line): DiffLine => {
      const [type, text] = [lineTypeOf(line), line.slice(1)];
      if (type === 'remark') return { type, number: null, text: text.trim() };
      const number = type === 'removed' ? before : after;
      if (type !== 'added') before += 1;
      if (type !== 'removed') after += 1;
      return { type, number, text };
    });
    return index === 0 ? numbered : [GAP, ...numbered];
  });
}

export function linesOfFile(text: string, marked: readonly number[]): DiffLine[] {
  return text
    .replace(/\n$/, '')
    .split('\n')
    .map((line, index) => ({ type: marked.includes(index + 1) ? 'marked' : 'same', number: index + 1, text: line }));
}

/** Each row has a line of the old text beside the one that takes its place. */
export function pairLines(hunks: readonly Hunk[]): [DiffLine | undefined, DiffLine | undefined][] {
  const rows: ReturnType<typeof pairLines> = [];
  let unpaired = 0;
  for (const line of numberLines(hunks).filter(({ type }) => type !== 'remark')) {
    const row = line.type === 'added' ? rows[unpaired++] : undefined;
    if (row) row[1] = line;
    else rows.push([line.type === 'added' ? undefined : line, line.type === 'removed' ? undefined : line]);
    if (line.type !== 'added' && line.type !== 'removed') unpaired = rows.length;
  }
  return rows;
}
