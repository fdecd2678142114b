// An open row of the audit shows this: what changed, what each tool asks, and the scripts that the item names.
import { useMemo, useState } from 'react';
import type { AuditItem, AuditScript, GateView } from '../../shared/audit.ts';
import { auditedToolName, SHORT_FINGERPRINT } from '../../shared/audit-words.ts';
import { Button } from '../components/Button.tsx';
import { LOAD_BADGES } from '../components/badges.ts';
import { LoadingOrError } from '../components/Feedback.tsx';
import { Fold } from '../components/Fold.tsx';
import { Lines } from '../components/Lines.tsx';
import { PagedList } from '../components/PagedList.tsx';
import { RevealedText } from '../components/RevealedText.tsx';
import { SourceSheet } from '../components/SourceLink.tsx';
import { StatusBadge } from '../components/Tags.tsx';
import { proposeEdit } from '../state/plans.ts';
import { useReply } from '../state/queries.ts';
import { isChanged } from '../text/audit.ts';
import { linesOfFile, numberLines } from '../text/diff-lines.ts';
import { countOf } from '../text/format.ts';

const FIRST_SCRIPT_LINES = 30;
const MAX_LINES_TO_A_CAUTION = 300;
const MAX_OPEN_SCRIPTS = 2;
/** An item can cover hundreds of scripts. */
const FIRST_PARTS = 8;
const OFF_BADGE = { ...LOAD_BADGES.disabled, label: 'Switched off' };

interface AuditDetailProps {
  workspaceId: string;
  item: AuditItem;
}

function PartName({ name, note }: { name: string; note: string | undefined }) {
  return (
    <>
      <code>
        <RevealedText text={name} />
      </code>
      {note && (
        <span className="faint">
          {' · '}
          <RevealedText text={note} />
        </span>
      )}
    </>
  );
}

function Change({ label, hunks, note, startsOpen }: AuditItem['changes'][number] & { startsOpen: boolean }) {
  const lines = useMemo(() => numberLines(hunks), [hunks]);
  const title = <PartName name={label} note={note} />;
  if (lines.length === 0) return <p>{title}</p>;
  return (
    <Fold title={title} startsOpen={startsOpen}>
      <Lines lines={lines} />
    </Fold>
  );
}

interface ScriptProps {
  script: AuditScript;
  /** The cautions point at these lines. */
  marked: readonly number[];
  startsOpen: boolean;
}

function Script({ script: { name, text, note }, marked, startsOpen }: ScriptProps) {
  if (text === null)
    return (
      <p>
        <PartName name={name} note={note} />
      </p>
    );
  const lines = linesOfFile(text, marked);
  const firstPage = Math.min(Math.max(FIRST_SCRIPT_LINES, ...marked), MAX_LINES_TO_A_CAUTION);
  return (
    <Fold title={<PartName name={name} note={countOf(lines.length, 'line')} />} startsOpen={startsOpen}>
      <Lines lines={lines} firstPage={firstPage} />
    </Fold>
  );
}

/** The scripts with a caution come first. */
function Scripts({ workspaceId, item }: AuditDetailProps) {
  const reply = useReply('audit.scripts', { workspaceId, fingerprint: item.fingerprint });
  if (!reply?.ok) return <LoadingOrError reply={reply} />;
  const cautions = Map.groupBy(item.cautions, ({ script }) => script);
  const scripts = reply.value.toSorted((a, b) => Number(cautions.has(b.name)) - Number(cautions.has(a.name)));
  return (
    <PagedList rows={scripts} firstPage={FIRST_PARTS}>
      {(script, index) => (
        <Script
          script={script}
          marked={cautions.get(script.name)?.flatMap(({ line }) => line ?? []) ?? []}
          // A changed item leads with its diff, which the whole scripts would push out of sight.
          startsOpen={!isChanged(item) && index < MAX_OPEN_SCRIPTS}
        />
      )}
    </PagedList>
  );
}

function Gate({ gate: { tool, reason, isOff, offSwitch }, onSwitchOff }: { gate: GateView; onSwitchOff: () => void }) {
  return (
    <>
      <div className="grow">
        <RevealedText text={reason} />
        {offSwitch && (
          <div className="faint">
            <RevealedText text={offSwitch} />
          </div>
        )}
      </div>
      {isOff && <StatusBadge badge={OFF_BADGE} />}
      {offSwitch && <Button onClick={onSwitchOff}>Switch off in {auditedToolName(tool)}…</Button>}
    </>
  );
}

export function AuditDetail({ workspaceId, item }: AuditDetailProps) {
  const { changes, gates, scripts, fingerprint, path, line } = item;
  const [showsFile, setShowsFile] = useState(false);
  return (
    <div className="audit-detail stack">
      {changes.length > 0 && (
        <>
          <strong>What changed</strong>
          <PagedList rows={changes} firstPage={FIRST_PARTS}>
            {(change, index) => <Change {...change} startsOpen={index < FIRST_PARTS} />}
          </PagedList>
        </>
      )}
      <strong>Whether each tool asks</strong>
      <PagedList rows={gates}>
        {(gate) => (
          <Gate
            gate={gate}
            onSwitchOff={() => proposeEdit({ type: 'auditSwitchOff', fingerprint, tool: gate.tool }, workspaceId)}
          />
        )}
      </PagedList>
      {scripts.length > 0 && (
        <>
          <strong>Scripts that accepting covers</strong>
          <Scripts workspaceId={workspaceId} item={item} />
        </>
      )}
      <div className="inline">
        <button type="button" className="text-button" onClick={() => setShowsFile(true)}>
          Show in its file
        </button>
        <span className="grow" />
        <span className="faint" title={fingerprint}>
          Fingerprint <code>{fingerprint.slice(0, SHORT_FINGERPRINT)}</code>
        </span>
      </div>
      {showsFile && <SourceSheet path={path} line={line} onClose={() => setShowsFile(false)} />}
    </div>
  );
}
