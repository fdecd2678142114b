import { History, LoaderCircle } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { ToolUse, UsageProgress } from '../../shared/context.ts';
import { TOOL_NAMES } from '../../shared/loading.ts';
import { Button } from '../components/Button.tsx';
import { EmptyState, Loading, NoMatch, Notice } from '../components/Feedback.tsx';
import { Select } from '../components/Inputs.tsx';
import { bridge } from '../state/bridge.ts';
import { type Answer, cancelUsage, chooseUsage, useUsageChoice } from '../state/context.ts';
import { countOf, formatList, formatNumber, nameTools } from '../text/format.ts';
import { describeDoubts, describeSessions, inWorkspace } from './doubts.ts';
import type { ListFigures } from './useFigures.ts';
import './UsageBar.css';

const PERIODS = [7, 30, 90, 365].map((days) => ({ value: String(days), label: `Last ${days} days` }));

/** One session may span days that another tool's does too, so the tools' figures are not added. */
function describeExamined(all: readonly ToolUse[]): string {
  const { read = [], unknown = [] } = Object.groupBy(all, ({ examined }) => (examined.sessions ? 'read' : 'unknown'));
  const counts = read.map(({ tool, examined }) => `${describeSessions(examined)} in ${TOOL_NAMES[tool]}`);
  const [only] = all.length === 1 ? all : [];
  if (read.length === 0)
    return `No session${only ? ` of ${TOOL_NAMES[only.tool]}` : ''} was examined, so use is unknown.`;
  const without =
    unknown.length > 2 ? countOf(unknown.length, 'other tool') : nameTools(unknown.map(({ tool }) => tool));
  return `Examined ${formatList(counts)}.${without && ` Unknown for ${without}.`}`;
}

function Progress() {
  const [progress, setProgress] = useState<UsageProgress>();
  useEffect(() => bridge.subscribe('usage.progress', setProgress), []);
  return (
    <>
      <p className="grow inline">
        <span className="truncate" role="status">
          Reading {progress ? `${TOOL_NAMES[progress.tool]}’s` : 'the'} transcripts…
        </span>
        {progress && progress.totalBytes > 0 && (
          <>
            <progress aria-label="Transcripts read" value={progress.readBytes} max={progress.totalBytes} />
            <span className="number">
              {formatNumber(Math.floor(progress.readBytes / 1e6))} of{' '}
              {formatNumber(Math.ceil(progress.totalBytes / 1e6))} MB
            </span>
          </>
        )}
      </p>
      <Button onClick={cancelUsage}>Cancel</Button>
    </>
  );
}

/** A look at what is new mostly ends at once, and would make the bar blink. */
function useIsSlow(isLoading: boolean): boolean {
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    setSlow(false);
    const timer = isLoading ? setTimeout(setSlow, 500, true) : undefined;
    return () => clearTimeout(timer);
  }, [isLoading]);
  return isLoading && isSlow;
}

function Examined({ all, hasWorkspace }: { all: readonly ToolUse[]; hasWorkspace: boolean }) {
  return (
    <ul className="plain-list usage-examined">
      {all.map(({ tool, examined }) => (
        <li key={tool}>
          <strong>{TOOL_NAMES[tool]}:</strong> {examined.sessions ? describeSessions(examined) : 'no session'}
          {hasWorkspace &&
            examined.sessions > 0 &&
            `, and in this workspace ${describeSessions(inWorkspace(examined))}`}
          . {examined.gaps.join(' ')}
        </li>
      ))}
      {hasWorkspace && <li className="faint">A workspace’s entry counts its sessions, and a global one counts all.</li>}
    </ul>
  );
}

interface UsageBarProps {
  uses: Answer<ToolUse[]>;
  hasWorkspace: boolean;
  onTurnOff: () => void;
}

function UsageBar({ uses, hasWorkspace, onTurnOff }: UsageBarProps) {
  const { sinceDays, isCancelled } = useUsageChoice();
  const [isOpen, setOpen] = useState(false);
  const isReading = (useIsSlow(uses.isLoading) || (uses.isLoading && !uses.value)) && !isCancelled;
  const all = uses.value ?? [];
  const notes = all.flatMap(({ examined }) => examined.gaps).length;
  return (
    <section className="usage-bar" aria-label="Sessions examined">
      <div className="inline">
        {isReading ? <LoaderCircle className="spinning" /> : <History />}
        {isReading ? (
          <Progress />
        ) : uses.value && !isCancelled ? (
          <p className="grow" role="status">
            {describeExamined(all)}{' '}
            <button type="button" className="text-button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
              {notes > 0 ? countOf(notes, 'note') : 'Details'}
            </button>
          </p>
        ) : (
          <>
            <p className="grow" role="status">
              {isCancelled ? 'The reading was cancelled.' : `The transcripts could not be read. ${uses.failure ?? ''}`}
              {uses.value && ' The counts are from the one before.'}
            </p>
            <Button onClick={uses.retry}>{isCancelled ? 'Read on' : 'Try again'}</Button>
          </>
        )}
        <Select
          aria-label="Period"
          options={PERIODS}
          value={String(sinceDays)}
          onChange={(days) => chooseUsage({ sinceDays: Number(days) })}
        />
        <Button variant="quiet" title="Turn off the Used column" onClick={onTurnOff}>
          Turn off
        </Button>
      </div>
      {isOpen && uses.value && <Examined all={all} hasWorkspace={hasWorkspace} />}
    </section>
  );
}

interface FigureNoticesProps<Row> extends Omit<UsageBarProps, 'uses'> {
  figures: ListFigures<Row>;
  /** The Never used filter has found these rows. */
  unused: readonly Row[];
}

/** These stand above a list, and say what its figures rest on. */
export function FigureNotices<Row>({ figures, unused, ...bar }: FigureNoticesProps<Row>) {
  const isOn = useUsageChoice((choice) => choice.isOn);
  const { costs, uses } = figures;
  const doubts = unused.flatMap((row) => figures.of(row).doubt ?? []);
  const some = doubts.length < unused.length ? `${formatNumber(doubts.length)} of these` : 'These';
  return (
    <>
      {costs.failure && (
        <Notice severity="warning" actions={<Button onClick={costs.retry}>Try again</Button>}>
          <strong>The tokens could not be counted.</strong> {costs.failure}
        </Notice>
      )}
      {isOn && <UsageBar uses={uses} {...bar} />}
      {doubts.length > 0 && (
        <Notice severity="info">
          <strong>{unused.length === 1 ? 'This' : some} may still be needed.</strong>{' '}
          {describeDoubts(doubts, uses.value ?? [])}
        </Notice>
      )}
    </>
  );
}

/** The Never used filter has found nothing, and this says how much that means. */
export function NoneUnused({ uses, onClear }: { uses: Answer<ToolUse[]>; onClear: () => void }) {
  if (!uses.value && uses.isLoading) return <Loading label="Reading the transcripts" />;
  if (uses.value?.some(({ examined }) => examined.sessions > 0))
    return (
      <NoMatch onClear={onClear}>
        This filter leaves out what was used, what is disabled, and entries whose use is unknown.
      </NoMatch>
    );
  return (
    <EmptyState icon={History} title="Use is unknown" actions={<Button onClick={onClear}>Clear filters</Button>}>
      No session was examined, so nothing can be called unused.
    </EmptyState>
  );
}
