import { useMemo } from 'react';
import type { InspectionView } from '../../shared/inspection.ts';
import { LOADED_KINDS, TOOL_NAMES, VIEWED_TOOL_IDS, type ViewedToolId } from '../../shared/loading.ts';
import type { Summary } from '../../shared/workspace.ts';
import { KIND_ICONS } from '../components/kind-icons.ts';
import { Section } from '../components/Layout.tsx';
import { comparedTools, placeOfVerdict, toolRowsOf } from '../snapshot/tool-rows.ts';
import { showView } from '../state/navigation.ts';
import { countOf, formatNumber, nameTools } from '../text/format.ts';
import { type Difference, findDifferences } from './find-differences.ts';
import { leadingOfEach } from './leading.ts';
import './Differences.css';

const MAX_DIFFERENCES = 6;
const MAX_NAMES = 8;

const list = (tools: readonly ViewedToolId[]) => tools.map((tool) => TOOL_NAMES[tool]).join(', ');

/** The text names whichever side has fewer tools. */
function describe({ tools: { whole = [], part = [], none = [] } }: Difference): string {
  const users = VIEWED_TOOL_IDS.filter((tool) => whole.includes(tool) || part.includes(tool));
  const reach = users.length <= none.length ? `Only in ${list(users)}` : `Not in ${list(none)}`;
  return [...(none.length > 0 ? [reach] : []), ...(part.length > 0 ? [`Cut in ${list(part)}`] : [])].join(' · ');
}

function DifferenceLine({ difference }: { difference: Difference }) {
  const { kind, rows } = difference;
  const Icon = KIND_ICONS[kind];
  const { noun } = LOADED_KINDS[kind];
  const [first] = rows[0]?.verdicts ?? [];
  const place = first && placeOfVerdict(first);
  const names = rows.slice(0, MAX_NAMES).map(({ name }) => name);
  const whose = rows[0]?.layer === 'global' ? 'global ' : '';
  return (
    <button
      type="button"
      className="fact difference"
      onClick={() => showView('layers', { loaded: { viewAs: 'all', state: 'differs', kind, place } })}
    >
      <Icon className="faint" />
      <span className="grow truncate">
        <strong>{rows.length > 1 ? countOf(rows.length, whose + noun) : names[0]}</strong>{' '}
        <span className="faint">
          {rows.length > 1 ? names.join(', ') : whose + noun}
          {rows.length > MAX_NAMES && ', …'}
        </span>
      </span>
      <span className="difference-reach">{describe(difference)}</span>
    </button>
  );
}

export function Differences({ inspection, summary }: { inspection: InspectionView; summary: Summary }) {
  const tools = useMemo(() => comparedTools(inspection), [inspection]);
  const differences = useMemo(() => findDifferences(toolRowsOf(inspection), tools), [inspection, tools]);
  // Someone with one tool, who does not use Dotdeck's agent, has nothing to compare.
  const usesDotdeck =
    summary.model || summary.roots.some(({ path, state }) => state === 'read' && path.endsWith('.agents'));
  if (tools.includes('dotdeck') && !usesDotdeck) return null;

  if (differences.length === 0 && toolRowsOf(inspection).every(({ kind }) => kind === 'settings')) return null;

  const count = differences.reduce((sum, { rows }) => sum + rows.length, 0);
  const all = count > 0 && (
    <button
      type="button"
      className="text-button fact-change"
      onClick={() => showView('layers', { loaded: { viewAs: 'all', state: 'differs' } })}
    >
      Show all {formatNumber(count)} in Layers
    </button>
  );
  return (
    <Section title={tools.length > 2 ? 'Where they differ' : `Where ${nameTools(tools)} differ`} aside={all}>
      <div className="card divided fact-links">
        {count === 0 && (
          <p className="fact faint">Nowhere: each can use all that the others can, settings and plugins aside.</p>
        )}
        {leadingOfEach(differences, ({ kind }) => kind, MAX_DIFFERENCES).map((difference) => (
          <DifferenceLine key={difference.rows[0]?.key} difference={difference} />
        ))}
      </div>
    </Section>
  );
}
