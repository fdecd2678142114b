import type { Page } from '@playwright/test';
import type { Sample } from './measure.ts';

/** Chromium's own trace gives the longest task on the page's main thread. */
export async function longestTaskDuring(page: Page, work: () => Promise<unknown>): Promise<Sample> {
  const session = await page.context().newCDPSession(page);
  const events = [];
  session.on('Tracing.dataCollected', ({ value }) => events.push(...value));
  const includedCategories = ['disabled-by-default-devtools.timeline', 'blink.user_timing'];
  await session.send('Tracing.start', { traceConfig: { includedCategories, excludedCategories: ['*'] } });
  await page.evaluate(() => void performance.mark('main-thread'));
  await work();
  await Promise.all([
    new Promise((resolve) => session.once('Tracing.tracingComplete', resolve)),
    session.send('Tracing.end'),
  ]);
  await session.detach();

  const { pid, tid } = events.find(({ name }) => name === 'main-thread');
  const tasks = events.filter((event) => event.name === 'RunTask' && event.pid === pid && event.tid === tid);
  if (tasks.length === 0) throw new Error('The trace holds no task.');
  return { ms: tasks.reduce((longest, { dur = 0 }) => Math.max(longest, dur), 0) / 1000 };
}
