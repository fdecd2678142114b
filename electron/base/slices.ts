// Long work runs in slices of a few milliseconds, so that the app stays responsive.
import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 6;

/** The iterator runs to its end while the process also answers other work. The result is what the iterator returns. */
export async function runInSlices<Result>(steps: Iterator<unknown, Result>): Promise<Result> {
  let sliceEnd = performance.now() + SLICE_MS;
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    if (performance.now() < sliceEnd) continue;
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
  }
}

export async function forEachInSlices<T>(items: Iterable<T>, work: (item: T) => void): Promise<void> {
  function* steps() {
    for (const item of items) yield work(item);
  }
  await runInSlices(steps());
}

export async function flatMapInSlices<T, R>(items: Iterable<T>, work: (item: T) => R[]): Promise<R[]> {
  const results: R[] = [];
  await forEachInSlices(items, (item) => results.push(...work(item)));
  return results;
}

export function runToEnd<Result>(steps: Iterator<unknown, Result>): Result {
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}
