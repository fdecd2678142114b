import { expect, onTestFinished, test, vi } from 'vitest';
import { Deadline } from '../../electron/mcp/calls.ts';

test('progress extends a deadline up to its ceiling, and a pause does not count', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const deadline = new Deadline('finish', 1000);
  const report = () => {
    deadline.restart();
    vi.advanceTimersByTime(900);
  };
  for (let reports = 0; reports < 16; reports += 1) report();
  deadline.pause();
  vi.advanceTimersByTime(60_000);
  expect(deadline.signal.aborted).toBe(false);
  report();
  expect(deadline.signal.reason.message).toContain('reported progress, but did not finish within 15 s');
});
