import { useState } from 'react';
import { KINDS } from '../../shared/kinds.ts';
import { OTHER_TOOL_NAMES } from '../../shared/other-tools.ts';
import type { Transfer } from '../../shared/sync.ts';
import { Button } from '../components/Button.tsx';
import { ConflictingFile } from '../components/ConflictingFile.tsx';
import { LoadingOrError } from '../components/Feedback.tsx';
import { FormDialog } from '../components/FormDialog.tsx';
import { proposeTransfer } from '../state/plans.ts';
import { useReply } from '../state/queries.ts';
import type { SyncTarget } from './cells.ts';
import type { Difference } from './out-of-step.ts';

type Choice = 'agents' | 'tool' | 'accept';

interface ConflictDialogProps {
  target: SyncTarget;
  conflict: Difference;
  onClose: () => void;
}

export function ConflictDialog({ target: { workspaceId, scope }, conflict, onClose }: ConflictDialogProps) {
  const { kind, id, spelling, tool, detail, canImport, isRemoval } = conflict;
  const name = OTHER_TOOL_NAMES[tool];
  const importing = (onConflict: 'keep' | 'replace'): Transfer => ({
    type: 'import',
    scope,
    tool,
    items: [{ kind, id, onConflict }],
  });
  const compared = useReply('sync.plan', canImport ? { workspaceId, transfer: importing('keep') } : null, {
    isFrozen: true,
  });
  const [choice, choose] = useState<Choice>();
  const [reason, setReason] = useState('');

  const selection = { scope, tools: [tool], items: [{ kind, id }] };
  const choices: Record<Choice, { label: string; transfer: Transfer }> = {
    agents: {
      label: isRemoval ? `Remove ${name}’s copy` : `Keep the version in .agents, and overwrite ${name}’s`,
      transfer: { type: 'export', ...selection, overwrite: true },
    },
    tool: { label: `Take ${name}’s version into .agents`, transfer: importing('replace') },
    accept: {
      label: isRemoval ? `Keep it in ${name} alone, on purpose` : 'Keep both, because they differ on purpose',
      transfer: { type: 'accept', ...selection, reason: reason.trim() },
    },
  };
  const offered: Choice[] = canImport ? ['agents', 'tool', 'accept'] : ['agents', 'accept'];

  async function plan() {
    if (choice && (await proposeTransfer(workspaceId, choices[choice].transfer))) onClose();
  }

  return (
    <FormDialog
      title={`${isRemoval ? 'A leftover copy' : 'Two versions'} of the ${KINDS[kind].noun} “${spelling}”`}
      isDirty={reason !== ''}
      onClose={onClose}
      onSubmit={plan}
      footer={
        <>
          <div className="stack sync-choices" role="radiogroup" aria-label="What to keep">
            {offered.map((each) => (
              <label key={each} className="inline">
                <input type="radio" name="choice" checked={choice === each} onChange={() => choose(each)} />
                {choices[each].label}
              </label>
            ))}
          </div>
          {choice === 'accept' && (
            <input
              className="input"
              aria-label="Reason"
              placeholder="The reason, which your team will see in dotdeck.toml"
              value={reason}
              onChange={(event) => setReason(event.target.value)}
            />
          )}
          <div className="inline">
            <Button onClick={onClose}>Cancel</Button>
            <Button type="submit" variant="primary" disabled={!choice}>
              Show the changes
            </Button>
          </div>
        </>
      }
    >
      <p>{detail}</p>
      {compared?.ok
        ? compared.value.conflicts?.map((file) => <ConflictingFile key={file.path} {...file} />)
        : canImport && <LoadingOrError reply={compared} />}
    </FormDialog>
  );
}
