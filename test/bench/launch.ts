import { execFile } from 'node:child_process';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { electronFlags } from '../../scripts/setup/display.mjs';
import { displayVariables } from '../e2e/support/launch.ts';
import { PROJECT_ROOT, type World } from '../support/world.ts';
import { prepareDesktop } from './support/desktop.ts';
import type { Benchmark, Contender, OnEnd } from './support/measure.ts';
import { generateSkills } from './support/skills.ts';

const EMPTY = 'An empty Electron app';
const WINDOW = 'Dotdeck, showing Layers';
const TRAY = 'Dotdeck, with the tray alone';
const APPS = path.join(import.meta.dirname, 'support/apps');
/** The wait is long enough for start-up's last work, such as the token counter, to have ended. */
const SETTLE_MS = 12_000;

async function prepareApps(world: World, onEnd: OnEnd, settleMs: number) {
  await prepareDesktop(onEnd);
  generateSkills(world, 100);
  world.write({ 'app/window.json': { json: { view: 'layers' } } });

  function contender(main: string, home: string, probe: { selector: string; closesWindow?: boolean }): Contender {
    const args = [...electronFlags(), path.join(APPS, 'probe.mjs'), `--workspace=${world.ws}`];
    const PROBE = JSON.stringify({ ...probe, main: pathToFileURL(main), settleMs });
    const env = { ...displayVariables(), ...world.env, SHELL: '/bin/sh', DOTDECK_HOME: home, PROBE };
    return async () => {
      const start = Date.now();
      const { stdout } = await promisify(execFile)(process.env.DOTDECK_ELECTRON, args, { env, timeout: 60_000 });
      const { shownAt, megabytes } = JSON.parse(stdout);
      return { ms: shownAt - start, megabytes: settleMs > 0 ? megabytes : undefined };
    };
  }
  const dotdeck = path.join(PROJECT_ROOT, 'dist/main.cjs');
  // The rows are a hundred skills, their heading and the columns' headings.
  const selector = '[role=treegrid][aria-rowcount="102"] [aria-level="2"]';
  return {
    [EMPTY]: contender(path.join(APPS, 'empty.mjs'), world.path('empty'), { selector: 'p' }),
    [WINDOW]: contender(dotdeck, world.app, { selector }),
    ...(settleMs > 0 && { [TRAY]: contender(dotdeck, world.app, { selector, closesWindow: true }) }),
  };
}

export const launch: Benchmark = {
  title: 'from launch until Layers shows 100 entries',
  repeats: 15,
  prepare: (world, onEnd) => prepareApps(world, onEnd, 0),
  targets: (result) => [
    { label: 'Times as long as the empty app', value: result[WINDOW].ms / result[EMPTY].ms, atMost: 1.5 },
  ],
};

export const memory: Benchmark = {
  title: "the sum of all processes' memory, once settled",
  repeats: 3,
  prepare: (world, onEnd) => prepareApps(world, onEnd, SETTLE_MS),
  targets: (result) => [
    { label: 'Window, times the empty app', value: result[WINDOW].megabytes / result[EMPTY].megabytes, atMost: 1.3 },
    { label: 'Tray, times the empty app', value: result[TRAY].megabytes / result[EMPTY].megabytes, atMost: 1 },
  ],
};
