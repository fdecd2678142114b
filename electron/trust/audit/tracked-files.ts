// A repository can commit files below a folder that it tells Git to ignore. A clone has them, so the audit lists them too.

import path from 'node:path';
import { forEachInSlices } from '../../base/slices.ts';
import { entryOnDisk } from '../../fs/follow-links.ts';
import { trackedNames } from '../../fs/git-index.ts';
import type { Overlay } from '../../fs/read.ts';
import type { RepositoryListing } from '../../inspection/list-repository.ts';
import { isAgentName } from '../../tools/load/agent-names.ts';
import { locate } from '../file-hashes.ts';

export async function withTrackedFiles(
  listing: RepositoryListing,
  root: string,
  overlay?: Overlay,
): Promise<RepositoryListing> {
  // A repository that is too large to list has no folders, and its gap says so.
  if (listing.folders.length === 0) return listing;
  const [files, folders, agentFolders] = [
    new Set(listing.files),
    new Set(listing.folders),
    new Set(listing.agentFolders),
  ];
  const gaps = [...listing.gaps];
  // The set grows by each submodule, which has an index of its own.
  const repositories = new Set(['']);
  for (const prefix of repositories) {
    const tracked = trackedNames(path.join(root, prefix));
    if (!tracked)
      gaps.push(
        `Git's index${prefix && ` of ${prefix}`} cannot be read, so the folders that Git ignores were not searched for committed files.`,
      );
    await forEachInSlices(tracked ?? [], (own) => {
      const name = prefix + own;
      if (files.has(name)) return;
      const parts = name.split('/');
      // A sparse checkout lacks some files, and an index that was made by hand may name any path.
      if (name.split(/[/\\]/).some((part) => /^\.{0,2}$/.test(part))) return;
      const file = path.join(root, name);
      const { type } = overlay?.plannedAt(file) ?? entryOnDisk(file);
      if (type === 'folder' && locate(file)?.realPath === file) repositories.add(`${name}/`);
      if (type === 'absent' || type === 'folder') return;
      files.add(name);
      for (const [index, part] of parts.entries()) {
        folders.add(parts.slice(0, index).join('/'));
        if (isAgentName(part)) agentFolders.add(path.join(root, ...parts.slice(0, index)));
      }
    });
  }
  return { files: [...files].sort(), folders: [...folders], agentFolders: [...agentFolders].sort(), gaps };
}
