// These helpers commit some files, change them in the working tree, and compare the two.
import { compareWith } from '../../electron/diff/compare.ts';
import type { Change } from '../../electron/diff/report.ts';
import { git } from '../support/git.ts';
import { scratchWorld } from '../support/scratch.ts';
import type { Files, World } from '../support/world.ts';

/** The names start at the repository's root, and null removes a file or a folder. */
export type Edits = Record<string, Files[string] | null>;

export function edit(world: World, edits: Edits) {
  for (const [name, content] of Object.entries(edits)) {
    if (world.exists(`ws/${name}`)) world.remove(`ws/${name}`);
    if (content !== null) world.write({ [`ws/${name}`]: content });
  }
}

export function commit(world: World) {
  git(world, 'ws', 'add', '--all');
  git(world, 'ws', 'commit', '--allow-empty', '--message', 'Change');
}

export function changedWorld(committed: Files, edits: Edits = {}) {
  const world = scratchWorld();
  git(world, 'ws', 'init');
  edit(world, committed);
  commit(world);
  edit(world, edits);
  return world;
}

export const reportOf = (committed: Files, edits: Edits) => compareWith(changedWorld(committed, edits).ws, 'HEAD');

export function lineOf({ change, kind, id, path, details }: Change): string {
  const told = details.map(({ summary, subjects }) => [summary, subjects.join(', ') || []].flat().join(': '));
  return [`${change} ${kind} ${id === path ? id : `${id} ${path}`}`, ...told].join('; ');
}
