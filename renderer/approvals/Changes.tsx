import { presentableDiff } from '@codemirror/merge';
import { Fragment, useMemo } from 'react';
import { HighlightedEscapes, RevealedText } from '../components/RevealedText.tsx';
import { spellOut } from '../text/spell-out.ts';
import { type Change, keyOfChange } from './disclosures.ts';

const CONTEXT_LENGTH = 100;

type Range = readonly [from: number, to: number];

/** Only what both versions share is shortened; the facts below hold all of it. */
function Unchanged({ text }: { text: string }) {
  if (text.length <= 3 * CONTEXT_LENGTH) return <HighlightedEscapes text={text} />;
  return (
    <>
      <HighlightedEscapes text={text.slice(0, CONTEXT_LENGTH)} />
      <span className="faint"> … </span>
      <HighlightedEscapes text={text.slice(-CONTEXT_LENGTH)} />
    </>
  );
}

function Side({ as: Edit, text, ranges }: { as: 'del' | 'ins'; text: string; ranges: Range[] }) {
  return (
    <div className="change-side code" data-tone={Edit === 'del' ? 'error' : 'good'}>
      <span className="toned" role="img" aria-label={Edit === 'del' ? 'Before' : 'Now'}>
        {Edit === 'del' ? '−' : '+'}
      </span>
      <span className="written">
        {ranges.map(([from, to], index) => (
          <Fragment key={`${from}:${to}`}>
            <Unchanged text={text.slice(ranges[index - 1]?.[1] ?? 0, from)} />
            {to > from && (
              <Edit>
                <HighlightedEscapes text={text.slice(from, to)} />
              </Edit>
            )}
          </Fragment>
        ))}
        <Unchanged text={text.slice(ranges.at(-1)?.[1] ?? 0)} />
      </span>
    </div>
  );
}

function Difference({ change }: { change: Change }) {
  const [before, after] = [spellOut(change.before ?? ''), spellOut(change.after ?? '')];
  const edits = useMemo(() => presentableDiff(before, after, { timeout: 200 }), [before, after]);
  return (
    <>
      {change.before !== null && <Side as="del" text={before} ranges={edits.map(({ fromA, toA }) => [fromA, toA])} />}
      {change.after !== null && <Side as="ins" text={after} ranges={edits.map(({ fromB, toB }) => [fromB, toB])} />}
    </>
  );
}

/** A change in `approved` was accepted for another task a moment ago, and so starts folded. */
export function Changes({ changes, approved }: { changes: readonly Change[]; approved: ReadonlySet<string> }) {
  if (changes.length === 0) return null;
  return (
    <section className="stack" aria-label="Changes">
      <h3>Changed since you approved it</h3>
      <div className="card divided changes">
        {changes.map((change) => {
          const isKnown = approved.has(keyOfChange(change));
          return (
            <details key={change.label} open={!isKnown}>
              <summary>
                <RevealedText text={change.label} />
                <span className="faint">
                  {change.before === null && ' · added'}
                  {change.after === null && ' · removed'}
                  {isKnown && ' · approved for an earlier task'}
                </span>
              </summary>
              <Difference change={change} />
            </details>
          );
        })}
      </div>
    </section>
  );
}
