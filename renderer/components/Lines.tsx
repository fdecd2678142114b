import { useState } from 'react';
import { revealInvisible } from '../../shared/invisible.ts';
import type { DiffLine } from '../text/diff-lines.ts';
import { formatNumber } from '../text/format.ts';
import { Button } from './Button.tsx';
import { HighlightedEscapes } from './RevealedText.tsx';
import './Lines.css';

const PAGE_LENGTH = 300;
export const LOOKS: Partial<Record<DiffLine['type'], { sign: string; tone: string; Tag: 'ins' | 'del' | 'strong' }>> = {
  added: { sign: '+', tone: 'good', Tag: 'ins' },
  removed: { sign: '−', tone: 'error', Tag: 'del' },
  marked: { sign: '!', tone: 'warning', Tag: 'strong' },
};

function Line({ type, number, text }: DiffLine) {
  const { sign, tone, Tag = 'span' } = LOOKS[type] ?? {};
  return (
    <div className="diff-line" data-type={type} data-tone={tone}>
      <span>{number}</span>
      <span>{sign}</span>
      <Tag>
        <HighlightedEscapes text={revealInvisible(text)} />
      </Tag>
    </div>
  );
}

/** The lines are those of a diff, or of a whole file. */
export function Lines({ lines, firstPage = PAGE_LENGTH }: { lines: readonly DiffLine[]; firstPage?: number }) {
  const [length, setLength] = useState(firstPage);
  return (
    <div className="diff code">
      {lines.slice(0, length).map((line, index) => (
        <Line key={index} {...line} />
      ))}
      {lines.length > length && (
        <Button variant="quiet" onClick={() => setLength(Math.max(length * 2, PAGE_LENGTH))}>
          Show more lines ({formatNumber(lines.length - length)} left)
        </Button>
      )}
    </div>
  );
}
