import { type ReactNode, Suspense } from 'react';
import type { Entry } from '../../shared/manifest.ts';
import { Loading } from '../components/Feedback.tsx';
import { Markdown } from '../components/lazy.ts';
import { WithSource } from '../components/SourceView.tsx';
import type { SourceReply } from '../state/source.ts';
import { listFields, listHandlerFields } from './fields.ts';
import './RenderedEntry.css';

/** Parsing more Markdown than this would stall the window. */
const MAX_RENDERED_CHARACTERS = 60_000;

export function Fields({
  fields,
}: {
  fields: readonly { key: string; label: string; text: string; isCode?: boolean }[];
}) {
  if (fields.length === 0) return null;
  return (
    <dl className="entry-fields">
      {fields.map(({ key, label, text, isCode }) => (
        <div key={key}>
          <dt>{label}</dt>
          <dd>{isCode ? <code>{text}</code> : text}</dd>
        </div>
      ))}
    </dl>
  );
}

export function RenderedText({ text }: { text: string }) {
  if (!text) return null;
  return (
    <div className="entry-text stack">
      <Markdown text={text.slice(0, MAX_RENDERED_CHARACTERS)} />
      {text.length > MAX_RENDERED_CHARACTERS && (
        <p className="faint">This is the start of a long text. Source shows all of it.</p>
      )}
    </div>
  );
}

interface RenderedEntryProps {
  entry: Entry;
  source: SourceReply | null;
  text: string;
  /** The children go between the fields and the text. */
  children?: ReactNode;
}

export function RenderedEntry({ entry, source, text, children }: RenderedEntryProps) {
  const body = <RenderedText text={text} />;
  return (
    <>
      <Fields fields={listFields(entry)} />
      {entry.kind === 'hook' &&
        entry.fields.handlers.map((handler, index) => <Fields key={index} fields={listHandlerFields(handler)} />)}
      {children}
      {entry.kind === 'skill' ? (
        <WithSource source={source}>{() => body}</WithSource>
      ) : (
        <Suspense fallback={<Loading />}>{body}</Suspense>
      )}
    </>
  );
}
