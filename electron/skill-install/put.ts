// Add and update put a version of a skill into a plan here.
import type { SkillContext } from './context.ts';
import { writeSkillFiles } from './folders.ts';
import { originalOf, saveOriginal } from './originals.ts';
import type { SkillFiles } from './skill-files.ts';
import type { Address, FetchedSkill } from './source/index.ts';

export interface SkillVersion {
  /** The lock knows the skill by this name. */
  name: string;
  path: string;
  address: Address;
  fetched: FetchedSkill;
}

/** The lock and the original are of the source's version, whatever `files` the folder gets. With null it stays. */
export function putSkill(context: SkillContext, version: SkillVersion, files: SkillFiles | null): void {
  const { name, path, address, fetched } = version;
  const { type: sourceType, source, url, ref } = address;
  const { skillPath, commit, computedHash, treeId } = fetched;
  if (files) writeSkillFiles(context, path, files);
  const original = originalOf(fetched);
  const hashes = { computedHash, treeId, installedHash: original.installedHash };
  context.lock.set(name, { source, sourceType, url, ref, skillPath, commit, ...hashes });
  saveOriginal(context, path, original);
}
