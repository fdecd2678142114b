import { Gauge, LoaderCircle } from 'lucide-react';
import type { Measured } from '../../shared/context.ts';
import { waitingIn } from '../snapshot/approvals.ts';
import { useApp } from '../state/app.ts';
import { perform } from '../state/bridge.ts';
import { measure, type ToolsAsked, useMeasuring } from '../state/context.ts';
import { showAudit } from '../state/navigation.ts';
import { review } from '../state/review.ts';
import { useSnapshot } from '../state/workspace.ts';
import { countOf, formatList, formatNumber } from '../text/format.ts';
import { Button } from './Button.tsx';
import { Notice } from './Feedback.tsx';
import './MeasureServers.css';

const MAX_NAMES = 4;

/** One notice has all that need approval. Dotdeck's own can be reviewed at once, and other tools' are in the audit. */
function NotApproved({ servers, showsReason }: { servers: readonly Measured[]; showsReason: boolean }) {
  const waiting = waitingIn(useSnapshot()?.summary);
  const ids = [...new Set(servers.map(({ id }) => id))];
  const items = waiting.filter((item) => item.kind === 'mcp-server' && ids.some((id) => id.toLowerCase() === item.id));
  const actions = (
    <>
      {items.length > 0 && <Button onClick={() => review(items)}>Review…</Button>}
      {items.length < ids.length && <Button onClick={showAudit}>Open Approvals</Button>}
    </>
  );
  return (
    <Notice severity="warning" actions={actions}>
      <strong>Not started without your approval: {formatList(ids, MAX_NAMES)}.</strong>{' '}
      {showsReason ? servers[0]?.reason : 'Measure again once you have given it.'}
    </Notice>
  );
}

function Failed({ server: { id, reason } }: { server: Measured }) {
  return (
    <Notice severity="error">
      <p className="measure-failure" title={reason}>
        <strong>{id} could not be measured.</strong> {reason}
      </p>
    </Notice>
  );
}

interface MeasureServersProps {
  asked: ToolsAsked;
  /** The cost of these servers is unknown. */
  unmeasured: readonly string[];
  /** The details of one server offer to measure it, also when it has a listing from this time. */
  only?: { ids: string[]; listed: string | undefined };
}

/** The line offers to start servers and list their tools, shows how far that is, and says which were not listed. */
export function MeasureServers({ asked, unmeasured, only }: MeasureServersProps) {
  const workspaceId = useApp((app) => app.activeId);
  const last = useMeasuring((measuring) => (measuring?.input.workspaceId === workspaceId ? measuring : null));
  const ids = only?.ids ?? unmeasured;
  const started = last?.input.ids ?? [];
  const isRunning = last?.reply === null;
  const isOurs = !only || started.some((id) => ids.includes(id));

  if (isRunning && isOurs) {
    const done = started.filter((id) => !unmeasured.includes(id)).length;
    return (
      <div className="measure-servers inline wrap">
        <LoaderCircle className="faint spinning" />
        <p className="grow" role="status">
          Measuring {formatList(only?.ids ?? started, MAX_NAMES)}…{' '}
          {!only && started.length > 1 && `${formatNumber(done)} of ${formatNumber(started.length)} listed`}
        </p>
        <Button onClick={() => perform('cost.cancel', { workspaceId })}>Cancel</Button>
      </div>
    );
  }
  if (ids.length === 0) return null;

  const isOne = Boolean(only) || ids.length === 1;
  const unknown = only
    ? 'It has not been measured.'
    : `The cost of ${countOf(ids.length, 'MCP server')} is unknown: ${formatList(ids, MAX_NAMES)}.`;
  const results = last?.reply?.ok ? last.reply.value : [];
  const ours = results.filter(({ id }) => ids.some((each) => each.toLowerCase() === id.toLowerCase()));
  const { failed = [], 'needs-approval': unapproved } = Object.groupBy(ours, ({ outcome }) => outcome);
  return (
    <>
      <div className="measure-servers inline wrap">
        <p className="grow">
          {only?.listed ? `Listed ${only.listed}.` : unknown}{' '}
          <span className="faint">
            Measure starts {isOne ? 'it, if approved, to list its' : 'the approved ones to list their'} tools.
          </span>
        </p>
        <Button icon={Gauge} disabled={isRunning} onClick={() => measure({ workspaceId, ...asked, ids: [...ids] })}>
          Measure
        </Button>
      </div>
      {last?.reply?.ok === false && isOurs && <Notice severity="error">{last.reply.message}</Notice>}
      {unapproved && <NotApproved servers={unapproved} showsReason={Boolean(only)} />}
      {failed.map((server, index) => (
        <Failed key={index} server={server} />
      ))}
    </>
  );
}
