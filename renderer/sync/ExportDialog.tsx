import { useState } from 'react';
import { OTHER_TOOL_NAMES, type OtherToolId } from '../../shared/other-tools.ts';
import type { Matrix } from '../../shared/sync.ts';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { FormDialog } from '../components/FormDialog.tsx';
import { PagedList } from '../components/PagedList.tsx';
import { PathLabel } from '../components/Tags.tsx';
import { proposeTransfer } from '../state/plans.ts';
import { formatNumber } from '../text/format.ts';
import { CELL_BADGES, isBehind, type SyncTarget } from './cells.ts';

/** The tally reads like "2 missing, 1 drifted". */
function tally({ rows }: Matrix, tool: OtherToolId): string {
  const byState = Map.groupBy(rows.map(({ cells }) => cells[tool]).filter(isBehind), ({ state }) => state);
  if (byState.size === 0) return 'Nothing is missing or drifted';
  return [...byState]
    .map(([state, { length }]) => `${formatNumber(length)} ${CELL_BADGES[state].label.toLowerCase()}`)
    .join(', ');
}

interface ExportDialogProps {
  target: SyncTarget;
  matrix: Matrix;
  initial: OtherToolId[];
  onClose: () => void;
}

export function ExportDialog({ target: { workspaceId, scope }, matrix, initial, onClose }: ExportDialogProps) {
  const [tools, setTools] = useState(initial);
  const foreign = tools.flatMap((tool) =>
    matrix.rows.flatMap((row) => (isBehind(row.cells[tool]) && row.cells[tool].needsConfirmation ? { row, tool } : [])),
  );
  // A yes holds only for the list that it was given to.
  const listed = JSON.stringify(foreign.map(({ row, tool }) => [row.key, tool]));
  const [confirmed, confirm] = useState<string | null>(null);
  const overwrite = confirmed === listed;

  async function plan() {
    if (await proposeTransfer(workspaceId, { type: 'export', scope, tools, items: null, overwrite })) onClose();
  }

  return (
    <FormDialog
      title={scope === 'global' ? 'Export your global entries' : 'Export this workspace’s entries'}
      onClose={onClose}
      onSubmit={plan}
      footer={
        <div className="inline">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={tools.length === 0}>
            Show the changes
          </Button>
        </div>
      }
    >
      <PagedList rows={matrix.tools.filter(({ canExport }) => canExport)}>
        {({ id }) => (
          <>
            <label className="inline export-tool">
              <input
                type="checkbox"
                checked={tools.includes(id)}
                onChange={(event) =>
                  setTools(event.target.checked ? [...tools, id] : tools.filter((tool) => tool !== id))
                }
              />
              {OTHER_TOOL_NAMES[id]}
            </label>
            <span className="faint grow">{tally(matrix, id)}</span>
          </>
        )}
      </PagedList>
      {foreign.length > 0 && (
        <>
          <Notice severity="warning">
            <strong>What is listed below was written or edited by hand.</strong> It stays as it is, unless you say
            otherwise.
            <label className="inline">
              <input type="checkbox" checked={overwrite} onChange={() => confirm(overwrite ? null : listed)} />
              Replace it with the version in .agents
            </label>
          </Notice>
          <PagedList rows={foreign}>
            {({ row, tool }) => (
              <>
                <span className="truncate grow">{row.spelling}</span>
                {row.cells[tool].isRemoval && <span className="faint">would be removed</span>}
                <PathLabel path={row.cells[tool].path ?? OTHER_TOOL_NAMES[tool]} />
              </>
            )}
          </PagedList>
        </>
      )}
    </FormDialog>
  );
}
