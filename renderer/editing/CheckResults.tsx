import { shownSeverity } from '../../shared/problem-groups.ts';
import { ProblemButton } from '../components/EntryProblems.tsx';
import { Loading, Notice } from '../components/Feedback.tsx';
import { useShortPath } from '../state/app.ts';
import { formatNumber } from '../text/format.ts';
import type { Check } from './useDraft.ts';

const MAX_ROWS = 100;

function Heading({ title, count }: { title: string; count: number }) {
  return (
    <h3>
      {title} {count > 0 && <span className="number">{formatNumber(count)}</span>}
    </h3>
  );
}

interface CheckResultsProps {
  path: string;
  check: Check | null;
  onShowLine: (line: number) => void;
}

/** The pane shows what the text in the editor would bring about if it were saved. */
export function CheckResults({ path, check, onShowLine }: CheckResultsProps) {
  const shorten = useShortPath();
  if (!check) return <Loading label="Checking" />;
  if (!check.reply.ok) return <Notice severity="error">{check.reply.message}</Notice>;
  const { diagnostics, effects } = check.reply.value;
  return (
    <>
      <section className="stack" aria-label="Problems" aria-live="polite">
        <Heading title="Problems" count={diagnostics.length} />
        {diagnostics.length === 0 && <p className="faint">None.</p>}
        {diagnostics.slice(0, MAX_ROWS).map((problem, index) => (
          <ProblemButton key={index} severity={shownSeverity(problem)} onClick={() => onShowLine(problem.source.line)}>
            {problem.message.replace(path, shorten)} <span className="number">Line {problem.source.line}</span>
          </ProblemButton>
        ))}
      </section>
      <section className="stack" aria-label="What changes in effect">
        <Heading title="What changes in effect" count={effects.length} />
        {effects.length === 0 && <p className="faint">Nothing.</p>}
        {effects.slice(0, MAX_ROWS).map((effect, index) => (
          <p key={index}>{effect}</p>
        ))}
      </section>
    </>
  );
}
