import { Fragment, memo } from 'react';
import { findMatches } from '../../shared/search-terms.ts';

/** The limit is more than a person would read, and few enough to draw at once. */
const MAX_MARKS = 500;
const EXCERPT_LEAD = 30;
const EXCERPT_LENGTH = 240;

interface Props {
  text: string;
  query: string;
}

export const Highlighted = memo(function Highlighted({ text, query }: Props) {
  const matches = findMatches(text, query, MAX_MARKS);
  return (
    <>
      {matches.map(({ start, end }, index) => (
        <Fragment key={start}>
          {text.slice(matches[index - 1]?.end ?? 0, start)}
          <mark className="knowledge-match">{text.slice(start, end)}</mark>
        </Fragment>
      ))}
      {text.slice(matches.at(-1)?.end ?? 0)}
    </>
  );
});

/** An excerpt is a line's worth of the text, from a little before its first match. */
export const Excerpt = memo(function Excerpt({ text, query }: Props) {
  const match = findMatches(text, query, 1)[0]?.start ?? 0;
  const lead = match > 2 * EXCERPT_LEAD ? match - EXCERPT_LEAD : 0;
  const start = lead && lead + text.slice(lead, match).search(/\s/) + 1;
  const line = text.slice(start, start + EXCERPT_LENGTH).replace(/^\p{Cs}/u, '');
  return <Highlighted text={start > 0 ? `…${line}` : line} query={query} />;
});
