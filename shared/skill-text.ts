// The window and the command line tell of skills from git in these words. The file loads no zod.
import { count, listOf, listSome, withCommas } from './count.ts';
import type { InstalledSkill, UpdateCheck } from './skill-install.ts';
import type { SkillFindings, SkillReview } from './skill-review.ts';

export const shortCommit = (commit: string) => commit.slice(0, 7);

/** The result reads like "acme/skills at v2 (3f2a9c1)". */
export function describeOrigin({ source, ref, commit }: Pick<SkillReview, 'source' | 'ref' | 'commit'>): string {
  if (commit === null) return ref === null ? source : `${source} at ${ref}`;
  const short = shortCommit(commit);
  return `${source} at ${ref === null || commit.startsWith(ref) ? short : `${ref} (${short})`}`;
}

export const SKILL_STATES: Record<InstalledSkill['state'], { label: string; meaning: string }> = {
  unchanged: { label: 'as installed', meaning: 'Its files are as they were installed.' },
  edited: { label: 'edited', meaning: 'It was edited here. An update keeps the edits.' },
  behind: { label: 'behind the lock', meaning: 'It holds another version than the lock names.' },
  missing: { label: 'missing', meaning: 'The lock names it, but its folder is not there.' },
  unknown: { label: 'edits unknown', meaning: 'The lock cannot tell whether it was edited.' },
};

/** The result reads like "SKILL.md changed and notes.md added". It is empty where no edit is known. */
export function describeEdits({ edits }: Pick<InstalledSkill, 'edits'>): string {
  const each = (edits ?? []).map(({ path, change }) => `${path} ${change}`);
  return listSome(each, 3);
}

export const UPDATE_STATES: Record<UpdateCheck['state'], string> = {
  current: 'up to date',
  outdated: 'update available',
  moved: 'moved in its source',
  deleted: 'deleted from its source',
  failed: 'could not be checked',
};

export const hasUpdate = ({ update }: Pick<InstalledSkill, 'update'>) =>
  update?.state === 'outdated' || update?.state === 'moved';

/** A label heads a skill in a plan. The other two say what became of it, before and after the plan is written. */
export const SKILL_ACTIONS: Record<SkillReview['action'], { label: string; planned: string; done: string }> = {
  add: { label: 'new', planned: 'to add', done: 'added' },
  update: { label: 'update', planned: 'to update', done: 'updated' },
  restore: { label: 'restore', planned: 'to restore', done: 'restored' },
  remove: { label: 'remove', planned: 'to remove', done: 'removed' },
  pin: { label: 'pin', planned: 'to pin', done: 'pinned' },
  none: { label: 'no change', planned: 'unchanged', done: 'unchanged' },
  conflict: { label: 'conflict', planned: 'held back by a conflict', done: 'held back by a conflict' },
  refused: { label: 'refused', planned: 'refused', done: 'refused' },
};

/** The result finds the skill that a file of the plan is in. */
export function ownerFinder(skills: readonly SkillReview[]): (file: { path: string }) => SkillReview | undefined {
  const byFolder = new Map(skills.map((skill) => [skill.realPath, skill]));
  function find(at: string): SkillReview | undefined {
    const parent = at.replace(/[/\\][^/\\]*$/, '');
    return byFolder.get(at) ?? (parent === at ? undefined : find(parent));
  }
  return ({ path }) => find(path);
}

/** The user asked for a change to this skill, and does not get it. */
export const hasFailed = ({ action }: Pick<SkillReview, 'action'>) => action === 'conflict' || action === 'refused';

/** An update whose conflicts were all settled for the user's side changes no file either, but is still an update. */
export const onlyPins = (skills: readonly Pick<SkillReview, 'action' | 'conflicts'>[]) =>
  skills.length > 0 && skills.every(({ action, conflicts }) => action === 'pin' && conflicts.length === 0);

/** The result reads like "2 skills to add and 1 refused". */
export function describeOutcome(skills: readonly Pick<SkillReview, 'action'>[], tense: 'planned' | 'done'): string {
  const groups = Object.entries(SKILL_ACTIONS)
    .map(([action, words]) => ({ words, size: skills.filter((skill) => skill.action === action).length }))
    .filter(({ size }) => size > 0);
  return listOf(groups.map(({ words, size }, index) => `${index === 0 ? count(size, 'skill') : size} ${words[tense]}`));
}

export function describeSize(bytes: number): string {
  if (bytes < 1024) return count(bytes, 'byte');
  return bytes < 1024 ** 2 ? `${Math.round(bytes / 1024)} KiB` : `${(bytes / 1024 ** 2).toFixed(1)} MiB`;
}

/** The result reads like "40 tokens in every request, and 1,200 (was 900) when it is used". */
export function describeSkillTokens({ before, after }: SkillFindings['tokens']): string {
  if (after === null) return 'Its tokens were not counted';
  const was = (key: 'always' | 'onDemand') =>
    before === null || before[key] === after[key] ? '' : ` (was ${withCommas(before[key])})`;
  const always = `${withCommas(after.always)} tokens${was('always')} in every request`;
  return `${always}, and ${withCommas(after.onDemand)}${was('onDemand')} when it is used`;
}

/** The result reads like "2 cautions and 1 problem". It is empty where nothing was found. */
export function describeFindings({ runs, cautions, diagnostics }: SkillFindings): string {
  const problems = diagnostics.filter(({ severity }) => severity !== 'info').length;
  const parts = [
    [runs.length, 'item that tools can run or obey', 'items that tools can run or obey'],
    [cautions.length, 'caution'],
    [problems, 'problem'],
    [diagnostics.length - problems, 'note'],
  ] as const;
  return listOf(parts.flatMap(([number, noun, plural]) => (number > 0 ? count(number, noun, plural) : [])));
}

/** This stands in for an empty list of findings, and claims no more than was examined. */
export function describeNothingFound(findings: readonly SkillFindings[]): string {
  const written = findings.flatMap(({ files }) => files).filter(({ change }) => change !== 'removed');
  const texts = written.filter(({ isText }) => isText).length;
  if (texts === 0) return 'There is no new text to examine.';
  return `The audit and the content checks found nothing in ${count(texts, 'text file')}.`;
}
