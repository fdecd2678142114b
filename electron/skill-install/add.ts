import path from 'node:path';
import { listOf, listSome } from '../../shared/count.ts';
import { DotdeckError } from '../../shared/errors.ts';
import type { OfferedSkills, SkillRequest } from '../../shared/skill-install.ts';
import { quote } from '../base/diagnostics.ts';
import { forEachInSlices } from '../base/slices.ts';
import { maskText } from '../secrets/masking.ts';
import { ifReadable } from '../tools/read/files.ts';
import { folderNameOf, type LockedSkill } from '../tools/skills-lock.ts';
import { addReview, type Outcome, type SkillContext } from './context.ts';
import { folderOf, readSkillFiles } from './folders.ts';
import { installedHashOf } from './hashes.ts';
import { type Examined, examine, isLockedVersion } from './installed.ts';
import { putSkill, type SkillVersion } from './put.ts';
import { describeLoss } from './remove.ts';
import { shownOrigin } from './source/address.ts';
import { type Address, addressOf, type FetchedSkill, parseSource, type Sources, shownSource } from './source/index.ts';

type Add = Extract<SkillRequest, { type: 'add' }>;

const MAX_NAMES = 12;

const refused = (note: string): Outcome => ({ action: 'refused', notes: [note] });
const nameTaken = (note: string): Outcome => ({ ...refused(note), canOverwrite: true });

const addressIn = ({ input: { cwd, env, resolution } }: SkillContext, { source, ref }: Pick<Add, 'source' | 'ref'>) =>
  parseSource(source, { ref, cwd, env: { ...env, HOME: resolution.config.userHome } });

function isFrom({ lockFolder }: SkillContext, { entry }: LockedSkill, address: Address): boolean {
  const plain = ({ type, url }: Address) => (type === 'github' ? url.toLowerCase() : url).replace(/(?:\.git)?\/*$/, '');
  return ifReadable(() => plain(addressOf(entry, lockFolder))) === plain(address);
}

const lockedIn = ({ lock }: SkillContext, folderName: string) =>
  lock.skills.filter((skill) => skill.folderName === folderName);

/** The result is what has this name in the layer already, with or without a lock's entry. */
function holderOf(context: SkillContext, folderName: string): string | undefined {
  const { builder, layer, input } = context;
  const folder = folderOf(context, folderName);
  if (ifReadable(() => readSkillFiles(context, folder)) !== null || builder.isLink(folder)) return folder;
  const entry = input.resolution.entries.find(
    ({ kind, id, source }) => kind === 'skill' && id === folderName && source.layer === layer,
  );
  return entry && path.dirname(entry.source.path);
}

export async function offeredBy(
  context: SkillContext,
  request: Pick<Add, 'source' | 'ref'>,
  sources: Sources,
): Promise<OfferedSkills> {
  const snapshot = await sources.latest(addressIn(context, request));
  const { skills, notes } = await snapshot.list();
  const stateOf = (folderName: string) => {
    const [locked] = lockedIn(context, folderName);
    if (locked && !isFrom(context, locked, snapshot.address)) return 'name-taken';
    if (!holderOf(context, folderName)) return 'new';
    return locked ? 'installed' : 'name-taken';
  };
  return {
    commit: snapshot.commit,
    skills: skills.map(({ name, description, folder }) => ({
      name,
      description: maskText(description),
      folder,
      state: stateOf(folderNameOf(name)),
    })),
    notes,
  };
}

/** A second add changes no file, since only an update merges. */
function addAgain(context: SkillContext, skill: Examined, { address, fetched }: SkillVersion): Outcome {
  const { name, path, entry } = skill;
  const asLocked = { ref: entry.ref ?? null, commit: entry.commit ?? null };
  const hasSameRef = entry.ref === address.ref;
  if (skill.whyUnmanaged) return { ...refused(skill.whyUnmanaged), ...asLocked };
  if (!isLockedVersion(entry, fetched)) {
    if (hasSameRef) {
      const note = 'It is installed, and its source has another version. Update it to get that and keep your edits.';
      return { action: 'none', notes: [note], canUpdate: { ref: null }, ...asLocked };
    }
    const note =
      'It is installed from another ref. Update it to this one, which keeps your edits, or choose to overwrite it.';
    return { ...nameTaken(note), canUpdate: { ref: address.ref ?? 'HEAD' }, ...asLocked };
  }
  if (skill.state === 'behind') {
    putSkill(context, { name, path, address, fetched }, fetched.files);
    return { action: 'restore', leftOut: fetched.leftOut };
  }
  if (hasSameRef && entry.installedHash && (entry.commit || !fetched.commit))
    return { action: 'none', notes: ['It is installed already.'], ...asLocked };
  putSkill(context, { name, path, address, fetched }, null);
  return { action: 'pin' };
}

function addOne(context: SkillContext, version: SkillVersion, overwrite: boolean): Outcome {
  const { name, address, fetched } = version;
  const folderName = folderNameOf(name);
  const rivals = lockedIn(context, folderName);
  const foreign = rivals.find(({ isForeign }) => isForeign);
  if (foreign) return refused(`The lock has a skill of this name. ${foreign.whyUnmanaged}`);
  const installed = rivals[0] && examine(context, rivals[0]);
  const isOwn = installed && isFrom(context, installed, address);
  const holder = holderOf(context, folderName);
  const previousCommit = installed?.entry.commit ?? null;
  if (isOwn) version.path = installed.path;

  if (!overwrite) {
    if (installed && !isOwn)
      return nameTaken(
        `Its name is taken by a skill from ${shownOrigin(installed.entry)}. Remove that, or choose to overwrite it.`,
      );
    if (installed && installed.state !== 'missing') return { previousCommit, ...addAgain(context, installed, version) };
    if (holder) {
      const files = holder === folderOf(context, folderName) && ifReadable(() => readSkillFiles(context, holder));
      if (!files || installedHashOf(files) !== installedHashOf(fetched.files))
        return nameTaken(
          `Its name is taken by ${holder}, which no lock names. Rename that, or choose to overwrite it.`,
        );
      version.path = holder;
      putSkill(context, version, null);
      return { action: 'pin', notes: ['Its folder holds these very files already.'] };
    }
  }
  for (const rival of rivals) context.lock.set(rival.name, null);
  putSkill(context, version, fetched.files);
  const replaced = installed && !isOwn ? [`It replaces the skill from ${shownOrigin(installed.entry)}.`] : [];
  const ofHolder = !holder
    ? []
    : holder === version.path
      ? [`It replaces what is in ${holder}. Undo brings that back.`]
      : [`${holder} has the same name.`];
  const notes = [...replaced, ...(installed?.files ? describeLoss(installed) : ofHolder)];
  return { action: 'add', previousCommit, leftOut: fetched.leftOut, notes };
}

async function fetchChosen(context: SkillContext, request: Add, sources: Sources) {
  const snapshot = await sources.wanted(addressIn(context, request), request.commit);
  const { address } = snapshot;
  const names = request.names ?? address.names;
  const { skills, notes } = await snapshot.list(names);
  const source = shownSource(address.source);
  const unknown: string[] = [];
  // Two names may find one skill, so a shorter list does not yet show that one is unknown.
  for (const name of names && skills.length < names.length ? names : [])
    if ((await snapshot.list([name])).skills.length === 0) unknown.push(quote(name));
  if (unknown.length > 0 || skills.length === 0) {
    const offered = names
      ? (await sources.latest({ ...address, names: undefined }).then((all) => all.list())).skills
      : [];
    const known = offered.map(({ name }) => shownSource(name));
    const has = known.length > 0 ? [`It has ${listSome(known, MAX_NAMES)}.`] : [];
    const lack = `${source} has no skill${names ? ` named ${listOf(unknown)}` : 's'}.`;
    throw new DotdeckError('not_found', [lack, ...has, ...notes.slice(0, MAX_NAMES)].join(' '));
  }
  const fetched = await snapshot.read(skills.map(({ folder }) => folder));
  context.builder.notes.push(...notes, ...(await sources.doubtsAbout(address, snapshot.commit)));
  return { address, fetched };
}

export async function planAdd(context: SkillContext, request: Add, sources: Sources): Promise<void> {
  const { address, fetched: chosen } = await fetchChosen(context, request, sources);
  const claimed = new Map<string, FetchedSkill>();
  await forEachInSlices(chosen, (fetched) => {
    const { name, commit } = fetched;
    const folderName = folderNameOf(name);
    const version = { name, path: path.join(context.folder, folderName), address, fetched };
    const first = claimed.get(folderName);
    const outcome = first
      ? refused(`It would share its folder with ${quote(first.name)}.`)
      : addOne(context, version, request.overwrite ?? false);
    if (!first) claimed.set(folderName, fetched);
    const entry = { source: address.source, sourceType: address.type, ref: address.ref };
    addReview(context, { ...version, entry }, { commit, ...outcome });
  });
}
