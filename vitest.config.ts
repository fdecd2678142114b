import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { PLATFORM } from './test/platforms/needs.ts';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Many tests start real processes, which is slow on a busy machine, and then wait for them.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: availableParallelism() + 1,
    // Linux can run them all.
    ...(PLATFORM !== 'linux' && {
      includeTaskLocation: true,
      setupFiles: ['test/platforms/vitest-setup.ts'],
      reporters: ['default', './test/platforms/reporter.ts'],
    }),
  },
});
