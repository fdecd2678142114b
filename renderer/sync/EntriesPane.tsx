import { ArrowLeftRight } from 'lucide-react';
import { useMemo, useRef, useState } from 'react';
import type { OtherToolId } from '../../shared/other-tools.ts';
import { type Matrix, SYNCED_KINDS } from '../../shared/sync.ts';
import { Button } from '../components/Button.tsx';
import { NoMatch } from '../components/Feedback.tsx';
import { SearchInput, Select } from '../components/Inputs.tsx';
import { NoEntries } from '../components/NoEntries.tsx';
import { matcher } from '../text/search.ts';
import { CellDetail } from './CellDetail.tsx';
import type { SyncTarget } from './cells.ts';
import { CELL_BADGES } from './cells.ts';
import { MatrixGrid } from './MatrixGrid.tsx';

const NO_FILTERS = { query: '', state: '' };
const STATES = [
  { value: '', label: 'Any state' },
  ...Object.entries(CELL_BADGES).map(([value, { label }]) => ({ value, label })),
];

interface EntriesPaneProps {
  target: SyncTarget;
  matrix: Matrix;
  onExportAll: (tool: OtherToolId) => void;
  onShowImports: () => void;
}

/** The pane shows each entry's state in each tool, over the details of one cell. */
export function EntriesPane({ target, matrix, onExportAll, onShowImports }: EntriesPaneProps) {
  const [filters, setFilters] = useState(NO_FILTERS);
  const [selection, select] = useState<{ key?: string; tool?: OtherToolId }>({});
  const action = useRef<HTMLButtonElement>(null);
  const hasTeam = matrix.tools.some(({ isInTeam }) => isInTeam);
  const [showsAll, setShowsAll] = useState(false);
  const tools = useMemo(
    () =>
      matrix.tools.flatMap(({ id, canExport, isInTeam }) =>
        canExport && (isInTeam || showsAll || !hasTeam) ? id : [],
      ),
    [matrix, showsAll, hasTeam],
  );
  const rows = useMemo(() => {
    const matches = matcher(filters.query);
    return matrix.rows.filter(
      ({ spelling, cells }) =>
        matches(spelling) && (!filters.state || tools.some((tool) => cells[tool].state === filters.state)),
    );
  }, [matrix, tools, filters]);
  const row = rows.find(({ key }) => key === selection.key) ?? rows[0];
  const tool = tools.find((id) => id === selection.tool) ?? tools[0];

  if (matrix.rows.length === 0) {
    return (
      <NoEntries
        kinds={SYNCED_KINDS}
        icon={ArrowLeftRight}
        title="Nothing to share yet"
        actions={matrix.importable.length > 0 && <Button onClick={onShowImports}>See what can be imported</Button>}
      >
        Instructions, rules, skills, commands, servers, agents and hooks in{' '}
        <code>{target.scope === 'global' ? '~/.agents' : '.agents'}</code> appear here, with the state of each in your
        other tools.
      </NoEntries>
    );
  }
  return (
    <>
      <div className="inline matrix-filters">
        <SearchInput
          label="Search entries"
          value={filters.query}
          onChange={(query) => setFilters({ ...filters, query })}
        />
        <Select
          aria-label="State"
          options={STATES}
          value={filters.state}
          onChange={(state) => setFilters({ ...filters, state })}
        />
        {hasTeam && (
          <label className="inline">
            <input type="checkbox" checked={showsAll} onChange={(event) => setShowsAll(event.target.checked)} />
            All tools
          </label>
        )}
      </div>
      {row && tool ? (
        <>
          <MatrixGrid
            rows={rows}
            tools={tools}
            activeRow={row}
            activeTool={tool}
            onSelect={({ key }, chosen) => select({ key, tool: chosen })}
            onEnter={() => action.current?.click()}
          />
          <CellDetail target={target} row={row} tool={tool} actionRef={action} onExportAll={onExportAll} />
        </>
      ) : (
        <NoMatch onClear={() => setFilters(NO_FILTERS)}>The search looks at names.</NoMatch>
      )}
    </>
  );
}
