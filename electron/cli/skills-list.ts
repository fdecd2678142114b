// This file prints the skills that a lock names, and those that a source offers.
import { capitalize, count, listOf } from '../../shared/count.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import type { InstalledSkill, OfferedSkills } from '../../shared/skill-install.ts';
import {
  describeEdits,
  describeOrigin,
  hasUpdate,
  SKILL_STATES,
  shortCommit,
  UPDATE_STATES,
} from '../../shared/skill-text.ts';
import { section } from './plan.ts';
import { commandFor, type SkillOptions } from './skills-next.ts';
import { localTime, oneLine, tableLines } from './terminal.ts';

const MOST_DESCRIPTION = 100;
/** These follow a number. */
const COUNTED_UPDATES = {
  ...UPDATE_STATES,
  outdated: 'with an update',
  moved: 'moved',
  deleted: 'deleted at the source',
};

const countedState = (state: InstalledSkill['state']) =>
  state === 'unknown' ? 'possibly edited' : SKILL_STATES[state].label;

const table = (headings: string[], rows: string[][]) => [...tableLines(headings, rows).map(revealInvisible), ''];

function stateOf(skill: InstalledSkill): string {
  const [{ label }, edits] = [SKILL_STATES[skill.state], describeEdits(skill)];
  return edits && skill.state === 'edited' ? `${label}: ${edits}` : label;
}

function updateOf({ update, commit, isManaged }: InstalledSkill): string {
  if (!update) return isManaged ? '' : 'left alone';
  const isNewer = hasUpdate({ update }) && update.commit !== null && update.commit !== commit;
  return `${UPDATE_STATES[update.state]}${isNewer ? ` (${shortCommit(update.commit ?? '')})` : ''}`;
}

function reasonsOf(skills: InstalledSkill[]): string[] {
  const said = skills.flatMap(({ name, reason, update }) =>
    [reason, update?.reason].flatMap((sentence) => (sentence ? { name, sentence } : [])),
  );
  return [...Map.groupBy(said, ({ sentence }) => sentence)].map(([sentence, own]) =>
    revealInvisible(oneLine(`${listOf(own.map(({ name }) => name))}: ${sentence}`)),
  );
}

function tally(labels: string[]): string {
  return listOf([...Map.groupBy(labels, (label) => label)].map(([label, { length }]) => `${length} ${label}`));
}

/** After a check, the last line counts its answers. Otherwise it counts the skills' states. */
export function describeInstalled(skills: InstalledSkill[], options: SkillOptions, hasChecked: boolean): string[] {
  const checks = skills.flatMap(({ update }) => update ?? []);
  const showsUpdates = checks.length > 0 || skills.some(({ isManaged }) => !isManaged);
  const rows = skills.map((skill) => [
    skill.name,
    describeOrigin(skill),
    ...(showsUpdates ? [updateOf(skill)] : []),
    stateOf(skill),
  ]);
  const oldest = checks.reduce((time, { checkedAt }) => Math.min(time, checkedAt), Infinity);
  const managed = skills.filter(({ isManaged }) => isManaged);
  const next = [
    managed.some(({ state }) => state === 'missing' || state === 'behind') &&
      `To restore what the lock names: ${commandFor(options, 'install')}`,
    skills.some(hasUpdate) && `To read the updates: ${commandFor(options, 'update')}`,
    !hasChecked && managed.length > 0 && `To look for updates: ${commandFor(options, 'outdated')}`,
  ];
  const labels = skills.map(({ state, update }) =>
    hasChecked ? (update ? COUNTED_UPDATES[update.state] : 'left alone') : countedState(state),
  );
  return [
    ...table(['SKILL', 'FROM', ...(showsUpdates ? ['UPDATE'] : []), 'STATE'], rows),
    ...section('Notes', [
      ...reasonsOf(skills),
      ...(!hasChecked && checks.length > 0 ? [`The updates are as of ${localTime(oldest)}.`] : []),
    ]),
    ...section(
      'Next',
      next.flatMap((step) => step || []),
    ),
    `${capitalize(count(skills.length, 'skill'))}: ${tally(labels)}.`,
  ];
}

const OFFER_STATES = { new: '', installed: 'installed', 'name-taken': 'name taken' };

export function describeOffered(
  { skills, commit, notes }: OfferedSkills,
  { source, ref }: { source: string; ref?: string },
  options: SkillOptions,
): string[] {
  const rows = skills.map(({ name, state, description }) => {
    const isLong = !options.verbose && description.length > MOST_DESCRIPTION;
    return [
      name,
      OFFER_STATES[state],
      isLong ? `${description.slice(0, MOST_DESCRIPTION).toWellFormed()}…` : description,
    ];
  });
  const one = commandFor(options, 'add', source, '--skill', 'NAME', ...(ref ? ['--ref', ref] : []));
  return [
    ...(rows.length > 0 ? table(['SKILL', 'HERE', 'DESCRIPTION'], rows) : []),
    ...section('Notes', notes),
    ...section('Next', rows.length > 0 ? [`To choose one, and read it: ${one}`] : []),
    oneLine(`${describeOrigin({ source, ref: ref ?? null, commit })} has ${count(rows.length, 'skill')}.`),
  ];
}
