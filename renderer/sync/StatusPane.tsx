import { ArrowLeftRight, CircleCheck, Diff } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { count } from '../../shared/count.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { KINDS, type Kind } from '../../shared/kinds.ts';
import { OTHER_TOOL_NAMES, type OtherToolId } from '../../shared/other-tools.ts';
import type { Matrix } from '../../shared/sync.ts';
import { Button } from '../components/Button.tsx';
import { EmptyState, Notice } from '../components/Feedback.tsx';
import { KIND_ICONS } from '../components/kind-icons.ts';
import { Page, Section } from '../components/Layout.tsx';
import { PagedList } from '../components/PagedList.tsx';
import { waitingIn } from '../snapshot/approvals.ts';
import { proposeTransfer } from '../state/plans.ts';
import { review } from '../state/review.ts';
import { useSnapshot } from '../state/workspace.ts';
import { formatList } from '../text/format.ts';
import { ConflictDialog } from './ConflictDialog.tsx';
import type { SyncTarget } from './cells.ts';
import type { Difference, OutOfStep } from './out-of-step.ts';

const namesOf = (tools: readonly OtherToolId[]) => formatList(tools.map((id) => OTHER_TOOL_NAMES[id]));

interface Line {
  kind: Kind;
  spelling: string;
  text: string;
  action?: ReactNode;
}

function Lines({ title, lines, firstPage }: { title: string; lines: readonly Line[]; firstPage?: number }) {
  if (lines.length === 0) return null;
  return (
    <Section title={title}>
      <PagedList rows={lines} firstPage={firstPage}>
        {({ kind, spelling, text, action }) => {
          const Icon = KIND_ICONS[kind];
          return (
            <>
              <Icon className="faint" />
              <span className="inline sync-name">
                <strong className="truncate" title={spelling}>
                  {revealInvisible(spelling)}
                </strong>
                {kind !== 'instructions' && <span className="number">{KINDS[kind].noun}</span>}
              </span>
              <span className="grow sync-text">{revealInvisible(text)}</span>
              {action}
            </>
          );
        }}
      </PagedList>
    </Section>
  );
}

/** One line serves all the tools that lack an entry for one reason. */
function notCarriedLines({ notCarried }: Matrix): Line[] {
  return [...Map.groupBy(notCarried, ({ kind, id, reason }) => `${kind}:${id} ${reason}`).values()].flatMap((group) =>
    group.slice(0, 1).map(({ kind, id, reason }) => ({
      kind,
      spelling: id,
      text: `${namesOf(group.map(({ tool }) => tool))}. ${reason}`,
    })),
  );
}

function headlineOf(
  { fixable, conflicts, waiting, problems }: OutOfStep,
  matrix: Matrix,
): [title: string, text: string] {
  const team = namesOf(matrix.tools.filter(({ isInTeam }) => isInTeam).map(({ id }) => id));
  const total = new Set([...fixable, ...conflicts, ...waiting].map(({ kind, id }) => `${kind}:${id}`)).size;
  if (total === 0 && problems.length > 0) return ['Not all could be compared', 'Fix the files that are named below.'];
  if (total === 0)
    return ['In sync', `Compared: ${count(matrix.rows.length, 'entry', 'entries')} of .agents with ${team}.`];
  const title = `${count(total, 'item is', 'items are')} out of step`;
  if (fixable.length === 0) return [title, 'What is left needs a decision from you.'];
  const what = matrix.hasTeam
    ? `Sync takes edits back into .agents, and updates ${team}.`
    : `Adopt gathers every tool’s files into .agents${team && `, and keeps ${team} in step with it`}.`;
  return [title, `${what} You see each change first, and can undo it.`];
}

interface StatusPaneProps {
  target: SyncTarget;
  matrix: Matrix;
  status: OutOfStep;
  onExport: () => void;
}

/** The pane leads with what is out of step, and with the one button that fixes it. */
export function StatusPane({ target, matrix, status, onExport }: StatusPaneProps) {
  const { workspaceId, scope } = target;
  const { fixable, conflicts, waiting, accepted, leftBehind, problems } = status;
  const [conflict, compare] = useState<Difference>();
  const approvals = waitingIn(useSnapshot()?.summary).filter((item) =>
    waiting.some(({ kind, id }) => kind === item.kind && id === item.id),
  );

  if (!matrix.tools.some(({ isInTeam }) => isInTeam) && matrix.adoptable.length === 0) {
    return (
      <EmptyState
        icon={ArrowLeftRight}
        title="No tool to keep in step yet"
        actions={<Button onClick={onExport}>Choose tools…</Button>}
      >
        None of {namesOf(matrix.tools.map(({ id }) => id))} has files of its own{' '}
        {scope === 'global' ? 'in your home folder' : 'in this workspace'}.
      </EmptyState>
    );
  }

  const [title, text] = headlineOf(status, matrix);
  const isInSync = fixable.length + conflicts.length + waiting.length + problems.length === 0;
  const Icon = isInSync ? CircleCheck : Diff;
  const withdraw = ({ tool, kind, id }: Difference) =>
    proposeTransfer(workspaceId, { type: 'accept', scope, tools: [tool], items: [{ kind, id }], reason: null });
  const inTool = ({ tool, detail }: Difference) => `${OTHER_TOOL_NAMES[tool]}: ${detail}`;

  return (
    <Page>
      <div className="stack">
        <div className="card inline sync-headline" role="status">
          <Icon className="toned" data-tone={isInSync ? 'good' : 'warning'} />
          <div className="grow">
            <h2>{title}</h2>
            <p className="sync-text">{text}</p>
          </div>
          {fixable.length > 0 && (
            <Button variant="primary" onClick={() => proposeTransfer(workspaceId, { type: 'adopt', scope })}>
              {matrix.hasTeam ? 'Sync…' : 'Adopt…'}
            </Button>
          )}
        </div>
        {problems.map((problem) => (
          <Notice key={problem} severity="error">
            {problem}
          </Notice>
        ))}
        {approvals.length > 0 && (
          <Notice severity="warning" actions={<Button onClick={() => review(approvals, workspaceId)}>Review…</Button>}>
            <strong>{count(approvals.length, 'item waits', 'items wait')} for your approval</strong> before another tool
            gets {approvals.length === 1 ? 'it' : 'them'}:{' '}
            {revealInvisible(
              formatList(
                waiting.map(({ spelling }) => spelling),
                6,
              ),
            )}
            .
          </Notice>
        )}
      </div>
      <Lines
        title="Needs your choice"
        lines={conflicts.map((each) => ({
          ...each,
          text: each.detail,
          action: (
            <Button
              aria-label={`Compare ${each.spelling} with ${OTHER_TOOL_NAMES[each.tool]}`}
              onClick={() => compare(each)}
            >
              Compare…
            </Button>
          ),
        }))}
      />
      <Lines title={matrix.hasTeam ? 'Sync fixes these' : 'Adopt fixes these'} lines={fixable} firstPage={12} />
      <Lines
        title="Not carried"
        firstPage={4}
        lines={[
          ...leftBehind.map((each) => ({ ...each, text: `Stays in ${inTool(each)}` })),
          ...notCarriedLines(matrix),
        ]}
      />
      <Lines
        title="Accepted differences"
        lines={accepted.map((each) => ({
          ...each,
          text: inTool(each),
          action: (
            <Button
              variant="quiet"
              aria-label={`Stop accepting ${each.spelling} in ${OTHER_TOOL_NAMES[each.tool]}`}
              onClick={() => withdraw(each)}
            >
              Stop accepting…
            </Button>
          ),
        }))}
      />
      {conflict && <ConflictDialog target={target} conflict={conflict} onClose={() => compare(undefined)} />}
    </Page>
  );
}
