import type { Task } from '../../shared/tasks.ts';
import { formatTime } from '../text/time.ts';
import { RUN_BADGES } from './badges.ts';

/** The oldest run comes first, so that the latest is at the end. */
export function OutcomeStrip({ runs }: { runs: Task['recent'] }) {
  if (runs.length === 0) return null;
  const inOrder = runs.toReversed();
  const label = `Recent runs: ${inOrder.map(({ status }) => RUN_BADGES[status].label).join(', ')}`;
  return (
    <span className="outcome-strip" role="img" aria-label={label}>
      {inOrder.map(({ id, status, startedAt }) => {
        const { label, icon: Icon, tone } = RUN_BADGES[status];
        return (
          <span key={id} className="toned" data-tone={tone} title={`${label}, ${formatTime(startedAt)}`}>
            <Icon />
          </span>
        );
      })}
    </span>
  );
}
