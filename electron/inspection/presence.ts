// A tool is present where the user has its folder, or the repository has a file that was written for it alone. A file
// that came with a shared skill shows nothing about the tools of those who installed that skill.
import path from 'node:path';
import { hasName } from '../config/find-workspace.ts';
import { OWNED_NAMES, SHARED_FOLDER } from '../tools/load/agent-names.ts';
import type { Files } from '../tools/load/files.ts';
import { foldersDownTo, relativeName } from '../tools/load/folders.ts';
import type { AgentFile, Start } from '../tools/load/loader.ts';
import { toolsInHome } from '../tools/registry.ts';
import { holdsAnyOf } from './list-repository.ts';
import { type InspectOptions, startOf } from './options.ts';

function homeFoldersOf({ home, env }: Start): { id: string; folder: string }[] {
  const tools = toolsInHome(home, env);
  return tools.flatMap(({ id, paths }) => (paths.home ? { id, folder: paths.home } : []));
}

export function presentTools(found: readonly AgentFile[], files: Files, start: Start, root: string): Set<string> {
  const isShared = (file: string) => relativeName(file, root).split('/').includes(SHARED_FOLDER);
  return new Set([
    ...found.flatMap(({ owner, path: file }) => (owner && !isShared(file) ? owner : [])),
    ...homeFoldersOf(start).flatMap(({ id, folder }) => (files.isFolder(folder) ? id : [])),
  ]);
}

/** This quick test opens no file, and spares `check` the inspection where no tool is present. It may err towards yes. */
export async function mayHaveTools(options: InspectOptions): Promise<boolean> {
  const { start, root, repository } = startOf(options);
  if (homeFoldersOf(start).some(({ folder }) => hasName(path.dirname(folder), path.basename(folder)))) return true;
  const nearby = [start.home, ...foldersDownTo(start.cwd, root)];
  if (nearby.some((folder) => OWNED_NAMES.some((name) => hasName(folder, name)))) return true;
  return repository !== null && holdsAnyOf(OWNED_NAMES, SHARED_FOLDER, repository, start.home);
}
