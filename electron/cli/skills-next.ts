// This file names the commands that a user can type next about skills from git.
import { listSome } from '../../shared/count.ts';
import type { SkillRequest } from '../../shared/skill-install.ts';
import type { SkillReview } from '../../shared/skill-review.ts';
import { shellWord } from '../base/shell-word.ts';
import type { CommonOptions } from './common-options.ts';

export interface SkillOptions extends CommonOptions {
  global?: boolean;
  write?: boolean;
  verbose?: boolean;
}

const flag = (name: string, value: string | undefined) => (value === undefined ? [] : [name, value]);

/** A command that is printed for the user to run must be about the same skills. */
export function commandFor({ global, workspace, config, profile }: SkillOptions, ...words: string[]): string {
  const where = [...(global ? ['--global'] : flag('-C', workspace)), ...flag('--config', config)];
  return ['dotdeck skills', ...[...words, ...where, ...flag('--profile', profile)].map(shellWord)].join(' ');
}

/** The result is the words of the command that makes this request. */
function wordsOf(request: SkillRequest): string[] {
  // A source's name for a skill must not pass for an option.
  const names = request.names?.map((name) => name.replace(/^-+/, '')) ?? [];
  return [
    request.type,
    ...(request.type === 'add' ? [request.source, ...(request.names ? ['--skill', ...names] : [])] : names),
    ...('ref' in request ? flag('--ref', request.ref) : []),
    ...('commit' in request ? flag('--commit', request.commit) : []),
    ...('onConflict' in request ? flag('--on-conflict', request.onConflict) : []),
    ...('overwrite' in request && request.overwrite ? ['--overwrite'] : []),
  ];
}

const namesOf = (skills: readonly SkillReview[]) => skills.map(({ name }) => name);

/** The notes serve the window too, so they name no command. These are the commands that they call for. */
function stepsForNotes(request: SkillRequest, skills: readonly SkillReview[], options: SkillOptions): string[] {
  const older = Map.groupBy(
    skills.filter(({ canUpdate }) => canUpdate),
    ({ canUpdate }) => canUpdate?.ref ?? undefined,
  );
  const commit = 'commit' in request ? request.commit : undefined;
  const updates = [...older].map(([ref, own]) =>
    wordsOf({ type: 'update', layer: request.layer, names: namesOf(own), ref, commit }),
  );
  const kept = namesOf(skills.filter(({ canOverwrite }) => canOverwrite));
  const overwrite = [...wordsOf({ ...request, names: kept }), '--overwrite'];
  return [
    ...updates.map((words) => `To update: ${commandFor(options, ...words)}`),
    ...(kept.length > 0 ? [`To overwrite: ${commandFor(options, ...overwrite)}`] : []),
  ];
}

/** A source can move after its preview, so each command names the commit that was shown. */
export function nextSteps(request: SkillRequest, skills: readonly SkillReview[], options: SkillOptions): string[] {
  const noted = stepsForNotes(request, skills, options);
  if (request.type !== 'add' && request.type !== 'update') return noted;
  const byCommit = (...actions: SkillReview['action'][]) => [
    ...Map.groupBy(
      skills.filter(({ action }) => actions.includes(action)),
      ({ commit }) => commit ?? undefined,
    ),
  ];
  const settling = byCommit('conflict').flatMap(([commit, own]) => {
    const words = wordsOf({ ...request, names: namesOf(own), commit });
    return [
      `To keep your lines, and take the rest: ${commandFor(options, ...words, '--on-conflict', 'keep')}`,
      `To take the source's lines: ${commandFor(options, ...words, '--on-conflict', 'replace')}`,
    ];
  });
  if (options.write) return [...noted, ...settling];

  const changed = byCommit('add', 'update', 'restore');
  const hasOneOrigin = changed.length === 1 && new Set(skills.map(({ source, ref }) => `${source} ${ref}`)).size === 1;
  const exact = changed.flatMap(([commit, own]) => {
    if (commit === undefined) return [];
    const names = hasOneOrigin ? request.names : namesOf(own);
    const what = changed.length === 1 ? 'this' : listSome(namesOf(own), 2);
    const command = commandFor(options, ...wordsOf({ ...request, names, commit }), '--write');
    return `To write ${what} as shown, even if the source moves: ${command}`;
  });
  const hasSeveral = changed.flatMap(([, own]) => own).length > 1;
  const one = commandFor(options, ...wordsOf({ ...request, names: ['NAME'] }));
  const listing =
    request.type === 'add' && hasSeveral && !request.names
      ? [
          `To see their descriptions: ${commandFor(options, 'add', request.source, ...flag('--ref', request.ref), '--list')}`,
        ]
      : [];
  return [...listing, ...(hasSeveral ? [`To choose one, and read it: ${one}`] : []), ...noted, ...settling, ...exact];
}
