import { Upload } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { OtherToolId } from '../../shared/other-tools.ts';
import { Button } from '../components/Button.tsx';
import { Failure, Loading } from '../components/Feedback.tsx';
import { type Option, Select } from '../components/Inputs.tsx';
import { ViewHeader } from '../components/Layout.tsx';
import { TabbedPane } from '../components/TabbedPane.tsx';
import { useNavigation } from '../state/navigation.ts';
import { useReply } from '../state/queries.ts';
import type { ViewProps } from '../state/workspace.ts';
import type { SyncTarget } from './cells.ts';
import { EntriesPane } from './EntriesPane.tsx';
import { ExportDialog } from './ExportDialog.tsx';
import { ImportPane } from './ImportPane.tsx';
import { outOfStep } from './out-of-step.ts';
import { StatusPane } from './StatusPane.tsx';
import './SyncView.css';

const SCOPES: Option<SyncTarget['scope']>[] = [
  { value: 'workspace', label: 'This workspace' },
  { value: 'global', label: 'Your user files' },
];

export default function SyncView({ workspace }: ViewProps) {
  const importInto = useNavigation((navigation) => navigation.target.importInto);
  const [scope, setScope] = useState<SyncTarget['scope']>(importInto ?? 'workspace');
  const target: SyncTarget = { workspaceId: workspace.id, scope: workspace.path ? scope : 'global' };
  const reply = useReply('sync.matrix', target);
  const matrix = reply?.ok ? reply.value : undefined;
  const status = useMemo(() => matrix && outOfStep(matrix), [matrix]);
  const [tab, setTab] = useState(importInto ? 'Import' : 'Status');
  /** The export dialog opens with these tools checked. The value is null while it is closed. */
  const [exporting, setExporting] = useState<OtherToolId[] | null>(null);
  const inUse = matrix?.tools.filter((tool) => tool.isInTeam).map(({ id }) => id) ?? [];

  return (
    <>
      <ViewHeader title="Sync">
        <Select
          aria-label="Scope"
          options={SCOPES}
          value={target.scope}
          disabled={!workspace.path}
          onChange={setScope}
        />
        <span className="grow" />
        <Button icon={Upload} disabled={!matrix} onClick={() => setExporting(inUse)}>
          Export…
        </Button>
      </ViewHeader>
      {!reply && <Loading label="Reading the other tools’ files" />}
      {reply?.ok === false && <Failure title="The tools cannot be compared">{reply.message}</Failure>}
      {matrix && status && (
        <TabbedPane
          label="Sync"
          chosen={tab}
          onChoose={setTab}
          tabs={[
            {
              name: 'Status',
              content: (
                <StatusPane target={target} matrix={matrix} status={status} onExport={() => setExporting(inUse)} />
              ),
            },
            {
              name: 'Entries',
              count: matrix.rows.length,
              content: (
                <EntriesPane
                  target={target}
                  matrix={matrix}
                  onExportAll={(tool) => setExporting([tool])}
                  onShowImports={() => setTab('Import')}
                />
              ),
            },
            {
              name: 'Import',
              count: matrix.importable.length,
              content: <ImportPane target={target} matrix={matrix} />,
            },
          ]}
        />
      )}
      {matrix && exporting && (
        <ExportDialog target={target} matrix={matrix} initial={exporting} onClose={() => setExporting(null)} />
      )}
    </>
  );
}
