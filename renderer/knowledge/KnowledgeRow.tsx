import { useEffect } from 'react';
import type { KnowledgeEntry } from '../../shared/knowledge.ts';
import { LayerTag, PathLabel } from '../components/Tags.tsx';
import { addedBy, hasTitle } from './entries.ts';
import { Excerpt, Highlighted } from './Highlighted.tsx';
import { Importance } from './Importance.tsx';

interface Props {
  entry: KnowledgeEntry;
  query: string;
  /** The list is virtual, so a row is drawn only as it nears the screen. */
  onDrawn?: () => void;
}

export function KnowledgeRow({ entry, query, onDrawn }: Props) {
  useEffect(() => onDrawn?.(), [onDrawn]);
  return (
    <>
      <span className="truncate">
        {hasTitle(entry) && (
          <strong className="knowledge-title">
            <Highlighted text={entry.summary} query={query} />{' '}
          </strong>
        )}
        <Excerpt text={entry.text} query={query} />
      </span>
      <Importance value={entry.importance} />
      <span className="inline">
        <LayerTag layer={entry.layer} />
        {entry.path ? <PathLabel path={entry.path} /> : <span className="number">{addedBy(entry)}</span>}
      </span>
      <span className="number truncate">
        <Highlighted text={entry.topics.join(' · ')} query={query} />
      </span>
    </>
  );
}
