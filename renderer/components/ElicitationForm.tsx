import { ExternalLink, MessageCircleQuestion } from 'lucide-react';
import { type FormEvent, type MouseEvent, type ReactNode, useId, useState } from 'react';
import { create } from 'zustand';
import { revealInvisible } from '../../shared/invisible.ts';
import { type Draft, fieldsOf, readDraft, toText } from '../../shared/schema-form.ts';
import { describeWish, type Elicitation, type ElicitationAnswer } from '../../shared/servers.ts';
import { perform } from '../state/bridge.ts';
import { Button } from './Button.tsx';
import { SchemaField } from './SchemaField.tsx';
import './Question.css';
import './ElicitationForm.css';

type Asked<Mode> = { request: Extract<Elicitation, { mode: Mode }> };

/** What was typed outlasts a look at another view. */
const useDrafts = create<Record<string, Draft | undefined>>(() => ({}));

function answer({ id }: Elicitation, given: ElicitationAnswer): void {
  void perform('mcp.answer', { id, answer: given }).then(() => useDrafts.setState({ [id]: undefined }));
}

/** The second half of a double click on the question before would answer this one unseen. */
function ignoreSecondClick(event: MouseEvent) {
  if (event.detail <= 1) return;
  event.preventDefault();
  event.stopPropagation();
}

interface FrameProps {
  request: Elicitation;
  accept: ReactNode;
  onSubmit?: (event: FormEvent) => void;
  children: ReactNode;
}

function Frame({ request, accept, onSubmit, children }: FrameProps) {
  const headingId = useId();
  return (
    <form className="question stack" aria-labelledby={headingId} onSubmit={onSubmit}>
      <div className="inline">
        <MessageCircleQuestion className="toned" data-tone="warning" />
        <h2 id={headingId} className="grow">
          <span role="status">{revealInvisible(describeWish(request))}</span>
        </h2>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <div className="question-fields stack" tabIndex={0}>
        <p className="question-message">{revealInvisible(request.message)}</p>
        {children}
      </div>
      <div className="inline wrap question-answers" onClickCapture={ignoreSecondClick}>
        {accept}
        <Button onClick={() => answer(request, { action: 'decline' })}>Decline</Button>
        <Button variant="quiet" onClick={() => answer(request, { action: 'cancel' })}>
          Dismiss
        </Button>
      </div>
    </form>
  );
}

function Fields({ request }: Asked<'form'>) {
  const fields = fieldsOf(request.schema);
  const draft =
    useDrafts((drafts) => drafts[request.id]) ??
    new Map(
      fields.flatMap((field) => (field.initial === undefined ? [] : [[field.name, toText(field, field.initial)]])),
    );
  const [showsErrors, setShowsErrors] = useState(false);
  const { input, faults } = readDraft(fields, draft, false);

  function submit(event: FormEvent) {
    event.preventDefault();
    setShowsErrors(true);
    if (faults.size === 0) return answer(request, { action: 'accept', content: input });
    const field =
      event.currentTarget.querySelectorAll('.schema-field')[fields.findIndex(({ name }) => faults.has(name))];
    field?.querySelector<HTMLElement>('input, select, textarea')?.focus();
    field?.scrollIntoView({ block: 'nearest' });
  }

  const accept = (
    <Button variant="primary" type="submit">
      {fields.length > 0 ? 'Submit' : 'Accept'}
    </Button>
  );
  return (
    <Frame request={request} accept={accept} onSubmit={submit}>
      {fields.map((field) => (
        <SchemaField
          key={field.name}
          isQuestion
          field={field}
          text={draft.get(field.name) ?? ''}
          error={showsErrors ? faults.get(field.name) : undefined}
          onChange={(text) => useDrafts.setState({ [request.id]: new Map(draft).set(field.name, text) })}
        />
      ))}
    </Frame>
  );
}

function Page({ request }: Asked<'url'>) {
  const { url, isRequired } = request;
  const [hasOpened, setOpened] = useState(false);
  async function open() {
    await perform('app.openLink', { url });
    if (isRequired) setOpened(true);
    else answer(request, { action: 'accept' });
  }
  const accept = (
    <>
      <Button variant={hasOpened ? undefined : 'primary'} icon={ExternalLink} onClick={open}>
        Open {new URL(url).host}
      </Button>
      {isRequired && (
        <Button variant={hasOpened ? 'primary' : undefined} onClick={() => answer(request, { action: 'accept' })}>
          Done, try again
        </Button>
      )}
    </>
  );
  return (
    <Frame request={request} accept={accept}>
      <p className="code question-message">{url}</p>
    </Frame>
  );
}

/** The form answers a server's request for input. Nothing is opened or sent until the user says so. */
export function ElicitationForm({ request }: { request: Elicitation }) {
  return request.mode === 'url' ? (
    <Page key={request.id} request={request} />
  ) : (
    <Fields key={request.id} request={request} />
  );
}
