import { test as base, expect } from '@playwright/test';
import { hasDisplay, startXvfb } from '../../../scripts/setup/display.mjs';
import { isInstalled } from '../../../scripts/setup/process.mjs';
import { whySkipped } from '../../platforms/needs.ts';
import { type MockModel, startModel } from '../../support/model.ts';
import { createWorld, type World } from '../../support/world.ts';
import { type LaunchOptions, launchApp, type RunningApp } from './launch.ts';

/** In CI a missing Xvfb is a failure. */
const NO_DISPLAY =
  hasDisplay() || process.env.CI || isInstalled('Xvfb') ? undefined : 'It needs a display, or the xvfb package.';

interface Fixtures {
  /** The fixture skips a test that this platform cannot run. */
  platform: undefined;
  /** The world is empty until the test fills it with `world.write`. */
  world: World;
  model: MockModel;
  /** Any error that is left when the test ends fails it. A test that provokes one takes it out. */
  pageErrors: string[];
  /** The app opens on `world`. A second call quits the first app, so it is a restart. */
  launch: (options?: LaunchOptions) => Promise<RunningApp>;
}

export const test = base.extend<Fixtures, { display: undefined }>({
  display: [
    async ({}, use) => {
      const stop = hasDisplay() || NO_DISPLAY ? undefined : await startXvfb();
      await use(undefined);
      stop?.();
    },
    { scope: 'worker', auto: true },
  ],

  platform: [
    async ({}, use, testInfo) => {
      const reason = NO_DISPLAY ?? whySkipped(testInfo.file, testInfo.line);
      testInfo.skip(reason !== undefined, reason);
      await use(undefined);
    },
    { auto: true },
  ],

  world: async ({}, use) => {
    const world = createWorld();
    await use(world);
    world.dispose();
  },

  model: async ({}, use) => {
    const model = await startModel();
    await use(model);
    await model.stop();
  },

  pageErrors: async ({}, use) => {
    const errors: string[] = [];
    await use(errors);
    expect(errors, 'errors in the page').toEqual([]);
  },

  launch: async ({ world, pageErrors }, use, testInfo) => {
    let running: RunningApp | undefined;
    await use(async (options = {}) => {
      await running?.close();
      running = await launchApp(world, options, pageErrors);
      return running;
    });
    try {
      if (testInfo.status !== testInfo.expectedStatus && running?.page.isClosed() === false) {
        await running.page.screenshot({ path: testInfo.outputPath('failure.png'), timeout: 5000 });
      }
    } finally {
      await running?.close();
    }
  },
});

export { expect };
