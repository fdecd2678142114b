import fs from 'node:fs';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FOLDERS, VERSIONS } from './model/oracle.ts';
import { createRig } from './model/rig.ts';
import { simulate } from './model/simulation.ts';

const SEQUENCES = 250;
const WEIGHTS = {
  edit: 4,
  approve: 4,
  deny: 1,
  revoke: 1,
  policy: 1,
  sleep: 3,
  approach: 4,
  clockBack: 1,
  finish: 2,
  crash: 1,
  restart: 2,
};
/** In New York these are an ordinary night, and the nights in which the clocks go forward and back. */
const STARTS = ['2027-01-12T00:10-05:00', '2027-03-14T00:10-05:00', '2027-11-07T00:10-04:00'].map(Date.parse);

const names = Object.keys(VERSIONS);
const version = fc.constantFrom(...names.slice(0, 4), ...names);
const step = fc.record({
  event: fc.constantFrom(...Object.entries(WEIGHTS).flatMap(([event, weight]) => Array(weight).fill(event))),
  folder: fc.constantFrom(...FOLDERS),
  version,
  policy: fc.constantFrom('prompt', 'allow', 'deny'),
  minutes: fc.constantFrom(1, 25, 60, 85, 200, 1440, 50_000),
  slot: fc.constantFrom(0, 1),
  /** A step is noticed if the watch event, or the poll for decisions, comes before the next tick. */
  isNoticed: fc.boolean(),
  ticks: fc.constantFrom(true, true, false),
});
const sequence = fc.record({
  start: fc.constantFrom(...STARTS),
  files: fc.record(Object.fromEntries(FOLDERS.map((folder) => [folder, version]))),
  // Most events bear on a task only once it is approved, which few sequences would reach by chance.
  approved: fc.subarray(FOLDERS, { minLength: 2 }),
  steps: fc.array(step, { maxLength: 30, size: 'max' }),
});

test('no unapproved run, no occurrence twice and no task silently stuck, whatever happens', {
  timeout: 120_000,
}, async () => {
  vi.stubEnv('TZ', 'America/New_York');
  // Every claim is flushed to disk, which would be most of the time spent.
  if (fs.existsSync('/dev/shm')) vi.stubEnv('TMPDIR', '/dev/shm');
  // A crashed scheduler is simply dropped, and would leave its timers behind.
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  const rig = createRig();
  let runs = 0;
  const property = fc.asyncProperty(sequence, async (drawn) => {
    runs += await simulate(rig, drawn);
  });
  await fc.assert(property, { seed: 5, numRuns: SEQUENCES, unbiased: true });
  expect(runs).toBeGreaterThan(3 * SEQUENCES);
});
