// A plan for skills from git shows each skill with what was found in it, before its files.
import type { ReactNode } from 'react';
import type { AuditItem } from '../../shared/audit.ts';
import { capitalize } from '../../shared/count.ts';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import type { PlannedFile, PlanView } from '../../shared/editing.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { compareText } from '../../shared/order.ts';
import { shownSeverity } from '../../shared/problem-groups.ts';
import type { SkillConflictChoice } from '../../shared/skill-install.ts';
import type { SkillConflict, SkillFindings, SkillReview } from '../../shared/skill-review.ts';
import {
  describeFindings,
  describeNothingFound,
  describeOrigin,
  describeOutcome,
  describeSize,
  describeSkillTokens,
  hasFailed,
  ownerFinder,
  SKILL_ACTIONS,
  shortCommit,
} from '../../shared/skill-text.ts';
import { AuditFacts, AuditHeadline, AuditText, CautionLine } from '../components/AuditParts.tsx';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { Fold } from '../components/Fold.tsx';
import { PagedList } from '../components/PagedList.tsx';
import { RevealedText } from '../components/RevealedText.tsx';
import { SideBySide } from '../components/SideBySide.tsx';
import { PathLabel, SeverityIcon } from '../components/Tags.tsx';
import { useShortPath } from '../state/app.ts';
import { countOf, formatNumber } from '../text/format.ts';
import { pathInside } from '../text/paths.ts';
import { ConflictChoices } from './ConflictChoices.tsx';
import { FileChange, firstOpen } from './FileChange.tsx';
import './SkillReviews.css';

const FIRST_ROWS = 12;
/** These outcomes are not what the user asked for, so they are always named. */
const ACTION_TONES: Partial<Record<SkillReview['action'], string>> = {
  refused: 'error',
  conflict: 'warning',
  none: 'neutral',
  pin: 'neutral',
};
const CHOICES = [
  ['keep', 'Keep mine'],
  ['replace', 'Take the source’s'],
] as const;

export interface SkillChoices {
  /** The user's choices are listed by conflict ID. They show at once, while the plan is made again. */
  choices: Record<string, SkillConflictChoice>;
  onChoose: (choices: SkillChoices['choices']) => void;
}

/** The files that lie in no skill are listed under `undefined`. */
export function filesBySkill({ files, skills = [] }: PlanView): Map<SkillReview | undefined, PlannedFile[]> {
  return Map.groupBy(files, ownerFinder(skills));
}

const shownPath = (skill: SkillReview, path: string) => revealInvisible(pathInside(skill.path, path) ?? path);

interface RowsProps<Row> {
  title: string;
  rows: readonly Row[];
  actions?: ReactNode;
  children: (row: Row) => ReactNode;
}

function Rows<Row>({ title, rows, actions, children }: RowsProps<Row>) {
  if (rows.length === 0) return null;
  return (
    <div className="skill-part">
      <div className="inline">
        <h3 className="grow">{title}</h3>
        {actions}
      </div>
      <PagedList rows={rows} firstPage={FIRST_ROWS}>
        {children}
      </PagedList>
    </div>
  );
}

function Run({ item, skill }: { item: AuditItem; skill: SkillReview }) {
  return (
    <div className="grow">
      <AuditHeadline item={item} />
      <AuditText item={item} />
      {item.cautions.map((caution, index) => (
        <CautionLine key={index} {...caution} />
      ))}
      <AuditFacts item={item} path={shownPath(skill, item.path)} />
    </div>
  );
}

function Problem({ problem, skill }: { problem: Diagnostic; skill: SkillReview }) {
  const { path, line } = problem.source;
  return (
    <p className="skill-problem">
      <SeverityIcon severity={shownSeverity(problem)} />
      <span>
        <RevealedText text={problem.message} />{' '}
        <code className="faint">
          {shownPath(skill, path)}:{line}
        </code>
      </span>
    </p>
  );
}

function Conflict({ conflict, choices, onChoose }: SkillChoices & { conflict: SkillConflict }) {
  const { id, path, reason, hunks, choice } = conflict;
  return (
    <fieldset className="skill-conflict" aria-label={`Conflict in ${revealInvisible(path)}`}>
      <div className="inline">
        <p className="grow">
          <code>
            <RevealedText text={path} />
          </code>{' '}
          <span className="faint">
            <RevealedText text={reason} />
          </span>
        </p>
        <ConflictChoices
          options={CHOICES}
          chosen={choices[id] ?? choice}
          onChoose={(next) => onChoose({ [id]: next })}
        />
      </div>
      {hunks.length > 0 && <SideBySide left="Mine" right="In the source" hunks={hunks} />}
    </fieldset>
  );
}

function Conflicts({ conflicts, ...choices }: SkillChoices & { conflicts: readonly SkillConflict[] }) {
  const chooseAll = (choice: SkillConflictChoice) =>
    choices.onChoose(Object.fromEntries(conflicts.map(({ id }) => [id, choice])));
  const forAll = conflicts.length > 1 && (
    <>
      <Button variant="quiet" onClick={() => chooseAll('keep')}>
        Keep all of mine
      </Button>
      <Button variant="quiet" onClick={() => chooseAll('replace')}>
        Take all of the source’s
      </Button>
    </>
  );
  return (
    <Rows title={countOf(conflicts.length, 'conflict')} rows={conflicts} actions={forAll}>
      {(conflict) => <Conflict conflict={conflict} {...choices} />}
    </Rows>
  );
}

function remarkOn(file: SkillFindings['files'][number] | undefined): string | undefined {
  if (!file || file.change === 'removed') return undefined;
  return [file.isExecutable && 'Executable', !file.isText && 'Not text', describeSize(file.size)]
    .filter(Boolean)
    .join(' · ');
}

interface ReviewProps extends SkillChoices {
  skill: SkillReview;
  files: readonly PlannedFile[];
}

function Files({ skill, files }: Pick<ReviewProps, 'skill' | 'files'>) {
  const found = new Map(skill.findings?.files.map((file) => [file.path, file]));
  const rows = files
    .map((file) => ({ ...file, path: pathInside(skill.realPath, file.path)?.replaceAll('\\', '/') ?? file.path }))
    // The skill's own text is what a reader looks for first.
    .sort((a, b) => Number(b.path === 'SKILL.md') - Number(a.path === 'SKILL.md'));
  // A diff says what is new in an update. Whole files would bury the list.
  const open = firstOpen(rows.length === 1 ? rows : rows.filter(({ action }) => action === 'change'));
  return (
    <Rows title={countOf(rows.length, 'file')} rows={rows}>
      {(file) => (
        <FileChange
          key={file.path}
          file={{ ...file, path: revealInvisible(file.path) }}
          startsOpen={open.has(file)}
          remark={remarkOn(found.get(file.path))}
        />
      )}
    </Rows>
  );
}

/** The folder also tells which layer is changed. */
function Place({ skill }: { skill: SkillReview }) {
  const { path, previousCommit } = skill;
  const commit = skill.action === 'remove' ? previousCommit : skill.commit;
  const shorten = useShortPath();
  return (
    <p>
      <code>
        <RevealedText text={shorten(path)} />
      </code>
      , from <RevealedText text={describeOrigin({ ...skill, commit })} />
      {previousCommit && previousCommit !== commit && ` (was ${shortCommit(previousCommit)})`}.
    </p>
  );
}

function Review({ skill, files, ...choices }: ReviewProps) {
  const { action, notes, leftOut, conflicts, findings } = skill;
  const { runs = [], cautions = [], diagnostics = [], gaps = [] } = findings ?? {};
  const sentences = (texts: string[]) =>
    texts.map((text) => (
      <p key={text}>
        <RevealedText text={text} />
      </p>
    ));
  return (
    <div className="skill-review">
      <Place skill={skill} />
      {/* These come before all that a choice changes, so that no button moves under the pointer. */}
      <Conflicts conflicts={conflicts} {...choices} />
      {findings && action !== 'remove' && (
        <>
          <p>{describeSkillTokens(findings.tokens)}.</p>
          {!describeFindings(findings) && <p>{describeNothingFound([findings])}</p>}
        </>
      )}
      {action === 'pin' && <p>Its files stay as they are, and the lock records this version.</p>}
      {action === 'refused' ? <Notice severity="error">{sentences(notes)}</Notice> : sentences(notes)}
      <Rows title="What a tool runs or obeys" rows={runs}>
        {(item) => <Run item={item} skill={skill} />}
      </Rows>
      <Rows title="Cautions" rows={cautions}>
        {(caution) => <CautionLine {...caution} />}
      </Rows>
      <Rows title="Problems" rows={diagnostics}>
        {(problem) => <Problem problem={problem} skill={skill} />}
      </Rows>
      <Rows title="Not examined" rows={gaps}>
        {(gap) => sentences([gap])}
      </Rows>
      <Rows title="Left out" rows={leftOut}>
        {({ path, reason }) => (
          <>
            <PathLabel path={revealInvisible(path)} />
            <span className="grow">
              <RevealedText text={reason} />
            </span>
          </>
        )}
      </Rows>
      <Files skill={skill} files={files} />
    </div>
  );
}

const needsUser = (skill: SkillReview) => hasFailed(skill) || skill.conflicts.length > 0;

function isNotable({ findings }: SkillReview): boolean {
  const { runs = [], cautions = [], diagnostics = [] } = findings ?? {};
  return runs.length + cautions.length > 0 || diagnostics.some(({ severity }) => severity !== 'info');
}

/** A hundred skills with a small problem must not bury one that runs something. A choice in a conflict moves nothing. */
function rankOf(skill: SkillReview): number {
  if (needsUser(skill)) return -1;
  const { runs = [], cautions = [] } = skill.findings ?? {};
  return [runs.length > 0, cautions.length > 0, isNotable(skill), true].indexOf(true);
}

/** A folded skill still says what it costs, and whether anything was found in it. */
function Summary({ skill, files, showsAction }: Pick<ReviewProps, 'skill' | 'files'> & { showsAction: boolean }) {
  const { name, action, findings, leftOut } = skill;
  const tokens = findings?.tokens.after;
  const facts = [
    leftOut.length > 0 && `${leftOut.length} left out`,
    files.length > 0 && countOf(files.length, 'file'),
    tokens && `${countOf(tokens.always, 'token')} a request`,
  ];
  return (
    <>
      <strong>
        <RevealedText text={name} />
      </strong>
      {showsAction && (
        <span className="skill-found toned" data-tone={ACTION_TONES[action] ?? 'neutral'}>
          {capitalize(SKILL_ACTIONS[action].label)}
        </span>
      )}
      <span className="skill-found toned grow" data-tone={isNotable(skill) ? 'warning' : 'neutral'}>
        {findings && describeFindings(findings)}
      </span>
      <span className="number">{facts.filter(Boolean).join(' · ')}</span>
    </>
  );
}

/** The line sums up several skills, some of which may be on a later page. */
function describeAll(skills: readonly SkillReview[]): string {
  const all = skills.flatMap(({ action, findings }) => (action !== 'remove' && findings) || []);
  const [first] = all;
  if (!first) return '';
  const [runs, cautions] = [all.flatMap((each) => each.runs), all.flatMap((each) => each.cautions)];
  const found = describeFindings({ ...first, runs, cautions, diagnostics: all.flatMap((each) => each.diagnostics) });
  const sumOf = (side: 'before' | 'after') => all.reduce((sum, { tokens }) => sum + (tokens[side]?.always ?? 0), 0);
  const [before, after] = [sumOf('before'), sumOf('after')];
  const was = before > 0 && before !== after ? ` (was ${formatNumber(before)})` : '';
  const cost = all.every(({ tokens }) => tokens.after)
    ? `About ${countOf(after, 'token')}${was} in every request. `
    : '';
  return `${cost}${found ? `Found: ${found}.` : describeNothingFound(all)}`;
}

interface SkillReviewsProps extends SkillChoices {
  skills: readonly SkillReview[];
  files: ReturnType<typeof filesBySkill>;
}

export function SkillReviews({ skills, files, ...choices }: SkillReviewsProps) {
  const rows = skills.toSorted((a, b) => rankOf(a) - rankOf(b) || compareText(a.name, b.name));
  // The dialog's title says what happens to all the skills, where that is the same.
  const isMixed = skills.length > 1 && skills.some((skill) => skill.action !== skills[0]?.action || needsUser(skill));
  return (
    <section className="skill-reviews audit stack" aria-label="Skills">
      {isMixed && <strong>{describeOutcome(skills, 'planned')}</strong>}
      {skills.length > 1 && <p className="faint">{describeAll(skills)}</p>}
      <PagedList rows={rows} keyOf={({ name, path }) => `${name} ${path}`}>
        {(skill) => {
          const props = { skill, files: files.get(skill) ?? [] };
          const showsAction = isMixed || skill.action in ACTION_TONES;
          return (
            <Fold
              title={<Summary {...props} showsAction={showsAction} />}
              startsOpen={skills.length === 1 || needsUser(skill)}
            >
              <Review {...props} {...choices} />
            </Fold>
          );
        }}
      </PagedList>
    </section>
  );
}
