import type { Hunk } from '../../shared/diff.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { type DiffLine, pairLines } from '../text/diff-lines.ts';
import { formatNumber } from '../text/format.ts';
import { HighlightedEscapes } from './RevealedText.tsx';
import './SideBySide.css';

const MAX_ROWS = 400;

function Side({ line }: { line: DiffLine | undefined }) {
  const text = line && <HighlightedEscapes text={revealInvisible(line.text)} />;
  const differs = line?.type === 'added' || line?.type === 'removed';
  return <td data-differs={differs}>{differs ? <strong>{text}</strong> : text}</td>;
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
        {rows.slice(0, MAX_ROWS).map(([first, second], index) => (
          <tr key={index}>
            <Side line={first} />
            <Side line={second} />
          </tr>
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
