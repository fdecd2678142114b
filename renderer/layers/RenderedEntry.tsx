import { lazy, Suspense } from 'react';
import type { Entry } from '../../shared/manifest.ts';
import { Loading } from '../components/Feedback.tsx';
import { Markdown } from '../components/lazy.ts';
import { WithSource } from '../components/SourceView.tsx';
import { useApp } from '../state/app.ts';
import type { SourceReply } from '../state/source.ts';
import { listFields } from './fields.ts';
import './RenderedEntry.css';

const SkillInOtherTools = lazy(() => import('./SkillInOtherTools.tsx'));

/** Parsing more Markdown than this would stall the window. */
const MAX_RENDERED_CHARACTERS = 60_000;

export function RenderedEntry({ entry, source, text }: { entry: Entry; source: SourceReply | null; text: string }) {
  const workspaceId = useApp((app) => app.activeId);
  const fields = listFields(entry);
  const body = text && (
    <div className="entry-text stack">
      <Markdown text={text.slice(0, MAX_RENDERED_CHARACTERS)} />
      {text.length > MAX_RENDERED_CHARACTERS && (
        <p className="faint">This is the start of a long text. Source shows all of it.</p>
      )}
    </div>
  );
  return (
    <>
      {fields.length > 0 && (
        <dl className="entry-fields">
          {fields.map(({ key, label, text: value }) => (
            <div key={key}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      )}
      {entry.kind === 'skill' && (
        <div className="entry-other-tools">
          <Suspense>
            <SkillInOtherTools workspaceId={workspaceId} entryKey={entry.key} />
          </Suspense>
        </div>
      )}
      {entry.kind === 'skill' ? (
        <WithSource source={source}>{() => body}</WithSource>
      ) : (
        <Suspense fallback={<Loading />}>{body}</Suspense>
      )}
    </>
  );
}
