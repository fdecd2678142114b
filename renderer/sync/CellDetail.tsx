import type { Ref } from 'react';
import { OTHER_TOOL_NAMES, type OtherToolId } from '../../shared/other-tools.ts';
import { Button } from '../components/Button.tsx';
import { Confirm } from '../components/Confirm.tsx';
import { PathLabel, StatusBadge } from '../components/Tags.tsx';
import { showView } from '../state/navigation.ts';
import { proposeTransfer } from '../state/plans.ts';
import { badgeOf, isBehind, type Row, type SyncTarget } from './cells.ts';
import { DroppedKeys } from './DroppedKeys.tsx';

interface CellProps {
  target: SyncTarget;
  row: Row;
  tool: OtherToolId;
  actionRef: Ref<HTMLButtonElement>;
}

function ExportCell({
  target: { workspaceId, scope },
  row: { kind, id, spelling, cells },
  tool,
  actionRef,
}: CellProps) {
  const { state, path, needsConfirmation: overwrite, isRemoval, changedIn } = cells[tool];
  const plan = () =>
    proposeTransfer(workspaceId, { type: 'export', scope, tools: [tool], items: [{ kind, id }], overwrite });
  const label = overwrite ? 'Replace…' : state === 'drifted' ? 'Update…' : kind === 'skill' ? 'Link…' : 'Add…';
  const button = (
    <Button ref={actionRef} variant="primary" onClick={overwrite ? undefined : plan}>
      {isRemoval ? 'Remove…' : label}
    </Button>
  );
  if (!overwrite) return button;
  return (
    <Confirm
      trigger={button}
      title={
        isRemoval
          ? 'Remove a copy that was edited?'
          : changedIn
            ? 'Replace a copy that was edited?'
            : 'Replace what Dotdeck did not write?'
      }
      action="Show the changes"
      onConfirm={plan}
    >
      <p>
        {isRemoval
          ? `“${spelling}” was edited in ${OTHER_TOOL_NAMES[tool]} since the export. Those edits go with it.`
          : `${OTHER_TOOL_NAMES[tool]} has its own version of “${spelling}”. To keep that one instead, import it.`}
      </p>
      {path && <PathLabel path={path} />}
    </Confirm>
  );
}

export function CellDetail({ onExportAll, ...props }: CellProps & { onExportAll: (tool: OtherToolId) => void }) {
  const { row, tool } = props;
  const cell = row.cells[tool];
  return (
    <section className="stack cell-detail" aria-label="Details">
      <div className="inline">
        <h2 className="truncate" title={row.spelling}>
          {row.spelling}
        </h2>
        <span className="number">in {OTHER_TOOL_NAMES[tool]}</span>
        <StatusBadge badge={badgeOf(cell)} />
      </div>
      <p aria-live="polite">{cell.detail}</p>
      <DroppedKeys keys={cell.dropped} />
      <div className="inline cell-actions">
        <span className="grow">{cell.path && <PathLabel path={cell.path} />}</span>
        <Button variant="quiet" onClick={() => showView('layers', { entryKey: row.key })}>
          Show in Layers
        </Button>
        <Button onClick={() => onExportAll(tool)}>Export all to {OTHER_TOOL_NAMES[tool]}…</Button>
        {isBehind(cell) && <ExportCell {...props} />}
      </div>
    </section>
  );
}
