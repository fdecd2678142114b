import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_ROOT } from '../support/world.ts';

// npm 10 reads this key from the lockfile and not from the package, and every npm drops it when it rewrites that file.
// Without it, `npm install` in a clone and an install from a git URL run node-gyp, which needs Python.
test("the lockfile tells npm 10 not to build better-sqlite3's prebuilt binary again", () => {
  const { packages } = JSON.parse(fs.readFileSync(path.join(PROJECT_ROOT, 'package-lock.json'), 'utf8'));
  const advice = 'Put "gypfile": false back in the entry for better-sqlite3 in package-lock.json';
  expect(packages['node_modules/better-sqlite3'].gypfile, advice).toBe(false);
});
