import { expect, test, vi } from 'vitest';
import { applyDelta, followSnapshot } from '../../renderer/snapshot/deltas.ts';

const entry = (id) => ({ kind: 'skill', id, key: id, source: { layer: 'global', path: id } });
const snapshot = (sequence, ...ids) => ({
  sequence,
  entries: ids.map(entry),
  diagnostics: [],
  summary: {},
  failure: null,
});
const delta = (sequence, ...ids) => ({ workspaceId: 'w', sequence, changed: ids.map(entry), removedKeys: [] });

function follow(...snapshots) {
  const seen = [];
  const receive = followSnapshot(
    async () => ({ ok: true, value: snapshots.shift() }),
    ({ value }) => seen.push(value.entries.map(({ id }) => id).join('')),
  );
  return { seen, receive };
}

test('a delta keeps the order, and the identity of what it leaves alone', () => {
  const before = snapshot(1, 'b', 'c', 'd');
  const after = applyDelta(before, { ...delta(2, 'a', 'c'), removedKeys: ['d'] });
  expect(after.entries.map(({ id }) => id)).toEqual(['a', 'b', 'c']);
  expect(after.entries[1]).toBe(before.entries[0]);
  expect(after.entries[2]).not.toBe(before.entries[1]);
  expect(after.summary).toBe(before.summary);
});

test('a null part is a change', () => {
  const failure = { message: 'Gone', source: null };
  expect(applyDelta(snapshot(1), { ...delta(2), summary: null, failure })).toMatchObject({ summary: null, failure });
});

test('deltas that overtake the snapshot are applied after it, unless it holds them', async () => {
  const { seen, receive } = follow(snapshot(2, 'a'));
  receive(delta(2, 'x'));
  receive(delta(3, 'b'));
  await vi.waitFor(() => expect(seen).toEqual(['a', 'ab']));
});

test('a gap fetches the snapshot again', async () => {
  const { seen, receive } = follow(snapshot(1, 'a'), snapshot(3, 'a', 'b', 'c'));
  receive(delta(3, 'c'));
  receive(delta(4, 'd'));
  await vi.waitFor(() => expect(seen).toEqual(['a', 'abc', 'abcd']));
});
