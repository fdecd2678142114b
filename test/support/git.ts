// These helpers run the real Git in a world.
import { execFileSync } from 'node:child_process';
import type { Files, World } from './world.ts';

export function git(world: World, folder: string, ...args: string[]) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  execFileSync('git', [...identity, ...args], { cwd: world.path(folder), env: world.env, stdio: 'pipe' });
}

/** The folder becomes a clone of an origin that holds these files, which are named from the repository's root. */
export function cloneOf(world: World, files: Files, folder = 'ws') {
  const origin = `${folder}-origin`;
  function commit(more: Files) {
    world.write(Object.fromEntries(Object.entries(more).map(([name, content]) => [`${origin}/${name}`, content])));
    git(world, origin, 'add', '--all', '--force');
    git(world, origin, 'commit', '--message', 'Change');
  }
  git(world, '.', 'init', origin);
  commit(files);
  git(world, '.', 'clone', origin, folder);
  return {
    /** The files are committed in the origin, and the clone pulls them. */
    pull(more: Files) {
      commit(more);
      git(world, folder, 'pull', '--ff-only');
    },
  };
}

/** Claude Code's settings run these commands when a session starts. */
export const startHooks = (...commands: string[]) => ({
  json: { hooks: { SessionStart: [{ hooks: commands.map((command) => ({ type: 'command', command })) }] } },
});
