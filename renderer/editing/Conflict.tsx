import { useMemo, useState } from 'react';
import { revealInvisible } from '../../shared/invisible.ts';
import {
  type Choice,
  isConflict,
  type MergeConflict,
  type MergePart,
  mergedText,
  mergeEdits,
} from '../../shared/merge-edits.ts';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { countOf } from '../text/format.ts';
import { ConflictChoices } from './ConflictChoices.tsx';
import './Conflict.css';

const CONTEXT_LINES = 2;
const CHOICES: [Choice, string][] = [
  ['mine', 'Keep mine'],
  ['theirs', "Keep the file's"],
  ['both', 'Keep both'],
];

interface PlacedConflict {
  /** The key holds both sides, so that a choice lapses when either changes. */
  key: string;
  /** The context is the lines above the conflict. */
  context: string[];
}

function placeConflicts(parts: readonly MergePart[]): Map<MergeConflict, PlacedConflict> {
  const placed = new Map<MergeConflict, PlacedConflict>();
  let context: string[] = [];
  for (const part of parts) {
    if (isConflict(part)) placed.set(part, { key: JSON.stringify([placed.size, part]), context });
    context = isConflict(part) ? [] : context.concat(part.slice(-CONTEXT_LINES)).slice(-CONTEXT_LINES);
  }
  return placed;
}

function Side({ name, context, lines }: { name: string; context: string[]; lines: string[] }) {
  return (
    <figure aria-label={name}>
      <figcaption className="number">{name}</figcaption>
      <pre>
        {context.map((line) => `${revealInvisible(line)}\n`).join('')}
        <mark>{lines.length > 0 ? lines.map(revealInvisible).join('\n') : <i>No lines</i>}</mark>
      </pre>
    </figure>
  );
}

interface ConflictProps {
  path: string;
  base: string;
  mine: string;
  theirs: string;
  /** Editing goes on from the file as it is now, with this text in the editor. */
  onResolve: (text: string) => void;
}

export function Conflict({ path, base, mine, theirs, onResolve }: ConflictProps) {
  const parts = useMemo(() => mergeEdits(path, base, mine, theirs), [path, base, mine, theirs]);
  const conflicts = useMemo(() => placeConflicts(parts), [parts]);
  const [choices, setChoices] = useState<ReadonlyMap<string | undefined, Choice>>(new Map());
  const merged = mergedText(path, parts, (conflict) => choices.get(conflicts.get(conflict)?.key));
  return (
    <>
      <Notice
        severity="warning"
        actions={
          <>
            <Button onClick={() => onResolve(theirs)}>Discard my edits</Button>
            <Button variant="primary" disabled={merged === null} onClick={() => merged !== null && onResolve(merged)}>
              {conflicts.size > 0 ? 'Merge' : 'Reload and keep my edits'}
            </Button>
          </>
        }
      >
        <strong>The file changed on disk.</strong>{' '}
        {conflicts.size > 0
          ? `Your edits conflict with it in ${countOf(conflicts.size, 'place')}. Choose what to keep there; the rest is merged.`
          : 'Your edits are still here, and fit into the new text.'}
      </Notice>
      {conflicts.size > 0 && (
        <div className="conflicts divided">
          {[...conflicts].map(([conflict, { key, context }], index) => (
            <section key={key} className="conflict" aria-label={`Conflict ${index + 1}`}>
              <Side name="Mine" context={context} lines={conflict.mine} />
              <Side name="In the file" context={context} lines={conflict.theirs} />
              <ConflictChoices
                options={CHOICES}
                chosen={choices.get(key)}
                onChoose={(choice) => setChoices(new Map(choices).set(key, choice))}
              />
            </section>
          ))}
        </div>
      )}
    </>
  );
}
