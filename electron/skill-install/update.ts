// An update merges each skill's new version with the user's edits.
import path from 'node:path';
import type { SkillRequest } from '../../shared/skill-install.ts';
import { describeEdits } from '../../shared/skill-text.ts';
import { findBase } from './base.ts';
import { addReview, type Outcome, reasonFor, type SkillContext } from './context.ts';
import { writeSkillFiles } from './folders.ts';
import { editsBetween, isExactly, withoutLitter } from './hashes.ts';
import type { Examined } from './installed.ts';
import { mergeSkill } from './merge.ts';
import { originalOf, saveOriginal } from './originals.ts';
import { type Found, findLatest } from './outdated.ts';
import { noteProvenance } from './provenance.ts';
import { putSkill, type SkillVersion } from './put.ts';
import type { SkillFiles } from './skill-files.ts';
import { isCommitId } from './source/address.ts';
import { type Sources, shownSource } from './source/index.ts';
import { SOURCE_LIMITS, sizeCounter } from './source/limits.ts';

type Update = Extract<SkillRequest, { type: 'update' }>;

const only = (files: SkillFiles, keeps: (name: string) => boolean): SkillFiles =>
  new Map([...files].filter(([name]) => keeps(name)));

/** The result has what the folder is to hold. */
async function mergeInto(
  context: SkillContext,
  request: Update,
  skill: Examined,
  version: SkillVersion,
  sources: Sources,
) {
  const { files } = skill;
  if (!files)
    return {
      files: version.fetched.files,
      conflicts: [],
      notes: ['Its folder was missing, so it gets what its source has now.'],
      isBehind: true,
    };
  const base = await findBase(context, { ...skill, files }, version, sources);
  const isLink = (name: string) => context.builder.state(path.join(skill.path, name)).type === 'link';
  const theirs = withoutLitter(version.fetched.files);
  const merged = await mergeSkill({
    name: skill.name,
    base: base.files && withoutLitter(base.files),
    mine: only(files, (name) => !isLink(name)),
    links: [...files.keys()].filter(isLink),
    theirs,
    choose: (id) => request.choices?.[id] ?? request.onConflict,
  });
  // A link is listed among the folder's files, and is left alone as long as it is listed unchanged.
  const after = new Map([...merged.files, ...only(files, (name) => merged.links.includes(name))]);
  const edits = describeEdits({ edits: editsBetween(theirs, after) });
  const isSettled = merged.conflicts.every(({ choice }) => choice !== null);
  const kept = [
    ...merged.renames.map(({ from, to }) => `The source renamed ${from} to ${to}, and your change follows it.`),
    ...(edits ? [`Your edits stay: ${edits}.`] : []),
  ];
  const notes = [...(base.note ? [base.note] : []), ...(isSettled ? kept.map(shownSource) : [])];
  return { files: after, conflicts: merged.conflicts, notes, isBehind: base.isBehind };
}

export async function planUpdate(context: SkillContext, request: Update, sources: Sources): Promise<void> {
  // The limits hold for the whole plan, though each skill is read alone.
  const count = sizeCounter(SOURCE_LIMITS);

  async function updateOne(skill: Examined, { state, reason, version, isLocked }: Found): Promise<Outcome> {
    const { entry } = skill;
    const said = reason ? [reason] : [];
    if (!version) return { action: state === 'failed' ? 'refused' : 'none', notes: said };
    const { address, fetched } = version;
    const merged = await mergeInto(context, request, skill, version, sources).catch(reasonFor);
    if (typeof merged === 'string') return { action: 'refused', notes: [merged] };
    const { files, conflicts } = merged;
    const target = { ref: address.ref ?? null, commit: fetched.commit, conflicts, notes: [...said, ...merged.notes] };
    if (conflicts.some(({ choice }) => choice === null)) return { ...target, action: 'conflict' };

    const writes = !skill.files || !isExactly(skill.files, files);
    const isPinned = entry.installedHash && (entry.commit || !fetched.commit);
    const keepsEntry = state === 'current' && isPinned && entry.ref === address.ref;
    if (keepsEntry && !writes && conflicts.length === 0 && !merged.isBehind) {
      const isFixed = entry.ref && isCommitId(entry.ref);
      return { action: 'none', notes: isFixed ? ['It follows one commit. Name another ref to move it on.'] : [] };
    }
    try {
      for (const { bytes } of writes ? fetched.files.values() : []) count(bytes.length);
    } catch (error) {
      return { action: 'refused', notes: [reasonFor(error)] };
    }
    await noteProvenance(context, skill, version, sources);
    if (writes) writeSkillFiles(context, skill.path, files);
    if (keepsEntry) saveOriginal(context, skill.path, originalOf(fetched, entry));
    else putSkill(context, version, null);
    const commit = keepsEntry ? (entry.commit ?? null) : fetched.commit;
    if (!writes) return { ...target, commit, action: 'pin' };
    return { ...target, commit, action: isLocked || !skill.files ? 'restore' : 'update', leftOut: fetched.leftOut };
  }

  for await (const [skill, found] of findLatest(context, request, sources)) {
    const left: Outcome = {
      action: skill.isForeign && !request.names ? 'none' : 'refused',
      notes: [skill.whyUnmanaged ?? ''],
    };
    addReview(context, skill, found ? await updateOne(skill, found) : left);
  }
}
