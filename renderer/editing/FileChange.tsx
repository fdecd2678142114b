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

const MAX_OPEN_FILES = 6;
/** A longer diff would push the other files far out of sight. */
const LONGEST_OPEN_DIFF = 4000;

const isShort = ({ hunks }: PlannedFile) => hunks.flatMap(({ lines }) => lines).join('\n').length <= LONGEST_OPEN_DIFF;

/** Of a list of files, these start open. */
export function firstOpen(files: readonly PlannedFile[]): Set<PlannedFile> {
  return new Set(files.filter((file) => files.length === 1 || isShort(file)).slice(0, MAX_OPEN_FILES));
}

interface FileChangeProps {
  file: PlannedFile;
  startsOpen: boolean;
  /** The text stands after the path. */
  remark?: string;
}

export function FileChange({ file, startsOpen, remark }: FileChangeProps) {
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
      {remark && (
        <span className="number" data-tone="neutral">
          {remark}
        </span>
      )}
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
