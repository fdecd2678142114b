import { ChevronRight } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { PlannedFile } from '../../shared/editing.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { Button } from '../components/Button.tsx';
import { HighlightedEscapes } from '../components/RevealedText.tsx';
import { PathLabel } from '../components/Tags.tsx';
import { formatNumber } from '../text/format.ts';
import { type DiffLine, numberLines } from './diff-lines.ts';
import './FileChange.css';

const PAGE_LENGTH = 300;
const ACTIONS: Record<PlannedFile['action'], string> = {
  create: 'Create',
  change: 'Change',
  delete: 'Delete',
  link: 'Link',
  unlink: 'Remove link',
  rename: 'Rename',
};
const LOOKS: Partial<Record<DiffLine['type'], { sign: string; tone: string; Tag: 'ins' | 'del' }>> = {
  added: { sign: '+', tone: 'good', Tag: 'ins' },
  removed: { sign: '−', tone: 'error', Tag: 'del' },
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

function Lines({ lines }: { lines: readonly DiffLine[] }) {
  const [length, setLength] = useState(PAGE_LENGTH);
  return (
    <div className="diff code">
      {lines.slice(0, length).map((line, index) => (
        <Line key={index} {...line} />
      ))}
      {lines.length > length && (
        <Button variant="quiet" onClick={() => setLength(length * 2)}>
          Show more lines ({formatNumber(lines.length - length)} left)
        </Button>
      )}
    </div>
  );
}

export function FileChange({ file, startsOpen }: { file: PlannedFile; startsOpen: boolean }) {
  const { path, action, oldName, target, hunks } = file;
  const [isOpen, setOpen] = useState(startsOpen);
  const lines = useMemo(() => numberLines(hunks), [hunks]);
  const counts = Map.groupBy(lines, ({ type }) => LOOKS[type]);
  const title = (
    <>
      <strong>{ACTIONS[action]}</strong>
      {oldName && <span className="number">{oldName} to</span>}
      <span className="grow">
        <PathLabel path={path} />
      </span>
    </>
  );
  if (action !== 'link' && lines.length === 0)
    return (
      <div className="file-change">
        <div className="file-title inline">{title}</div>
      </div>
    );
  return (
    <details className="file-change" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="file-title inline">
        <ChevronRight className="faint" />
        {title}
        {[LOOKS.added, LOOKS.removed].map(
          (look) =>
            look &&
            counts.has(look) && (
              <span key={look.sign} className="number" data-tone={look.tone}>
                {look.sign}
                {formatNumber(counts.get(look)?.length ?? 0)}
              </span>
            ),
        )}
      </summary>
      {isOpen &&
        (action === 'link' ? (
          <p>
            To <code>{target}</code>
          </p>
        ) : (
          <Lines lines={lines} />
        ))}
    </details>
  );
}
