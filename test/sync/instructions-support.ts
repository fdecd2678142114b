import fs from 'node:fs';
import { Loading } from '../../electron/sync/loading.ts';
import { toolsIn } from '../../electron/tools/registry.ts';
import { git } from '../support/git.ts';

/** The result is the text of every file of instructions that the tool would send at the start. */
export function sentTo(world, id): string {
  const tool = toolsIn({ workspace: world.ws, userHome: world.home, lookUp: () => undefined })[id];
  return Loading.of({ cwd: world.ws, home: world.home, env: {} })
    .entries(tool)
    .filter(({ kind, state }) => ['instructions', 'rule'].includes(kind) && (state === 'loaded' || state === 'cut'))
    .map(({ path, cut }) => fs.readFileSync(path).subarray(0, cut?.keptBytes).toString())
    .join('\n\n');
}

export const timesIn = (text: string, part: string) => text.split(part).length - 1;

export const GIT = { 'ws/.git/HEAD': 'ref: refs/heads/main\n' };
export const SOURCE = 'ws/.agents/agents.md';
export const edit = (world, file, from, to) => world.write({ [file]: world.read(file).replace(from, to) });

export function track(world) {
  git(world, 'ws', 'init');
  git(world, 'ws', 'add', '--all');
}
