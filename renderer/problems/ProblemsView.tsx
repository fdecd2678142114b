import { Check, CircleCheck, Wrench } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import type { Missing } from '../../shared/doctor.ts';
import { mayChangeMeaning } from '../../shared/fix-rules.ts';
import {
  countProblems,
  groupProblems,
  joinSameFaults,
  type ProblemGroup,
  shownSeverity,
  toolNamesOf,
} from '../../shared/problem-groups.ts';
import { SEVERITIES, type Severity } from '../../shared/vocabulary.ts';
import { UnreadItemsLink } from '../components/AuditNotices.tsx';
import { Button } from '../components/Button.tsx';
import { SEVERITY_BADGES } from '../components/badges.ts';
import { Loading, NoMatch } from '../components/Feedback.tsx';
import { type Option, SearchInput, Select } from '../components/Inputs.tsx';
import { SplitView, ViewHeader } from '../components/Layout.tsx';
import { ListBox } from '../components/ListBox.tsx';
import { NoEntries } from '../components/NoEntries.tsx';
import { PathLabel, SeverityIcon } from '../components/Tags.tsx';
import { useSelectedRow } from '../components/useSelectedRow.ts';
import { useShortPath } from '../state/app.ts';
import { useDoctor } from '../state/doctor.ts';
import { useNavigation } from '../state/navigation.ts';
import { proposeEdit } from '../state/plans.ts';
import type { ViewProps } from '../state/workspace.ts';
import { countOf, formatNumber } from '../text/format.ts';
import { matcher } from '../text/search.ts';
import { AcceptedBar, useAcceptedList } from './AcceptedList.tsx';
import { MissingDetail } from './MissingDetail.tsx';
import { keyOfMissing, OnThisMachine, searchTextOf } from './OnThisMachine.tsx';
import { ProblemDetail } from './ProblemDetail.tsx';
import './ProblemsView.css';

const NO_FILTERS: { query: string; severity: Severity | '' } = { query: '', severity: '' };
const NONE_MISSING: Missing[] = [];
const SEVERITY_OPTIONS: Option<Severity | ''>[] = [
  { value: '', label: 'Any severity' },
  ...SEVERITIES.map((value) => ({ value, label: `${SEVERITY_BADGES[value].label}s` })),
];

/** Problems have no key, and their lines move as a file is edited, so the closest match keeps the selection. */
function findPlace(problems: readonly Diagnostic[], selected: Diagnostic): Diagnostic | undefined {
  const alike = problems.filter(({ code, source }) => code === selected.code && source.path === selected.source.path);
  const isOnLine = ({ source }: Diagnostic) => source.line === selected.source.line;
  const same = alike.filter(({ message }) => message === selected.message);
  return same.find(isOnLine) ?? same[0] ?? alike.find(isOnLine);
}

/** A tool's warning is shown in place of Dotdeck's note on the same skill, whose fix Fix all still makes. */
function hiddenNotesOf(shown: readonly Diagnostic[], all: readonly Diagnostic[]): Diagnostic[] {
  const rejected = new Set(shown.flatMap(({ code, source }) => (code === 'rejected_by_tool' ? source.path : [])));
  const listed = new Set(shown);
  return all.filter(
    (each) => each.code === 'skill_not_portable' && each.fix && rejected.has(each.source.path) && !listed.has(each),
  );
}

const keyOf = ({ key }: ProblemGroup) => key;

function ProblemRow({ group: { severity, places } }: { group: ProblemGroup }) {
  const shorten = useShortPath();
  const [{ message, source, code }] = places;
  const tools = toolNamesOf(places[0]);
  return (
    <>
      {places[0].accepted ? (
        <Check className="faint" role="img" aria-label="Accepted" />
      ) : (
        <SeverityIcon severity={severity} />
      )}
      <span className="truncate">{message.replace(source.path, shorten)}</span>
      <span className="inline">
        <span className="inline problem-where">
          {places.length > 1 && <strong>{countOf(places.length, 'place')}</strong>}
          <PathLabel path={source.path} line={source.line} />
        </span>
        <span className="inline problem-code number">
          {places.some(({ fix }) => fix) && <Wrench role="img" aria-label="Has a quick fix" />}
          <span className="truncate">{places[0].accepted ?? (tools || code)}</span>
        </span>
      </span>
    </>
  );
}

export default function ProblemsView({ snapshot }: ViewProps) {
  const [selected, setSelected] = useState(useNavigation((navigation) => navigation.target.problem));
  const accepted = useAcceptedList(snapshot, selected);
  const listed = accepted.isShown ? snapshot.accepted : snapshot.diagnostics;
  const diagnostics = useMemo(() => joinSameFaults(listed), [listed]);
  const counts = useMemo(() => countProblems(groupProblems(snapshot.diagnostics)), [snapshot.diagnostics]);
  const [filters, setFilters] = useState(NO_FILTERS);
  const problems = useMemo(() => {
    const matches = matcher(filters.query);
    return diagnostics.filter(
      (each) =>
        (!filters.severity || shownSeverity(each) === filters.severity) &&
        matches(`${each.message} ${each.code} ${each.source.path} ${toolNamesOf(each)}`),
    );
  }, [diagnostics, filters]);
  const groups = useMemo(() => groupProblems(problems), [problems]);
  const notes = useMemo(() => hiddenNotesOf(problems, snapshot.diagnostics), [problems, snapshot.diagnostics]);
  const fixable = [...problems, ...notes].filter((problem) => problem.fix && !mayChangeMeaning(problem));
  const place = selected && findPlace(problems, selected);
  const chosen = place && groups.find(({ places }) => places.includes(place));
  const active = useSelectedRow(groups, keyOf, chosen, filters);

  const doctor = useDoctor();
  const missingCount = doctor.report?.missing.length;
  const allMissing = (!accepted.isShown && doctor.report?.missing) || NONE_MISSING;
  const missing = useMemo(() => {
    const matches = matcher(filters.query);
    return filters.severity && filters.severity !== 'warning'
      ? []
      : allMissing.filter((each) => matches(searchTextOf(each)));
  }, [allMissing, filters]);
  /** While this is set, the selection is in the machine's list. */
  const [missingKey, setMissingKey] = useState<string>();
  const nearestMissing = useSelectedRow(
    missing,
    keyOfMissing,
    missing.find((each) => keyOfMissing(each) === missingKey),
    filters,
  );
  const activeMissing = missingKey !== undefined || !active ? nearestMissing : undefined;
  const machine = !accepted.isShown && (
    <OnThisMachine
      {...doctor}
      rows={missing}
      active={activeMissing}
      onActivate={(each) => setMissingKey(keyOfMissing(each))}
    />
  );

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
        <span className="header-count number">
          {[...counts.map(({ text }) => text), ...(missingCount ? [`${formatNumber(missingCount)} missing`] : [])].join(
            ' · ',
          )}
        </span>
        {fixable.length > 0 && !accepted.isShown && (
          <Button
            icon={Wrench}
            title="Leaves out the fixes that can change the meaning"
            onClick={() => proposeEdit({ type: 'fix', diagnostics: fixable })}
          >
            Fix all ({formatNumber(fixable.length)})…
          </Button>
        )}
      </ViewHeader>
      <AcceptedBar {...accepted} />
      {active || activeMissing ? (
        <SplitView
          detail={
            activeMissing ? (
              <MissingDetail key={keyOfMissing(activeMissing)} missing={activeMissing} />
            ) : (
              active && (
                <ProblemDetail
                  group={active}
                  problem={(chosen && place) ?? active.places[0]}
                  notes={notes}
                  onSelect={setSelected}
                />
              )
            )
          }
        >
          {active && (
            <ListBox
              label="Problems"
              rows={groups}
              rowHeight={56}
              rowClass="problem-row"
              activeIndex={activeMissing ? -1 : groups.indexOf(active)}
              activeKey={JSON.stringify(selected)}
              onActivate={({ places }) => {
                setSelected(places[0]);
                setMissingKey(undefined);
              }}
            >
              {(group) => <ProblemRow group={group} />}
            </ListBox>
          )}
          {machine}
        </SplitView>
      ) : diagnostics.length + allMissing.length > 0 ? (
        <NoMatch onClear={() => setFilters(NO_FILTERS)}>The search looks at messages, codes, paths and tools.</NoMatch>
      ) : !doctor.reply ? (
        <Loading />
      ) : (
        <NoEntries kinds={[]} icon={CircleCheck} title={doctor.report ? 'No problems' : 'No problems in the files'}>
          Dotdeck checks each file as you save it, and lists any problem here.
          <UnreadItemsLink />
        </NoEntries>
      )}
      {!active && !activeMissing && machine}
    </>
  );
}
