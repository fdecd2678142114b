import type { PlanView } from '../../shared/editing.ts';
import { OTHER_TOOL_NAMES } from '../../shared/other-tools.ts';
import { SideBySide } from './SideBySide.tsx';
import { PathLabel } from './Tags.tsx';

export function ConflictingFile({ tool, path, hunks }: NonNullable<PlanView['conflicts']>[number]) {
  return (
    <div className="stack grow">
      <PathLabel path={path} />
      <SideBySide left="In .agents" right={`In ${OTHER_TOOL_NAMES[tool]}`} hunks={hunks} />
    </div>
  );
}
