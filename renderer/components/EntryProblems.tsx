import type { ComponentProps } from 'react';
import { useMemo } from 'react';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import type { Entry } from '../../shared/manifest.ts';
import { shownSeverity } from '../../shared/problem-groups.ts';
import type { Severity } from '../../shared/vocabulary.ts';
import { problemsOf } from '../snapshot/problems.ts';
import { useShortPath } from '../state/app.ts';
import { showView } from '../state/navigation.ts';
import { FixButton } from './EditButtons.tsx';
import { SeverityIcon } from './Tags.tsx';
import './EntryProblems.css';

const MAX_PROBLEMS = 3;

interface ProblemButtonProps extends ComponentProps<'button'> {
  severity: Severity;
}

export function ProblemButton({ severity, children, ...rest }: ProblemButtonProps) {
  return (
    <button type="button" className="entry-problem" {...rest}>
      <SeverityIcon severity={severity} />
      <span>{children}</span>
    </button>
  );
}

export interface EntryProblemsProps {
  entry: Entry;
  entries: readonly Entry[];
  diagnostics: readonly Diagnostic[];
}

export function EntryProblems({ entry, entries, diagnostics }: EntryProblemsProps) {
  const problems = useMemo(() => problemsOf(entry, entries, diagnostics), [entry, entries, diagnostics]);
  return <ProblemList problems={problems} />;
}

/** The list has the first few problems, each with its fix. One that lies in none of the `paths` names its file. */
export function ProblemList({ problems, paths }: { problems: readonly Diagnostic[]; paths?: readonly string[] }) {
  const shorten = useShortPath();
  return (
    <>
      {problems.slice(0, MAX_PROBLEMS).map((problem) => (
        <div key={`${problem.source.path}:${problem.source.line}:${problem.message}`} className="entry-finding">
          <ProblemButton
            severity={shownSeverity(problem)}
            title="Show in Problems"
            onClick={() => showView('problems', { problem })}
          >
            {paths?.includes(problem.source.path) === false && <strong>{shorten(problem.source.path)}: </strong>}
            {problem.message}
          </ProblemButton>
          <FixButton problem={problem} />
        </div>
      ))}
      {problems.length > MAX_PROBLEMS && <p className="faint">Problems lists {problems.length - MAX_PROBLEMS} more.</p>}
    </>
  );
}
