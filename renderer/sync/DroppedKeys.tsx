import { countOf } from '../text/format.ts';

export const describeDropped = (keys: readonly string[]) => `${countOf(keys.length, 'key')} not carried`;

export function DroppedKeys({ keys }: { keys: readonly string[] }) {
  if (keys.length === 0) return null;
  return (
    <p className="toned" data-tone="warning">
      {describeDropped(keys)}: <code>{keys.join(', ')}</code>
    </p>
  );
}
