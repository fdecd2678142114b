// A repository can commit files below a folder that it tells Git to ignore. A clone has them, so the audit lists them too.
import fs from 'node:fs';
import path from 'node:path';
import { forEachInSlices } from '../../base/slices.ts';
import { trackedNames } from '../../fs/git-index.ts';
import type { RepositoryListing } from '../../inspection/list-repository.ts';
import { isAgentName } from '../../tools/load/agent-names.ts';

export async function withTrackedFiles(listing: RepositoryListing, root: string): Promise<RepositoryListing> {
  const tracked = trackedNames(root);
  if (!tracked) {
    const gap = "Git's index cannot be read, so the folders that Git ignores were not searched for committed files.";
    return { ...listing, gaps: [...listing.gaps, gap] };
  }
  // A repository that is too large to list has no folders, and its gap says so.
  if (listing.folders.length === 0) return listing;
  const [files, folders, agentFolders] = [
    new Set(listing.files),
    new Set(listing.folders),
    new Set(listing.agentFolders),
  ];
  await forEachInSlices(tracked, (name) => {
    if (files.has(name)) return;
    const parts = name.split('/');
    // A sparse checkout lacks some files, a submodule is a folder, and an index that was made by hand may name any path.
    if (
      parts.includes('..') ||
      !fs.existsSync(path.join(root, name)) ||
      fs.statSync(path.join(root, name)).isDirectory()
    )
      return;
    files.add(name);
    for (const [index, part] of parts.entries()) {
      folders.add(parts.slice(0, index).join('/'));
      if (isAgentName(part)) agentFolders.add(path.join(root, ...parts.slice(0, index)));
    }
  });
  return { files: [...files], folders: [...folders], agentFolders: [...agentFolders].sort(), gaps: listing.gaps };
}
