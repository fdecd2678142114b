// This file finds what each skill's source has for it now.
import pLimit from 'p-limit';
import type { InstalledSkill, UpdateCheck } from '../../shared/skill-install.ts';
import { quote } from '../base/diagnostics.ts';
import { folderNameOf, type LockedSkill, sourceHashOf } from '../tools/skills-lock.ts';
import { rememberChecks } from './checks.ts';
import { lockedSkills, reasonFor, type SkillContext } from './context.ts';
import { hasOtherModes, installedHashOf, isExactly } from './hashes.ts';
import { readLocked } from './install.ts';
import { describeInstalled, type Examined, examine, isLockedVersion } from './installed.ts';
import type { SkillVersion } from './put.ts';
import { addressOf, folderOfSkill, type Snapshot, type Sources, shownSource } from './source/index.ts';

const SOURCES_AT_ONCE = 4;

/** With a `ref` or a `commit`, the source is read there, and not where the lock says. */
type Wanted = { names?: readonly string[]; ref?: string; commit?: string };

export interface Found extends Omit<UpdateCheck, 'checkedAt'> {
  /** A skill that is deleted, or whose source failed, has none. */
  version?: SkillVersion;
  /** The version is the one that the lock names, though it may have moved. */
  isLocked?: boolean;
}

/**
 * The lock's hashes let other line endings and executable bits pass. Where there is a sign of either, the version
 * that the lock pins is asked.
 */
async function hasOtherForm(skill: Examined, { address, fetched }: SkillVersion, sources: Sources): Promise<boolean> {
  const { entry } = skill;
  if (entry.commit && entry.commit === fetched.commit) return false;
  const original = skill.state === 'behind' ? null : skill.original();
  const hasNewModes =
    !skill.files || [skill.files, original].some((files) => files && hasOtherModes(files, fetched.files));
  const hasNewHash = ![fetched.computedHash, fetched.treeId].includes(sourceHashOf(entry) ?? null);
  if (!hasNewModes && !hasNewHash) return false;
  const snapshot = entry.commit && (await sources.at(address, entry.commit));
  const before = (snapshot && (await readLocked(snapshot, skill))?.files) || original;
  return before !== null && !isExactly(before, fetched.files);
}

async function compare(skill: Examined, version: SkillVersion, sources: Sources): Promise<Found> {
  const { entry, files } = skill;
  const { fetched } = version;
  const hasHash = Boolean(entry.installedHash ?? sourceHashOf(entry));
  const isLocked = hasHash
    ? isLockedVersion(entry, fetched) && !(await hasOtherForm(skill, version, sources))
    : files !== null && installedHashOf(files) === installedHashOf(fetched.files);
  const found = { version, isLocked, commit: fetched.commit };
  const folder = folderOfSkill(fetched.skillPath);
  if (entry.skillPath && folderOfSkill(entry.skillPath) !== folder)
    return { ...found, state: 'moved', reason: shownSource(`It has moved to ${folder || 'the top'} in its source.`) };
  if (isLocked) return { ...found, state: 'current' };
  const reason = "The lock has no hash for it, and its files differ from the source's.";
  return { ...found, state: 'outdated', ...(!hasHash && { reason }) };
}

async function findIn(snapshot: Snapshot, skill: Examined, sources: Sources): Promise<Found> {
  const { name, path, entry, folderName } = skill;
  const isIt = (other: { name: string }) => folderNameOf(other.name) === folderName;
  const [inPlace] = entry.skillPath ? await snapshot.read([folderOfSkill(entry.skillPath)]) : [];
  const listing = inPlace && isIt(inPlace) ? undefined : await snapshot.list([name]);
  const [fetched] = listing ? await snapshot.read(listing.skills.filter(isIt).map(({ folder }) => folder)) : [inPlace];
  // The lock's way of naming a remote source stays.
  const address = { ...snapshot.address, ...(entry.sourceType !== 'local' && { source: entry.source }) };
  if (fetched) return compare(skill, { name, path, address, fetched }, sources);

  const other = inPlace ?? listing?.skills[0];
  const fault = listing?.notes.find((note) => entry.skillPath && note.startsWith(shownSource(entry.skillPath)));
  const reason = other
    ? shownSource(`Its source now calls the skill in its place ${quote(other.name)}. Add that one to follow it.`)
    : (fault ?? 'Its source no longer has a skill of this name.');
  return { state: fault ? 'failed' : 'deleted', commit: snapshot.commit, reason };
}

/** The skills come in the lock's order, while a few sources are fetched at a time. One that is not managed is not found. */
export async function* findLatest(
  context: SkillContext,
  { names, ref, commit }: Wanted,
  sources: Sources,
): AsyncGenerator<[Examined, Found | undefined]> {
  const inTurn = pLimit(SOURCES_AT_ONCE);
  const keyOf = ({ entry }: LockedSkill) =>
    JSON.stringify([entry.sourceType, entry.source, entry.sourceUrl, entry.ref]);
  const locked = lockedSkills(context, names);
  const fetches = new Map<string, Promise<Snapshot>>();
  function snapshotFor(skill: LockedSkill): Promise<Snapshot> {
    const entry = { ...skill.entry, ref: ref === 'HEAD' ? undefined : (ref ?? skill.entry.ref) };
    const fetch =
      fetches.get(keyOf(skill)) ?? inTurn(() => sources.wanted(addressOf(entry, context.lockFolder), commit));
    fetches.set(keyOf(skill), fetch);
    return fetch;
  }
  // A failure is reported when its skill's turn comes.
  for (const skill of locked) if (!skill.whyUnmanaged) snapshotFor(skill).catch(() => {});
  for (const each of locked) {
    const skill = examine(context, each);
    const find = () =>
      snapshotFor(skill)
        .then((snapshot) => findIn(snapshot, skill, sources))
        .catch((error): Found => ({ state: 'failed', commit: null, reason: reasonFor(error) }));
    yield [skill, skill.whyUnmanaged ? undefined : await find()];
  }
}

export async function findUpdates(
  context: SkillContext,
  names: readonly string[] | undefined,
  sources: Sources,
): Promise<InstalledSkill[]> {
  const checks = new Map<LockedSkill, UpdateCheck>();
  const described: InstalledSkill[] = [];
  for await (const [skill, found] of findLatest(context, { names }, sources)) {
    const { name, folderName, entry, isForeign } = skill;
    const check = found && {
      state: found.state,
      commit: found.commit,
      ...(found.reason && { reason: found.reason }),
      checkedAt: Date.now(),
    };
    if (check) checks.set({ name, folderName, entry, isForeign }, check);
    described.push(describeInstalled(context, skill, check ?? null));
  }
  rememberChecks(context, checks);
  return described;
}
