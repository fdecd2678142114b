// Problems always says how many findings are accepted, and lists them in place of the others when asked.
import { Check } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { joinSameFaults } from '../../shared/problem-groups.ts';
import type { Snapshot } from '../../shared/workspace.ts';
import { countOf } from '../text/format.ts';
import './AcceptedList.css';

interface AcceptedList {
  count: number;
  isShown: boolean;
  show: (isShown: boolean) => void;
}

/** The view opens on the accepted findings if it was sent to one, and leaves them when the last has gone. */
export function useAcceptedList({ accepted }: Snapshot, first: Diagnostic | undefined): AcceptedList {
  const [isShown, show] = useState(Boolean(first?.accepted));
  const count = useMemo(() => joinSameFaults(accepted).length, [accepted]);
  if (isShown && count === 0) show(false);
  return { count, isShown, show };
}

export function AcceptedBar({ count, isShown, show }: AcceptedList) {
  if (count === 0) return null;
  return (
    <div className="accepted-bar inline" data-shown={isShown}>
      <Check />
      <span className="truncate">
        {isShown
          ? `Showing ${countOf(count, 'accepted finding')}.`
          : `This workspace accepts ${countOf(count, 'finding')}.`}
      </span>
      <button type="button" className="text-button" onClick={() => show(!isShown)}>
        {isShown ? 'Back to the problems' : 'Show accepted'}
      </button>
    </div>
  );
}
