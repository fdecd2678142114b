// A tool is present where the user has its folder, or the repository has a file that was written for it alone. A file
// that came with a shared skill shows nothing about the tools of those who installed that skill.
import path from 'node:path';
import { TEAM_SETTINGS_NAME } from '../../shared/vocabulary.ts';
import { hasName } from '../config/find-workspace.ts';
import type { Scan } from '../protocol/discovery/scan.ts';
import { OWNED_NAMES, SHARED_FOLDER, STRAY_NAMES, UNOWNED_NAMES } from '../tools/load/agent-names.ts';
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

/** These are the shared folder's settings and scripts, which hold no text for a model. */
const NO_TEXT = /^\.agents\/(?:[^/]+\.toml|.*(?<!\.md|\.mdc|\.markdown|\.toml|\.txt))$/i;

const isOwned = (name: string) =>
  OWNED_NAMES.some((owned) => `/${name}/`.toLowerCase().includes(`/${owned.toLowerCase()}/`));

/**
 * This quick test opens no file, and spares `check` the inspection where no tool is present. It may err towards yes.
 * It also says yes to any agent file that the scan has not read, whichever tool it is for.
 */
export async function mayHaveTools(options: InspectOptions, scan: Scan): Promise<boolean> {
  const { start, root, repository } = startOf(options);
  if (homeFoldersOf(start).some(({ folder }) => hasName(path.dirname(folder), path.basename(folder)))) return true;
  const nearby = [start.home, ...foldersDownTo(start.cwd, root)];
  if (nearby.some((folder) => OWNED_NAMES.some((name) => hasName(folder, name)))) return true;
  if (nearby.some((folder) => hasName(path.join(folder, SHARED_FOLDER), TEAM_SETTINGS_NAME))) return true;

  const isRead = (file: string) => scan.realSources.includes(file) || readFiles().has(file);
  let read: Set<string> | undefined;
  const readFiles = () => (read ??= new Set(scan.entries.flatMap(({ source, realPath }) => [source.path, realPath])));
  const hasUnread = (folder: string) =>
    UNOWNED_NAMES.some((name) => name !== SHARED_FOLDER && hasName(folder, name) && !isRead(path.join(folder, name)));
  if (nearby.some(hasUnread)) return true;
  if (repository === null) return false;
  const skipped = isRead(path.join(root, SHARED_FOLDER)) ? `/${SHARED_FOLDER}/skills` : '/.git';
  const counts = (name: string) => !NO_TEXT.test(name) && (isOwned(name) || !isRead(path.join(root, name)));
  return holdsAnyOf([...OWNED_NAMES, ...UNOWNED_NAMES, ...STRAY_NAMES], skipped, repository, start.home, counts);
}
