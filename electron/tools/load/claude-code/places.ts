// This file says in which folders Claude Code looks, for one start.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import { ownFile, stateFile } from '../../claude-code.ts';
import type { Files } from '../files.ts';
import { foldersDownTo } from '../folders.ts';
import type { Start } from '../loader.ts';
import { sharedGitFolderOf } from '../worktrees.ts';

export interface Places {
  /** The user's own files are here, in `~/.claude` unless a variable moves it. */
  user: string;
  /** An organisation's files are here. */
  managed: string;
  /** This file holds the user's servers, and what Claude Code has recorded of each project. */
  state: string;
  /** A project is recorded under this folder: the repository's main checkout, or else the start folder. */
  project: string;
  /** Skills, commands and sub-agents come from these folders, nearest first. */
  nearby: string[];
}

export function managedFolder(platform: NodeJS.Platform): string {
  if (platform === 'win32') return 'C:\\Program Files\\ClaudeCode';
  return platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';
}

/** A bare repository stands for its own main checkout. */
export function mainCheckoutOf(files: Files, root: string): string {
  const common = sharedGitFolderOf(files, root) ?? path.join(root, '.git');
  return path.basename(common) === '.git' ? path.dirname(common) : common;
}

export function placesOf(files: Files, { cwd, gitRoot, home, env }: Start, managed: string): Places {
  const user = ownFile(home, env);
  const olderState = path.join(user, '.config.json');
  return {
    user,
    managed,
    state: files.isFile(olderState) ? olderState : stateFile(home, env),
    project: gitRoot ? mainCheckoutOf(files, gitRoot) : cwd,
    nearby: foldersDownTo(cwd, gitRoot)
      .filter((folder) => !isInside(cwd, home) || !isInside(home, folder))
      .reverse(),
  };
}

/** The result lists the project's folders of one kind, nearest first. A worktree with none uses its main checkout's. */
export function projectFolders(files: Files, { gitRoot }: Start, places: Places, kind: string): string[] {
  const within = (folder: string) => path.join(folder, '.claude', kind);
  const borrows = gitRoot !== null && gitRoot !== places.project && !files.isFolder(within(gitRoot));
  return [...places.nearby, ...(borrows ? [places.project] : [])].map(within);
}
