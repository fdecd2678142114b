import { Plus } from 'lucide-react';
import { useState } from 'react';
import { type KnowledgeEntry, newKnowledgeSchema } from '../../shared/knowledge.ts';
import type { Workspace } from '../../shared/workspace.ts';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { Field } from '../components/Field.tsx';
import { FormDialog } from '../components/FormDialog.tsx';
import { Select } from '../components/Inputs.tsx';
import { request } from '../state/bridge.ts';
import { useNavigation } from '../state/navigation.ts';
import { IMPORTANCE_LEVELS } from './entries.ts';

const BLANK = { text: '', summary: '', topics: '', importance: '0.5' };
const IMPORTANCE_OPTIONS = IMPORTANCE_LEVELS.map(({ score, label }) => ({ value: String(score), label }));
const LIMITS: Record<string, string> = {
  text: 'The text may be up to 100,000 characters long.',
  summary: 'The title may be up to 500 characters long.',
  topics: 'An entry takes up to 50 topics, each of up to 100 characters.',
};

/** The draft outlasts the dialog, so that a stray Escape loses nothing. */
export function AddEntry({ workspace, onAdded }: { workspace: Workspace; onAdded: (entry: KnowledgeEntry) => void }) {
  const [isOpen, setOpen] = useState(() => useNavigation.getState().target.startsNew ?? false);
  const [isSaving, setSaving] = useState(false);
  const [draft, setDraft] = useState(BLANK);
  const [problem, setProblem] = useState<string>();
  const field = (name: keyof typeof BLANK) => ({
    className: 'input',
    value: draft[name],
    onChange: ({ target }: { target: { value: string } }) => setDraft({ ...draft, [name]: target.value }),
  });

  async function save() {
    const topics = draft.topics.split(/[,，、]/).filter((topic) => topic.trim());
    const { data: entry, error } = newKnowledgeSchema.safeParse({
      ...draft,
      topics,
      importance: Number(draft.importance),
    });
    if (error) return setProblem(LIMITS[String(error.issues[0]?.path[0])]);
    setSaving(true);
    const reply = await request('knowledge.add', { workspaceId: workspace.id, entry });
    setSaving(false);
    setProblem(reply.ok ? undefined : reply.message);
    if (!reply.ok) return;
    setOpen(false);
    setDraft(BLANK);
    onAdded(reply.value);
  }

  const footer = (
    <>
      {problem && <Notice severity="error">{problem}</Notice>}
      <div className="inline">
        <Button onClick={() => setOpen(false)}>Cancel</Button>
        <Button type="submit" variant="primary" disabled={isSaving || !draft.text.trim()}>
          Add
        </Button>
      </div>
    </>
  );

  return (
    <>
      <Button icon={Plus} onClick={() => setOpen(true)}>
        Add entry…
      </Button>
      {isOpen && (
        <FormDialog isNarrow title="Add to knowledge" onClose={() => setOpen(false)} onSubmit={save} footer={footer}>
          <p className="faint">
            The agent will find it in {workspace.path ? workspace.name : 'every workspace'}. It is kept on this
            computer, not in a file that you share.
          </p>
          <Field label="Text">
            <textarea {...field('text')} data-first placeholder="A fact, a decision or a preference" />
          </Field>
          <Field label="Title">
            <input {...field('summary')} placeholder="Optional" />
          </Field>
          <div className="field-pair">
            <Field label="Topics">
              <input {...field('topics')} placeholder="Separated by commas" />
            </Field>
            <Field label="Importance">
              <Select
                options={IMPORTANCE_OPTIONS}
                value={draft.importance}
                onChange={(importance) => setDraft({ ...draft, importance })}
              />
            </Field>
          </div>
        </FormDialog>
      )}
    </>
  );
}
