import { availableParallelism } from 'node:os';
import path from 'node:path';
import { defineConfig } from 'vitest/config';
import { PLATFORM } from './test/platforms/needs.ts';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Many tests start real processes, which is slow on a busy machine, and then wait for them.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: availableParallelism() + 1,
    // No test replaces a module, so a worker loads each only once.
    isolate: false,
    // The tests start the command very often, and this saves each start an eighth.
    env: { NODE_COMPILE_CACHE: path.join(import.meta.dirname, 'node_modules/.cache/compiled') },
    // Linux can run them all.
    ...(PLATFORM !== 'linux' && {
      includeTaskLocation: true,
      setupFiles: ['test/platforms/vitest-setup.ts'],
      reporters: ['default', './test/platforms/reporter.ts'],
    }),
  },
});
