import fs from 'node:fs';
import { onTestFinished } from 'vitest';
import {
  parseSource,
  type Snapshot,
  Sources,
  type SourcesOptions,
} from '../../../electron/skill-install/source/index.ts';
import { scratchHost, scratchWorld } from '../../support/scratch.ts';

export async function readAll(snapshot: Snapshot) {
  return snapshot.read((await snapshot.list()).skills.map(({ folder }) => folder));
}

/** The world has a temporary folder of its own, so a test can see what is left in it. */
export function sourceWorld() {
  const world = scratchWorld({ tmp: { folder: true } });
  const { store } = scratchHost(world).services;
  function open(options: Partial<SourcesOptions> = {}) {
    const sources = new Sources({
      store,
      ...options,
      env: { ...world.env, TMPDIR: world.path('tmp'), ...options.env },
    });
    onTestFinished(() => sources.close());
    return sources;
  }
  const address = (text: string, ref?: string) => parseSource(text, { ref, cwd: world.ws, env: world.env });
  const latest = (text: string, ref?: string) => open().latest(address(text, ref));
  const skillsOf = async (text: string, ref?: string) => readAll(await latest(text, ref));
  return { world, store, open, address, latest, skillsOf, leftOver: () => fs.readdirSync(world.path('tmp')) };
}
