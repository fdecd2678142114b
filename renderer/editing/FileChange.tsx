import { ChevronRight } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { PlannedFile } from '../../shared/editing.ts';
import { Lines, LOOKS } from '../components/Lines.tsx';
import { PathLabel } from '../components/Tags.tsx';
import { numberLines } from '../text/diff-lines.ts';
import { formatNumber } from '../text/format.ts';
import './FileChange.css';

const ACTIONS: Record<PlannedFile['action'], string> = {
  create: 'Create',
  change: 'Change',
  delete: 'Delete',
  link: 'Link',
  unlink: 'Remove link',
  rename: 'Rename',
};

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
