import { History, LoaderCircle } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { SessionsExamined, ToolUse, UsageProgress } from '../../shared/context.ts';
import { ENOUGH } from '../../shared/context-words.ts';
import { TOOL_NAMES } from '../../shared/loading.ts';
import { Button } from '../components/Button.tsx';
import { EmptyState, Loading, Notice } from '../components/Feedback.tsx';
import { Select } from '../components/Inputs.tsx';
import { isEnough } from '../snapshot/figures.ts';
import { bridge } from '../state/bridge.ts';
import { type Answer, cancelUsage, chooseUsage, useUsageChoice } from '../state/context.ts';
import { countOf, formatList, formatNumber, nameTools } from '../text/format.ts';
import type { ListFigures } from './useFigures.ts';
import './UsageBar.css';

const PERIODS = [7, 30, 90, 365].map((days) => ({ value: String(days), label: `Last ${days} days` }));
const NEEDED = `That takes ${ENOUGH.sessions} sessions on ${ENOUGH.days} days.`;

type Counted = Pick<SessionsExamined, 'sessions' | 'days'>;
const describeSessions = ({ sessions, days }: Counted) => `${countOf(sessions, 'session')} on ${countOf(days, 'day')}`;
const inWorkspace = (examined: SessionsExamined): Counted => ({
  sessions: examined.workspaceSessions,
  days: examined.workspaceDays,
});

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
  /** The list is filtered to what was never used. */
  isJudging: boolean;
  onTurnOff: () => void;
}

function UsageBar({ uses, hasWorkspace, isJudging, onTurnOff }: UsageBarProps) {
  const { sinceDays, isCancelled } = useUsageChoice();
  const [isOpen, setOpen] = useState(false);
  const isReading = (useIsSlow(uses.isLoading) || (uses.isLoading && !uses.value)) && !isCancelled;
  const all = uses.value ?? [];
  const isFewHere =
    hasWorkspace &&
    all.some(({ examined }) => isEnough(examined)) &&
    !all.some(({ examined }) => isEnough(inWorkspace(examined)));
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
            {isJudging && isFewHere && 'This workspace has too few sessions to judge its own entries. '}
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

/** These stand above a list, and say what its figures rest on. */
export function FigureNotices<Row>({ figures, ...bar }: Omit<UsageBarProps, 'uses'> & { figures: ListFigures<Row> }) {
  const isOn = useUsageChoice((choice) => choice.isOn);
  const { costs, uses } = figures;
  return (
    <>
      {costs.failure && (
        <Notice severity="warning" actions={<Button onClick={costs.retry}>Try again</Button>}>
          <strong>The tokens could not be counted.</strong> {costs.failure}
        </Notice>
      )}
      {isOn && <UsageBar uses={uses} {...bar} />}
    </>
  );
}

interface NoneUnusedProps {
  uses: Answer<ToolUse[]>;
  onClear: () => void;
  onShowLeastUsed: () => void;
}

/** The Never used filter has found nothing, and this says how much that means. */
export function NoneUnused({ uses, onClear, onShowLeastUsed }: NoneUnusedProps) {
  if (!uses.value && uses.isLoading) return <Loading label="Reading the transcripts" />;
  const examined = (uses.value ?? []).flatMap(({ examined }) => (examined.sessions > 0 ? examined : []));
  const [title, text] = examined.some(isEnough)
    ? ['Nothing to suggest', 'What matches was used, is new or off, or cannot be judged.']
    : examined.length > 0
      ? ['Too few sessions to judge', `${NEEDED} An entry may just not have been needed yet.`]
      : ['Use is unknown', 'No session was examined, so nothing can be called unused.'];
  const actions = (
    <>
      <Button onClick={onClear}>Clear filters</Button>
      {examined.length > 0 && <Button onClick={onShowLeastUsed}>Show the least used</Button>}
    </>
  );
  return (
    <EmptyState icon={History} title={title} actions={actions}>
      {text} {examined.flatMap(({ gaps }) => gaps).join(' ')}
    </EmptyState>
  );
}
