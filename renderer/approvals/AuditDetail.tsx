// An open row of the audit shows this: what changed, what each tool asks, and the scripts that the item names.
import { useMemo, useState } from 'react';
import type { AuditItem, AuditScript, GateView } from '../../shared/audit.ts';
import { auditedToolName, SHORT_FINGERPRINT } from '../../shared/audit-words.ts';
import { Button } from '../components/Button.tsx';
import { LOAD_BADGES } from '../components/badges.ts';
import { LoadingOrError } from '../components/Feedback.tsx';
import { Lines } from '../components/Lines.tsx';
import { RevealedText } from '../components/RevealedText.tsx';
import { SourceSheet } from '../components/SourceLink.tsx';
import { StatusBadge } from '../components/Tags.tsx';
import { proposeEdit } from '../state/plans.ts';
import { useReply } from '../state/queries.ts';
import { isChanged } from '../text/audit.ts';
import { linesOfFile, numberLines } from '../text/diff-lines.ts';
import { countOf } from '../text/format.ts';
import { Fold } from './Fold.tsx';

const FIRST_SCRIPT_LINES = 30;
const MAX_OPEN_SCRIPTS = 3;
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

function Change({ label, hunks, note }: AuditItem['changes'][number]) {
  const lines = useMemo(() => numberLines(hunks), [hunks]);
  const title = <PartName name={label} note={note} />;
  if (lines.length === 0) return <p>{title}</p>;
  return (
    <Fold title={title} startsOpen>
      <Lines lines={lines} />
    </Fold>
  );
}

function Script({ script: { name, text, note }, startsOpen }: { script: AuditScript; startsOpen: boolean }) {
  const lines = useMemo(() => linesOfFile(text ?? ''), [text]);
  const title = <PartName name={name} note={text === null ? note : countOf(lines.length, 'line')} />;
  if (text === null) return <p>{title}</p>;
  return (
    <Fold title={title} startsOpen={startsOpen}>
      <Lines lines={lines} firstPage={FIRST_SCRIPT_LINES} />
    </Fold>
  );
}

function Scripts({ workspaceId, item }: AuditDetailProps) {
  const reply = useReply('audit.scripts', { workspaceId, fingerprint: item.fingerprint });
  if (!reply?.ok) return <LoadingOrError reply={reply} />;
  return (
    <div className="card divided audit-parts">
      {reply.value.map((script, index) => (
        // A changed item leads with its diff, which the whole scripts would push out of sight.
        <Script key={index} script={script} startsOpen={!isChanged(item) && index < MAX_OPEN_SCRIPTS} />
      ))}
    </div>
  );
}

function Gate({ gate: { tool, reason, isOff, offSwitch }, onSwitchOff }: { gate: GateView; onSwitchOff: () => void }) {
  return (
    <li className="inline">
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
    </li>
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
          <div className="card divided audit-parts">
            {changes.map((change, index) => (
              <Change key={index} {...change} />
            ))}
          </div>
        </>
      )}
      <strong>Whether each tool asks</strong>
      <ul className="card divided plain-list audit-parts">
        {gates.map((gate) => (
          <Gate
            key={gate.tool}
            gate={gate}
            onSwitchOff={() => proposeEdit({ type: 'auditSwitchOff', fingerprint, tool: gate.tool }, workspaceId)}
          />
        ))}
      </ul>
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
