// This file says what has become of each skill in a lock. It needs neither the network nor git.
import { DotdeckError } from '../../shared/errors.ts';
import type { InstalledSkill } from '../../shared/skill-install.ts';
import { type LockEntry, type LockedSkill, sourceHashOf } from '../tools/skills-lock.ts';
import type { SkillContext } from './context.ts';
import { assertConfined, comesWithLock, folderOf, readSkillFiles } from './folders.ts';
import { allWithUnixEndings, editsBetween, installedHashOf, treeIdOf } from './hashes.ts';
import { readOriginal } from './originals.ts';
import type { SkillFiles } from './skill-files.ts';
import { shownOrigin } from './source/address.ts';
import { otherHashes } from './source/hash.ts';
import type { FetchedSkill } from './source/index.ts';

export interface Examined extends LockedSkill, Pick<InstalledSkill, 'path' | 'state' | 'reason' | 'edits'> {
  /** The files are null where the skill is missing, or cannot be read. */
  files: SkillFiles | null;
  /** This machine last installed these files. They are of the lock's version, unless the skill is `behind`. */
  original(): SkillFiles | null;
}

/** The result is true if the entry has a hash, and this version of the source's has every one. */
export function isLockedVersion(entry: LockEntry, { files, hasHash }: FetchedSkill): boolean {
  const [ofSource, { installedHash }] = [sourceHashOf(entry), entry];
  if (installedHash && installedHash !== installedHashOf(files)) return false;
  return ofSource ? hasHash(ofSource) : Boolean(installedHash);
}

/** An entry of the `skills` command has only a hash of the source's folder, which may hold more than is installed. */
function holdsLockedVersion(entry: LockEntry, files: SkillFiles): boolean {
  if (entry.installedHash) return entry.installedHash === installedHashOf(files);
  const hash = sourceHashOf(entry);
  if (!hash) return false;
  return [files, allWithUnixEndings(files)].some(
    (each) => treeIdOf(each) === hash || otherHashes(each, []).includes(hash),
  );
}

const LAGS = 'It was edited, and the lock has named another version since. An update keeps the edits.';
const MAY_LAG = "It was edited, or holds another version than the lock's.";

function whyUnknown(entry: LockEntry): string {
  return sourceHashOf(entry)
    ? "Its files do not have the lock's hash. Either they were changed, or the source has files that are not installed."
    : 'The lock has no hash for it.';
}

function stateOf(context: SkillContext, { entry, isForeign }: LockedSkill, folder: string) {
  assertConfined(context);
  const files = readSkillFiles(context, folder);
  const saved = () => {
    const found = readOriginal(context, folder);
    const hash = entry.installedHash ?? sourceHashOf(entry) ?? '';
    return found && { ...found, isLocked: [found.installedHash, ...found.sourceHashes].includes(hash) };
  };
  const original = () => {
    const found = saved();
    return found?.isLocked ? found.files : null;
  };
  if (!files) return { files, original, state: 'missing', edits: null } as const;
  if (holdsLockedVersion(entry, files)) return { files, original, state: 'unchanged', edits: [] } as const;
  const last = isForeign ? null : saved();
  const edits = last && editsBetween(last.files, files);
  if (last?.isLocked) return { files, original, state: edits?.length ? 'edited' : 'unchanged', edits } as const;
  // A colleague who took a change back has committed the very files that this machine once installed.
  if (last && edits?.length === 0 && !comesWithLock(context, folder))
    return { files, original: () => last.files, state: 'behind', edits } as const;
  if (entry.installedHash) {
    const reason = comesWithLock(context, folder) ? undefined : last ? LAGS : MAY_LAG;
    return { files, original, state: 'edited', reason, edits: null } as const;
  }
  return { files, original, state: 'unknown', reason: whyUnknown(entry), edits: null } as const;
}

/** A skill whose folder cannot be read, or is a link, comes out with `whyUnmanaged`. */
export function examine(context: SkillContext, locked: LockedSkill): Examined {
  const path = folderOf(context, locked.folderName);
  try {
    const found = stateOf(context, locked, path);
    return { ...locked, path, ...found, edits: found.edits && [...found.edits] };
  } catch (error) {
    if (!(error instanceof DotdeckError)) throw error;
    const unread = { files: null, original: () => null, state: 'unknown', edits: null } as const;
    return { ...locked, path, ...unread, whyUnmanaged: locked.whyUnmanaged ?? error.message };
  }
}

export function describeInstalled(
  { layer }: SkillContext,
  { name, path, entry, state, edits, ...skill }: Examined,
  update: InstalledSkill['update'],
): InstalledSkill {
  const reason = skill.whyUnmanaged ?? skill.reason;
  return {
    name,
    layer,
    path,
    source: shownOrigin(entry),
    sourceType: entry.sourceType,
    ref: entry.ref ?? null,
    commit: entry.commit ?? null,
    isManaged: !skill.whyUnmanaged,
    state,
    ...(reason && { reason }),
    edits,
    update,
  };
}
