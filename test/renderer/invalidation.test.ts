import { setImmediate as settled } from 'node:timers/promises';
import { onlineManager, QueryObserver } from '@tanstack/react-query';
import { expect, onTestFinished, test } from 'vitest';
import { invalidateAfter, queryClient } from '../../renderer/state/invalidation.ts';

/** The helper shows a request as a component does, and lets the test answer each fetch when it likes. */
function show(name, meta?) {
  const fetches = [];
  const queryFn = () => new Promise((resolve) => fetches.push(resolve));
  const observer = new QueryObserver(queryClient, { queryKey: [name, {}, crypto.randomUUID()], queryFn, meta });
  onTestFinished(observer.subscribe(() => {}));
  async function answer(value) {
    fetches.at(-1)(value);
    await settled();
  }
  return { fetches, answer, shown: () => observer.getCurrentResult().data };
}

test('a change during the first fetch is not lost, and a stream of changes starves nothing', async () => {
  const tasks = show('tasks.list');
  for (const round of [1, 2, 3]) {
    for (let changes = 0; changes < 5; changes += 1) {
      invalidateAfter('tasks.changed');
      await settled();
    }
    expect(tasks.fetches).toHaveLength(round);
    await tasks.answer(round);
    expect(tasks.shown()).toBe(round);
  }
  await tasks.answer('last');
  expect([tasks.shown(), tasks.fetches.length]).toEqual(['last', 4]);
});

test('a change leaves a frozen answer and an unrelated one alone', async () => {
  const queries = [show('source.read'), show('source.read', { isFrozen: true }), show('tasks.list')];
  for (const query of queries) await query.answer('first');
  invalidateAfter('snapshot changed');
  await settled();
  expect(queries.map(({ fetches }) => fetches.length)).toEqual([2, 1, 1]);
});

test('the main process is asked while the machine is offline', async () => {
  onlineManager.setOnline(false);
  onTestFinished(() => onlineManager.setOnline(true));
  const tasks = show('tasks.list');
  await tasks.answer('listed');
  expect(tasks.shown()).toBe('listed');
});

test("Other tools follows a change to a tool's files", async () => {
  const matrix = show('sync.matrix');
  await matrix.answer('before');
  invalidateAfter('tools.changed');
  await settled();
  expect(matrix.fetches).toHaveLength(2);
});
