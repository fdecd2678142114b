import { useMemo } from 'react';
import type { ToolCost } from '../../shared/context.ts';
import type { InspectionView } from '../../shared/inspection.ts';
import {
  describeCheckedAgainst,
  FROM_DOCUMENTATION,
  LOAD_STATE_LABELS,
  LOADED_KINDS,
  type LoadedKind,
  type LoadState,
  TOOL_NAMES,
} from '../../shared/loading.ts';
import { countedEntry, type ToolRow } from '../../shared/tool-rows.ts';
import { Button } from '../components/Button.tsx';
import { LOAD_BADGES, STOPPED_BADGE } from '../components/badges.ts';
import { Examined } from '../components/Examined.tsx';
import { Loading, Notice } from '../components/Feedback.tsx';
import { Section } from '../components/Layout.tsx';
import { StoppedTools } from '../components/StoppedTools.tsx';
import { StatusBadge } from '../components/Tags.tsx';
import { type InspectedTool, otherToolsOf, presentTools, reachOf, toolRowsOf } from '../snapshot/tool-rows.ts';
import { useAudit } from '../state/audit.ts';
import type { Answer } from '../state/context.ts';
import type { InspectionState } from '../state/inspection.ts';
import { showView, type Target } from '../state/navigation.ts';
import { countOf, formatList, formatNumber, nameTools } from '../text/format.ts';
import { CostBar, CostLegend } from './CostBar.tsx';
import './LoadedByTools.css';

const COUNTED_KINDS: readonly LoadedKind[] = [
  'instructions',
  'rule',
  'skill',
  'command',
  'agent',
  'mcp-server',
  'plugin',
];
/** The other kinds have a column only where some tool looks at a file of theirs. */
const ALWAYS_COUNTED: readonly LoadedKind[] = ['instructions', 'skill', 'mcp-server'];
const MAX_NAMES = 3;
const NOTED_STATES: readonly LoadState[] = ['rejected', 'cut', 'conflict', 'untrusted'];

const showLoaded = (loaded: Target['loaded']) => showView('layers', { loaded });

interface ToolLineProps {
  inspected: InspectedTool;
  rows: readonly ToolRow[];
  kinds: readonly LoadedKind[];
}

function ToolLine({ inspected, rows, kinds }: ToolLineProps) {
  const { tool: viewAs, entries, checkedAgainst, whyStopped } = inspected;
  const name = TOOL_NAMES[viewAs];
  const isOwn = viewAs === 'dotdeck';
  // Rows are counted and not entries, since a tool may find one skill by several paths.
  const { used, byState, first } = useMemo(
    () => ({
      used: Map.groupBy(
        rows.filter((row) => reachOf(row, viewAs) !== 'none'),
        ({ kind }) => kind,
      ),
      byState: Map.groupBy(
        entries.filter(({ sameAs }) => !sameAs),
        ({ state }) => state,
      ),
      first: entries.flatMap(({ kind, state, id, sameAs }) =>
        kind === 'instructions' && !sameAs && (state === 'loaded' || state === 'cut') ? id : [],
      ),
    }),
    [rows, entries, viewAs],
  );
  return (
    <tr>
      <th scope="row">
        <div className="loaded-head">
          <button
            type="button"
            className="loaded-tool"
            title={`View as ${name}${isOwn ? '' : `, with ${describeCheckedAgainst(checkedAgainst)}`}`}
            onClick={() => showLoaded({ viewAs })}
          >
            {isOwn ? 'Dotdeck’s agent' : name}
          </button>
          <span className="loaded-states">
            {whyStopped && <StatusBadge badge={STOPPED_BADGE} />}
            {/* What Dotdeck itself holds back is under Needs attention. */}
            {(isOwn ? [] : NOTED_STATES).map((state) => {
              const count = byState.get(state)?.length;
              if (!count) return null;
              const label = `${formatNumber(count)} ${state === 'conflict' ? 'in conflict' : LOAD_STATE_LABELS[state].toLowerCase()}`;
              return (
                <button
                  key={state}
                  type="button"
                  className="loaded-state"
                  aria-label={`${name}: ${label}`}
                  onClick={() => showLoaded({ viewAs, state })}
                >
                  <StatusBadge badge={{ ...LOAD_BADGES[state], label }} />
                </button>
              );
            })}
          </span>
          {first.length > 0 && !whyStopped && (
            <span className="loaded-first truncate" title={first.join('\n')}>
              Starts with {formatList(first, MAX_NAMES)}
            </span>
          )}
        </div>
      </th>
      {kinds.map((kind) => {
        const count = used.get(kind)?.length ?? 0;
        return (
          <td key={kind}>
            <button
              type="button"
              className="loaded-count"
              data-faint={count === 0 || Boolean(whyStopped)}
              aria-label={`${name}: ${countOf(count, LOADED_KINDS[kind].noun)}`}
              onClick={() => showLoaded({ viewAs, kind })}
            >
              {formatNumber(count)}
            </button>
          </td>
        );
      })}
    </tr>
  );
}

function LoadedTable({ inspection, costs }: { inspection: InspectionView; costs: Answer<ToolCost[]> }) {
  const tools = [...otherToolsOf(inspection), ...inspection.tools.filter(({ tool }) => tool === 'dotdeck')];
  const kinds = COUNTED_KINDS.filter(
    (kind) =>
      ALWAYS_COUNTED.includes(kind) ||
      tools.some(({ entries }) => entries.some((entry) => entry.kind === kind && entry.state !== 'ignored')),
  );
  const fromDocs = tools.flatMap(({ tool, checkedAgainst }) => (checkedAgainst === FROM_DOCUMENTATION ? tool : []));
  return (
    <>
      <StoppedTools tools={tools} onShow={({ path }, viewAs) => showLoaded({ viewAs, place: { path } })} />
      <div className="card">
        <table className="loaded-table">
          <thead>
            <tr>
              <th scope="col">Tool</th>
              {kinds.map((kind) => (
                <th key={kind} scope="col">
                  {LOADED_KINDS[kind].heading}
                </th>
              ))}
            </tr>
          </thead>
          {tools.map((inspected) => (
            <tbody key={inspected.tool}>
              <ToolLine inspected={inspected} rows={toolRowsOf(inspection)} kinds={kinds} />
              <tr>
                <td className="loaded-cost" colSpan={kinds.length + 1}>
                  <CostBar tool={inspected.tool} costs={costs} />
                </td>
              </tr>
            </tbody>
          ))}
        </table>
        <CostLegend asked={{ tools: presentTools(inspection) }} costs={costs} />
      </div>
      <p className="faint loaded-note">
        The counts include what loads on demand.{' '}
        {fromDocs.length > 0 && `The rules for ${nameTools(fromDocs)} come from documentation alone. `}
        <Examined examined={inspection.examined} />
      </p>
    </>
  );
}

function NotRead({ reply, retry }: InspectionState) {
  if (reply?.ok !== false) return null;
  return (
    <Notice severity="error" actions={<Button onClick={retry}>Try again</Button>}>
      <strong>The tools’ files could not be read.</strong> {reply.message}
    </Notice>
  );
}

function AllToolsLink() {
  return (
    <button type="button" className="text-button fact-change" onClick={() => showLoaded({ viewAs: 'all' })}>
      Show all in Layers
    </button>
  );
}

/** The table counts what each tool that is present can use, and what that costs. Every part of it opens Layers. */
export function LoadedByTools({ costs, ...state }: InspectionState & { costs: Answer<ToolCost[]> }) {
  const { reply, inspection } = state;
  return (
    <Section title="What your tools load here" aside={inspection && <AllToolsLink />}>
      {!reply && (
        <div className="card inline loaded-waiting">
          <Loading label="Reading the tools’ files" />
        </div>
      )}
      <NotRead {...state} />
      {inspection && <LoadedTable inspection={inspection} costs={costs} />}
    </Section>
  );
}

/** With no other tool present, the page still says where Dotdeck looked, and whether it left any agent file unread. */
export function NoOtherTools(state: InspectionState) {
  const { inspection } = state;
  const hasItems = Boolean(useAudit().report?.items.length);
  if (!inspection) return <NotRead {...state} />;
  const hasIgnored = inspection.tools.some(({ entries }) => entries.some((entry) => entry.state === 'ignored'));
  const unread = hasIgnored
    ? toolRowsOf(inspection).filter((row) => countedEntry(row, 'dotdeck')?.state === 'ignored')
    : [];
  return (
    <Section title="Other tools" aside={unread.length > 0 && <AllToolsLink />}>
      <p className="card fact faint">
        {hasItems ? 'None was found, but Approvals lists what they would run.' : 'None was found.'}{' '}
        {unread.length > 0 && `Dotdeck’s agent leaves ${countOf(unread.length, 'agent file')} unread. `}
        <Examined examined={inspection.examined} />
      </p>
    </Section>
  );
}
