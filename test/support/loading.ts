// These helpers ask what a tool would load in a world's folders.
import path from 'node:path';
import { inspectTools } from '../../electron/inspection/inspect-tools.ts';
import type { World } from './world.ts';

interface Options {
  /** The tool starts in this folder of the world. */
  cwd?: string;
  env?: Record<string, string>;
  assumeTrusted?: boolean;
}

export function inspectWorld(world: World, { cwd = 'ws', env, assumeTrusted }: Options = {}) {
  return inspectTools({ cwd: world.path(cwd), home: world.home, env: { ...world.env, ...env }, assumeTrusted });
}

/** An entry is named by its path in the world, and a server by `path#id`. */
export async function loadAs(tool: string, world: World, options: Options = {}) {
  const inspected = (await inspectWorld(world, options)).tools[tool];
  const nameOf = ({ kind, id, path: file }) =>
    path.relative(world.root, file) + (kind === 'mcp-server' ? `#${id}` : '');
  return {
    ...inspected,
    states: Object.fromEntries(inspected.entries.map((entry) => [nameOf(entry), entry.state])),
    entry: (name: string) => inspected.entries.find((entry) => nameOf(entry) === name),
  };
}
