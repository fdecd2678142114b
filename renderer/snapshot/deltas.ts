import type { Reply } from '../../shared/ipc.ts';
import { compareEntries } from '../../shared/order.ts';
import type { Delta, Snapshot } from '../../shared/workspace.ts';

function applySplice(list: Snapshot['diagnostics'], change: Delta['diagnostics']): Snapshot['diagnostics'] {
  return change ? list.slice(0, change.start).concat(change.added, list.slice(change.start + change.removed)) : list;
}

/** Whatever the delta leaves alone keeps its identity, so that views need not work it out again. */
export function applyDelta(snapshot: Snapshot, delta: Delta): Snapshot {
  const replaced = new Set([...delta.removedKeys, ...delta.changed.map(({ key }) => key)]);
  return {
    sequence: delta.sequence,
    entries:
      replaced.size === 0
        ? snapshot.entries
        : [...snapshot.entries.filter(({ key }) => !replaced.has(key)), ...delta.changed].sort(compareEntries),
    diagnostics: applySplice(snapshot.diagnostics, delta.diagnostics),
    accepted: delta.accepted ?? snapshot.accepted,
    summary: delta.summary === undefined ? snapshot.summary : delta.summary,
    failure: delta.failure === undefined ? snapshot.failure : delta.failure,
  };
}

/** A snapshot is fetched and then kept current. The returned function takes each delta. */
export function followSnapshot(
  fetchSnapshot: () => Promise<Reply<Snapshot>>,
  publish: (reply: Reply<Snapshot>) => void,
): (delta: Delta) => void {
  let current: Snapshot | null = null;
  /** These deltas overtook the snapshot that is being fetched. The list is null between fetches. */
  let early: Delta[] | null = null;

  async function fetchAfresh() {
    const waiting: Delta[] = [];
    early = waiting;
    const reply = await fetchSnapshot();
    early = null;
    current = reply.ok ? reply.value : null;
    publish(reply);
    waiting.forEach(receive);
  }

  function receive(delta: Delta) {
    if (early) early.push(delta);
    else if (!current || delta.sequence > current.sequence + 1) void fetchAfresh();
    else if (delta.sequence > current.sequence) {
      current = applyDelta(current, delta);
      publish({ ok: true, value: current });
    }
  }

  void fetchAfresh();
  return receive;
}
