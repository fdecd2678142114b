import { type ReactNode, useId, useState } from 'react';
import { create } from 'zustand';
import { capitalize } from '../../shared/count.ts';
import type { WritableLayer } from '../../shared/editing.ts';
import { type FormField, KIND_IDS, KINDS, type Kind } from '../../shared/kinds.ts';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { FormDialog } from '../components/FormDialog.tsx';
import { Select } from '../components/Inputs.tsx';
import { rowKeyOf, writableLayers } from '../snapshot/entries.ts';
import { closePanel } from '../state/editing.ts';
import { showView, useNavigation } from '../state/navigation.ts';
import { proposeEdit } from '../state/plans.ts';
import { useSnapshot } from '../state/workspace.ts';
import './CreateDialog.css';

const KIND_OPTIONS = KIND_IDS.map((value) => ({ value, label: capitalize(KINDS[value].noun) }));
const LAYER_CHOICES: Record<WritableLayer, string> = { workspace: 'This workspace', global: 'Global: every workspace' };

/** What was typed outlasts the dialog, so that a stray Escape loses nothing. */
const useDrafts = create<Partial<Record<Kind, Record<string, string>>>>(() => ({}));

interface RowProps {
  label: string;
  hint?: string;
  children: (names: { id: string; 'aria-describedby'?: string }) => ReactNode;
}

function Row({ label, hint, children }: RowProps) {
  const id = useId();
  return (
    <div className="create-row">
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': hint && `${id}-hint` })}
      {hint && <p id={`${id}-hint`}>{hint}</p>}
    </div>
  );
}

function Field({ field, value, onChange }: { field: FormField; value: string; onChange: (value: string) => void }) {
  const { label, hint, control, isRequired } = field;
  const Input = control === 'line' ? 'input' : 'textarea';
  return (
    <Row label={label} hint={hint}>
      {(names) =>
        typeof control === 'string' ? (
          <Input
            {...names}
            className="input"
            data-control={control}
            placeholder={isRequired ? undefined : 'Optional'}
            required={isRequired}
            spellCheck={control === 'text'}
            value={value}
            onChange={(event) => onChange(event.target.value)}
          />
        ) : (
          <Select {...names} options={control.map((one) => ({ value: one, label: one }))} {...{ value, onChange }} />
        )
      }
    </Row>
  );
}

export default function CreateDialog({ workspaceId, kind: firstKind = 'skill' }: { workspaceId: string; kind?: Kind }) {
  const [kind, setKind] = useState(firstKind);
  const [chosenLayer, setLayer] = useState<WritableLayer>();
  const layers = writableLayers(useSnapshot()?.summary?.roots ?? [], kind);
  const layer = layers.find((one) => one === chosenLayer) ?? layers[0];
  const draft = useDrafts((drafts) => drafts[kind]);
  const fields = KINDS[kind].form;
  const values = Object.fromEntries(fields.map(({ name, initial = '' }) => [name, draft?.[name] ?? initial]));

  async function submit() {
    if (!layer || !(await proposeEdit({ type: 'create', kind, layer, values }, workspaceId))) return;
    closePanel();
    useDrafts.setState({ [kind]: undefined });
    const entryKey = rowKeyOf({ kind, id: values.id?.trim().toLowerCase() ?? kind });
    showView(kind === 'mcp-server' && useNavigation.getState().view === 'servers' ? 'servers' : 'layers', { entryKey });
  }

  return (
    <FormDialog
      title={`New ${KINDS[kind].noun}`}
      onClose={closePanel}
      onSubmit={submit}
      footer={
        <div className="inline">
          <Button onClick={closePanel}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={!layer}>
            Create…
          </Button>
        </div>
      }
    >
      <Row label="Kind">
        {(names) => <Select {...names} data-first options={KIND_OPTIONS} value={kind} onChange={setKind} />}
      </Row>
      {layer ? (
        <Row label="Where">
          {(names) => (
            <Select
              {...names}
              options={layers.map((value) => ({ value, label: LAYER_CHOICES[value] }))}
              value={layer}
              onChange={setLayer}
            />
          )}
        </Row>
      ) : (
        <Notice severity="warning">No layer can hold this. Open a workspace, or turn its layer on in Settings.</Notice>
      )}
      {fields.map((field) => (
        <Field
          key={`${kind}:${field.name}`}
          field={field}
          value={values[field.name] ?? ''}
          onChange={(value) => useDrafts.setState({ [kind]: { ...draft, [field.name]: value } })}
        />
      ))}
    </FormDialog>
  );
}
