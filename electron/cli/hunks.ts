import { type Hunk, type LineType, lineTypeOf } from '../../shared/diff.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { formatHunks } from '../formats/diff.ts';
import { paint, plain } from './terminal.ts';

const LINE_COLOURS: Partial<Record<LineType, 'green' | 'red'>> = { added: 'green', removed: 'red' };

export function describeHunk(hunk: Hunk): string[] {
  const lines = hunk.lines.map((line) => {
    const [colour, safe] = [LINE_COLOURS[lineTypeOf(line)], plain(revealInvisible(line))];
    return colour ? paint(colour, safe) : safe;
  });
  const header = formatHunks([{ ...hunk, lines: [] }]);
  return [paint('dim', header), ...lines];
}
