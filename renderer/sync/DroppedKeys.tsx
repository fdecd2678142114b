export const describeDropped = (keys: readonly string[]) => `Not carried: ${keys.join(', ')}`;

export function DroppedKeys({ keys }: { keys: readonly string[] }) {
  if (keys.length === 0) return null;
  return (
    <p className="toned" data-tone="warning">
      {describeDropped(keys)}
    </p>
  );
}
