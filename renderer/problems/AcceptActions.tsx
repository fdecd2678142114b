import { Check, Undo2 } from 'lucide-react';
import { useState } from 'react';
import { canBeAccepted } from '../../shared/accepted.ts';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import type { ProblemGroup } from '../../shared/problem-groups.ts';
import { DIAGNOSTIC_CODES } from '../../shared/vocabulary.ts';
import { Button } from '../components/Button.tsx';
import { Field } from '../components/Field.tsx';
import { FormDialog } from '../components/FormDialog.tsx';
import { useShortPath } from '../state/app.ts';
import { proposeEdit } from '../state/plans.ts';
import { countOf } from '../text/format.ts';

interface Place {
  group: ProblemGroup;
  problem: Diagnostic;
}

function AcceptDialog({ group, problem, onClose }: Place & { onClose: () => void }) {
  const [reason, setReason] = useState('');
  const [takesAll, setTakesAll] = useState(false);
  const shorten = useShortPath();
  const places = group.places.filter(canBeAccepted);
  const fileCount = new Set(places.map(({ source }) => source.path)).size;
  const file = <code>{shorten(problem.source.path)}</code>;

  async function plan() {
    if (await proposeEdit({ type: 'accept', diagnostics: takesAll ? places : [problem], reason })) onClose();
  }

  return (
    <FormDialog
      title={`Accept “${DIAGNOSTIC_CODES[problem.code]}”`}
      isNarrow
      isDirty={reason !== ''}
      onClose={onClose}
      onSubmit={plan}
      footer={
        <div className="inline">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={!reason.trim()}>
            Show the changes
          </Button>
        </div>
      }
    >
      <p>
        It will no longer count as a problem{fileCount === 1 && <> in {file}</>}, for anyone who has this repository.
        Accepting fixes nothing, and approves nothing.
      </p>
      {fileCount > 1 && (
        <div className="stack accept-places" role="radiogroup" aria-label="Where to accept it">
          <label className="inline">
            <input type="radio" name="places" checked={!takesAll} onChange={() => setTakesAll(false)} />
            <span>Only in {file}</span>
          </label>
          <label className="inline">
            <input type="radio" name="places" checked={takesAll} onChange={() => setTakesAll(true)} />
            In all {countOf(fileCount, 'file')} of the workspace that have it
          </label>
        </div>
      )}
      <Field label="Reason">
        <input
          className="input"
          data-first
          placeholder="Your team will see it in dotdeck.toml"
          value={reason}
          onChange={(event) => setReason(event.target.value)}
        />
      </Field>
    </FormDialog>
  );
}

export function AcceptActions({ group, problem }: Place) {
  // The dialog keeps the problem that it opened on, whatever a save does to the list behind it.
  const [asked, setAsked] = useState<Place>();
  const stop = (diagnostics: Diagnostic[]) => proposeEdit({ type: 'accept', diagnostics, reason: null });
  const hasOtherFiles = group.places.some(({ source }) => source.path !== problem.source.path);
  return (
    <>
      {problem.accepted && (
        <Button icon={Undo2} onClick={() => stop([problem])}>
          Stop accepting…
        </Button>
      )}
      {problem.accepted && hasOtherFiles && <Button onClick={() => stop(group.places)}>Stop in every place…</Button>}
      {!problem.accepted && canBeAccepted(problem) && (
        <Button icon={Check} onClick={() => setAsked({ group, problem })}>
          Accept…
        </Button>
      )}
      {asked && <AcceptDialog {...asked} onClose={() => setAsked(undefined)} />}
    </>
  );
}
