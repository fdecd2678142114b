import path from 'node:path';
import { listSome } from '../../shared/count.ts';
import { isPrivateFile } from '../tools/sensitive-files.ts';
import { addReview, lockedSkills, type SkillContext } from './context.ts';
import { copiesOf, equalCopiesOf } from './folders.ts';
import { type Examined, examine } from './installed.ts';
import { saveOriginal } from './originals.ts';

const MAX_NAMES = 3;

/** The sentence says what the user loses with the skill's folder. */
export function describeLoss({ state, edits, files }: Pick<Examined, 'state' | 'edits' | 'files'>): string[] {
  if (!files || state === 'unchanged' || state === 'behind') return [];
  const paths = edits?.map((edit) => edit.path);
  const lost = paths ? `Your edits to ${listSome(paths, MAX_NAMES)}` : state === 'edited' ? 'Your edits' : 'Any edits';
  // Git most often ignores such a file, so it may be the only copy.
  const secrets = (paths ?? [...files.keys()]).filter((name) => files.has(name) && isPrivateFile(name));
  const warning = `That includes ${listSome(secrets, MAX_NAMES)}, which may hold secrets.`;
  return [`${lost} are discarded. Undo brings them back.`, ...(secrets.length > 0 ? [warning] : [])];
}

/** The result says what is lost, and what stays. */
function removeFolder(context: SkillContext, skill: Examined): string[] {
  const { builder } = context;
  const state = builder.state(skill.path);
  for (const each of [skill.path, ...equalCopiesOf(context, skill.path, skill.files)]) builder.remove(each);
  saveOriginal(context, skill.path, null);
  return [
    ...describeLoss(skill),
    ...(state.type === 'link' ? [`${skill.path} is a link, so ${state.target} stays.`] : []),
    ...copiesOf(context, path.basename(skill.path)).map((copy) => `${copy} holds other files, and stays.`),
  ];
}

export function planRemove(context: SkillContext, names: readonly string[]): void {
  const skills = lockedSkills(context, names).map((locked) => examine(context, locked));
  const leaving = new Set(skills.flatMap(({ name, isForeign }) => (isForeign ? [] : name)));
  for (const skill of skills) {
    if (skill.isForeign) {
      addReview(context, skill, { action: 'refused', notes: [skill.whyUnmanaged ?? ''] });
      continue;
    }
    const heir = context.lock.skills.find((each) => each.folderName === skill.folderName && !leaving.has(each.name));
    const notes = heir
      ? [`Its folder stays, since the lock gives it to "${heir.name}" too.`]
      : removeFolder(context, skill);
    context.lock.set(skill.name, null);
    addReview(context, skill, { action: 'remove', commit: null, notes });
  }
}
