import { unique } from '../../base/collections.ts';
import { type Address, folderInSource } from './address.ts';
import { commitTree } from './commit-tree.ts';
import type { SourceContext } from './context.ts';
import { findSkills, type SkillListing } from './find-skills.ts';
import { type FetchedSkill, readSkills } from './read-skills.ts';
import type { Revision } from './repository.ts';
import type { Tree } from './tree.ts';

/** This is a source at one moment. It can be read until its `Sources` is closed. */
export interface Snapshot {
  /** A lock takes its ref from this address, since only the server knows where a linked branch's name ends. */
  address: Address;
  /** A folder that is read from the disk has no commit, though each of its skills may. */
  commit: string | null;
  /** A name that the source lacks is missing from the list. The names are by default those of the address. */
  list(names?: readonly string[]): Promise<SkillListing>;
  /** A folder that holds no skill gives none. */
  read(folders: readonly string[]): Promise<FetchedSkill[]>;
}

export function snapshotOf(context: SourceContext, address: Address, tree: Tree, commit: string | null): Snapshot {
  const isLocal = address.type === 'local';
  return {
    address,
    commit,
    list: (names = address.names) => findSkills(context, tree, address.subpath ?? '', names),
    read: async (folders) => readSkills(context, { tree, commit, isLocal }, unique(folders.map(folderInSource))),
  };
}

export async function snapshotAt(address: Address, { repository, commit, base }: Revision): Promise<Snapshot> {
  return snapshotOf(repository.context, address, await commitTree(repository, commit, base), commit.id);
}
