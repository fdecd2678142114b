import { useState } from 'react';
import { create } from 'zustand';
import { capitalize } from '../../shared/count.ts';
import type { WritableLayer } from '../../shared/editing.ts';
import { type FormField, KIND_IDS, KINDS, type Kind } from '../../shared/kinds.ts';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { FormDialog } from '../components/FormDialog.tsx';
import { type Option, Select } from '../components/Inputs.tsx';
import { rowKeyOf, writableLayers } from '../snapshot/entries.ts';
import { type Creatable, closePanel } from '../state/editing.ts';
import { showView, useNavigation } from '../state/navigation.ts';
import { proposeEdit } from '../state/plans.ts';
import { useSnapshot } from '../state/workspace.ts';
import { type CreateForm, Row } from './create-form.tsx';
import { useSkillFromGit } from './useSkillFromGit.tsx';
import './CreateDialog.css';

const KIND_OPTIONS = KIND_IDS.flatMap((value): Option<Creatable>[] => [
  { value, label: capitalize(KINDS[value].noun) },
  ...(value === 'skill' ? [{ value: 'skill-from-git', label: 'Skill from git' } as const] : []),
]);
const LAYER_CHOICES: Record<WritableLayer, string> = { workspace: 'This workspace', global: 'Global: every workspace' };

/** What was typed outlasts the dialog, so that a stray Escape loses nothing. */
const useDrafts = create<Partial<Record<Kind, Record<string, string>>>>(() => ({}));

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

function useEntryForm(workspaceId: string, kind: Kind, layer: WritableLayer | undefined): CreateForm {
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

  return {
    title: `New ${KINDS[kind].noun}`,
    submit,
    fields: fields.map((field) => (
      <Field
        key={`${kind}:${field.name}`}
        field={field}
        value={values[field.name] ?? ''}
        onChange={(value) => useDrafts.setState({ [kind]: { ...draft, [field.name]: value } })}
      />
    )),
    footer: (
      <div className="inline">
        <Button onClick={closePanel}>Cancel</Button>
        <Button type="submit" variant="primary" disabled={!layer}>
          Create…
        </Button>
      </div>
    ),
  };
}

export default function CreateDialog({
  workspaceId,
  kind: first = 'skill',
}: {
  workspaceId: string;
  kind?: Creatable;
}) {
  const [chosen, setChosen] = useState(first);
  const kind = chosen === 'skill-from-git' ? 'skill' : chosen;
  const [chosenLayer, setLayer] = useState<WritableLayer>();
  const layers = writableLayers(useSnapshot()?.summary?.roots ?? [], kind);
  const layer = layers.find((one) => one === chosenLayer) ?? layers[0];
  const [entry, fromGit] = [useEntryForm(workspaceId, kind, layer), useSkillFromGit(workspaceId, layer)];
  const { title, fields, step, isDirty, footer, submit } = chosen === kind ? entry : fromGit;

  return (
    <FormDialog title={title} isDirty={isDirty} onClose={closePanel} onSubmit={submit} footer={footer}>
      {step ?? (
        <fieldset className="create-rows" disabled={fromGit.isFetching}>
          <Row label="Kind">
            {(names) => (
              <Select
                {...names}
                data-first={first !== 'skill-from-git' || undefined}
                options={KIND_OPTIONS}
                value={chosen}
                onChange={setChosen}
              />
            )}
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
            <Notice severity="warning">
              No layer can hold this. Open a workspace, or turn its layer on in Settings.
            </Notice>
          )}
          {fields}
        </fieldset>
      )}
    </FormDialog>
  );
}
