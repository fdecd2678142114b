import { FileLock, ShieldCheck } from 'lucide-react';
import type { Diagnostic, Source } from '../../shared/diagnostics.ts';
import { mayChangeMeaning } from '../../shared/fix-rules.ts';
import { type ProblemGroup, toolNamesOf } from '../../shared/problem-groups.ts';
import { DIAGNOSTIC_CODES, type DiagnosticCode } from '../../shared/vocabulary.ts';
import { Button } from '../components/Button.tsx';
import { FixButton } from '../components/EditButtons.tsx';
import { EmptyState } from '../components/Feedback.tsx';
import { FileBar, SourceView } from '../components/SourceView.tsx';
import { LayerTag, PathLabel, SeverityIcon } from '../components/Tags.tsx';
import { useShortPath } from '../state/app.ts';
import { proposeEdit } from '../state/plans.ts';
import { useSource } from '../state/source.ts';
import { AcceptActions } from './AcceptActions.tsx';
import { Places } from './Places.tsx';
import './ProblemDetail.css';

/** These problems are about something that was never opened, and each text says why its read is refused. */
const NEVER_OPENED: Partial<Record<DiagnosticCode, string>> = {
  path_escape: 'Dotdeck does not follow a link out of its root, so it has read nothing behind this one.',
  not_regular_file: 'Dotdeck opens regular files only.',
  unknown_artifact: 'Dotdeck opens only the files that the protocol names.',
  unsupported_artifact: 'Dotdeck reports this name, and uses nothing that it holds.',
};

function ProblemSource({ source: { path, line }, code }: { source: Source; code: DiagnosticCode }) {
  const source = useSource(path);
  const reason = NEVER_OPENED[code];
  return (
    <div className="problem-source">
      {source && !source.ok && reason ? (
        <EmptyState icon={FileLock} title="Not opened">
          {reason}
        </EmptyState>
      ) : (
        <SourceView source={source} path={path} line={line} />
      )}
    </div>
  );
}

interface ProblemDetailProps {
  group: ProblemGroup;
  /** The pane shows this one of the group's places. */
  problem: Diagnostic;
  onSelect: (problem: Diagnostic) => void;
}

/** Fix all makes the fixes of the `notes`, though none of them is listed. */
export function ProblemDetail({
  group,
  problem,
  notes,
  onSelect,
}: ProblemDetailProps & { notes: readonly Diagnostic[] }) {
  const { code, message, source, related, trustRoot } = problem;
  const shorten = useShortPath();
  const isLeftOut =
    problem.fix &&
    !problem.accepted &&
    mayChangeMeaning(problem) &&
    !notes.some((note) => note.source.path === source.path);
  return (
    <>
      <div className="detail-head">
        <div className="inline">
          <SeverityIcon severity={group.severity} />
          <h2 className="grow">{DIAGNOSTIC_CODES[code]}</h2>
          <LayerTag layer={source.layer} />
        </div>
        <p>{message.replace(source.path, shorten)}</p>
        {problem.tools && <p className="faint">It concerns {toolNamesOf(problem)}.</p>}
        {related.map(({ layer, path, line }) => (
          <div key={`${path}:${line}`} className="inline">
            <span className="number">See also</span>
            <LayerTag layer={layer} />
            <PathLabel path={path} line={line} />
          </div>
        ))}
        {problem.accepted && (
          <p className="problem-reason">
            <strong>Accepted in dotdeck.toml:</strong> {problem.accepted}
          </p>
        )}
        <div className="inline wrap problem-actions">
          <FixButton problem={problem} />
          <AcceptActions group={group} problem={problem} />
        </div>
        {isLeftOut && <p className="faint">The fix can change the meaning, so Fix all leaves it out.</p>}
        {trustRoot && (
          <div>
            <Button icon={ShieldCheck} onClick={() => proposeEdit({ type: 'trustRoot', trustRoot })}>
              Trust this folder…
            </Button>
          </div>
        )}
      </div>
      <Places places={group.places} activeIndex={group.places.indexOf(problem)} onActivate={onSelect}>
        {(place) => <PathLabel path={place.source.path} line={place.source.line} />}
      </Places>
      <ProblemSource source={source} code={code} />
      <FileBar path={source.path} line={source.line} offersEdit={!(code in NEVER_OPENED) && code !== 'io_error'} />
    </>
  );
}
