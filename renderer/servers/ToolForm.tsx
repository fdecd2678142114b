import { Play } from 'lucide-react';
import { type FormEvent, useState } from 'react';
import { fieldsOf, readDraft, readRaw, toDraft } from '../../shared/schema-form.ts';
import type { ServerTool } from '../../shared/servers.ts';
import { Button } from '../components/Button.tsx';
import { OUTCOME_BADGES } from '../components/badges.ts';
import { Notice } from '../components/Feedback.tsx';
import { SchemaField } from '../components/SchemaField.tsx';
import { StatusBadge } from '../components/Tags.tsx';
import { CallOutcome } from './CallOutcome.tsx';
import { callTool, cancelCall, changeTool, type Target, useToolStates } from './calls.ts';

export function ToolForm({ tool, ...server }: Omit<Target, 'tool'> & { tool: ServerTool }) {
  const target = { ...server, tool: tool.name };
  const fields = fieldsOf(tool.inputSchema);
  const state = useToolStates()(target);
  const { draft, raw, outcome } = state;
  const [rawError, setRawError] = useState<string>();
  const [showsErrors, setShowsErrors] = useState(false);
  const { input, faults } = readDraft(fields, draft);

  function submit(event: FormEvent) {
    event.preventDefault();
    if (raw === null) {
      setShowsErrors(true);
      if (faults.size === 0) void callTool(target, input);
      return;
    }
    const read = readRaw(raw);
    setRawError(read.fault);
    if (read.input) void callTool(target, read.input);
  }

  /** The form stays in its mode if the other mode cannot hold what was typed. */
  function switchMode() {
    if (raw === null) {
      if ([...faults.keys()].some((name) => draft.get(name))) setShowsErrors(true);
      else changeTool(target, { raw: JSON.stringify(input, null, 2) });
      return;
    }
    const read = readRaw(raw);
    const next = read.input && toDraft(fields, read.input);
    setRawError(next ? undefined : (read.fault ?? 'The form cannot hold all of this input, so it stays as JSON.'));
    if (next) changeTool(target, { draft: next, raw: null });
  }

  return (
    <>
      <form className="tool-form" aria-label={`Call ${tool.name}`} onSubmit={submit}>
        {raw === null ? (
          fields.map((field) => (
            <SchemaField
              key={field.name}
              field={field}
              text={draft.get(field.name) ?? ''}
              error={showsErrors ? faults.get(field.name) : undefined}
              onChange={(text) => changeTool(target, { draft: new Map(draft).set(field.name, text) })}
            />
          ))
        ) : (
          <>
            <textarea
              className="input code"
              aria-label="Input as JSON"
              aria-invalid={Boolean(rawError)}
              spellCheck={false}
              value={raw}
              onChange={(event) => changeTool(target, { raw: event.target.value })}
            />
            {rawError && <Notice severity="error">{rawError}</Notice>}
            <details>
              <summary className="faint">Schema</summary>
              <pre>{JSON.stringify(tool.inputSchema, null, 2)}</pre>
            </details>
          </>
        )}
        <div className="inline wrap">
          <Button variant="primary" type="submit" icon={Play} disabled={outcome === 'calling'}>
            Call
          </Button>
          {outcome === 'calling' && <Button onClick={() => cancelCall(target)}>Cancel</Button>}
          <span className="grow" style={{ minWidth: 'fit-content' }} role="status">
            {typeof outcome === 'string' && <StatusBadge badge={OUTCOME_BADGES[outcome]} />}
          </span>
          <Button variant="quiet" onClick={switchMode}>
            {raw === null ? 'Edit as JSON' : 'Edit as a form'}
          </Button>
        </div>
      </form>
      <CallOutcome state={state} />
    </>
  );
}
