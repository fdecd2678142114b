export function DroppedKeys({ keys }: { keys: readonly string[] }) {
  if (keys.length === 0) return null;
  return (
    <p className="toned" data-tone="warning">
      Does not carry over: <code>{keys.join(', ')}</code>
    </p>
  );
}
