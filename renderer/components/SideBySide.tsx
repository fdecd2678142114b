import { Fragment, useMemo } from 'react';
import type { Hunk } from '../../shared/diff.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { type DiffLine, pairLines } from '../text/diff-lines.ts';
import { formatNumber } from '../text/format.ts';
import { markWords } from '../text/mark-words.ts';
import { HighlightedEscapes } from './RevealedText.tsx';
import './SideBySide.css';

const MAX_ROWS = 400;

/** A line of prose is a whole paragraph, so the words that differ in it stand out. */
function Row({ lines }: { lines: (DiffLine | undefined)[] }) {
  const [left = '', right = ''] = lines.map((line) => line && revealInvisible(line.text));
  const sides = useMemo(() => markWords(left, right), [left, right]);
  return (
    <tr>
      {lines.map((line, side) => (
        <td key={side} data-differs={line?.type === 'added' || line?.type === 'removed'}>
          {sides[side]?.map(({ text, differs }, index) => {
            const Tag = differs ? 'strong' : Fragment;
            return (
              <Tag key={index}>
                <HighlightedEscapes text={text} />
              </Tag>
            );
          })}
        </td>
      ))}
    </tr>
  );
}

/** Neither version is the newer one, so no line is drawn as added or removed. */
export function SideBySide({ left, right, hunks }: { left: string; right: string; hunks: readonly Hunk[] }) {
  const rows = pairLines(hunks);
  if (rows.length === 0) return <p className="faint">The two differ, and their content cannot be shown.</p>;
  return (
    <table className="side-by-side">
      <thead>
        <tr>
          <th scope="col">{left}</th>
          <th scope="col">{right}</th>
        </tr>
      </thead>
      <tbody className="code">
        {rows.slice(0, MAX_ROWS).map((lines, index) => (
          <Row key={index} lines={lines} />
        ))}
        {rows.length > MAX_ROWS && (
          <tr>
            <td colSpan={2}>{formatNumber(rows.length - MAX_ROWS)} more lines are not shown.</td>
          </tr>
        )}
      </tbody>
    </table>
  );
}
