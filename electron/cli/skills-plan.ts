// This file prints a plan for skills from git. The texts come first, so that what was found stays on the screen.
import path from 'node:path';
import { capitalize, count, listSome, withCommas } from '../../shared/count.ts';
import type { PlannedFile, PlanView } from '../../shared/editing.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { TOOL_NAMES } from '../../shared/loading.ts';
import { compareText } from '../../shared/order.ts';
import type { SkillFindings, SkillReview } from '../../shared/skill-review.ts';
import {
  describeFindings,
  describeNothingFound,
  describeOrigin,
  describeOutcome,
  describeSize,
  describeSkillTokens,
  ownerFinder,
  SKILL_ACTIONS,
  shortCommit,
} from '../../shared/skill-text.ts';
import { userHomeOf } from '../fs/paths.ts';
import { cautionLines, describeItems } from './audit-report.ts';
import { formatProblems } from './diagnostics.ts';
import { describeHunk } from './hunks.ts';
import { describeFile, nameFiles, section } from './plan.ts';
import type { SkillOptions } from './skills-next.ts';
import { oneLine, paint, shortPath, tableLines } from './terminal.ts';

/** Beside one skill's instructions and diffs, this much text is printed unasked. */
const MOST_CHARACTERS = 20_000;
const MOST_FILES = 30;
const MOST_NAMES = 4;

const userHome = userHomeOf(process.env);
const placeOf = (file: string) => revealInvisible(shortPath(file, userHome));
const safe = (text: string) => revealInvisible(oneLine(text));
const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
const titled = (title: string, lines: string[]) => (lines.length > 0 ? [paint('bold', title), ...lines, ''] : []);

/** A plan that adds several skills prints none of their texts unasked, so it need not work them out. */
export function hidesNewTexts({ skills = [] }: Pick<PlanView, 'skills'>, { verbose, write }: SkillOptions): boolean {
  const whole = skills.filter(({ action }) => action === 'add' || action === 'restore');
  return !verbose && whole.length > (write ? 0 : 1);
}

/** A single skill's instructions and diffs are always printed. The other texts are printed all together, or not at all. */
function chooseTexts(texts: PlannedFile[], skills: SkillReview[], { verbose }: SkillOptions): PlannedFile[] {
  const [only] = skills.length === 1 ? skills : [];
  const instructions = only && path.join(only.realPath, 'SKILL.md');
  const rankOf = (file: PlannedFile) => (file.path === instructions ? 0 : only && file.action === 'change' ? 1 : 2);
  const { 0: first = [], 1: diffs = [], 2: rest = [] } = Object.groupBy(texts, rankOf);
  const size = sum(rest.flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines.map((line) => line.length))));
  return [...first, ...diffs, ...(verbose || size <= MOST_CHARACTERS ? rest : [])];
}

function originOf(skill: SkillReview): string {
  const { previousCommit, commit } = skill;
  const was = previousCommit && commit && previousCommit !== commit ? `, was ${shortCommit(previousCommit)}` : '';
  return `${describeOrigin(skill)}${was}`;
}

const keptFiles = ({ files }: SkillFindings) => files.filter(({ change }) => change !== 'removed');
const isWhole = ({ files, tokens }: SkillFindings) =>
  tokens.before === null && files.every(({ change }) => change === 'added');

/** Of a skill that is there already, only the files that change are known. */
function describeFiles(findings: SkillFindings): string {
  const { files } = findings;
  if (!isWhole(findings)) return count(files.length, 'file changes', 'files change');
  return `${count(files.length, 'file')}, ${describeSize(sum(files.map(({ size }) => size)))}`;
}

function fileLines(findings: SkillFindings, { verbose }: SkillOptions): string[] {
  const { files, tokens } = findings;
  // A long list keeps the files that can be run, or cannot be read.
  const listed = files.filter(
    ({ isExecutable, isText }, index) => verbose || index < MOST_FILES || isExecutable || !isText,
  );
  const rows = listed.map(({ path, change, size, isExecutable, isText }) => {
    const remarks = [!isWhole(findings) && change, isExecutable && 'executable', !isText && 'not text'];
    return [revealInvisible(path), change === 'removed' ? '' : describeSize(size), remarks.filter(Boolean).join(', ')];
  });
  const rest = files.length - listed.length;
  return [
    describeFiles(findings),
    ...tableLines([], rows).map((line) => `  ${line}`),
    ...(rest > 0 ? [`  and ${count(rest, 'more text file')}, which --verbose lists`] : []),
    `${describeSkillTokens(tokens)}.`,
  ];
}

function skillLines(skill: SkillReview, options: SkillOptions): string[] {
  const { name, action, findings } = skill;
  const details = [
    `From ${safe(originOf(skill))}`,
    `In ${placeOf(skill.path)}`,
    ...(findings ? fileLines(findings, options) : []),
  ];
  return titled(
    `${safe(name)}: ${SKILL_ACTIONS[action].label}`,
    details.map((line) => `  ${line}`),
  );
}

function rowOf({ name, action, findings, leftOut }: SkillReview): string[] {
  const start = [revealInvisible(name), SKILL_ACTIONS[action].label];
  if (!findings) return start;
  const { before, after } = findings.tokens;
  const kept = keptFiles(findings);
  const counted = [
    [kept.filter(({ isExecutable }) => isExecutable).length, 'executable'],
    [kept.filter(({ isText }) => !isText).length, 'not text'],
    [leftOut.length, 'left out'],
  ] as const;
  const remarks = [describeFindings(findings), ...counted.map(([number, what]) => number > 0 && `${number} ${what}`)];
  const tokens = (['always', 'onDemand'] as const).map((key) => {
    if (!after) return '?';
    const growth = before ? after[key] - before[key] : 0;
    return `${withCommas(after[key])}${growth === 0 ? '' : ` (${growth > 0 ? '+' : ''}${withCommas(growth)})`}`;
  });
  return [...start, describeFiles(findings), ...tokens, remarks.filter(Boolean).join(', ')];
}

function compactLines(skills: SkillReview[]): string[] {
  const tokens = skills.flatMap(({ findings }) => findings?.tokens.after ?? []);
  const tables = [...Map.groupBy(skills, describeOrigin)].flatMap(([origin, own]) => {
    const figures = own.some(({ findings }) => findings) ? ['FILES', 'TOKENS', 'ON DEMAND', 'FOUND'] : [];
    return titled(
      `From ${safe(origin)}, in ${placeOf(path.dirname(own[0]?.path ?? ''))}`,
      tableLines(['SKILL', 'CHANGE', ...figures], own.map(rowOf)).map((line) => `  ${line}`),
    );
  });
  const totals = [...Map.groupBy(tokens, ({ tool }) => tool)].map(([tool, own], _, { length }) => {
    const which = length === 1 && own.length > 1 ? 'These skills' : `${own.length} of these skills`;
    const total = withCommas(sum(own.map(({ always }) => always)));
    return `${which} ${own.length === 1 ? 'puts' : 'put'} about ${total} tokens into every request of ${TOOL_NAMES[tool]}, and more on demand.`;
  });
  return [...tables, ...(totals.length > 0 ? [...totals, ''] : [])];
}

/** A sentence that several skills share is said once. */
function byName(skills: SkillReview[], sentencesOf: (skill: SkillReview) => string[], options: SkillOptions): string[] {
  const said = skills.flatMap((skill) => sentencesOf(skill).map((sentence) => ({ sentence, name: skill.name })));
  return [...Map.groupBy(said, ({ sentence }) => sentence)].map(([sentence, own]) => {
    const names = own.map(({ name }) => name);
    return safe(
      skills.length > 1 ? `${listSome(names, options.verbose ? Infinity : MOST_NAMES)}: ${sentence}` : sentence,
    );
  });
}

function findingLines(skills: SkillReview[], options: SkillOptions): string[] {
  const findings = skills.flatMap((skill) => skill.findings ?? []);
  const cautions = skills.flatMap((skill) => {
    const placed = skill.findings?.cautions.map((each) => ({
      ...each,
      script: placeOf(path.join(skill.path, each.script || 'SKILL.md')),
    }));
    return cautionLines({ cautions: placed ?? [] }, '  ');
  });
  const problems = formatProblems(
    findings.flatMap(({ diagnostics }) => diagnostics),
    userHome,
    options.verbose,
    '--verbose',
  );
  const found = [
    ...describeItems(
      findings.flatMap(({ runs }) => runs),
      options,
    ),
    ...titled('Cautions', cautions),
    ...titled(
      'Problems',
      problems.map((line) => `  ${line}`),
    ),
  ];
  const leftOut = ({ leftOut }: SkillReview) => leftOut.map(({ path, reason }) => `${path}: ${reason}`);
  return [
    ...(found.length === 0 && findings.length > 0 ? [describeNothingFound(findings), ''] : found),
    ...section(
      'Not examined',
      byName(skills, (skill) => skill.findings?.gaps ?? [], options),
    ),
    ...section('Left out', byName(skills, leftOut, options)),
  ];
}

const SETTLED = { keep: 'Yours stays.', replace: "The source's replaces yours." };

function conflictLines({ path: folder, conflicts }: SkillReview): string[] {
  return conflicts.flatMap(({ path: file, reason, hunks, choice }) => [
    paint(
      'bold',
      `conflict in ${placeOf(path.join(folder, file))}${hunks.length > 0 ? ": - is yours, + is the source's" : ''}`,
    ),
    safe(`${reason} ${choice ? SETTLED[choice] : ''}`),
    ...hunks.flatMap(describeHunk),
    '',
  ]);
}

export function describeSkillPlan(view: PlanView, nextSteps: string[], options: SkillOptions): string[] {
  const { files, skills: all = [] } = view;
  const ownerOf = ownerFinder(all);
  const skills = all.filter(({ action }) => action !== 'none').sort((a, b) => compareText(a.name, b.name));
  // A file that goes is only named.
  const texts = files.filter((file) => ownerOf(file) && file.hunks.length > 0 && file.action !== 'delete');
  const printed = chooseTexts(texts, skills, options);
  const hidden = hidesNewTexts(view, options)
    ? skills
        .flatMap(({ findings }) => findings?.files ?? [])
        .filter(({ change, isText }) => change === 'added' && isText)
    : [];
  const unprinted = options.write ? 0 : hidden.length + texts.length - printed.length;
  // These are the lock, whose diff tells a reader nothing, and the links for other tools.
  const others = files.filter((file) => !ownerOf(file));
  return [
    ...printed.flatMap((file) => describeFile(file, userHome)),
    ...(skills.length === 1 || options.verbose
      ? skills.flatMap((skill) => skillLines(skill, options))
      : compactLines(skills)),
    ...findingLines(skills, options),
    ...skills.flatMap(conflictLines),
    ...section('Other files', nameFiles(others, placeOf, options.verbose)),
    ...section('Notes', [
      ...byName(all, ({ notes }) => notes, options),
      ...view.notes,
      ...(view.createsFolder ? [`The folder ${view.createsFolder} is new.`] : []),
    ]),
    ...section('Next', [
      ...(unprinted > 0 ? [`To read the ${count(unprinted, 'text')} not printed here, add --verbose.`] : []),
      ...nextSteps,
    ]),
  ];
}

export function lastLineOf({ files, skills = [] }: PlanView, { write }: SkillOptions): string {
  if (skills.length === 0 && files.length === 0) return 'The lock names no skills, so there is nothing to change.';
  const outcome = `${capitalize(describeOutcome(skills, write ? 'done' : 'planned'))}.`;
  if (files.length === 0) return `${outcome} Nothing ${write ? 'was written' : 'to write'}.`;
  return `${outcome} ${write ? '"dotdeck undo" takes this back.' : 'Nothing was written. To write this, add --write.'}`;
}
