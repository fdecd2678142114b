// This file finds where Codex takes a project to start, and what the user has recorded about trusting it.
import path from 'node:path';
import { valueAt } from '../../formats/keys.ts';
import type { Files } from '../files.ts';
import { foldersDownTo } from '../folders.ts';
import type { Start } from '../loader.ts';
import { pairsAt } from '../values.ts';
import { sharedGitFolderOf } from '../worktrees.ts';

export interface Project {
  /** Instructions and `.agents/skills` come from these folders, which run from the root down to the start. */
  folders: string[];
  /** `.codex` comes from these. Its search passes over a `.git` folder that is no repository, so they may be more. */
  configFolders: string[];
  /** This folder holds `.git`. */
  checkout?: string;
  /** A linked worktree has the main checkout here, and a submodule has nothing. */
  mainCheckout?: string;
}

export interface TrustRecord {
  folder: string;
  level: unknown;
}

function mainCheckoutOf(files: Files, checkout: string): string | undefined {
  const git = path.join(checkout, '.git');
  if (files.isFolder(git)) return checkout;
  const shared = sharedGitFolderOf(files, checkout);
  const main = shared && path.dirname(shared);
  return main && files.exists(path.join(main, '.git')) ? main : undefined;
}

export function findProject(files: Files, { cwd }: Start, markers: readonly string[] = ['.git']): Project {
  const above = foldersDownTo(cwd);
  const has = (folder: string, marker: string) => files.exists(path.resolve(folder, marker));
  const hasReal = (folder: string, marker: string) =>
    has(folder, marker) &&
    (marker !== '.git' || !files.isFolder(path.join(folder, marker)) || has(folder, '.git/HEAD'));
  const fromRoot = (test: typeof has) =>
    above.slice(above.findLastIndex((folder) => markers.some((marker) => test(folder, marker))));
  const checkout = above.findLast((folder) => hasReal(folder, '.git'));
  const mainCheckout = checkout && mainCheckoutOf(files, checkout);
  return { folders: fromRoot(has), configFolders: fromRoot(hasReal), checkout, mainCheckout };
}

/** A record is for one folder, spelt exactly, and never for those below it. The result keeps the folders' order. */
export function trustRecords(config: unknown, folders: (string | undefined)[], { platform }: Start): TrustRecord[] {
  const fold = (name: string) => (platform === 'win32' ? name.toLowerCase() : name);
  const recorded = pairsAt(config, ['projects']);
  return folders.flatMap((folder) => {
    const record = folder === undefined ? undefined : recorded.find(([key]) => fold(key) === fold(folder));
    return folder && record ? { folder, level: valueAt(record[1], ['trust_level']) } : [];
  });
}
