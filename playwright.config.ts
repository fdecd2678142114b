import { defineConfig } from '@playwright/test';
import { hasDisplay } from './scripts/setup/display.mjs';

export default defineConfig({
  testDir: 'test/e2e',
  testMatch: '**/*.spec.ts',
  globalSetup: './test/e2e/support/global-setup.ts',
  // Windows on one display compete for the keyboard's focus. With no display, each worker starts its own.
  workers: hasDisplay() ? 1 : 2,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: [['list'], ['./test/platforms/reporter.ts']],
});
