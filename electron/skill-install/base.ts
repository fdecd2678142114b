// A merge's base is the version of the source's that the user's folder was made from. It is found here.
import { DotdeckError } from '../../shared/errors.ts';
import { sourceHashOf } from '../tools/skills-lock.ts';
import { reasonFor, type SkillContext } from './context.ts';
import { comesWithLock } from './folders.ts';
import {
  allWithUnixEndings,
  hasOtherModes,
  installedHashOf,
  isLitter,
  withoutLitter,
  withUnixEndings,
} from './hashes.ts';
import { fetchLocked } from './install.ts';
import { type Examined, isLockedVersion } from './installed.ts';
import { mergeSkill } from './merge.ts';
import { readOriginal } from './originals.ts';
import type { SkillVersion } from './put.ts';
import type { SkillFiles } from './skill-files.ts';
import { addressOf, type FetchedSkill, folderHash, type Sources } from './source/index.ts';

export interface Base {
  /** With no base, an edit cannot be told from a change in the source. The note says why there is none. */
  files: SkillFiles | null;
  note?: string;
  /** The folder was made from another version than the lock names. */
  isBehind?: boolean;
}

type Present = Examined & { files: SkillFiles };

/** A folder that lags behind the lock is compared with this many earlier versions. */
const EARLIER_VERSIONS = 10;
const UNSURE = "It may have been made from the lock's version, or from another.";

const noBase = (why: string): Base => ({
  files: null,
  note: `${why} Your edits cannot be told from the source's changes, so each file that differs is a conflict.`,
});

function linesOf(files: SkillFiles): Set<string> {
  const lines = new Set<string>();
  for (const [name, { bytes }] of files)
    if (!isLitter(name))
      for (const line of withUnixEndings(bytes).toString('latin1').split('\n', 10_000)) lines.add(`${name}\n${line}`);
  return lines;
}

/** The returned function counts the lines that only one of a version and these files has. */
function distanceTo(files: SkillFiles): (version: SkillFiles) => number {
  const own = linesOf(files);
  return (version) => {
    const other = linesOf(version);
    return own.size + other.size - 2 * [...other].filter((line) => own.has(line)).length;
  };
}

/** Git may have given an unedited folder other line endings, which the update must then keep. */
function asInstalled({ entry }: Examined, files: SkillFiles): SkillFiles {
  if (folderHash([...files].map(([name, { bytes }]) => [name, bytes])) === sourceHashOf(entry)) return files;
  return allWithUnixEndings(files);
}

/** The result is the version that the lock names, or else a sentence that says why it cannot be had. */
async function findLocked(context: SkillContext, skill: Present, latest: SkillVersion, sources: Sources) {
  const { entry } = skill;
  const isPinned = !entry.commit || entry.commit === latest.fetched.commit;
  const isLatest = isLockedVersion(entry, latest.fetched);
  // No hash covers the executable bit, so only the pinned commit tells whose change to it this is.
  if (isLatest && (isPinned || !hasOtherModes(skill.files, latest.fetched.files))) return latest.fetched;
  if (!(entry.installedHash ?? sourceHashOf(entry))) return 'The lock has no hash for it.';
  let why = '';
  // The branch that the skill followed may be gone, and its commits be in the one that it follows from now on.
  for (const ref of new Set([entry.ref, latest.address.ref])) {
    try {
      return (await fetchLocked(context, { ...skill, entry: { ...entry, ref } }, sources)).fetched;
    } catch (error) {
      const isGone = error instanceof DotdeckError && error.code === 'refused';
      why = isGone
        ? 'The version that was installed is neither on this machine nor in the recent history of its source.'
        : `The version that was installed could not be fetched. ${reasonFor(error)}`;
    }
  }
  return isLatest ? latest.fetched : why;
}

/** A history that cannot be read holds no match. */
function searchHistory(
  context: SkillContext,
  { name, entry }: Examined,
  sources: Sources,
  matches: (version: FetchedSkill) => boolean,
) {
  return sources.search(addressOf(entry, context.lockFolder), entry.skillPath ?? name, matches).catch((error) => {
    reasonFor(error);
    return null;
  });
}

/** The result is true if the folder has each change from one version to the other, or has edited that place. */
async function hasChanges(mine: SkillFiles, from: SkillFiles, to: SkillFiles): Promise<boolean> {
  const [base, theirs] = [withoutLitter(from), withoutLitter(to)];
  const { files } = await mergeSkill({ name: '', base, mine, theirs, choose: () => 'keep' });
  return installedHashOf(files) === installedHashOf(mine);
}

export async function findBase(
  context: SkillContext,
  skill: Present,
  latest: SkillVersion,
  sources: Sources,
): Promise<Base> {
  const { entry, files, state } = skill;
  const original = skill.original();
  if (original) return { files: original, isBehind: state === 'behind' };
  if (state === 'unchanged') {
    // The folder is the base, but cannot tell whether the user or the source changed an executable bit.
    const locked = hasOtherModes(files, latest.fetched.files) && (await findLocked(context, skill, latest, sources));
    return { files: typeof locked === 'object' ? locked.files : asInstalled(skill, files) };
  }

  const locked = await findLocked(context, skill, latest, sources);
  const mayLag = !comesWithLock(context, skill.path);
  const earlier = mayLag ? readOriginal(context, skill.path)?.files : undefined;
  const behind = (): Base => ({
    files: earlier ?? null,
    isBehind: true,
    note: 'It was made from another version than the lock names, so your edits are counted from that.',
  });
  if (typeof locked === 'string') {
    const hash = installedHashOf(files);
    const same = await searchHistory(context, skill, sources, (version) => installedHashOf(version.files) === hash);
    if (same) return { files: same.files };
    return earlier ? behind() : noBase(locked);
  }

  const distanceOf = distanceTo(files);
  const distance = distanceOf(locked.files);
  if (earlier) {
    if (distanceOf(earlier) <= distance) return behind();
    // Either `skills` installed the lock's version here, or the source has taken up the user's edit.
    return (await hasChanges(files, earlier, locked.files)) ? { files: locked.files } : noBase(UNSURE);
  }
  // Without proof of either, a likeness to another version may be the lag, or an edit that takes a change back.
  let isUnsure = false;
  if (mayLag && context.layer === 'workspace' && distance > 0) {
    // The newest versions come first, and the count starts at the lock's.
    let older = -1;
    await searchHistory(context, skill, sources, (version) => {
      if (older >= 0 || isLockedVersion(entry, version)) older += 1;
      isUnsure = older > 0 && distanceOf(version.files) < distance;
      return isUnsure || older >= EARLIER_VERSIONS;
    });
  }
  return isUnsure ? noBase(UNSURE) : { files: locked.files };
}
