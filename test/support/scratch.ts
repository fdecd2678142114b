// These parts clean up after the Vitest test that asked for them.
import { onTestFinished } from 'vitest';
import { Host, type HostOptions } from '../../electron/host.ts';
import { createWorld, type Files, type World } from './world.ts';

export function scratchWorld(files?: Files) {
  const world = createWorld(files);
  onTestFinished(world.dispose);
  return world;
}

export async function scratchModel() {
  // aimock is slow to load, and most tests need no model.
  const { startModel } = await import('./model.ts');
  const model = await startModel();
  onTestFinished(model.stop);
  return model;
}

/** The host is Dotdeck's core, in this process, as a command run in `ws/` would have it. */
export function scratchHost(world: World, options: Partial<HostOptions> = {}) {
  const host = new Host({ cwd: world.ws, via: 'library', ...options, env: { ...world.env, ...options.env } });
  onTestFinished(() => host.close());
  return host;
}
