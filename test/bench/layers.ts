import type { Page } from '@playwright/test';
import { launchApp } from '../e2e/support/launch.ts';
import type { Files } from '../support/world.ts';
import { prepareDesktop } from './support/desktop.ts';
import { longestTaskDuring } from './support/long-tasks.ts';
import type { Benchmark } from './support/measure.ts';
import { generateSkills } from './support/skills.ts';

const COUNT = 10_000;
const LOAD = "Main's slowest answer while the workspace loads";
const SEARCH = "The renderer's longest task in a search";
const SCROLL = "The renderer's longest task in a scroll";

/**
 * This function runs in the page. It opens the workspace, and asks for the app's state without pause until the snapshot
 * has been sent.
 */
async function slowestAnswer(workspaceId: string): Promise<number> {
  const { request } = window.dotdeck;
  let [slowest, isLoaded] = [0, false];
  const loading = request('workspace.activate', { workspaceId })
    .then(() => request('tasks.list', { workspaceId }))
    // Watching starts, and the folders are checked once more, just after the first reading.
    .then(() => new Promise((resolve) => setTimeout(resolve, 2000)))
    .finally(() => (isLoaded = true));
  while (!isLoaded) {
    const start = performance.now();
    await request('app.state', undefined);
    slowest = Math.max(slowest, performance.now() - start);
    await new Promise((resolve) => setTimeout(resolve, 2));
  }
  await loading;
  return slowest;
}

async function showAllRows(page: Page) {
  await page.keyboard.press('ControlOrMeta+2');
  await page.locator(`[role=treegrid][aria-rowcount="${COUNT + 2}"]`).waitFor();
  await page.waitForTimeout(1000);
}

const windowOn = (title: string, files: Files): Benchmark => ({
  title,
  repeats: 5,
  async prepare(world, onEnd) {
    await prepareDesktop(onEnd);
    generateSkills(world, COUNT);
    world.write(files);
    const { page, close } = await launchApp(world, { workspace: world.ws }, []);
    onEnd(close);
    await page.getByRole('navigation').waitFor();
    return {
      async [LOAD]() {
        // This view has little to draw, since the page times the answers and it is the main process that is measured.
        await page.keyboard.press('ControlOrMeta+4');
        await page.evaluate((workspaceId) => window.dotdeck.request('workspace.close', { workspaceId }), world.ws);
        await page.waitForTimeout(1000);
        return { ms: await page.evaluate(slowestAnswer, world.ws) };
      },
      async [SEARCH]() {
        await showAllRows(page);
        await page.getByLabel('Search entries').focus();
        return longestTaskDuring(page, async () => {
          await page.keyboard.type('job-9876', { delay: 80 });
          await page.waitForFunction(() => document.querySelector('[role=treegrid]')?.ariaRowCount === '3');
          for (const _ of 'job-9876') await page.keyboard.press('Backspace', { delay: 80 });
        });
      },
      async [SCROLL]() {
        await showAllRows(page);
        await page.locator('[role=treegrid]').hover();
        return longestTaskDuring(page, async () => {
          for (let turn = 0; turn < 100; turn++) await page.mouse.wheel(0, 3200);
          await page.waitForFunction(() => document.querySelector('[role=treegrid]').scrollTop > 300_000);
        });
      },
    };
  },
  targets: (result) => [LOAD, SEARCH, SCROLL].map((label) => ({ label, value: result[label].ms, atMost: 50 })),
});

export const largeWorkspace = windowOn('the window on 10,000 entries', {});

/** A tool whose folder is in the home is present, so Layers has a column for each of these. */
export const largeWorkspaceAsTools = windowOn(
  'the window on 10,000 skills, with four other tools',
  Object.fromEntries(['.claude', '.codex', '.gemini', '.cursor'].map((name) => [`home/${name}`, { folder: true }])),
);
