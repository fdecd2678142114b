import { CircleCheck, Wrench } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { mayChangeMeaning } from '../../shared/fix-rules.ts';
import { SEVERITIES, type Severity } from '../../shared/vocabulary.ts';
import { Button } from '../components/Button.tsx';
import { SEVERITY_BADGES } from '../components/badges.ts';
import { NoMatch } from '../components/Feedback.tsx';
import { type Option, SearchInput, Select } from '../components/Inputs.tsx';
import { SplitView, ViewHeader } from '../components/Layout.tsx';
import { ListBox } from '../components/ListBox.tsx';
import { NoEntries } from '../components/NoEntries.tsx';
import { PathLabel, SeverityIcon } from '../components/Tags.tsx';
import { useSelectedRow } from '../components/useSelectedRow.ts';
import { useShortPath } from '../state/app.ts';
import { useNavigation } from '../state/navigation.ts';
import { proposeEdit } from '../state/plans.ts';
import type { ViewProps } from '../state/workspace.ts';
import { countOf, formatNumber } from '../text/format.ts';
import { matcher } from '../text/search.ts';
import { ProblemDetail } from './ProblemDetail.tsx';
import './ProblemsView.css';

const NO_FILTERS: { query: string; severity: Severity | '' } = { query: '', severity: '' };
const SEVERITY_OPTIONS: Option<Severity | ''>[] = [
  { value: '', label: 'Any severity' },
  ...SEVERITIES.map((value) => ({ value, label: `${SEVERITY_BADGES[value].label}s` })),
];

/** Problems have no key, and their lines move as a file is edited, so the closest match keeps the selection. */
const keyOf = ({ message, source }: Diagnostic) => `${source.path}\n${message}`;

function describeCounts(diagnostics: readonly Diagnostic[]): string {
  const bySeverity = Map.groupBy(diagnostics, ({ severity }) => severity);
  return [...bySeverity]
    .sort(([a], [b]) => SEVERITIES.indexOf(a) - SEVERITIES.indexOf(b))
    .map(([severity, { length }]) => countOf(length, SEVERITY_BADGES[severity].label.toLowerCase()))
    .join(' · ');
}

function ProblemRow({ problem: { severity, message, source, code, fix } }: { problem: Diagnostic }) {
  const shorten = useShortPath();
  return (
    <>
      <SeverityIcon severity={severity} />
      <span className="truncate">{message.replace(source.path, shorten)}</span>
      <span className="inline">
        <PathLabel path={source.path} line={source.line} />
        <span className="inline problem-code number">
          {fix && <Wrench role="img" aria-label="Has a quick fix" />}
          {code}
        </span>
      </span>
    </>
  );
}

export default function ProblemsView({ snapshot }: ViewProps) {
  const { diagnostics } = snapshot;
  const [selected, setSelected] = useState(useNavigation((navigation) => navigation.target.problem));
  const [filters, setFilters] = useState(NO_FILTERS);
  const problems = useMemo(() => {
    const matches = matcher(filters.query);
    return diagnostics.filter(
      ({ severity, message, code, source }) =>
        (!filters.severity || severity === filters.severity) && matches(`${message} ${code} ${source.path}`),
    );
  }, [diagnostics, filters]);
  const fixable = problems.filter((problem) => problem.fix && !mayChangeMeaning(problem));
  const chosen =
    selected && (problems.includes(selected) ? selected : problems.find((each) => keyOf(each) === keyOf(selected)));
  const active = useSelectedRow(problems, keyOf, chosen, filters);

  return (
    <>
      <ViewHeader title="Problems">
        <SearchInput
          label="Search problems"
          value={filters.query}
          onChange={(query) => setFilters({ ...filters, query })}
        />
        <Select
          aria-label="Severity"
          options={SEVERITY_OPTIONS}
          value={filters.severity}
          onChange={(severity) => setFilters({ ...filters, severity })}
        />
        <span className="header-count number">{describeCounts(diagnostics)}</span>
        {fixable.length > 0 && (
          <Button
            icon={Wrench}
            title="Leaves out the fixes that can change the meaning"
            onClick={() => proposeEdit({ type: 'fix', diagnostics: fixable })}
          >
            Fix all ({formatNumber(fixable.length)})…
          </Button>
        )}
      </ViewHeader>
      {active ? (
        <SplitView detail={<ProblemDetail problem={active} />}>
          <ListBox
            label="Problems"
            rows={problems}
            rowHeight={56}
            rowClass="problem-row"
            activeIndex={problems.indexOf(active)}
            activeKey={JSON.stringify(selected)}
            onActivate={setSelected}
          >
            {(problem) => <ProblemRow problem={problem} />}
          </ListBox>
        </SplitView>
      ) : diagnostics.length > 0 ? (
        <NoMatch onClear={() => setFilters(NO_FILTERS)}>The search looks at messages, codes and paths.</NoMatch>
      ) : (
        <NoEntries kinds={[]} icon={CircleCheck} title="No problems">
          Dotdeck checks each file as you save it, and lists any problem here.
        </NoEntries>
      )}
    </>
  );
}
