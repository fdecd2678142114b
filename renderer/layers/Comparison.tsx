import { Fragment, Suspense } from 'react';
import type { Comparison as Compared } from '../../shared/comparison.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import type { Entry } from '../../shared/manifest.ts';
import { Loading, LoadingOrError } from '../components/Feedback.tsx';
import { CodeView } from '../components/lazy.ts';
import { PagedList } from '../components/PagedList.tsx';
import { LayerTag } from '../components/Tags.tsx';
import { useApp } from '../state/app.ts';
import { useReply } from '../state/queries.ts';
import './Comparison.css';

const RESOURCE_STATES: Record<Compared['resources'][number]['state'], string> = {
  added: 'Only in +',
  removed: 'Only in −',
  changed: 'Differs',
  unread: 'Not compared',
};

function describeComparison({ texts, resources, isWhole }: Compared): string | null {
  const same = texts.filter(({ isSame }) => isSame).map(({ name }) => name);
  if (texts.some(({ isSame, before, after }) => !isSame && before === after)) return 'They differ in a masked value.';
  if (same.length === 0) return null;
  if (!isWhole) return 'The settings that Dotdeck reads are the same.';
  if (same.length === texts.length && resources.length === 0) return 'The two are the same.';
  const isKnown = same.length < texts.length || resources.some(({ state }) => state !== 'unread');
  return `${isKnown ? 'They differ, but not' : 'There is no difference'} in ${same.join(' or ')}.`;
}

function Differences({ compared }: { compared: Compared }) {
  const { texts, resources } = compared;
  const verdict = describeComparison(compared);
  const differing = texts.filter(({ isSame }) => !isSame);
  const shown = differing.length + resources.length > 0 ? differing : texts.slice(0, 1);
  return (
    <Suspense fallback={<Loading />}>
      {verdict && <p className="comparison-key faint">{verdict}</p>}
      {resources.length > 0 && (
        <div className="comparison-resources">
          <PagedList rows={resources}>
            {({ name, state }) => (
              <>
                <code className="grow truncate">{revealInvisible(name)}</code>
                <span className="number">{RESOURCE_STATES[state]}</span>
              </>
            )}
          </PagedList>
        </div>
      )}
      {shown.map(({ name, before, after }) => (
        <Fragment key={name}>
          {texts.length + resources.length > 1 && (
            <p className="comparison-key">
              <code>{name}</code>
            </p>
          )}
          <CodeView text={after} original={before} fileName={name} label="Comparison" />
        </Fragment>
      ))}
    </Suspense>
  );
}

export function Comparison({ from, to }: { from: Entry; to: Entry }) {
  const workspaceId = useApp((app) => app.activeId);
  const reply = useReply('source.compare', { workspaceId, from: from.key, to: to.key });
  return (
    <>
      <p className="comparison-key">
        <code>−</code> <LayerTag layer={from.source.layer} /> <code>+</code> <LayerTag layer={to.source.layer} />
      </p>
      {reply?.ok ? <Differences compared={reply.value} /> : <LoadingOrError reply={reply} />}
    </>
  );
}
