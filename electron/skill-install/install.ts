// Install brings back the bytes that the lock names, and never writes the lock.
import { DotdeckError } from '../../shared/errors.ts';
import type { SkillRequest } from '../../shared/skill-install.ts';
import { shortCommit } from '../../shared/skill-text.ts';
import { sourceHashOf } from '../tools/skills-lock.ts';
import { addReview, lockedSkills, type Outcome, reasonFor, type SkillContext } from './context.ts';
import { writeSkillFiles } from './folders.ts';
import { isExactly, withoutLitter } from './hashes.ts';
import { type Examined, examine, isLockedVersion } from './installed.ts';
import { originalOf, saveOriginal } from './originals.ts';
import { noteProvenance } from './provenance.ts';
import { describeLoss } from './remove.ts';
import { addressOf, type FetchedSkill, folderOfSkill, type Snapshot, type Sources } from './source/index.ts';
import { SOURCE_LIMITS, sizeCounter } from './source/limits.ts';

export async function readLocked(snapshot: Snapshot, { name, entry }: Examined): Promise<FetchedSkill | undefined> {
  const folders = entry.skillPath
    ? [folderOfSkill(entry.skillPath)]
    : (await snapshot.list([name])).skills.map(({ folder }) => folder);
  return (await snapshot.read(folders))[0];
}

/** The function throws unless it finds the files that the lock names. */
export async function fetchLocked({ lockFolder }: SkillContext, skill: Examined, sources: Sources) {
  const { name, entry } = skill;
  const address = addressOf(entry, lockFolder);
  const hasHash = Boolean(entry.installedHash ?? sourceHashOf(entry));
  const matches = (fetched: FetchedSkill) => !hasHash || isLockedVersion(entry, fetched);
  const commit = entry.commit && shortCommit(entry.commit);
  const pinned = entry.commit && (await sources.at(address, entry.commit));
  if (pinned) {
    const fetched = await readLocked(pinned, skill);
    if (fetched && matches(fetched)) return { fetched, notes: [] };
    const fault = fetched ? "Its files do not have the lock's hash" : 'It is not where the lock says';
    throw new DotdeckError('refused', `${fault} at commit ${commit}. The lock may have been edited or merged wrongly.`);
  }
  const fetched =
    (entry.skillPath && (await sources.search(address, entry.skillPath, matches))) ||
    (await sources.search(address, name, matches));
  const cause = commit ? `The source no longer has commit ${commit}` : 'The lock pins no commit';
  if (!fetched)
    throw new DotdeckError(
      'refused',
      `${cause}, and no recent version of the skill ${hasHash ? "has the lock's hash. Add it again to take the current one" : 'was found'}.`,
    );
  const taken = fetched.commit ? `commit ${shortCommit(fetched.commit)}` : 'its folder';
  const proof = hasHash ? "which has the lock's hash" : 'unchecked, since the lock has no hash either';
  return { fetched, notes: [`${cause}, so it comes from ${taken}, ${proof}.`] };
}

function whyLeft({ state, whyUnmanaged, isForeign, reason }: Examined, overwrite: boolean): Outcome | undefined {
  if (whyUnmanaged) return { action: isForeign ? 'none' : 'refused', notes: [whyUnmanaged] };
  if (overwrite || state === 'missing' || state === 'behind') return undefined;
  if (state === 'unchanged') return { action: 'none' };
  const cause = reason ?? 'It differs from the version in the lock.';
  return {
    action: 'none',
    notes: [`${cause} It stays as it is, unless you choose to overwrite it.`],
    canOverwrite: true,
  };
}

export async function planInstall(
  context: SkillContext,
  { names, overwrite = false }: Extract<SkillRequest, { type: 'install' }>,
  sources: Sources,
): Promise<void> {
  // The limits hold for the whole plan, though each skill is read alone.
  const count = sizeCounter(SOURCE_LIMITS);
  /** The result is null where the folder needs nothing, not even other line endings or executable bits. */
  async function tryToFetch(skill: Examined) {
    try {
      const found = await fetchLocked(context, skill, sources);
      if (skill.files && isExactly(skill.files, withoutLitter(found.fetched.files)) && skill.state === 'unchanged')
        return null;
      for (const { bytes } of found.fetched.files.values()) count(bytes.length);
      return found;
    } catch (error) {
      return { fetched: null, notes: [reasonFor(error)] };
    }
  }
  async function restore(skill: Examined): Promise<Outcome> {
    const found = await tryToFetch(skill);
    if (!found) return { action: 'none' };
    const { fetched, notes } = found;
    if (!fetched) return { action: 'refused', notes };
    const { commit, leftOut, files } = fetched;
    await noteProvenance(context, skill, { address: addressOf(skill.entry, context.lockFolder), fetched }, sources);
    writeSkillFiles(context, skill.path, files);
    saveOriginal(context, skill.path, originalOf(fetched, skill.entry));
    return { action: 'restore', commit, previousCommit: null, leftOut, notes: [...notes, ...describeLoss(skill)] };
  }
  for (const locked of lockedSkills(context, names)) {
    const skill = examine(context, locked);
    addReview(context, skill, whyLeft(skill, overwrite) ?? (await restore(skill)));
  }
}
