import { useMemo, useState } from 'react';
import { countOf } from '../text/format.ts';
import { spellOut, summarize } from '../text/spell-out.ts';

/** In a text that has been spelt out, the names of invisible characters stand out from the rest. */
export function HighlightedEscapes({ text }: { text: string }) {
  return text.split(/(⟦[^⟦⟧]{1,30}⟧)/).map((part, index) => (index % 2 === 1 ? <mark key={index}>{part}</mark> : part));
}

/** A stranger's text is shown with nothing hidden. */
export function RevealedText({ text }: { text: string }) {
  return text === '' ? <em className="faint">empty</em> : <HighlightedEscapes text={spellOut(text)} />;
}

export function CollapsibleText({ text }: { text: string }) {
  const [expanded, setExpanded] = useState(false);
  const { start, more } = useMemo(() => summarize(spellOut(text)), [text]);
  if (more === 0) return <RevealedText text={text} />;
  return (
    <>
      {expanded ? <RevealedText text={text} /> : <HighlightedEscapes text={`${start}…`} />}
      <button type="button" className="text-button" aria-expanded={expanded} onClick={() => setExpanded(!expanded)}>
        {expanded ? 'Show less' : `Show ${countOf(more, 'more character')}`}
      </button>
    </>
  );
}

/** A long text is cut where there is no room for a button, and says by how much. */
export function ShortenedText({ text }: { text: string }) {
  const { start, more } = useMemo(() => summarize(spellOut(text)), [text]);
  return <HighlightedEscapes text={more === 0 ? start : `${start}⟦${countOf(more, 'more character')}⟧`} />;
}
