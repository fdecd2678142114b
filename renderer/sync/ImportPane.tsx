import { CircleCheck } from 'lucide-react';
import { useState } from 'react';
import { OTHER_TOOL_NAMES, type OtherToolId } from '../../shared/other-tools.ts';
import type { Matrix } from '../../shared/sync.ts';
import { EmptyState } from '../components/Feedback.tsx';
import { SplitView } from '../components/Layout.tsx';
import { ListBox } from '../components/ListBox.tsx';
import { SeverityIcon } from '../components/Tags.tsx';
import { formatList, formatNumber } from '../text/format.ts';
import type { SyncTarget } from './cells.ts';
import { ImportForm } from './ImportForm.tsx';

/** The pane shows what only the other tools have, one tool at a time. */
export function ImportPane({ target, matrix }: { target: SyncTarget; matrix: Matrix }) {
  const [chosenId, choose] = useState<OtherToolId>();
  const byTool = Map.groupBy(matrix.importable, ({ tool }) => tool);
  const tools = matrix.tools.filter(({ id, problems }) => byTool.has(id) || problems.length > 0);
  const tool = tools.find(({ id }) => id === chosenId) ?? tools[0];
  if (!tool) {
    const found = matrix.tools.filter(({ isPresent }) => isPresent).map(({ id }) => OTHER_TOOL_NAMES[id]);
    return (
      <EmptyState icon={CircleCheck} title="Nothing to import">
        {found.length > 0
          ? `There is nothing new among the instructions, rules, skills, commands, servers, agents and hooks of ${formatList(found)}.`
          : `No other tool has instructions, rules, skills, commands, servers, agents or hooks that Dotdeck can import ${target.scope === 'global' ? 'in your home folder' : 'in this workspace'}.`}
      </EmptyState>
    );
  }
  return (
    <SplitView
      narrowList
      detail={<ImportForm key={tool.id} target={target} tool={tool} items={byTool.get(tool.id) ?? []} />}
    >
      <ListBox
        label="Tools"
        rows={tools}
        rowHeight={36}
        rowClass="inline import-tool"
        activeIndex={tools.indexOf(tool)}
        onActivate={({ id }) => choose(id)}
      >
        {({ id, problems }) => (
          <>
            <span className="grow">{OTHER_TOOL_NAMES[id]}</span>
            {problems.length > 0 && <SeverityIcon severity="error" />}
            <span className="number">{formatNumber(byTool.get(id)?.length ?? 0)}</span>
          </>
        )}
      </ListBox>
    </SplitView>
  );
}
